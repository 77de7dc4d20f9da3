// A copy of some of the host's memory, against which to see whether the host has changed it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/checker/byte_set.h"

namespace plumbcl::runtime {

class Snapshot {
 public:
  explicit Snapshot(ByteSet bytes);

  const ByteSet& bytes() const { return bytes_; }

  struct Change {
    // Of the first byte that differs.
    uintptr_t address = 0;
    // It cannot be read any more.
    bool is_unmapped = false;
  };
  // These look at those of the given bytes that it has.
  std::optional<Change> findChange(const ByteSet& among) const;
  void refresh(const ByteSet& among);

  // Whether its first words have changed to what an allocator keeps in a free block, or to other addresses.
  bool looksFreed() const;

 private:
  size_t offsetOf(uintptr_t address) const;

  ByteSet bytes_;
  // Where each range starts in the copy.
  std::vector<size_t> offsets_;
  std::vector<std::byte> copy_;
};

}  // namespace plumbcl::runtime
