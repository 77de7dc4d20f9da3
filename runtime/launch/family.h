// Device-side enqueue: what one launch from the host shares with all the blocks that descend from it.
//
// Kernels only record what they enqueue. Once the launch's own work-items have ended, the thread that ran it runs the
// children one after another, each spread over the device. That satisfies every kernel_enqueue_flags_t.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "kernel-lib/abi/services.h"
#include "runtime/executable.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/child_graph.h"
#include "runtime/queue.h"

namespace plumbcl::runtime {

// PlumbLaunch::services
extern const PlumbServices kServices;

// The queues that a launch can name, as they were when the host enqueued it.
struct DeviceQueues {
  DeviceQueues(const Queue& host, const protocol::KernelInfo& kernel, std::span<const BoundArgument> arguments);

  Ref<Context> context;
  // Null if there is none.
  Ref<Queue> default_queue;
  std::vector<Ref<Queue>> all;
};

class Family : public PlumbFamily {
 public:
  using Runner = std::function<void(KernelCode& code, const NDRange& range, std::span<const BoundArgument> arguments)>;

  Family(const Executable& executable, const DeviceQueues& queues);

  // After the launch's own work-items. Fails if a child does, or can never start.
  void runChildren(const protocol::KernelInfo& parent, const Runner& run);

  // PlumbServices::queue
  static long serve(const PlumbLaunch* launch, plumb_u32 operation, plumb_u64 object, int number, void* data) noexcept;

 private:
  struct Budget {
    uint64_t queue = 0;
    uint64_t bytes = 0;
    uint64_t used_bytes = 0;
  };

  // Those that refuse throw an Error with one of the CLK_* codes.
  long perform(PlumbQueueOperation operation, uint64_t object, int number, void* data);
  long enqueue(uint64_t queue, const PlumbCommand& command, ChildLaunch launch);
  long actOnEvent(PlumbQueueOperation operation, ChildGraph::Event event, int number, void* data);
  void requireRoomForEvent() const;
  KernelCode& block(uint64_t number) const;
  ChildLaunch capture(const PlumbCommand& command) const;

  void noteRefusal(PlumbQueueOperation operation, const char* reason);
  void reportRefusal(const std::string& kernel);

  const Executable& executable_;
  const DeviceQueues& queues_;

  // Guards the rest, while work-items run.
  std::mutex mutex_;
  std::vector<Budget> budgets_;
  ChildGraph graph_;
  // Only the first is reported, since thousands of work-items tend to make the same mistake.
  std::string refusal_;
  bool has_refused_ = false;
};

}  // namespace plumbcl::runtime
