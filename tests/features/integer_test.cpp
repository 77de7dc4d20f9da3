// The extended bit operations and the integer dot products, against definitions that go a bit or a byte at a time.
#include <algorithm>
#include <random>

#include "tests/features/common.h"

namespace plumbcl::test {
namespace {

using Integers = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Integers);

template <typename T>
std::vector<T> randomWords(size_t count) {
  std::mt19937_64 random(31);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  std::vector<T> words(count);
  std::ranges::generate(words, random);
  return words;
}

// Insertion, unsigned and signed extraction, and reversal, in the low `bits` bits.
std::array<cl_ulong, 4> bitResults(cl_ulong base, cl_ulong insert, unsigned offset, unsigned count, unsigned bits) {
  const auto bit = [&](cl_ulong word, unsigned index) { return index < bits ? word >> index & 1 : 0; };
  std::array<cl_ulong, 4> results{};
  for (unsigned i = 0; i < bits; ++i) {
    results[0] |= (i >= offset && i - offset < count ? bit(insert, i - offset) : bit(base, i)) << i;
    results[1] |= (i < count ? bit(base, offset + i) : 0) << i;
    results[2] |= (count != 0 ? bit(base, offset + std::min(i, count - 1)) : 0) << i;
    results[3] |= bit(base, bits - 1 - i) << i;
  }
  return results;
}

TEST_P(Integers, BitOperationsHoldForEveryOffsetAndCount) {
  const std::string source = R"(
    kernel void k(global const ulong2* in, global ulong4* out) {
      const uint i = get_global_linear_id(), offset = get_global_id(0), count = get_global_id(1);
      const T base = in[i].x, insert = in[i].y;
      out[i] = (ulong4)(bitfield_insert(base, insert, offset, count) PART,
                        bitfield_extract_unsigned(base, offset, count) PART,
                        bitfield_extract_signed(base, offset, count) PART,
                        bit_reverse(base) PART) & (~0UL >> (64 - BITS));
    })";
  const std::pair<std::string, unsigned> types[] = {
      {"-DT=char -DPART=", 8}, {"-DT=ushort3 -DPART=.z", 16}, {"-DT=int4 -DPART=.y", 32}, {"-DT=ulong -DPART=", 64}};
  const std::string options = kCl31 + GetParam();
  for (const auto& [macros, bits] : types) {
    const size_t side = bits + 2;
    const std::vector<cl_ulong> words = randomWords<cl_ulong>(2 * side * side);
    const Buffer<std::array<cl_ulong, 4>> out(side * side);
    const Program program(source, (macros + " -DBITS=" + std::to_string(bits)).append(options));
    program.kernel().run({.global = {side, side}}, Buffer(words), out);
    const auto got = out.read();
    for (size_t i = 0; i < got.size(); ++i) {
      ASSERT_EQ(got[i], bitResults(words[2 * i], words[2 * i + 1], i % side, i / side, bits)) << macros << " at " << i;
    }
  }
}

TEST_P(Integers, DotProductsMixSignsAndSaturate) {
  // In the default language, since the extension needs no newer one.
  const Program program(R"(
    #define EVERY_FORM(A, B, signs, R) (uint4)(dot(as_##A(a), as_##B(b)), dot_4x8packed_##signs##_##R(a, b), \
      dot_acc_sat(as_##A(a), as_##B(b), as_##R(total)), dot_acc_sat_4x8packed_##signs##_##R(a, b, as_##R(total)))
    kernel void k(global const uint4* in, global uint16* out) {
      const uint a = in[get_global_id(0)].x, b = in[get_global_id(0)].y, total = in[get_global_id(0)].z;
      out[get_global_id(0)] = (uint16)(EVERY_FORM(uchar4, uchar4, uu, uint), EVERY_FORM(uchar4, char4, us, int),
                                       EVERY_FORM(char4, uchar4, su, int), EVERY_FORM(char4, char4, ss, int));
    })",
                        GetParam());
  constexpr size_t kItems = 256;
  std::vector<cl_uint> in = randomWords<cl_uint>(4 * kItems);
  // Totals near each end of both ranges.
  for (size_t i = 0; i < kItems; ++i) in[4 * i + 2] = (i % 2 << 31) + in[4 * i + 2] % 20000 - 10000;
  const Buffer<std::array<cl_uint, 4>> out(4 * kItems);
  program.kernel().run({.global = kItems}, Buffer(in), out);
  const auto got = out.read();
  for (size_t i = 0; i < got.size(); ++i) {
    const cl_uint* operands = &in[i / 4 * 4];
    const auto byte = [](cl_uint word, bool is_signed) -> int64_t {
      return is_signed ? int{static_cast<int8_t>(word)} : int{static_cast<uint8_t>(word)};
    };
    int64_t dot = 0;
    for (int shift = 0; shift < 32; shift += 8)
      dot += byte(operands[0] >> shift, (i & 2) != 0) * byte(operands[1] >> shift, (i & 1) != 0);
    const auto plain = static_cast<cl_uint>(dot);
    const auto saturated = static_cast<cl_uint>(
        i % 4 == 0 ? std::min<int64_t>(dot + operands[2], UINT32_MAX)
                   : std::clamp<int64_t>(dot + static_cast<cl_int>(operands[2]), INT32_MIN, INT32_MAX));
    ASSERT_THAT(got[i], ElementsAre(plain, plain, saturated, saturated)) << i;
  }
}

}  // namespace
}  // namespace plumbcl::test
