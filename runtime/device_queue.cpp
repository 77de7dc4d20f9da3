#include "runtime/device_queue.h"

#include <map>
#include <mutex>

#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using Owner = std::pair<const Context*, const Device*>;

scheduler::GlobalMutex defaults_mutex;

// Never destroyed, since queues may be released during exit.
std::map<Owner, cl_command_queue>& defaults() {
  static auto* const all = new std::map<Owner, cl_command_queue>;
  return *all;
}

Owner ownerOf(const Queue& queue) { return {&queue.context(), &queue.device()}; }

}  // namespace

cl_uint deviceQueueBytes(const Queue& queue) {
  const std::span<const cl_queue_properties> list = queue.propertyList();
  for (size_t i = 0; i + 1 < list.size(); i += 2) {
    if (list[i] == CL_QUEUE_SIZE) return list[i + 1];
  }
  return kPreferredDeviceQueueBytes;
}

Ref<Queue> defaultDeviceQueue(const Context& context, const Device& device) {
  const std::lock_guard lock(defaults_mutex);
  const auto found = defaults().find({&context, &device});
  return found != defaults().end() ? tryLookup<Queue>(found->second) : nullptr;
}

void replaceDefaultDeviceQueue(const Queue& queue) {
  const std::lock_guard lock(defaults_mutex);
  defaults()[ownerOf(queue)] = queue.handle();
}

Ref<Queue> offerDefaultDeviceQueue(const Ref<Queue>& candidate) {
  const std::lock_guard lock(defaults_mutex);
  cl_command_queue& handle = defaults()[ownerOf(*candidate)];
  if (Ref<Queue> present = tryLookup<Queue>(handle)) return present;
  handle = candidate->handle();
  return candidate;
}

void forgetDefaultDeviceQueue(const Queue& queue) {
  const std::lock_guard lock(defaults_mutex);
  const auto found = defaults().find(ownerOf(queue));
  if (found != defaults().end() && found->second == queue.handle()) defaults().erase(found);
}

}  // namespace plumbcl::runtime
