#include "tests/math/functions.h"

#include <climits>

#include "tests/math/evaluate.h"

namespace plumbcl::test {
namespace {

constexpr mpfr_rnd_t kNearest = MPFR_RNDN;

Truth of(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return {[=](mpfr_ptr result, const Arguments& a, const Format&) { function(result, Exact(a.x).get(), kNearest); }};
}

Truth of(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return {[=](mpfr_ptr result, const Arguments& a, const Format&) {
            function(result, Exact(a.x).get(), Exact(a.y).get(), kNearest);
          },
          true};
}

Truth of(int (*function)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t)) {
  return {[=](mpfr_ptr result, const Arguments& a, const Format&) {
            function(result, Exact(a.x).get(), long(a.n), kNearest);
          },
          true};
}

// For results that double arithmetic gets exactly.
Truth inDouble(double (*function)(double x, const Format&)) {
  return {[=](mpfr_ptr result, const Arguments& a, const Format& format) {
    mpfr_set_d(result, function(a.x, format), kNearest);
  }};
}

Truth inDouble(double (*function)(double x, double y, const Format&)) {
  return {[=](mpfr_ptr result, const Arguments& a, const Format& format) {
            mpfr_set_d(result, function(a.x, a.y, format), kNearest);
          },
          true};
}

void fusedMultiplyAdd(mpfr_ptr result, const Arguments& a, const Format&) {
  mpfr_fma(result, Exact(a.x).get(), Exact(a.y).get(), Exact(a.z).get(), kNearest);
}

// Unlike MPFR's, it keeps the sign of a zero.
int inverseRoot(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_sqrt(result, x, rounding);
  return mpfr_ui_div(result, 1, result, rounding);
}

int inverse(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_ui_div(result, 1, x, rounding); }

// Unlike MPFR's, it is NaN for 1 to the power NaN.
int powr(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  return mpfr_nan_p(y) ? mpfr_set(result, y, rounding) : mpfr_powr(result, x, y, rounding);
}

int logGamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

double signOfGamma(double x, const Format&) {
  if (std::isnan(x) || (x <= 0 && std::rint(x) == x)) return 0;
  return x < 0 && std::fmod(std::floor(x), 2) != 0 ? -1 : 1;
}

double larger(double x, double y, const Format&) { return std::isnan(x) || x < y ? y : x; }
double smaller(double x, double y, const Format&) { return std::isnan(x) || y < x ? y : x; }

double largerMagnitude(double x, double y, const Format& format) {
  return std::abs(x) > std::abs(y) ? x : std::abs(y) > std::abs(x) ? y : larger(x, y, format);
}

double smallerMagnitude(double x, double y, const Format& format) {
  return std::abs(x) < std::abs(y) ? x : std::abs(y) < std::abs(x) ? y : smaller(x, y, format);
}

double withSign(double x, double y, const Format&) { return std::copysign(x, y); }

double next(double x, double y, const Format& format) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  if (x == y) return y;
  if (std::isinf(x)) return std::copysign(format.largest(), x);
  const double beside = std::nextafter(x, y);
  const int place = format.lastPlace(std::ilogb(std::min(std::abs(x), std::abs(beside))));
  return std::copysign(x + std::ldexp(y > x ? 1 : -1, place), beside);
}

double fractionAboveFloor(double x, const Format& format) {
  if (x == 0 || std::isinf(x)) return std::copysign(0, x);
  return std::min(x - std::floor(x), 1 - format.epsilon() / 2);
}

double signedFraction(double x, const Format&) {
  double whole = 0;
  return std::modf(x, &whole);
}

double significand(double x, const Format&) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

double exponentOfSignificand(double x, const Format&) { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; }
double exponent(double x, const Format&) { return std::logb(x); }
double integerExponent(double x, const Format&) {
  return x == 0 ? INT_MIN : std::isfinite(x) ? std::ilogb(x) : INT_MAX;
}
double notANumber(double, const Format&) { return NAN; }

double lowBitsOfQuotient(double x, double y, const Format&) {
  if (!std::isfinite(x) || std::isnan(y) || y == 0) return 0;
  long quotient = 0;
  mpfr_remquo(Exact(0).get(), &quotient, Exact(x).get(), Exact(y).get(), kNearest);
  return double(quotient % 128);
}

Family basic() {
  return {"Basic",
          {
              {"fabs(x)", of(mpfr_abs)},
              {"copysign(x, y)", inDouble(withSign)},
              {"floor(x)", of(mpfr_rint_floor)},
              {"ceil(x)", of(mpfr_rint_ceil)},
              {"trunc(x)", of(mpfr_rint_trunc)},
              {"rint(x)", of(mpfr_rint)},
              {"round(x)", of(mpfr_rint_round)},
              {"fma(x, y, z)", {fusedMultiplyAdd, true}, {}, {.stress = Stress::Sums}},
              {"mad(x, y, z)", {fusedMultiplyAdd, true}, {1.5, 1.5}, {.low = 0, .closed = true}},
              {"fmin(x, y)", inDouble(smaller)},
              {"fmax(x, y)", inDouble(larger)},
              {"minmag(x, y)", inDouble(smallerMagnitude)},
              {"maxmag(x, y)", inDouble(largerMagnitude)},
              {"fdim(x, y)", of(mpfr_dim)},
          }};
}

