// Small blocks are carved from shared mappings, by powers of two. Large ones have a mapping each, and a few of those
// are kept when freed, since array libraries make and drop temporaries of one size at every step and fresh pages must
// be faulted in and cleared. No bookkeeping is stored in or beside a block.
#include "runtime/storage.h"

#include <sys/mman.h>
#include <valgrind/valgrind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/checker/allocations.h"
#include "runtime/checker/kernel/initialisation.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using Block = std::span<std::byte>;

constexpr size_t kPageBytes = 4096;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kMaxSmallBytes = size_t{16} << 10;
constexpr size_t kSmallMappingBytes = size_t{256} << 10;
constexpr size_t kMaxKeptBlocks = 16;
constexpr size_t kMaxKeptBytes = size_t{128} << 20;

// Arrays that start at the same place in their pages compete for cache sets, and a load from one seems to the CPU to
// depend on a store to another. Successive large blocks start at these different offsets instead.
constexpr size_t kStaggerStep = 5 * Device::kAlignment;
constexpr size_t kStaggerSteps = 16;

size_t roundUp(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

// Empty on failure.
Block mapPages(size_t size) {
  const bool huge = size >= kHugePageBytes;
  const size_t slack = huge ? kHugePageBytes : 0;
  void* pages = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return {};
  auto* start = static_cast<std::byte*>(pages);
  if (huge) {
    const size_t lead = -reinterpret_cast<uintptr_t>(pages) % kHugePageBytes;
    if (lead > 0) munmap(start, lead);
    start += lead;
    munmap(start + size, slack - lead);
    madvise(start, size, MADV_HUGEPAGE);
  }
  return {start, size};
}

scheduler::GlobalMutex heap_mutex;

class Heap {
 public:
  static Heap& instance() {
    static auto* const heap = new Heap;
    return *heap;
  }

  // `size` is a power of two, to which the block is aligned as far as a page.
  Block takeSmall(size_t size) {
    const std::lock_guard lock(heap_mutex);
    SizeClass& blocks = small_[std::countr_zero(size)];
    if (blocks.free.empty()) {
      // With room for every block, giving one back cannot fail.
      blocks.free.reserve(std::bit_ceil(blocks.total + kSmallMappingBytes / size));
      const Block pages = mapPages(kSmallMappingBytes);
      if (pages.empty()) return {};
      // The last is left unused, between a small overrun and whatever is mapped next.
      for (size_t i = pages.size() / size - 1; i-- > 0; ++blocks.total) blocks.free.push_back(&pages[i * size]);
    }
    const Block block{blocks.free.back(), size};
    blocks.free.pop_back();
    return block;
  }

  Block takeLarge(size_t size) {
    {
      const std::lock_guard lock(heap_mutex);
      const auto fit = std::find_if(kept_.rbegin(), kept_.rend(), [&](Block block) { return block.size() == size; });
      if (fit != kept_.rend()) return removeKept(std::prev(fit.base()));
    }
    const Block block = mapPages(size);
    if (!block.empty()) return block;
    unmapAllKept();
    return mapPages(size);
  }

  void give(Block block) {
    if (block.size() > kMaxKeptBytes) {
      munmap(block.data(), block.size());
      return;
    }
    const std::lock_guard lock(heap_mutex);
    if (block.size() <= kMaxSmallBytes) return small_[std::countr_zero(block.size())].free.push_back(block.data());
    while (kept_.size() == kMaxKeptBlocks || kept_bytes_ + block.size() > kMaxKeptBytes) unmapOldest();
    kept_.push_back(block);
    kept_bytes_ += block.size();
  }

 private:
  struct SizeClass {
    std::vector<std::byte*> free;
    size_t total = 0;
  };

  Heap() { kept_.reserve(kMaxKeptBlocks); }

  Block removeKept(std::vector<Block>::iterator position) {
    const Block block = *position;
    kept_.erase(position);
    kept_bytes_ -= block.size();
    return block;
  }

  void unmapOldest() {
    const Block block = removeKept(kept_.begin());
    munmap(block.data(), block.size());
  }

  void unmapAllKept() {
    const std::lock_guard lock(heap_mutex);
    while (!kept_.empty()) unmapOldest();
  }

  std::array<SizeClass, std::bit_width(kMaxSmallBytes)> small_;
  // Oldest first.
  std::vector<Block> kept_;
  size_t kept_bytes_ = 0;
};

size_t nextStagger() {
  static std::atomic<size_t> count{0};
  return count.fetch_add(1, std::memory_order_relaxed) % kStaggerSteps * kStaggerStep;
}

struct Placement {
  // Null on failure.
  Block block;
  size_t offset = 0;
};

Placement allocate(size_t size, size_t alignment) {
  if (RUNNING_ON_VALGRIND) {
    // Memcheck then knows the exact bounds, and which bytes are undefined.
    void* memory = nullptr;
    return {posix_memalign(&memory, alignment, size) == 0 ? Block(static_cast<std::byte*>(memory), size) : Block()};
  }
  if (alignment > kPageBytes) {
    const Block block = Heap::instance().takeLarge(roundUp(std::max(size, kMaxSmallBytes) + alignment, kPageBytes));
    return {block, -reinterpret_cast<uintptr_t>(block.data()) % alignment};
  }
  if (size <= kMaxSmallBytes) return {Heap::instance().takeSmall(std::bit_ceil(std::max(size, alignment)))};
  return {Heap::instance().takeLarge(roundUp(size + kStaggerSteps * kStaggerStep, kPageBytes)),
          nextStagger() / alignment * alignment};
}

}  // namespace

Storage::Storage(size_t size, size_t alignment, Guard guard)
    // Memcheck does all that a buffer needs.
    : guard_(guard == Guard::Buffer && RUNNING_ON_VALGRIND ? Guard::None : guard) {
  alignment = std::max(alignment, Device::kAlignment);
  const RedZones zones = guard_ == Guard::None ? RedZones() : redZonesFor(size, alignment, guard_);
  Placement placement;
  // Anything larger is beyond any address space, and too large to round up.
  if (std::max(size, alignment) <= size_t{1} << 56) {
    do {
      placement = allocate(zones.before + size + zones.after, alignment);
    } while (!placement.block.data() && guard_ != Guard::None && emptyQuarantine());
  }
  block_ = placement.block;
  if (!block_.data()) fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate " + std::to_string(size) + " bytes");
  bytes_ = block_.subspan(placement.offset + zones.before, size);
  if (guard_ != Guard::None) watchAllocation(bytes_, zones, guard_);
}

Storage::~Storage() {
  if (!block_.data()) return;
  forgetAllocation(data());
  if (std::exchange(guard_, Guard::None) != Guard::None) {
    quarantine(std::move(*this));
  } else if (RUNNING_ON_VALGRIND) {
    std::free(block_.data());
  } else {
    Heap::instance().give(block_);
  }
}

}  // namespace plumbcl::runtime
