// A number that the vendor gave otherwise than we did, and the values that it has taken in trials.
#pragma once

#include "tools/judge/number.h"

namespace plumbcl::judge {

// What the trials so far amount to.
enum class Sample : uint8_t {
  // Too few to tell whether they have met the ends of a smooth range.
  Small,
  Large,
  // The number is known to jump about.
  Rough,
};

struct Suspect {
  Suspect(NumberType type, uint64_t index, Rank vendor, Rank ours) : index(index), vendor(vendor), ours(ours) {
    widen(type, ours);
  }

  void widen(NumberType type, Rank seen);

  // Whether the trials make `value` credible. They are a sample, so it may lie some way beyond them: a little when
  // errors add up smoothly, and far when the number jumps about. But ends that they keep meeting are the true ones.
  bool admits(NumberType type, Rank value, Sample sample) const;

  // In its column.
  uint64_t index;
  Rank vendor;
  Rank ours;
  // NaNs aside.
  Rank low = INT64_MAX;
  Rank high = INT64_MIN;
  // How many trials gave just those.
  uint16_t low_hits = 0;
  uint16_t high_hits = 0;
  bool was_nan = false;
};

}  // namespace plumbcl::judge
