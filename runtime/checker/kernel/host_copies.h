// The application may free or unmap CL_MEM_USE_HOST_PTR memory while a kernel runs. So that this is a finding rather
// than a crash, a checked kernel works on a copy, as on a GPU, and what it changes is written back with care.
//
// A buffer stays in place wherever a correct program could tell the difference: when the kernel updates it atomically,
// waits, lets its address out, or could reach the same bytes in another way.
#pragma once

#include <list>

#include "compiler/protocol/check_table.h"
#include "runtime/checker/kernel/shadow_memory.h"
#include "runtime/launch/execution.h"

namespace plumbcl::runtime {

class HostCopies {
 public:
  HostCopies(const Execution& execution, const protocol::CheckTable& table);

  // What the kernel gets for a pointer argument.
  uint64_t addressFor(const BoundArgument& argument) const;
  // After the kernel. It first reports what the host has done meanwhile.
  void writeBack() const;

 private:
  struct Copy {
    Copy(std::span<std::byte> original, bool may_change);

    std::span<std::byte> host;
    ShadowMemory room;
    std::byte* bytes;
    // As they were before the kernel. Null if it cannot change them.
    std::byte* before;
  };

  std::list<Copy> copies_;
};

}  // namespace plumbcl::runtime
