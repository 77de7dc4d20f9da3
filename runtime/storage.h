// Memory for buffers, images and SVM. It lies apart from the heap, so that a kernel's overrun cannot corrupt the
// driver.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace plumbcl::runtime {

class Storage {
 public:
  static constexpr size_t kMaxAlignment = 4096;

  Storage() = default;
  // Aligned to Device::kAlignment at least; the contents are undefined. Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Storage(size_t size, size_t alignment = 0);
  Storage(Storage&& other) noexcept
      : block_(std::exchange(other.block_, {})), bytes_(std::exchange(other.bytes_, {})) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(block_, other.block_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Storage();

  std::byte* data() const { return bytes_.data(); }
  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> block_;
  std::span<std::byte> bytes_;
};

}  // namespace plumbcl::runtime
