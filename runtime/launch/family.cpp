#include "runtime/launch/family.h"

#include <algorithm>

#include "runtime/device_queue.h"
#include "runtime/pipe.h"
#include "runtime/profile.h"

namespace plumbcl::runtime {
namespace {

// What a command takes of CL_QUEUE_SIZE, besides its captures, local sizes and wait list.
constexpr uint64_t kCommandBytes = 64;

uint64_t bitsOf(const Ref<Queue>& queue) { return queue ? reinterpret_cast<uint64_t>(queue->handle()) : 0; }

NDRange rangeFor(const protocol::KernelInfo& block, const PlumbRange& given) {
  const size_t* local = given.local_size[0] != 0 ? given.local_size : nullptr;
  try {
    return makeRange(block, given.dimensions, given.offset, given.global_size, local);
  } catch (const Error& error) {
    fail(kPlumbInvalidRange, error.what());
  }
}

long queryBlock(PlumbQueueOperation operation, const protocol::KernelInfo& block, const PlumbRange* range) {
  switch (operation) {
    case kPlumbBlockGroupSize: return maxGroupSize(block);
    case kPlumbBlockGroupMultiple: return std::min<size_t>(profile().work_group_size_multiple, maxGroupSize(block));
    case kPlumbBlockSubGroupSize: return block.sub_group_size;
    default: return (product(rangeFor(block, *range).local) + block.sub_group_size - 1) / block.sub_group_size;
  }
}

const char* builtinOf(PlumbQueueOperation operation) {
  switch (operation) {
    case kPlumbEnqueueBlock: return "enqueue_kernel";
    case kPlumbEnqueueMarker: return "enqueue_marker";
    case kPlumbCreateUserEvent: return "create_user_event";
    case kPlumbRetainEvent: return "retain_event";
    case kPlumbReleaseEvent: return "release_event";
    case kPlumbSetUserEventStatus: return "set_user_event_status";
    case kPlumbCaptureProfile: return "capture_event_profiling_info";
    default: return "a query about a block";
  }
}

}  // namespace

const PlumbServices kServices{.pipe = Pipe::serve, .queue = Family::serve};

DeviceQueues::DeviceQueues(const Queue& host, const protocol::KernelInfo& kernel,
                           std::span<const BoundArgument> arguments)
    : context(host.context()), default_queue(defaultDeviceQueue(host.context(), host.device())) {
  if (default_queue) all.push_back(default_queue);
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (kernel.arguments[index].kind != protocol::ArgumentKind::Queue) continue;
    Ref<Queue> queue = tryLookup<Queue>(reinterpret_cast<cl_command_queue>(arguments[index].word));
    if (queue && &queue->device() == &host.device()) all.push_back(std::move(queue));
  }
}

Family::Family(const Executable& executable, const DeviceQueues& queues) : executable_(executable), queues_(queues) {
  for (const Ref<Queue>& queue : queues.all) budgets_.push_back({bitsOf(queue), deviceQueueBytes(*queue)});
}

KernelCode& Family::block(uint64_t number) const {
  require(number < executable_.innerKernels().size(), kPlumbOutOfResources, "the program does not describe the block");
  return *executable_.innerKernels()[number];
}

ChildLaunch Family::capture(const PlumbCommand& command) const {
  KernelCode& code = block(command.block);
  const protocol::KernelInfo& info = code.info();
  const auto* captures = static_cast<const std::byte*>(command.captures);
  ChildLaunch launch{.code = &code,
                     .range = rangeFor(info, *command.range),
                     .captures{captures, captures + info.arguments.at(0).size},
                     .local_sizes{command.local_sizes, command.local_sizes + (info.arguments.size() - 1)}};
  uint64_t local_bytes = info.local_variable_bytes;
  for (const uint64_t bytes : launch.local_sizes) {
    require(bytes != 0, kPlumbInvalidArgumentSize, "the size of a local argument is zero");
    local_bytes += std::min<uint64_t>(bytes, UINT32_MAX);
  }
  require(local_bytes <= profile().local_memory_bytes, kPlumbOutOfResources,
          "the block needs more local memory than CL_DEVICE_LOCAL_MEM_SIZE");
  return launch;
}

void Family::requireRoomForEvent() const {
  require(graph_.eventCount() < kMaxDeviceEvents, kPlumbEventAllocationFailure,
          "CL_DEVICE_MAX_ON_DEVICE_EVENTS events are in use; release_event frees them");
}

