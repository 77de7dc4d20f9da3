// Runs kernels on the debug device.
#pragma once

#include <optional>

#include "runtime/checker/finding.h"
#include "runtime/launch/execution.h"

namespace plumbcl::runtime {

// The one that the user's choice of checks needs for this kernel; nothing if it need not be checked.
std::optional<protocol::Executor> checkingExecutor(const std::string& kernel);

// For the code of Executor::Guarded and Executor::Checked. Otherwise it is as runOptimised().
void runChecked(const Execution& execution);

struct Writer {
  std::string kernel;
  SourceLocation where;
  WorkItemIds who;
  bool is_atomic = false;
  // As CheckSite::written_type.
  std::string type;
  // False if it copied something uninitialised.
  bool is_defined = true;
};

// In the launch that last finished with the race check.
std::optional<Writer> lastWriterOf(const std::byte* address);

}  // namespace plumbcl::runtime
