#include "runtime/handle.h"

#include <CL/cl_icd.h>
#include <sys/mman.h>

#include <array>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include "runtime/error.h"
#include "runtime/version.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

struct KindInfo {
  const char* name;
  cl_int invalid;
};

constexpr std::array<KindInfo, kKinds> kKindInfo{{
    {"platform", CL_INVALID_PLATFORM},
    {"device", CL_INVALID_DEVICE},
    {"context", CL_INVALID_CONTEXT},
    {"command queue", CL_INVALID_COMMAND_QUEUE},
    {"event", CL_INVALID_EVENT},
    {"memory object", CL_INVALID_MEM_OBJECT},
    {"sampler", CL_INVALID_SAMPLER},
    {"program", CL_INVALID_PROGRAM},
    {"kernel", CL_INVALID_KERNEL},
}};

const KindInfo& infoOf(Kind kind) { return kKindInfo[static_cast<size_t>(kind)]; }

// The slots of one kind. Each slab is twice the size of the last, and only the pages in use are ever touched.
class Slabs {
 public:
  Slot* find(const void* handle) const {
    for (size_t i = 0; i < kMaxSlabs; ++i) {
      Slot* slab = slabs_[i].load(std::memory_order_acquire);
      if (!slab) break;
      const size_t offset = reinterpret_cast<uintptr_t>(handle) - reinterpret_cast<uintptr_t>(slab);
      if (offset < slotsIn(i) * sizeof(Slot))
        return offset % sizeof(Slot) == 0 ? slab + offset / sizeof(Slot) : nullptr;
    }
    return nullptr;
  }

  Slot& take() {
    if (dead_count_ > kQuarantine) {
      --dead_count_;
      return *std::exchange(oldest_dead_, oldest_dead_->next_free);
    }
    if (unused_ == unused_end_) addSlab();
    return *new (unused_++) Slot{.dispatch = &dispatchTable()};
  }

  void retire(Slot& slot) {
    slot.next_free = nullptr;
    (dead_count_++ == 0 ? oldest_dead_ : newest_dead_->next_free) = &slot;
    newest_dead_ = &slot;
  }

 private:
  static constexpr size_t kMaxSlabs = 16;
  static size_t slotsIn(size_t slab) { return (2 * kQuarantine) << slab; }

  void addSlab() {
    if (slab_count_ == kMaxSlabs) throw std::bad_alloc();
    const size_t slots = slotsIn(slab_count_);
    void* pages = mmap(nullptr, slots * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, slots * sizeof(Slot), MADV_NOHUGEPAGE);
    unused_ = static_cast<Slot*>(pages);
    unused_end_ = unused_ + slots;
    slabs_[slab_count_++].store(unused_, std::memory_order_release);
  }

  std::array<std::atomic<Slot*>, kMaxSlabs> slabs_{};
  size_t slab_count_ = 0;
  Slot* unused_ = nullptr;
  Slot* unused_end_ = nullptr;
  Slot* oldest_dead_ = nullptr;
  Slot* newest_dead_ = nullptr;
  size_t dead_count_ = 0;
};

constexpr size_t kSlotsOf30 = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void*) + 1;

// OpenCL 3.1 adds a slot, which the headers may not declare.
union DispatchTable {
  void* slots[kSlotsOf30 + 1];
  cl_icd_dispatch declared;
};

// Guards all but find().
scheduler::GlobalMutex slabs_mutex;
constinit std::array<Slabs, kKinds> slabs;
constinit DispatchTable dispatch_table{};

Slabs& slabsOf(Kind kind) { return slabs[static_cast<size_t>(kind)]; }

std::string whatIsWrongWith(Kind kind, const void* handle) {
  if (!handle) return "is null";
  if (const Slot* slot = findSlot(kind, handle)) {
    return slot->references == 0 ? "has been released" : "is of the wrong type for this call";
  }
  for (size_t other = 0; other < kKinds; ++other) {
    if (slabs[other].find(handle)) return std::string("is really the handle of a ") + kKindInfo[other].name;
  }
  return "is not a handle of this platform";
}

}  // namespace

_cl_icd_dispatch& dispatchTable() { return dispatch_table.declared; }

void*& suggestedLocalSizeSlot() { return dispatch_table.slots[kSlotsOf30]; }

Slot& allocateSlot(Kind kind, Counted& object) {
  const std::lock_guard lock(slabs_mutex);
  Slot& slot = slabsOf(kind).take();
  slot.object = &object;
  ++slot.generation;
  slot.context.store(nullptr, std::memory_order_relaxed);
  slot.references.store(1, std::memory_order_release);
  return slot;
}

void retireSlot(Kind kind, Slot& slot) noexcept {
  // It is still 1 if the object's constructor threw.
  slot.references.store(0, std::memory_order_relaxed);
  // The debug device never reuses a handle.
  if (slot.created_at.load(std::memory_order_relaxed) != 0) return;
  const std::lock_guard lock(slabs_mutex);
  slabsOf(kind).retire(slot);
}

Slot* findSlot(Kind kind, const void* handle) { return slabsOf(kind).find(handle); }

cl_int invalidHandleCode(Kind kind) { return infoOf(kind).invalid; }

void failInvalidHandle(Kind kind, const void* handle, cl_int code) {
  fail(code, std::string("the ") + infoOf(kind).name + " " + whatIsWrongWith(kind, handle));
}

}  // namespace plumbcl::runtime
