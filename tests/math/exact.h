// A true result, from MPFR, and how far a computed one is from it.
#pragma once

#include <mpfr.h>

#include "tests/math/format.h"

namespace plumbcl::test {

class Exact {
 public:
  // Enough to measure an error, and enough to hold any a * b + c.
  static constexpr mpfr_prec_t kAmple = 80;
  static constexpr mpfr_prec_t kUnrounded = 4300;

  explicit Exact(double value, mpfr_prec_t precision = kAmple) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Exact(const Exact&) = delete;
  Exact& operator=(const Exact&) = delete;
  ~Exact() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }

  bool isZeroOrNotFinite() const { return !mpfr_regular_p(value_); }
  double roundedTo(const Format& format) const;
  // In last places of this number, or of `least_magnitude` if that is larger. Infinite for a wrong sign or a NaN.
  double ulpsFrom(double computed, const Format& format, double least_magnitude) const;

 private:
  int lastPlace(const Format& format) const;

  mpfr_t value_;
};

}  // namespace plumbcl::test
