// One launch on the debug device: all that its workers share.
#pragma once

#include "runtime/checker/kernel/host_copies.h"
#include "runtime/checker/kernel/synchronisation.h"
#include "runtime/checker/kernel/tally.h"
#include "runtime/checker/kernel/wording.h"

namespace plumbcl::runtime {

struct CheckedLaunch : PlumbCheckedLaunch {
  // Fills in the functions that both kinds of kernel call.
  explicit CheckedLaunch(const Execution& unchecked);

  // Its PlumbLaunch is this one's.
  const Execution execution;
  const protocol::CheckTable& table;
  const StampFormat stamps;
  const bool checks_races;
  LaunchObjects objects;
  const HostCopies host_copies;
  const Wording wording;
  Synchronisation synchronisation;

  // For a guarded kernel, which has no workers of ours.
  std::mutex tally_mutex;
  Tally tally;
};

}  // namespace plumbcl::runtime
