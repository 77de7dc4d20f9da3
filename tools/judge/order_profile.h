// What other orders of the work-items do to a column, over all its numbers.
#pragma once

#include <vector>

#include "tools/judge/outputs.h"
#include "tools/judge/subject.h"
#include "tools/judge/suspect.h"

namespace plumbcl::judge {

class OrderProfile {
 public:
  OrderProfile(const Column& column, const Snapshot& ours) : column_(column), ours_(ours) {}

  void observe(Results results);

  bool moves() const { return !has_moved_.empty(); }
  // Every order gave the same values, in other places: an atomic counter handed the places out.
  bool onlyPermutes() const { return moves() && keeps_values_; }
  // Its values have little to do with one another, as when an exchange records who came last.
  bool isArbitrary() const;

  // For what no trial gave: whether it is like what the trials did to the other numbers. Some outcomes of a race are
  // too rare to be met at every place.
  bool resembles(const Suspect& suspect) const;

 private:
  void noteMove(uint64_t index, Rank ours, Rank seen);

  const Column& column_;
  const Snapshot& ours_;
  std::vector<bool> has_moved_;
  bool keeps_values_ = true;
  uint32_t trials_ = 0;
  // The last in which a number moved for the first time.
  uint32_t last_surprise_ = 0;
  // Of the values of the numbers that move.
  Rank low_ = INT64_MAX;
  Rank high_ = INT64_MIN;
  // Sums over the moves of reals, of the exponents of the distance and of the value.
  int64_t distance_exponents_ = 0;
  int64_t value_exponents_ = 0;
  int64_t real_moves_ = 0;
};

// One for all NaNs, and one for both zeros.
Rank canonical(NumberType type, Rank rank);

}  // namespace plumbcl::judge
