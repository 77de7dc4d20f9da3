// The memory that a launch can reach, and the reading of it.
#pragma once

#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {

// Where one of a launch's memories is read from.
struct Source {
  // Either this, which keeps the object alive and may be a sub-buffer or its parent...
  Owned<cl_mem> object;
  cl_mem_flags flags = 0;
  uint64_t offset_in_object = 0;
  std::shared_ptr<Storage> storage;
  ByteRange range_in_storage;
  bool may_be_written = false;
  // ...or this.
  std::shared_ptr<Allocation> allocation;
};

// Hands the memory's bytes to `take` in order, in multiples of Writer::kPieceSize but for the last. Waits for the
// device. Throws Uncheckable.
void readMemory(cl_command_queue queue, Target target, const Source& source, const Memory& memory,
                const std::function<void(std::string_view)>& take);

// Fills in the arguments and memories of a launch, which must outlive it. Throws Uncheckable.
class Footprint {
 public:
  Footprint(const KernelObject& kernel, Launch& launch);

  // Also takes in each allocation that what it reads points into. What `current` has is not read again.
  void readBefore(cl_command_queue queue, Target target, const std::vector<Reading>& current);
  std::vector<Reading> readAfter(cl_command_queue queue, Target target);

 private:
  void addObjects(const KernelObject& kernel);
  void addObject(const std::vector<const MemoryObject*>& overlapping, ByteRange range);
  // Returns its index, if the address is in an allocation.
  std::optional<uint32_t> addAllocationAt(uintptr_t address);
  void followPointersIn(std::string_view bytes);
  void refuseSharedHostMemory() const;
  Contents contentsBefore(size_t index, cl_command_queue queue, Target target, const std::vector<Reading>& current);

  Launch& launch_;
  // One for each memory. Reading one may add others.
  std::deque<Source> sources_;
};

}  // namespace plumbcl::capture
