// The numbers of one column on which the vendor and we disagree, until trials explain them.
#pragma once

#include <vector>

#include "tools/judge/order_profile.h"
#include "tools/judge/tolerance.h"

namespace plumbcl::judge {

// What needs no trial.
struct Allowances {
  Tolerance tolerance;
  // The program has promised that there are no infinities or NaNs, so where we have one anything goes.
  bool finite_only = false;
};

class Dispute {
 public:
  Dispute(const Column& column, const Snapshot& ours, const Snapshot& vendor, const Allowances& allowances);
  Dispute(const Dispute&) = delete;
  Dispute& operator=(const Dispute&) = delete;

  const Column& column() const { return column_; }
  const OrderProfile& order() const { return order_; }
  // Whether any bits differ, explained or not.
  bool differs() const { return differs_; }
  // Whether some do only in the sign of a zero, or in which NaN they are.
  bool differsInZeros() const { return differs_in_zeros_; }
  bool differsInNans() const { return differs_in_nans_; }
  size_t openCount() const { return open_.size(); }
  // Whether trials of rounding have anything to explain.
  bool awaitsRounding() const { return !open_.empty() && !(type().isReal() && allowances_.tolerance.isGiven()); }

  void hearOrder(Results results);
  // After the last order. A column that is only permuted is compared in sorted order from then on.
  void concludeOrder();
  void hearRounding(Results results);
  void concludeRounding();
  // Whether a run with no freedom at all gives other values than ours in all the open places.
  bool isUnrepeatable(Results results) const;

  // By ascending index.
  std::vector<Suspect> unexplained() const;

 private:
  NumberType type() const { return column_.type(); }
  bool allows(Rank vendor, Rank ours) const;
  bool hasSameValues() const;
  void widen(Results results);
  void closeAdmitted(Sample sample);
  template <typename Memories>
  std::vector<Rank> sortedValues(const Memories& memories) const;
  std::vector<Suspect> strangers() const;

  Column column_;
  const Snapshot& ours_;
  const Snapshot& vendor_;
  const Allowances& allowances_;
  OrderProfile order_{column_, ours_};
  bool differs_ = false;
  bool differs_in_zeros_ = false;
  bool differs_in_nans_ = false;
  uint32_t roundings_ = 0;
  // The suspects' indices are places in sorted order.
  bool is_sorted_ = false;
  std::vector<Suspect> open_;
};

}  // namespace plumbcl::judge
