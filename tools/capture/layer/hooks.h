// The calls that the layer steps into, by the kind of object. Each passes the program's call on unchanged, returns the
// vendor's answer, and takes note of it.
#pragma once

#include "tools/capture/layer/turnstile.h"
#include "tools/capture/layer/vendor.h"

namespace plumbcl::capture {

void hookMemory(cl_icd_dispatch& table);
void hookAllocations(cl_icd_dispatch& table);
void hookPrograms(cl_icd_dispatch& table);
void hookKernels(cl_icd_dispatch& table);
void hookQueuesAndEvents(cl_icd_dispatch& table);
void hookLaunches(cl_icd_dispatch& table);
void hookExtensions(cl_icd_dispatch& table);

// A hook for the clCreate function in `slot`, which calls `note` with each new handle.
template <auto slot, auto note>
inline constexpr auto kCreates = [](auto... arguments) {
  const auto handle = (next.*slot)(arguments...);
  if (handle != nullptr) note(handle);
  return handle;
};

// A hook for a command that must not run in the middle of a captured launch.
template <auto slot>
inline constexpr auto kPasses =
    [](auto... arguments) { return turnstile.pass([&] { return (next.*slot)(arguments...); }); };

// These serve extension functions too, and so are told which of the vendor's to call.
void noteAllocationOfUsm(cl_context context, void* pointer, size_t size);
cl_int freeUsm(clMemFreeINTEL_fn vendor, cl_context context, void* pointer);
cl_int setPointerArgument(clSetKernelArgMemPointerINTEL_fn vendor, cl_kernel kernel, cl_uint index,
                          const void* pointer);
cl_program createProgramWithIl(clCreateProgramWithILKHR_fn vendor, cl_context context, const void* il, size_t size,
                               cl_int* status);
cl_int enqueueCommandBuffer(clEnqueueCommandBufferKHR_fn vendor, cl_uint num_queues, cl_command_queue* queues,
                            cl_command_buffer_khr commands, cl_uint num_waits, const cl_event* waits, cl_event* event);
void noteQueue(cl_command_queue queue);
// For an object whose first contents come from elsewhere.
void noteSharedMemory(cl_mem handle);

}  // namespace plumbcl::capture
