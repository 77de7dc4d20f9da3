// Native kernels.
#include "runtime/native_kernel.h"

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/memory.h"

namespace plumbcl::icd {
namespace {

cl_int enqueueNativeKernel(cl_command_queue handle, NativeKernel::Function function, void* arguments, size_t size,
                           cl_uint num_buffers, const cl_mem* buffers, const void** places, cl_uint num_waits,
                           const cl_event* waits, cl_event* event) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(handle);
    require(function != nullptr, CL_INVALID_VALUE, "user_func is null");
    require((size == 0) == (arguments == nullptr), CL_INVALID_VALUE, "args must be null exactly when cb_args is 0");
    require((num_buffers == 0) == (buffers == nullptr) && (num_buffers == 0) == (places == nullptr), CL_INVALID_VALUE,
            "mem_list and args_mem_loc must be null exactly when num_mem_objects is 0");

    auto kernel = std::make_unique<NativeKernel>(function, std::span(static_cast<const std::byte*>(arguments), size));
    for (cl_uint i = 0; i < num_buffers; ++i) {
      const ByteRange place{reinterpret_cast<uintptr_t>(places[i]) - reinterpret_cast<uintptr_t>(arguments),
                            sizeof(void*)};
      require(place.fitsIn(size), CL_INVALID_VALUE, "an entry of args_mem_loc points outside args");
      kernel->pass(buffers[i] ? lookupFor<Buffer>(*queue, buffers[i]) : nullptr, place.offset);
    }
    submit(*queue, std::move(kernel), waitList(*queue, num_waits, waits), CL_FALSE, event);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) { table.clEnqueueNativeKernel = enqueueNativeKernel; });

}  // namespace
}  // namespace plumbcl::icd