Family parts() {
  return {"Parts",
          {
              {"logb(x)", inDouble(exponent)},
              {"ilogb(x)", inDouble(integerExponent)},
              {"frexp(x, &i)", inDouble(significand)},
              {"frexp(x, &i), i", inDouble(exponentOfSignificand)},
              {"ldexp(x, n)", of(mpfr_mul_2si)},
              {"modf(x, &t)", inDouble(signedFraction)},
              {"modf(x, &t), t", of(mpfr_rint_trunc)},
              {"fract(x, &t)", inDouble(fractionAboveFloor)},
              {"fract(x, &t), t", of(mpfr_rint_floor)},
              {"nextafter(x, y)", inDouble(next)},
              {"nan(code(x))", inDouble(notANumber)},
          },
          {kFloat, kDouble, kHalf},
          R"(ushort __attribute__((overloadable)) code(half x) { return as_ushort(x); }
             uint __attribute__((overloadable)) code(float x) { return as_uint(x); }
             ulong __attribute__((overloadable)) code(double x) { return as_ulong(x); })"};
}

Family remainders() {
  const Domain domain{.stress = Stress::Quotients};
  return {"Remainders",
          {
              {"fmod(x, y)", of(mpfr_fmod), {}, domain},
              {"remainder(x, y)", of(mpfr_remainder), {}, domain},
              {"remquo(x, y, &i)", of(mpfr_remainder), {}, domain},
              {"remquo(x, y, &i), i", inDouble(lowBitsOfQuotient), {}, domain},
          }};
}

Family exponentials() {
  const Domain domain{.stress = Stress::Exponents};
  return {"Exponentials",
          {
              {"exp(x)", of(mpfr_exp), {3, 2}, domain},
              {"exp2(x)", of(mpfr_exp2), {3, 2}, domain},
              {"exp10(x)", of(mpfr_exp10), {3, 2}, domain},
              {"expm1(x)", of(mpfr_expm1), {3, 2}, {-1, 1, Stress::Exponents}},
              {"log(x)", of(mpfr_log), {3, 2}, {0, 3}},
              {"log2(x)", of(mpfr_log2), {3, 2}, {0, 3}},
              {"log10(x)", of(mpfr_log10), {3, 2}, {0, 3}},
              {"log1p(x)", of(mpfr_log1p), {2, 2}, {-1, 2}},
          }};
}

Family powers() {
  const Domain domain{.stress = Stress::Powers};
  return {"Powers",
          {
              {"pow(x, y)", of(mpfr_pow), {16, 4}, domain},
              {"powr(x, y)", of(powr), {16, 4}, domain},
              {"pown(x, n)", of(mpfr_pow_si), {16, 4}, domain},
              {"rootn(x, n)", of(mpfr_rootn_si), {16, 4}},
              {"sqrt(x)", of(mpfr_sqrt), {}, {0, 4}},
              {"rsqrt(x)", of(inverseRoot), {2, 1}, {0, 4}},
              {"cbrt(x)", of(mpfr_cbrt), {2, 2}, {-8, 8}},
              {"hypot(x, y)", of(mpfr_hypot), {4, 2}},
          }};
}

Family trigonometry() {
  const Domain domain{-7, 7, Stress::RightAngles};
  return {"Trigonometry",
          {
              {"sin(x)", of(mpfr_sin), {4, 2}, domain},
              {"cos(x)", of(mpfr_cos), {4, 2}, domain},
              {"tan(x)", of(mpfr_tan), {5, 2}, domain},
              {"sincos(x, &t)", of(mpfr_sin), {4, 2}, domain},
              {"sincos(x, &t), t", of(mpfr_cos), {4, 2}, domain},
              {"sinpi(x)", of(mpfr_sinpi), {4, 2}},
              {"cospi(x)", of(mpfr_cospi), {4, 2}},
              {"tanpi(x)", of(mpfr_tanpi), {6, 2}},
          }};
}

Family inverseTrigonometry() {
  return {"InverseTrigonometry",
          {
              {"asin(x)", of(mpfr_asin), {4, 2}, {-1, 1}},
              {"acos(x)", of(mpfr_acos), {4, 2}, {-1, 1}},
              {"atan(x)", of(mpfr_atan), {5, 2}, {-2, 2}},
              {"atan2(x, y)", of(mpfr_atan2), {6, 2}},
              {"asinpi(x)", of(mpfr_asinpi), {5, 2}, {-1, 1}},
              {"acospi(x)", of(mpfr_acospi), {5, 2}, {-1, 1}},
              {"atanpi(x)", of(mpfr_atanpi), {5, 2}, {-2, 2}},
              {"atan2pi(x, y)", of(mpfr_atan2pi), {6, 2}},
          }};
}