long Family::enqueue(uint64_t queue, const PlumbCommand& command, ChildLaunch launch) {
  require(queue != 0, kPlumbInvalidQueue, "the queue is null; has the host made one with CL_QUEUE_ON_DEVICE_DEFAULT?");
  const auto budget = std::ranges::find(budgets_, queue, &Budget::queue);
  require(budget != budgets_.end(), kPlumbInvalidQueue, "the queue is not one of this device's");
  require((command.waits == nullptr) == (command.wait_count == 0), kPlumbInvalidWaitList,
          "the wait list must be null exactly when its length is 0");
  require(launch.code != nullptr || command.wait_count != 0, kPlumbInvalidWaitList, "a marker needs a wait list");
  const std::span<const ChildGraph::Event> waits(command.waits, command.wait_count);
  const uint64_t bytes =
      kCommandBytes + launch.captures.size() + sizeof(uint64_t) * (launch.local_sizes.size() + waits.size());

  const std::lock_guard lock(mutex_);
  require(std::ranges::all_of(waits, [&](ChildGraph::Event event) { return graph_.isValid(event); }),
          kPlumbInvalidWaitList, "an event in the wait list is not valid");
  require(budget->used_bytes + bytes <= budget->bytes, kPlumbQueueFull, "the queue is full; raise its CL_QUEUE_SIZE");
  if (command.wants_event != 0) requireRoomForEvent();
  return graph_.addCommand(std::move(launch), waits, {&budget->used_bytes, bytes}, command.wants_event != 0);
}

long Family::actOnEvent(PlumbQueueOperation operation, ChildGraph::Event event, int number, void* data) {
  const std::lock_guard lock(mutex_);
  if (operation == kPlumbIsValidEvent) return graph_.isValid(event) ? 1 : 0;
  require(graph_.isValid(event), kPlumbEnqueueFailure, "the event is null, or has been released");
  if (operation == kPlumbRetainEvent) {
    graph_.retain(event);
  } else if (operation == kPlumbReleaseEvent) {
    graph_.release(event);
  } else if (operation == kPlumbCaptureProfile) {
    graph_.captureTimes(event, static_cast<uint64_t*>(data));
  } else {
    require(number <= CL_COMPLETE, kPlumbEnqueueFailure, "the status must be CL_COMPLETE or negative");
    require(graph_.setStatus(event, number), kPlumbEnqueueFailure, "the event is no user event, or has been set");
  }
  return 0;
}

long Family::perform(PlumbQueueOperation operation, uint64_t object, int number, void* data) {
  const auto* command = static_cast<const PlumbCommand*>(data);
  switch (operation) {
    case kPlumbDefaultQueue: return bitsOf(queues_.default_queue);
    case kPlumbEnqueueBlock: return enqueue(object, *command, capture(*command));
    case kPlumbEnqueueMarker: return enqueue(object, *command, {});
    case kPlumbCreateUserEvent: {
      const std::lock_guard lock(mutex_);
      requireRoomForEvent();
      return graph_.addUserEvent();
    }
    case kPlumbRetainEvent:
    case kPlumbReleaseEvent:
    case kPlumbIsValidEvent:
    case kPlumbSetUserEventStatus:
    case kPlumbCaptureProfile: return actOnEvent(operation, object, number, data);
    default: return queryBlock(operation, block(object).info(), static_cast<const PlumbRange*>(data));
  }
}

long Family::serve(const PlumbLaunch* launch, plumb_u32 operation, plumb_u64 object, int number, void* data) noexcept {
  const auto known = static_cast<PlumbQueueOperation>(operation);
  const bool enqueues = known == kPlumbEnqueueBlock || known == kPlumbEnqueueMarker;
  // Constructors and destructors have no family.
  auto* family = static_cast<Family*>(launch->family);
  if (family == nullptr) return enqueues ? kPlumbEnqueueFailure : 0;

  cl_int code = kPlumbOutOfResources;
  try {
    try {
      return family->perform(known, object, number, data);
    } catch (const Error& error) {
      code = error.code();
      family->noteRefusal(known, error.what());
    }
  } catch (const std::exception&) {
    code = kPlumbOutOfResources;
  }
  if (!enqueues) return 0;
  return family->executable_.program().has_debug_info ? code : kPlumbEnqueueFailure;
}

void Family::noteRefusal(PlumbQueueOperation operation, const char* reason) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(has_refused_, true)) refusal_ = std::string(builtinOf(operation)) + ": " + reason;
}

// The application's callback is not called from inside a kernel, which may be on a fiber's small stack.
void Family::reportRefusal(const std::string& kernel) {
  if (refusal_.empty()) return;
  reportFailure(queues_.context.get(), "kernel " + kernel, {CL_INVALID_OPERATION, std::exchange(refusal_, {}).c_str()});
}

void Family::runChildren(const protocol::KernelInfo& parent, const Runner& run) {
  reportRefusal(parent.name);
  std::vector<BoundArgument> arguments;
  while (const std::optional<ChildLaunch> child = graph_.advance()) {
    if (child->range.empty()) continue;
    arguments.assign(1, {.word = reinterpret_cast<uint64_t>(child->captures.data())});
    for (const uint64_t bytes : child->local_sizes) arguments.push_back({.word = bytes});
    run(*child->code, child->range, arguments);
    reportRefusal(child->code->info().name);
  }
  if (!graph_.isComplete()) {
    fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
         "a block that kernel " + parent.name + " enqueued waits for an event that nothing is left to complete");
  }
  if (graph_.status() != 0) {
    fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a block that kernel " + parent.name +
                                                           " enqueued waited for a user event that was set to " +
                                                           std::to_string(graph_.status()));
  }
}

}  // namespace plumbcl::runtime
