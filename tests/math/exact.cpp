#include "tests/math/exact.h"

namespace plumbcl::test {

int Exact::lastPlace(const Format& format) const {
  return format.lastPlace(mpfr_regular_p(value_) ? int(mpfr_get_exp(value_)) - 1 : format.minExponent());
}

double Exact::roundedTo(const Format& format) const {
  Exact places(0, mpfr_get_prec(value_));
  mpfr_mul_2si(places.get(), value_, -lastPlace(format), MPFR_RNDN);
  mpfr_rint(places.get(), places.get(), MPFR_RNDN);
  return format.round(std::ldexp(mpfr_get_d(places.get(), MPFR_RNDN), lastPlace(format)));
}

double Exact::ulpsFrom(double computed, const Format& format, double least_magnitude) const {
  const double rounded = roundedTo(format);
  if (!std::isfinite(rounded) && identical(computed, rounded)) return 0;
  if (std::isnan(computed) || std::isnan(rounded)) return INFINITY;
  if (least_magnitude == 0 && std::signbit(computed) != std::signbit(rounded)) return INFINITY;

  // An infinity stands for the power of two that follows the largest number.
  Exact error(computed);
  if (std::isinf(computed)) mpfr_set_si_2exp(error.get(), computed < 0 ? -1 : 1, format.max_exponent + 1, MPFR_RNDN);
  mpfr_sub(error.get(), error.get(), value_, MPFR_RNDN);
  const int place = std::max(lastPlace(format), format.lastPlace(std::ilogb(least_magnitude)));
  mpfr_mul_2si(error.get(), error.get(), -place, MPFR_RNDN);
  return std::abs(mpfr_get_d(error.get(), MPFR_RNDN));
}

}  // namespace plumbcl::test
