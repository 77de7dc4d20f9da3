#include "tests/builtins/scalar.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace plumbcl::test {
namespace {

constexpr Number kInfinity = INFINITY;

int exponentBias(const Scalar& type) { return (1 << (type.bits - type.fraction_bits - 2)) - 1; }
uint64_t signBit(const Scalar& type) { return uint64_t{1} << (type.bits - 1); }
uint64_t infinityBits(const Scalar& type) { return signBit(type) - (uint64_t{1} << type.fraction_bits); }

// Subnormals and zero share the exponent of the smallest normal number.
int exponentOf(const Scalar& type, Number value) { return std::max(std::ilogb(value), 1 - exponentBias(type)); }

uint64_t runsOfBits(std::mt19937_64& random, unsigned bits) {
  if (random() % 4 == 0) return random();
  uint64_t pattern = 0;
  for (uint64_t runs = 1 + random() % 5; runs > 0; --runs) pattern ^= ~uint64_t{0} << random() % bits;
  return pattern;
}

}  // namespace

Number roundToIntegral(Number value, Rounding mode) {
  switch (mode) {
    case Rounding::NearestEven: return std::nearbyint(value);
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Upward: return std::ceil(value);
    case Rounding::Downward: return std::floor(value);
  }
  return value;
}

Number Scalar::lowest() const { return isFloat() ? -kInfinity : decode(is_signed ? signBit(*this) : 0); }
Number Scalar::highest() const { return isFloat() ? kInfinity : decode(is_signed ? mask() >> 1 : mask()); }
std::string Scalar::vector(unsigned width) const { return width == 1 ? name : name + std::to_string(width); }
Scalar Scalar::asSigned() const { return kIntegers[2 * static_cast<size_t>(std::countr_zero(bytes()))]; }
Scalar Scalar::asUnsigned() const { return kIntegers[2 * static_cast<size_t>(std::countr_zero(bytes())) + 1]; }

Number Scalar::decode(uint64_t pattern) const {
  const bool negative = is_signed && (pattern & signBit(*this)) != 0;
  if (!isFloat()) return negative ? -Number(~pattern & mask()) - 1 : Number(pattern);
  const uint64_t magnitude = pattern & ~signBit(*this);
  if (magnitude > infinityBits(*this)) return std::copysign(Number(NAN), negative ? -1 : 1);
  const uint64_t field = std::max<uint64_t>(magnitude >> fraction_bits, 1);
  const uint64_t digits = magnitude - ((field - 1) << fraction_bits);
  const int scale = static_cast<int>(field) - exponentBias(*this) - fraction_bits;
  const Number value = magnitude == infinityBits(*this) ? kInfinity : std::ldexp(Number(digits), scale);
  return negative ? -value : value;
}

uint64_t Scalar::encode(Number value, Rounding mode) const {
  if (!isFloat()) return static_cast<uint64_t>(static_cast<Integer>(value)) & mask();
  const uint64_t sign = std::signbit(value) ? signBit(*this) : 0;
  if (std::isnan(value)) return sign | (mask() >> 1);
  if (std::isinf(value)) return sign | infinityBits(*this);
  const int exponent = exponentOf(*this, value);
  if (exponent > exponentBias(*this)) {
    const bool outward = mode == Rounding::NearestEven || mode == (value > 0 ? Rounding::Upward : Rounding::Downward);
    return sign | (infinityBits(*this) - (outward ? 0 : 1));
  }
  const auto digits = static_cast<uint64_t>(std::fabs(roundToIntegral(value / ulp(value), mode)));
  return sign | ((static_cast<uint64_t>(exponent + exponentBias(*this) - 1) << fraction_bits) + digits);
}

Number Scalar::ulp(Number value) const { return std::ldexp(Number(1), exponentOf(*this, value) - fraction_bits); }

bool Scalar::same(uint64_t a, uint64_t b) const { return a == b || (std::isnan(decode(a)) && std::isnan(decode(b))); }

Column Scalar::edges() const {
  const uint64_t top = signBit(*this);
  if (!isFloat()) {
    const uint64_t root = uint64_t{1} << bits / 2;
    return {0,          1,     2, 3, bits, root - 1, root, top / 2, top - 2, top - 1, top, top + 1, mask() - root + 1,
            mask() - 1, mask()};
  }
  const uint64_t normal = uint64_t{1} << fraction_bits;
  const uint64_t infinity = infinityBits(*this);
  Column values;
  for (uint64_t magnitude :
       Column{0, 1, normal - 1, normal, encode(0.5), encode(1), encode(2.5), infinity - 1, infinity, top - 1}) {
    values.insert(values.end(), {magnitude, magnitude | top});
  }
  return values;
}

Column Scalar::sample(size_t count, unsigned seed) const {
  std::mt19937_64 random(seed);
  Column values(count);
  for (uint64_t& value : values) {
    value = runsOfBits(random, bits) & mask();
    if (!isFloat()) {
      value = (random() % 2 == 0 ? value : ~value) & mask();
    } else if (random() % 4 != 0) {
      // From the smallest half to past the largest integer.
      const Number fraction = std::ldexp(Number(value & ((uint64_t{1} << fraction_bits) - 1)), -fraction_bits);
      const int exponent = static_cast<int>(random() % (bits == 16 ? 42 : 92)) - 26;
      value = encode(std::ldexp(1 + fraction, exponent)) | (random() & signBit(*this));
    }
  }
  return values;
}

std::vector<uint8_t> Scalar::pack(const Column& values) const {
  std::vector<uint8_t> data(values.size() * bytes());
  for (size_t i = 0; i < values.size(); ++i) std::memcpy(&data[i * bytes()], &values[i], bytes());
  return data;
}

Column Scalar::unpack(const uint8_t* data, size_t count) const {
  Column values(count);
  for (size_t i = 0; i < count; ++i) std::memcpy(&values[i], data + i * bytes(), bytes());
  return values;
}

Column Scalar::read(const Buffer<uint8_t>& buffer) const {
  return unpack(buffer.read().data(), buffer.size() / bytes());
}

}  // namespace plumbcl::test
