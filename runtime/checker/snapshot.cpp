#include "runtime/checker/snapshot.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/checker/host_memory.h"

namespace plumbcl::runtime {
namespace {

constexpr size_t kPieceBytes = size_t{16} << 10;

const void* at(uintptr_t address) { return reinterpret_cast<const void*>(address); }

}  // namespace

Snapshot::Snapshot(ByteSet bytes) : bytes_(std::move(bytes)), copy_(bytes_.size()) {
  size_t offset = 0;
  for (const ByteSet::Range range : bytes_.ranges()) {
    offsets_.push_back(offset);
    offset += range.size();
  }
  refresh(bytes_);
}

size_t Snapshot::offsetOf(uintptr_t address) const {
  const auto ranges = bytes_.ranges();
  const auto range = std::ranges::upper_bound(ranges, address, {}, &ByteSet::Range::end);
  return offsets_[range - ranges.begin()] + (address - range->begin);
}

std::optional<Snapshot::Change> Snapshot::findChange(const ByteSet& among) const {
  const ByteSet common = bytes_ & among;
  // Not from the heap, which might hand out the very block that the host has freed.
  std::array<std::byte, kPieceBytes> piece;
  for (const ByteSet::Range range : common.ranges()) {
    for (uintptr_t start = range.begin; start < range.end; start += piece.size()) {
      const size_t size = std::min(piece.size(), range.end - start);
      const size_t readable = copyCarefully(piece.data(), at(start), size);
      if (readable < size) return Change{start + readable, /*is_unmapped=*/true};
      const std::byte* old = &copy_[offsetOf(start)];
      if (std::memcmp(old, piece.data(), size) != 0)
        return Change{start + (std::mismatch(old, old + size, piece.data()).first - old)};
    }
  }
  return std::nullopt;
}

void Snapshot::refresh(const ByteSet& among) {
  const ByteSet common = bytes_ & among;
  for (const ByteSet::Range range : common.ranges()) {
    copyCarefully(&copy_[offsetOf(range.begin)], at(range.begin), range.size());
  }
}

bool Snapshot::looksFreed() const {
  std::array<uintptr_t, 32> old{};
  std::array<uintptr_t, 32> now{};
  const size_t size = std::min(bytes_.ranges()[0].size(), sizeof now);
  if (copyCarefully(now.data(), at(bytes_.first()), size) < size) return true;
  std::memcpy(old.data(), copy_.data(), size);

  // Small numbers can be addresses in a program that is not position-independent, but seldom are.
  const auto isAddress = [](uintptr_t word) {
    return word % alignof(void*) == 0 && word > UINT32_MAX && isReadable(at(word));
  };
  // glibc disguises the links of its short lists with the number of the link's page.
  const uintptr_t link = now[0] ^ (bytes_.first() >> 12);
  if (now[0] != old[0] && (link == 0 || isAddress(link))) return true;
  return !std::ranges::equal(old, now,
                             [&](uintptr_t before, uintptr_t word) { return word == before || !isAddress(word); });
}

}  // namespace plumbcl::runtime
