// Memory that the host has a pointer to but must leave alone for now: that of a non-blocking transfer until the host
// knows of its end, and that of a memory object except where it is mapped for writing.
//
// Each has a snapshot, which is compared before a command uses the bytes and when the host learns of its end, and is
// refreshed after a command or a mapping has rightly changed them. So a mistake shows however the commands are timed.
#pragma once

#include <map>

#include "runtime/checker/command_order.h"
#include "runtime/checker/host_finding.h"
#include "runtime/checker/snapshot.h"

namespace plumbcl::runtime {

// It has no lock of its own.
class HostBytes {
 public:
  // Does nothing if it is watched already. `site` created it with CL_MEM_USE_HOST_PTR, or else first mapped it.
  void watchMemory(cl_mem memory, const ByteSet& bytes, bool is_hosts, CallSite site);
  void forgetMemory(cl_mem memory) { memories_.erase(memory); }

  void watchTransfer(const WatchedCommand& command);
  void forgetTransfer(const WatchedCommand& command);

  // Reports what the host has done to the command's bytes. False if running it could then harm the process.
  bool check(const WatchedCommand& command, bool is_about_to_run, DeferredFindings& findings);

  // Between these, a running command or an open mapping may change the bytes that `writer` writes.
  void beginWriting(const WatchedCommand& writer);
  void endWriting(const WatchedCommand& writer);
  // As check(), for some of those bytes that it has not changed yet.
  bool checkUntouched(const WatchedCommand& writer, const ByteSet& bytes, DeferredFindings& findings);

 private:
  // Snapshots of larger transfers, and of those beyond it, cover only their start.
  static constexpr size_t kTransferBudget = size_t{512} << 20;

  struct WatchedMemory {
    Snapshot snapshot;
    bool is_hosts = false;
    CallSite site = kUnknownCallSite;
    // It has been freed, so no command may touch it again.
    bool is_lost = false;
  };

  struct Writer {
    ByteSet bytes;
    bool is_mapping = false;
  };

  ByteSet settled(ByteSet bytes, bool mappings_count) const;
  bool checkTransfer(const WatchedCommand& command, DeferredFindings& findings);
  bool checkMemory(const WatchedCommand& command, const Footprint::Access& access, bool is_about_to_run,
                   WatchedMemory& memory, DeferredFindings& findings);

  std::map<cl_mem, WatchedMemory> memories_;
  std::map<const WatchedCommand*, Snapshot> transfers_;
  size_t transfer_bytes_ = 0;
  std::map<const WatchedCommand*, Writer> writers_;
};

}  // namespace plumbcl::runtime