Family hyperbolic() {
  return {"Hyperbolic",
          {
              {"sinh(x)", of(mpfr_sinh), {4, 2}, {.stress = Stress::Exponents}},
              {"cosh(x)", of(mpfr_cosh), {4, 2}, {.stress = Stress::Exponents}},
              {"tanh(x)", of(mpfr_tanh), {5, 2}},
              {"asinh(x)", of(mpfr_asinh), {4, 2}},
              {"acosh(x)", of(mpfr_acosh), {4, 2}, {1, 3}},
              {"atanh(x)", of(mpfr_atanh), {5, 2}, {-1, 1}},
          }};
}

// The specification sets lgamma no limit. Ours is absolute for results below 4, as it has zeros at negative x.
Family special() {
  return {"Special",
          {
              {"erf(x)", of(mpfr_erf), {16, 4}},
              {"erfc(x)", of(mpfr_erfc), {16, 4}, {-2, 28}},
              {"tgamma(x)", of(mpfr_gamma), {16, 4}, {-190, 180}},
              {"lgamma(x)", of(logGamma), {16, 4}, {.low = 0, .high = 14, .closed = true}},
              {"lgamma_r(x, &i)", of(logGamma), {16, 4, 4}, {-30, 30}},
              {"lgamma_r(x, &i), i", inDouble(signOfGamma), {}, {-30, 30}},
          }};
}

Family reducedAccuracy() {
  const Allowance allowance{8192};
  return {"HalfPrefix",
          {
              {"half_sin(x)", of(mpfr_sin), allowance},
              {"half_cos(x)", of(mpfr_cos), allowance},
              {"half_tan(x)", of(mpfr_tan), allowance},
              {"half_exp(x)", of(mpfr_exp), allowance},
              {"half_exp2(x)", of(mpfr_exp2), allowance},
              {"half_exp10(x)", of(mpfr_exp10), allowance},
              {"half_log(x)", of(mpfr_log), allowance},
              {"half_log2(x)", of(mpfr_log2), allowance},
              {"half_log10(x)", of(mpfr_log10), allowance},
              {"half_powr(x, y)", of(powr), allowance},
              {"half_sqrt(x)", of(mpfr_sqrt), allowance},
              {"half_rsqrt(x)", of(inverseRoot), allowance},
              {"half_recip(x)", of(inverse), allowance},
              {"half_divide(x, y)", of(mpfr_div), allowance},
          },
          {kFloat}};
}

// The limits are our own: 1024 ulps is at most 2^-13 of the result.
Family native() {
  const Allowance relative{1024};
  const Allowance absolute{.float_and_double = 1024, .least_magnitude = 0.5};
  const auto only = [](double low, double high) { return Domain{.low = low, .high = high, .closed = true}; };
  return {"Native",
          {
              {"native_sin(x)", of(mpfr_sin), absolute, only(-100, 100)},
              {"native_cos(x)", of(mpfr_cos), absolute, only(-100, 100)},
              {"native_tan(x)", of(mpfr_tan), relative, only(-1.56, 1.56)},
              {"native_exp(x)", of(mpfr_exp), relative, only(-87, 88)},
              {"native_exp2(x)", of(mpfr_exp2), relative, only(-126, 127)},
              {"native_exp10(x)", of(mpfr_exp10), relative, only(-37, 38)},
              {"native_log(x)", of(mpfr_log), relative},
              {"native_log2(x)", of(mpfr_log2), relative},
              {"native_log10(x)", of(mpfr_log10), relative},
              {"native_powr(x, y)", of(powr), relative, only(0, 10)},
              {"native_sqrt(x)", of(mpfr_sqrt)},
              {"native_rsqrt(x)", of(inverseRoot), relative},
              {"native_recip(x)", of(inverse)},
              {"native_divide(x, y)", of(mpfr_div)},
          },
          {kFloat}};
}

// What processors without the instruction run in its place.
Family softwareFma() {
  return {.name = "SoftwareFma",
          .functions = {{"fma(x, y, z)", {fusedMultiplyAdd, true}, {}, {.stress = Stress::Sums}}},
          .options = kOnSse4};
}

}  // namespace

std::vector<Family> families() {
  return {
      basic(),      parts(),   remainders(),      exponentials(), powers(),     trigonometry(), inverseTrigonometry(),
      hyperbolic(), special(), reducedAccuracy(), native(),       softwareFma()};
}

}  // namespace plumbcl::test
