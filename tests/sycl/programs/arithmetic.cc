// Built-in functions, the C++ library, vectors and narrow types. The host computes each expression too.
#include <sycl/ext/oneapi/bfloat16.hpp>

#include <bit>
#include <complex>
#include <cstring>

#include "checks.h"

// `compute` takes a number from 1 to 12 and gives a tuple.
template <typename Compute>
void expectAsOnHost(double tolerance, Compute compute) {
  const auto row = [=](int i) {
    return std::apply([](auto... x) { return std::array{double(x)...}; }, compute(i + 1));
  };
  const Shared<decltype(row(0))> rows(12);
  queue().parallel_for(12, [=, rows = rows.get()](sycl::id<1> i) { rows[i] = row(i); }).wait_and_throw();
  for (int i = 0; i < 12; ++i) {
    const auto wanted = row(i);
    for (size_t r = 0; r < wanted.size(); ++r) {
      expectNear(rows[i][r], wanted[r], tolerance, "result " + std::to_string(r) + " for " + std::to_string(i + 1));
    }
  }
}

template <typename T>
auto inPrivate(T& variable) {
  return sycl::address_space_cast<sycl::access::address_space::private_space, sycl::access::decorated::no>(&variable);
}

template <typename T>
void expectMaths(double tolerance) {
  expectAsOnHost(tolerance, [](int i) {
    using namespace sycl;
    const T x = T(i) / 16, y = T(i) + T(0.25);
    T cosine = 0, whole = 0;
    int exponent = 0;
    const T parts = sincos(x, inPrivate(cosine)) + modf(y, inPrivate(whole)) + frexp(y, inPrivate(exponent));
    return std::tuple(sycl::sin(y), sycl::cos(y), sycl::tan(x), sycl::exp(x), sycl::exp2(x), sycl::exp10(x),
                      sycl::log(y), sycl::log2(y), sycl::log10(y), sycl::log1p(x), sycl::pow(y, x), pown(x, 3),
                      rootn(y, 3), sycl::sqrt(y), rsqrt(y), sycl::cbrt(y), sycl::atan2(x, y), sycl::asin(x),
                      sycl::tanh(x), sycl::erf(x), sycl::tgamma(x), sycl::hypot(x, y), sycl::fmod(y, T(3)),
                      sycl::floor(y), sycl::round(y), sycl::rint(y), sycl::fma(x, y, x), mad(x, y, x), sycl::fmin(x, y),
                      sycl::fabs(-x), sycl::copysign(x, -y), sycl::ldexp(x, i), sycl::ilogb(y), clamp(y, T(2), T(5)),
                      mix(x, y, x), step(T(4), y), smoothstep(T(0), T(9), y), sign(-x), sycl::isnan(x),
                      sycl::isfinite(y), sycl::signbit(-x), parts, cosine, whole, exponent);
  });
}

void builtInMaths() {
  expectMaths<float>(1e-5);
  expectMaths<double>(1e-13);
  expectMaths<sycl::half>(4e-3);
  expectAsOnHost(1e-3, [](int i) {
    using namespace sycl;
    const float x = i / 4.0f;
    return std::tuple(native::sin(x), native::exp(x), native::log(x), native::rsqrt(x), native::divide(1.0f, x),
                      native::powr(x, 1.5f), half_precision::cos(x), half_precision::recip(x));
  });
}

void standardLibrary() {
  expectAsOnHost(1e-5, [](int i) {
    const float x = i / 16.0f;
    const double y = i + 0.25;
    const std::complex<float> z = std::exp(std::complex(x, 1.0f)) * std::complex(2.0f, x) / std::complex(x, 3.0f);
    const std::complex<double> w = std::sqrt(std::complex(y, -y));
    char bytes[16] = {};
    std::memset(bytes, 1, i);
    std::memcpy(bytes + 12, &i, 1 + i % 4);
    return std::tuple(std::sin(x), std::exp(y), std::log(x), std::pow(y, 1.5), std::pow(x, i), std::sqrt(x),
                      std::fmod(y, 3.0), std::atan2(x, 2.0f), std::erfc(x), std::floor(y), std::round(y), std::abs(-i),
                      std::max(x, 0.5f), std::clamp(i, 3, 7), std::isinf(x), std::fma(x, x, x), z.real(), z.imag(),
                      std::abs(w), std::arg(w), bytes[5] + bytes[12]);
  });
}

