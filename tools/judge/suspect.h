// A number that the vendor gave otherwise than we did, and the values that it has taken in trials.
#pragma once

#include "tools/judge/number.h"

namespace plumbcl::judge {

struct Suspect {
  Suspect(NumberType type, uint64_t index, Rank vendor, Rank ours) : index(index), vendor(vendor), ours(ours) {
    widen(type, ours);
  }

  void widen(NumberType type, Rank seen);

  // Whether the trials make `value` credible. They are a sample, so it may lie some way beyond them: a little when
  // errors add up smoothly, and far when the number jumps about or `is_rough` says so.
  bool admits(NumberType type, Rank value, bool is_rough = false) const;

  // In its column.
  uint64_t index;
  Rank vendor;
  Rank ours;
  // NaNs aside.
  Rank low = INT64_MAX;
  Rank high = INT64_MIN;
  bool was_nan = false;
};

}  // namespace plumbcl::judge
