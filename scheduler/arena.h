// A worker's scratch memory: local memory, private arrays and whatever else is too large for a stack.
#pragma once

#include <cstddef>

namespace plumbcl::scheduler {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // At least `bytes` of page-aligned memory with undefined contents. It replaces what the last call returned.
  // Throws std::bad_alloc.
  std::byte* reserve(size_t bytes) {
    if (bytes > capacity_) grow(bytes);
    return data_;
  }

  // Gives the memory back if one greedy task has made it unusually large.
  void trim() {
    if (capacity_ > kKeptBytes) release();
  }

 private:
  static constexpr size_t kKeptBytes = size_t{32} << 20;

  void grow(size_t bytes);
  void release();

  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace plumbcl::scheduler