void integers() {
  expectAsOnHost(0, [](int i) {
    using namespace sycl;
    const unsigned u = i * 0x9e3779b9U;
    const uint64_t wide = uint64_t{u} * u;
    unsigned product = 0;
    const bool overflows = __builtin_mul_overflow(u, unsigned(i % 3), &product);
    int cases = 0;
    // LLVM narrows this switch to two bits.
    switch (i & 3) {
      case 0: cases = i * 5; break;
      case 1: cases = 100 / i; break;
      case 2: cases = u % 7; break;
      default: cases = -i;
    }
    unsigned triangle = 0;
    for (int k = 0; k < i; ++k) triangle += k * k;
    return std::tuple(sycl::abs(-i), abs_diff(i, 5), add_sat(u, u), sub_sat(int8_t(-120), int8_t(i)), hadd(u, u),
                      clz(u), ctz(wide), sycl::popcount(u), mul_hi(u, u), mul_hi(wide, wide) % 1000, mad24(i, i, 3),
                      sycl::rotate(u, unsigned(i)), upsample(uint8_t(i), uint8_t(3)), sycl::min(u, 1U << 31),
                      std::rotl(u, i), std::countl_zero(wide), __builtin_bswap32(u), __builtin_bitreverse32(u),
                      u > 1000U * i ? u - 1000U * i : 0, overflows, product, cases, triangle, wide % 97, -i >> 1);
  });
}

void vectors() {
  expectAsOnHost(1e-5, [](int i) {
    using namespace sycl;
    const float4 a(i, -1.5f, 2.5f, 0.25f * i), b = a.swizzle<3, 2, 1, 0>();
    const float3 c(1, i, 2);
    const int4 less = a < b;
    const marray<float, 5> many(0.1f * i);
    const int8 wide = int8(i) * int8(1, 2, 3, 4, 5, 6, 7, 8);
    return std::tuple(dot(a, b), length(c), distance(a, b), normalize(a).x(), cross(c, float3(3, 2, 1)).z(),
                      fast_length(c), sycl::exp(a / 8).w(), sycl::fmax(a, 1.0f).y(), clamp(a, 0.0f, 2.0f).z(),
                      select(a, b, less).x(), less.y(), any(less), all(less), sycl::isless(a, b).y(),
                      sycl::isnan(a).x(), a.convert<int, rounding_mode::rte>().z(),
                      a.convert<short, rounding_mode::rtn>().y(), wide.convert<float, rounding_mode::rtz>().s7(),
                      a.convert<half>().w(), a.as<uint4>().x() >> 20, sycl::sin(many)[4], wide[i % 8],
                      sycl::max(wide, 9).s2(), bitselect(wide, ~wide, int8(5)).s1());
  });
}

void narrowFloats() {
  expectAsOnHost(1e-2, [](int i) {
    using sycl::ext::oneapi::bfloat16;
    const sycl::half h = i * 0.3f;
    const sycl::half2 pair(h, 2 * h);
    const bfloat16 b = i * 0.3f;
    return std::tuple(h * h + h, h / 3, int(h * 2), h<2, (pair * pair).y(), float(b * b + b), b> bfloat16(1));
  });
}

int main(int argc, char** argv) {
  return runChecks(argc, argv,
                   {CHECK(builtInMaths), CHECK(standardLibrary), CHECK(integers), CHECK(vectors), CHECK(narrowFloats)});
}
