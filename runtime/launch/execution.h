// What either executor needs to run a launch.
#pragma once

#include <span>

#include "compiler/protocol/program.h"
#include "kernel-lib/abi/launch.h"
#include "runtime/code/code_source.h"
#include "runtime/launch/arguments.h"
#include "scheduler/parallel.h"

namespace plumbcl::runtime {

struct Execution {
  const protocol::KernelInfo& kernel;
  const MachineCode& code;
  const PlumbLaunch& launch;
  std::span<const BoundArgument> arguments;
  scheduler::Pace& pace;

  uint64_t groupCount() const { return launch.num_groups[0] * launch.num_groups[1] * launch.num_groups[2]; }
  uint64_t groupSize() const {
    return launch.enqueued_local_size[0] * launch.enqueued_local_size[1] * launch.enqueued_local_size[2];
  }
  // Whether a group's private memory is so large that the machine cannot hold it for every worker.
  bool mustRunAlone() const;
};

// Lays out a worker's memory. Each part starts at a multiple of kPlumbAlignment.
class ScratchLayout {
 public:
  // Returns the part's offset. Fails with CL_OUT_OF_RESOURCES when the whole passes the largest allocation.
  uint64_t add(uint64_t bytes, uint64_t count = 1);
  uint64_t bytes() const { return bytes_; }

 private:
  uint64_t bytes_ = 0;
};

// Both spread the groups over the device and return when all have run.
void runOptimised(const Execution& execution);
void runReference(const Execution& execution);
// The reference executor on one thread, in the order that the launch's seed chooses.
void runShuffled(const Execution& execution);

}  // namespace plumbcl::runtime
