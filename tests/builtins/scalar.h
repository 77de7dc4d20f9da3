// OpenCL C's scalar types as data, so that one host model serves them all.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/buffer.h"

namespace plumbcl::test {

// Holds every value of every type exactly.
using Number = long double;
using Integer = __int128;
// Values of one type, each by its bits.
using Column = std::vector<uint64_t>;

enum class Rounding { NearestEven, TowardZero, Upward, Downward };

struct NamedRounding {
  const char* suffix;
  Rounding mode;
};
inline constexpr NamedRounding kRoundings[] = {{"_rte", Rounding::NearestEven},
                                               {"_rtz", Rounding::TowardZero},
                                               {"_rtp", Rounding::Upward},
                                               {"_rtn", Rounding::Downward}};

Number roundToIntegral(Number value, Rounding mode);

struct Scalar {
  const char* name;
  unsigned bits;
  bool is_signed;
  // Zero for an integer type.
  int fraction_bits = 0;

  bool isFloat() const { return fraction_bits != 0; }
  size_t bytes() const { return bits / 8; }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - bits); }
  // Infinite for a floating-point type.
  Number lowest() const;
  Number highest() const;
  // The name of the vector type, or of this one for a width of 1.
  std::string vector(unsigned width) const;
  Scalar asSigned() const;
  Scalar asUnsigned() const;

  Number decode(uint64_t pattern) const;
  // Floating-point values round and integers wrap.
  uint64_t encode(Number value, Rounding mode = Rounding::NearestEven) const;
  Number wrap(Integer value) const { return decode(static_cast<uint64_t>(value) & mask()); }
  // The distance between the numbers around `value`.
  Number ulp(Number value) const;
  // Equal bits, or two NaNs.
  bool same(uint64_t a, uint64_t b) const;

  // Zeros, ends of the range, infinities and the like.
  Column edges() const;
  // Mostly long runs of equal bits, which is where ties and carries are.
  Column sample(size_t count, unsigned seed) const;

  std::vector<uint8_t> pack(const Column& values) const;
  Column unpack(const uint8_t* data, size_t count) const;
  Column read(const Buffer<uint8_t>& buffer) const;
};

inline std::ostream& operator<<(std::ostream& out, const Scalar& type) { return out << type.name; }

inline constexpr Scalar kChar{"char", 8, true}, kUchar{"uchar", 8, false};
inline constexpr Scalar kShort{"short", 16, true}, kUshort{"ushort", 16, false};
inline constexpr Scalar kInt{"int", 32, true}, kUint{"uint", 32, false};
inline constexpr Scalar kLong{"long", 64, true}, kUlong{"ulong", 64, false};
inline constexpr Scalar kHalf{"half", 16, true, 10}, kFloat{"float", 32, true, 23}, kDouble{"double", 64, true, 52};

inline constexpr Scalar kIntegers[] = {kChar, kUchar, kShort, kUshort, kInt, kUint, kLong, kUlong};
inline constexpr Scalar kFloats[] = {kHalf, kFloat, kDouble};
inline constexpr Scalar kScalars[] = {kChar, kUchar, kShort, kUshort, kInt,   kUint,
                                      kLong, kUlong, kHalf,  kFloat,  kDouble};

}  // namespace plumbcl::test
