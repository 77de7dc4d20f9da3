// Memory for buffers, images and SVM. It lies apart from the heap, so that a kernel's overrun cannot corrupt the
// driver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace plumbcl::runtime {

class Storage {
 public:
  static constexpr size_t kMaxAlignment = 4096;

  // On the debug device, storage lies between red zones and is not reused soon after it is freed.
  enum class Guard : uint8_t { None, Buffer, Svm };

  Storage() = default;
  // Aligned to Device::kAlignment at least; the contents are undefined. Fails with CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Storage(size_t size, size_t alignment = 0, Guard guard = Guard::None);
  Storage(Storage&& other) noexcept
      : block_(std::exchange(other.block_, {})), bytes_(std::exchange(other.bytes_, {})), guard_(other.guard_) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(block_, other.block_);
    std::swap(bytes_, other.bytes_);
    std::swap(guard_, other.guard_);
    return *this;
  }
  ~Storage();

  std::byte* data() const { return bytes_.data(); }
  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> block_;
  std::span<std::byte> bytes_;
  Guard guard_ = Guard::None;
};

}  // namespace plumbcl::runtime
