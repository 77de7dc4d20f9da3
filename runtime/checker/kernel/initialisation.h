// Which bytes of the debug device's buffers, images and SVM have been written.
//
// Each byte has a byte of poison. Transfers, fills and checked kernels keep that exact. The host also writes unseen,
// through maps and SVM, and so do unchecked kernels; so unwritten bytes hold a pattern as well, and a word that no
// longer holds it counts as written.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "runtime/checker/kernel/shadow_memory.h"

namespace plumbcl::runtime {

class TrackedAllocation {
 public:
  TrackedAllocation(std::span<std::byte> bytes, bool is_svm);

  std::span<std::byte> bytes() const { return bytes_; }
  bool isSvm() const { return is_svm_; }
  // Null when initialisation is not tracked.
  uint8_t* poison() const { return poison_ ? poison_->as<uint8_t>() : nullptr; }

  // Whether every byte has been written. Over an allocation's life it reads each byte about once.
  bool isComplete();
  // Some byte from `offset` on may have become uninitialised again.
  void reopen(size_t offset);

 private:
  std::span<std::byte> bytes_;
  bool is_svm_;
  std::optional<ShadowMemory> poison_;
  // All before it has been written.
  std::atomic<size_t> complete_bytes_{0};
};

// The byte that unwritten memory holds at this address. A word of them is a NaN, and so are two.
inline uint8_t unwrittenByte(const void* address) {
  return 0x7ffdc3e9U >> (reinterpret_cast<uintptr_t>(address) % 4 * 8);
}

// Clears the poison of the words that overlap these bytes and have been written unseen.
void settle(const uint8_t* data, uint8_t* poison, size_t bytes);

// For storage of the debug device, which starts uninitialised. Throws std::bad_alloc.
void trackAllocation(std::span<std::byte> bytes, bool is_svm);
void forgetAllocation(const void* start);
// The one that contains the address, or that ends or starts within `slack` bytes of it. Null for other memory.
std::shared_ptr<TrackedAllocation> findAllocation(const void* address, size_t slack = 0);

// False until the debug device has allocated something.
bool tracksAllocations();
// For any memory, before it is written. `from` is null for a fill.
void noteWritten(const void* to, const void* from, size_t bytes);

}  // namespace plumbcl::runtime
