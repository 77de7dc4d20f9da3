// What the layer remembers of the program's objects. It takes no reference to any, so they die when they always did.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "cache/digest.h"
#include "tools/capture/layer/output.h"
#include "tools/capture/layer/vendor.h"
#include "tools/capture/model.h"

namespace plumbcl::capture {

// The bytes that a buffer shares with its sub-buffers and with the images made from it.
struct Storage {
  cl_mem root = nullptr;
  cl_mem_flags flags = 0;
  // With CL_MEM_USE_HOST_PTR.
  uintptr_t host_address = 0;
  std::vector<ByteRange> never_written;
  // It may be written without a call that the layer sees, or has more than one layout.
  bool is_exposed = false;

  void markWritten(ByteRange range);
  // Counted from the start of the range.
  std::vector<ByteRange> neverWrittenIn(ByteRange range) const;
};

struct MemoryObject {
  cl_mem handle = nullptr;
  cl_mem_flags flags = 0;
  std::shared_ptr<Storage> storage;
  ByteRange range;
  std::optional<ImageLayout> image;
  // Why a launch that takes it cannot be captured. Usually empty.
  std::string obstacle;
};

// What the layer has read of a storage.
struct Reading {
  std::shared_ptr<Storage> storage;
  ByteRange range;
  Contents contents;
};

// Of SVM or USM.
struct Allocation {
  Memory::Kind kind = Memory::Kind::kSvm;
  cl_context context = nullptr;
  ByteRange range;
  bool has_atomics = false;
  // Set if the program frees it before a deferred launch has been read.
  std::function<void()> postponed_free;

  ~Allocation() {
    if (postponed_free) postponed_free();
  }
};

// How a program was built for a device.
struct Recipe {
  Program program;
  // Why that is not enough to build it again. Usually empty.
  std::string obstacle;
};

// A program on one device, from its first launch until it is built again.
struct Build {
  std::shared_ptr<const Recipe> recipe;
  bool may_see_groups = true;
  uint64_t first_launch = 0;
  uint64_t launches = 0;
  // With the vendor's macros. Only a thread that is capturing a launch uses it.
  std::shared_ptr<const Program> probed;
};

struct ProgramObject {
  // Without options or headers. Nothing if building it adds nothing to what is known, as with a binary.
  std::optional<Unit> unit;
  // The null device has the latest, which serves those without their own.
  std::map<cl_device_id, std::shared_ptr<const Recipe>> recipes;
  std::map<cl_device_id, std::shared_ptr<Build>> builds;

  std::shared_ptr<const Recipe> recipeFor(cl_device_id device) const;
};

struct Setting {
  // Complete but for where it lies among a launch's memories.
  Argument argument;
  std::shared_ptr<MemoryObject> object;
  uintptr_t pointer = 0;
};

struct KernelObject {
  std::string name;
  cl_program program = nullptr;
  std::vector<std::optional<Setting>> settings;
  // Those of clSetKernelExecInfo.
  std::map<cl_kernel_exec_info, std::vector<uintptr_t>> declared_pointers;
};

// States that last as long as the program's references do.
template <typename Handle, typename State>
class Counted {
 public:
  void add(Handle handle, State state) { entries_.insert_or_assign(handle, Entry{std::move(state), 1}); }

  State* find(Handle handle) {
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : &found->second.state;
  }

  void retain(Handle handle) {
    if (const auto found = entries_.find(handle); found != entries_.end()) ++found->second.references;
  }

  // Gives the state up with the last reference. Call it before the vendor's, which may then reuse the handle.
  std::optional<State> release(Handle handle) {
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.references > 0) return std::nullopt;
    return std::move(entries_.extract(found).mapped().state);
  }

  template <typename Visit>
  void forEach(const Visit& visit) const {
    for (const auto& [handle, entry] : entries_) visit(handle, entry.state);
  }

 private:
  struct Entry {
    State state;
    size_t references = 0;
  };
  std::unordered_map<Handle, Entry> entries_;
};

struct Objects {
  std::unordered_map<cl_mem, std::shared_ptr<MemoryObject>> memories;
  std::map<uintptr_t, std::shared_ptr<Allocation>> allocations;
  // Set once the program has a way to write memory that the layer does not follow.
  bool has_unseen_writes = false;
  // Those after the last launch that nothing can have outdated. Any kernel may write anywhere, so none outlasts one.
  std::vector<Reading> current;

  Counted<cl_command_queue, cl_context> queues;
  Counted<cl_sampler, Sampler> samplers;
  // Each kernel counts as a reference to its program.
  Counted<cl_program, ProgramObject> programs;
  Counted<cl_kernel, KernelObject> kernels;
  // The binaries that the program asked for last, which it may hand back.
  std::deque<std::pair<cache::Digest, std::shared_ptr<const Recipe>>> binaries;
  // The event that the program got for a deferred launch, and the kernel's own.
  Counted<cl_event, Owned<cl_event>> stand_ins;

  // The one that holds the address or ends there. Null if none does.
  std::shared_ptr<Allocation> allocationAt(uintptr_t address) const;
};

// Vendors call back into the layer, so nothing that might do so is called under this lock.
inline std::mutex objects_mutex;
Locked<Objects> objects();

}  // namespace plumbcl::capture
