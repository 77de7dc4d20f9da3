// Command queues, and the commands that only order others.
#include "icd/context.h"
#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/info.h"
#include "icd/properties.h"
#include "runtime/device_queue.h"
#include "runtime/event.h"

namespace plumbcl::icd {
namespace {

void validateProperties(cl_command_queue_properties properties, cl_command_queue_properties known) {
  require((properties & ~known) == 0, CL_INVALID_VALUE, "unknown queue property bits");
  require(!(properties & CL_QUEUE_ON_DEVICE_DEFAULT) || (properties & CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE,
          "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE");
  require(!(properties & CL_QUEUE_ON_DEVICE) || (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), CL_INVALID_VALUE,
          "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
}

cl_command_queue createCommandQueue(cl_context context_handle, cl_device_id device_handle,
                                    cl_command_queue_properties properties, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    const Ref<Device> device = lookupDeviceOf(*context, device_handle);
    validateProperties(properties, Queue::kSupportedProperties);
    return publish(make<Queue>(context, device, properties, std::vector<cl_queue_properties>()));
  });
}

cl_command_queue createCommandQueueWithProperties(cl_context context_handle, cl_device_id device_handle,
                                                  const cl_queue_properties* list, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    const Ref<Device> device = lookupDeviceOf(*context, device_handle);
    cl_command_queue_properties properties = 0;
    bool has_size = false;
    auto copy = readProperties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
      require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE, "unknown queue property");
      require(name != CL_QUEUE_SIZE || value <= kMaxDeviceQueueBytes, CL_INVALID_VALUE,
              "CL_QUEUE_SIZE exceeds CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE");
      if (name == CL_QUEUE_PROPERTIES) properties = value;
      has_size |= name == CL_QUEUE_SIZE;
    });
    validateProperties(properties, Queue::kSupportedProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    require(!has_size || (properties & CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE,
            "CL_QUEUE_SIZE is only for queues on the device");
    const Ref<Queue> queue = make<Queue>(context, device, properties, std::move(copy));
    return publish((properties & CL_QUEUE_ON_DEVICE_DEFAULT) ? offerDefaultDeviceQueue(queue) : queue);
  });
}

cl_int setDefaultDeviceCommandQueue(cl_context context_handle, cl_device_id device_handle, cl_command_queue handle) {
  return entry([&] {
    const Ref<Context> context = lookup<Context>(context_handle);
    const Ref<Device> device = lookupDeviceOf(*context, device_handle);
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(isOnDevice(*queue) && &queue->context() == context.get() && &queue->device() == device.get(),
            CL_INVALID_COMMAND_QUEUE, "the queue is not one on this device, in this context");
    replaceDefaultDeviceQueue(*queue);
  });
}

Ref<Queue> lookupHostQueue(cl_command_queue handle) {
  Ref<Queue> queue = lookup<Queue>(handle);
  requireHostQueue(*queue);
  return queue;
}

cl_int retainCommandQueue(cl_command_queue queue) {
  return entry([&] { lookup<Queue>(queue)->retainForApplication(); });
}

cl_int releaseCommandQueue(cl_command_queue handle) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    queue->releaseForApplication();
    // Wrappers retain and release around every call, and the implicit flush is owed only by the last.
    if (queue->referenceCount() == 0) queue->flush();
  });
}

void query(const Queue& queue, cl_command_queue_info name, InfoWriter& out) {
  switch (name) {
    case CL_QUEUE_CONTEXT: return out.write<cl_context>(queue.context().handle());
    case CL_QUEUE_DEVICE: return out.write<cl_device_id>(queue.device().handle());
    case CL_QUEUE_REFERENCE_COUNT: return out.write<cl_uint>(queue.referenceCount());
    case CL_QUEUE_PROPERTIES: return out.write<cl_command_queue_properties>(queue.properties());
    case CL_QUEUE_PROPERTIES_ARRAY: return out.writeArray(queue.propertyList());
    case CL_QUEUE_DEVICE_DEFAULT: {
      const Ref<Queue> found = defaultDeviceQueue(queue.context(), queue.device());
      return out.write<cl_command_queue>(found ? found->handle() : nullptr);
    }
    case CL_QUEUE_SIZE:
      require(isOnDevice(queue), CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
      return out.write<cl_uint>(deviceQueueBytes(queue));
    default: fail(CL_INVALID_VALUE, "unknown queue query");
  }
}

cl_int getCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t size, void* value,
                           size_t* size_ret) {
  return infoEntry<Queue>(query, queue, name, {size, value, size_ret});
}

cl_int setCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                               cl_command_queue_properties* old_properties) {
  return entry([&] {
    const Ref<Queue> queue = lookupHostQueue(handle);
    validateProperties(properties, Queue::kSupportedProperties);
    const cl_command_queue_properties old = queue->changeProperties(properties, enable != CL_FALSE);
    if (old_properties) *old_properties = old;
  });
}

cl_int flush(cl_command_queue queue) {
  return entry([&] { lookupHostQueue(queue)->flush(); });
}

cl_int finish(cl_command_queue queue) {
  return entry([&] { lookupHostQueue(queue)->finish(); });
}

void submitEmpty(Queue& queue, cl_command_type type, const WaitList& waits, cl_event* event) {
  submit(queue, std::make_unique<EmptyCommand>(type), waits, CL_FALSE, event);
}

cl_int enqueueMarkerWithWaitList(cl_command_queue handle, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    submitEmpty(*queue, CL_COMMAND_MARKER, waitList(*queue, num_waits, waits), event);
  });
}

cl_int enqueueBarrierWithWaitList(cl_command_queue handle, cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    submitEmpty(*queue, CL_COMMAND_BARRIER, waitList(*queue, num_waits, waits), event);
  });
}

cl_int enqueueMarker(cl_command_queue handle, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(event != nullptr, CL_INVALID_VALUE, "event is null");
    submitEmpty(*queue, CL_COMMAND_MARKER, {}, event);
  });
}

cl_int enqueueBarrier(cl_command_queue queue) {
  return entry([&] { submitEmpty(*lookup<Queue>(queue), CL_COMMAND_BARRIER, {}, nullptr); });
}

cl_int enqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event* events) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(events && count > 0, CL_INVALID_VALUE, "the list of events is empty");
    // This call has its own code for a bad event.
    for (cl_event event : std::span(events, count)) lookup<Event>(event);
    submitEmpty(*queue, CL_COMMAND_BARRIER, waitList(*queue, count, events), nullptr);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateCommandQueue = createCommandQueue;
  table.clCreateCommandQueueWithProperties = createCommandQueueWithProperties;
  table.clSetDefaultDeviceCommandQueue = setDefaultDeviceCommandQueue;
  table.clRetainCommandQueue = retainCommandQueue;
  table.clReleaseCommandQueue = releaseCommandQueue;
  table.clGetCommandQueueInfo = getCommandQueueInfo;
  table.clSetCommandQueueProperty = setCommandQueueProperty;
  table.clFlush = flush;
  table.clFinish = finish;
  table.clEnqueueMarkerWithWaitList = enqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = enqueueBarrierWithWaitList;
  table.clEnqueueMarker = enqueueMarker;
  table.clEnqueueBarrier = enqueueBarrier;
  table.clEnqueueWaitForEvents = enqueueWaitForEvents;
});

const ExtensionFunction kCreateCommandQueue("clCreateCommandQueueWithPropertiesKHR", createCommandQueueWithProperties);

}  // namespace
}  // namespace plumbcl::icd
