// A call of a reference kernel with its own signature, through libffi.
//
// It deliberately knows nothing of the argument block, so that a mistake in the block's layout shows as a difference
// between the executors.
#pragma once

#include <ffi.h>

#include <vector>

#include "kernel-lib/abi/work_item.h"
#include "runtime/launch/execution.h"

namespace plumbcl::runtime {

// For one thread.
class KernelCall {
 public:
  // Local arguments take their room from `layout`.
  KernelCall(const Execution& execution, ScratchLayout& layout);
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;

  // Once, when the layout has its memory.
  void placeLocalArguments(std::byte* memory);

  // Calls may overlap, as long as they are on one thread.
  void operator()(PlumbWorkItem& item);

 private:
  struct alignas(kPlumbAlignment) AlignedBytes {
    std::byte bytes[kPlumbAlignment];
  };

  const Execution& execution_;
  std::vector<ffi_type*> types_;
  ffi_cif signature_{.abi = FFI_DEFAULT_ABI};
  // What is passed for each parameter, and for libffi the address of each.
  std::vector<uint64_t> words_;
  std::vector<void*> addresses_;
  // Those passed by address.
  std::vector<std::vector<AlignedBytes>> aggregates_;
};

}  // namespace plumbcl::runtime
