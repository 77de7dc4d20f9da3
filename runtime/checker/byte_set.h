// A set of addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace plumbcl::runtime {

class ByteSet {
 public:
  struct Range {
    uintptr_t begin = 0;
    uintptr_t end = 0;

    size_t size() const { return end - begin; }
  };

  ByteSet() = default;
  ByteSet(const void* start, size_t size) { add(start, size); }
  explicit ByteSet(std::span<const std::byte> bytes) { add(bytes.data(), bytes.size()); }
  static ByteSet everything() { return {nullptr, UINTPTR_MAX}; }

  // Quickest in ascending order.
  void add(const void* start, size_t size);
  void add(const ByteSet& other);

  // Ascending, with gaps between them.
  std::span<const Range> ranges() const { return ranges_; }
  bool empty() const { return ranges_.empty(); }
  uintptr_t first() const { return ranges_.front().begin; }
  size_t size() const;
  bool contains(uintptr_t address) const;

  ByteSet operator&(const ByteSet& other) const;
  ByteSet operator-(const ByteSet& other) const;
  bool overlaps(const ByteSet& other) const { return !(*this & other).empty(); }

 private:
  void add(Range range);

  std::vector<Range> ranges_;
};

}  // namespace plumbcl::runtime
