// What an OpenCL handle points to.
//
// The loader reads a handle before the driver can check it, so slots are never freed. Each kind of object has slabs of
// its own, which lets a handle be checked by its address alone, and a slot is reused only after a long quarantine.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/opencl.h"

struct _cl_icd_dispatch;

namespace plumbcl::runtime {

class Counted;

enum class Kind : uint8_t { Platform, Device, Context, Queue, Event, Memory, Sampler, Program, Kernel };
inline constexpr size_t kKinds = static_cast<size_t>(Kind::Kernel) + 1;

// A dead object's slot stays invalid until this many others of its kind have died.
inline constexpr size_t kQuarantine = 32768;

struct Slot {
  // These two words belong to the loader.
  const _cl_icd_dispatch* dispatch = nullptr;
  void* loader_data = nullptr;

  // The object lives while this is not zero. All the application's references together count as one.
  std::atomic<uint32_t> references{0};
  std::atomic<uint32_t> application_references{0};
  union {
    Counted* object = nullptr;
    Slot* next_free;
  };
  // Who is told when the handle is misused, even after the object has died.
  std::atomic<cl_context> context{nullptr};
  // Tells apart the objects that have had this slot.
  uint64_t generation = 0;
  // On the debug device, the CallSites at which the application got the handle and gave it up. Otherwise 0.
  std::atomic<uint32_t> created_at{0};
  std::atomic<uint32_t> released_at{0};
};

// The table that every handle points to. The icd layer fills it.
_cl_icd_dispatch& dispatchTable();

// The new slot has one reference.
Slot& allocateSlot(Kind kind, Counted& object);
void retireSlot(Kind kind, Slot& slot) noexcept;

// The slot at this address, live or not; null if there is none of this kind. It never reads through `handle`.
Slot* findSlot(Kind kind, const void* handle);

// CL_INVALID_CONTEXT for contexts, and so on.
cl_int invalidHandleCode(Kind kind);

// Says whether the handle is null, released, of another kind or not ours.
[[noreturn, gnu::cold]] void failInvalidHandle(Kind kind, const void* handle, cl_int code);

}  // namespace plumbcl::runtime
