#include "tools/judge/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace plumbcl::judge {
namespace {

// Fewer than this have anything in common.
constexpr size_t kSeveral = 3;

uint64_t vendorBits(const Mismatch& mismatch) { return mismatch.type().bits(mismatch.vendor); }
uint64_t ourBits(const Mismatch& mismatch) { return mismatch.type().bits(mismatch.ours); }
long double vendorValue(const Mismatch& mismatch) { return mismatch.type().value(mismatch.vendor); }
long double ourValue(const Mismatch& mismatch) { return mismatch.type().value(mismatch.ours); }

// With zeros or the sign above them.
bool isCutTo(unsigned bits, const Mismatch& mismatch) {
  const unsigned whole = 8 * mismatch.type().size;
  if (mismatch.type().isReal() || whole <= bits) return false;
  const uint64_t low = ourBits(mismatch) & ((uint64_t{1} << bits) - 1);
  const uint64_t above = (~uint64_t{0} >> (64 - whole)) >> bits << bits;
  return vendorBits(mismatch) == low || (low >> (bits - 1) != 0 && vendorBits(mismatch) == (low | above));
}

bool hasFloatPrecision(const Mismatch& mismatch) {
  return mismatch.type().isReal() && mismatch.type().size == 8 &&
         vendorValue(mismatch) == static_cast<float>(vendorValue(mismatch)) &&
         std::abs(vendorValue(mismatch) - ourValue(mismatch)) < 0x1p-16 * std::abs(ourValue(mismatch));
}

bool isByteSwapped(const Mismatch& mismatch) {
  return vendorBits(mismatch) == __builtin_bswap64(ourBits(mismatch)) >> (64 - 8 * mismatch.type().size);
}

class Examiner {
 public:
  Examiner(std::span<const Mismatch> mismatches, const Snapshot& before, const Snapshot& ours)
      : mismatches_(mismatches), before_(before), ours_(ours) {}

  // Each of these says at most one thing, the most telling.
  std::string aboutWrites() const {
    if (all([&](const Mismatch& m) { return m.vendor == m.column->read(before_, m.index); })) {
      return "the vendor left what was there before, as if it had not written there";
    }
    const bool is_untouched = all([&](const Mismatch& m) { return m.ours == m.column->read(before_, m.index); });
    return is_untouched ? "the vendor changed what the kernel leaves as it was" : "";
  }

  std::string aboutValues() const {
    if (all([](const Mismatch& m) { return vendorValue(m) == 0; })) return "the vendor gave zero";
    if (all([](const Mismatch& m) { return m.type().isNan(m.vendor); })) return "the vendor gave NaN";
    if (all([](const Mismatch& m) { return isCutTo(32, m); })) return "the vendor's result is cut to 32 bits";
    if (all(hasFloatPrecision)) return "the vendor's result has only the precision of a float";
    if (all([](const Mismatch& m) { return vendorValue(m) == -ourValue(m); })) return "the sign is reversed";
    if (mismatches_.size() >= kSeveral) {
      if (std::string said = aboutSeveralValues(); !said.empty()) return said;
    }
    if (all([](const Mismatch& m) { return !m.type().isReal() && m.type().distance(m.vendor, m.ours) == 1; })) {
      return "the vendor is off by one";
    }
    const uint64_t flipped = vendorBits(first()) ^ ourBits(first());
    const bool one_bit = all([&](const Mismatch& m) { return (vendorBits(m) ^ ourBits(m)) == flipped; });
    return one_bit && std::has_single_bit(flipped) ? fmt::format("only bit {} differs", std::countr_zero(flipped)) : "";
  }

  std::string aboutPlaces() const {
    const uint64_t start = first().element();
    const uint64_t end = mismatches_.back().element();
    const uint64_t total = first().column->output().elements();
    uint64_t count = 1;
    uint64_t step = 0;
    for (size_t i = 1; i < mismatches_.size(); ++i) {
      const uint64_t gap = mismatches_[i].element() - mismatches_[i - 1].element();
      count += gap != 0 ? 1 : 0;
      step = std::gcd(step, gap);
    }
    if (count == 1) return total > 1 ? "it is a single element" : "";
    if (count == total) return "";
    if (count == end - start + 1) {
      return end + 1 == total ? fmt::format("they are the last {} elements", count)
                              : fmt::format("they are consecutive, from {} to {}", start, end);
    }
    return count >= kSeveral && step > 1 ? fmt::format("every index is {} modulo {}", start % step, step) : "";
  }

 private:
  const Mismatch& first() const { return mismatches_.front(); }

  template <typename Predicate>
  bool all(Predicate predicate) const {
    return std::ranges::all_of(mismatches_, predicate);
  }

  bool isShiftedBy(int64_t step) const {
    return all([&](const Mismatch& m) {
      const uint64_t source = m.index + step;
      return source >= m.column->size() || m.column->read(ours_, source) == m.vendor;
    });
  }

  std::string aboutSeveralValues() const {
    for (const unsigned bits : {24, 16, 8}) {
      if (all([&](const Mismatch& m) { return isCutTo(bits, m); })) {
        return fmt::format("the vendor's result is cut to {} bits", bits);
      }
    }
    if (all(isByteSwapped)) return "the bytes are in reverse order";
    const long double offset = vendorValue(first()) - ourValue(first());
    if (all([&](const Mismatch& m) { return vendorValue(m) - ourValue(m) == offset; })) {
      return fmt::format("each is off by {:+}", static_cast<double>(offset));
    }
    if (isShiftedBy(1) || isShiftedBy(-1)) return "each has the value that belongs to its neighbour";
    const long double ratio = vendorValue(first()) / ourValue(first());
    const auto isScaled = [&](const Mismatch& m) {
      return std::abs(vendorValue(m) / ourValue(m) - ratio) < std::min(0x1p-16L, 0x1p-6 * std::abs(ratio - 1));
    };
    return all(isScaled) ? fmt::format("each is {:.6g} times what it should be", static_cast<double>(ratio)) : "";
  }

  std::span<const Mismatch> mismatches_;
  const Snapshot& before_;
  const Snapshot& ours_;
};

}  // namespace

std::vector<std::string> patternsIn(std::span<const Mismatch> mismatches, const Snapshot& before,
                                    const Snapshot& ours) {
  const Examiner examiner(mismatches, before, ours);
  std::vector<std::string> patterns{examiner.aboutValues(), examiner.aboutWrites(), examiner.aboutPlaces()};
  std::erase(patterns, "");
  return patterns;
}

}  // namespace plumbcl::judge
