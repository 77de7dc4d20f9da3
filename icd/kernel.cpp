// Creating kernels, giving them arguments and launching them.

#include "runtime/kernel.h"

#include <algorithm>

#include "icd/dispatch.h"
#include "icd/enqueue.h"
#include "icd/entry.h"
#include "runtime/device_queue.h"
#include "runtime/launch/launch.h"
#include "runtime/version.h"
#include "scheduler/thread.h"

namespace plumbcl::icd {
namespace {

cl_kernel createKernel(cl_program program, const char* name, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const Program::Attachment attachment(lookup<Program>(program));
    require(name != nullptr, CL_INVALID_VALUE, "kernel_name is null");
    return publish(make<Kernel>(attachment, name));
  });
}

// The specification leaves out a kernel that is not the same for every device.
std::vector<Ref<Kernel>> allKernels(const Program::Attachment& attachment) {
  const Build& build =
      *std::ranges::find_if(attachment.builds(), [](const Build& b) { return b.executable != nullptr; });
  std::vector<Ref<Kernel>> kernels;
  for (const protocol::KernelInfo& info : build.binary->kernels) {
    try {
      kernels.push_back(make<Kernel>(attachment, info.name));
    } catch (const Error& error) {
      if (error.code() != CL_INVALID_KERNEL_DEFINITION) throw;
    }
  }
  return kernels;
}

cl_int createKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* handles, cl_uint* count_ret) {
  return entry([&] {
    const std::vector<Ref<Kernel>> kernels = allKernels(Program::Attachment(lookup<Program>(program)));
    if (handles != nullptr) {
      require(capacity >= kernels.size(), CL_INVALID_VALUE, "the program has more than num_kernels kernels");
      for (const Ref<Kernel>& kernel : kernels) *handles++ = publish(kernel);
    }
    if (count_ret) *count_ret = kernels.size();
  });
}

cl_kernel cloneKernel(cl_kernel original, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return publish(make<Kernel>(*lookup<Kernel>(original))); });
}

cl_int retainKernel(cl_kernel handle) {
  return entry([&] { lookup<Kernel>(handle)->retainForApplication(); });
}

cl_int releaseKernel(cl_kernel handle) {
  return entry([&] { lookup<Kernel>(handle)->releaseForApplication(); });
}

cl_int setKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    kernel->arguments().set(kernel->context(), index, size, value);
  });
}

cl_int setKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return entry([&] { lookup<Kernel>(handle)->arguments().setSvmPointer(index, pointer); });
}

// Kernels can reach all of the host's memory as it is, so there is nothing to remember.
cl_int setKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return entry([&] {
    lookup<Kernel>(handle);
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL) {
      require(size % sizeof(void*) == 0, CL_INVALID_VALUE, "param_value_size is not that of an array of pointers");
    } else {
      require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM ||
                  name == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL ||
                  name == CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL ||
                  name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL,
              CL_INVALID_VALUE, "unknown param_name");
      require(size == sizeof(cl_bool), CL_INVALID_VALUE, "param_value_size is not that of a cl_bool");
    }
    require(value != nullptr || size == 0, CL_INVALID_VALUE, "param_value is null");
  });
}

struct RangeArguments {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};

const Kernel::Instance& instanceOn(const Queue& queue, const Kernel& kernel) {
  requireHostQueue(queue);
  requireSameContext(queue, kernel, "the kernel belongs to another context");
  const Kernel::Instance* instance = kernel.instanceFor(queue.device());
  require(instance != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device");
  return *instance;
}

void launch(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_command_type type, const RangeArguments& given,
            cl_uint num_waits, const cl_event* wait_events, cl_event* event) {
  const Ref<Queue> queue = lookup<Queue>(queue_handle);
  const Ref<Kernel> kernel = lookup<Kernel>(kernel_handle);
  const Kernel::Instance& instance = instanceOn(*queue, *kernel);
  const NDRange range = makeRange(instance.code->info(), given.dimensions, given.offset, given.global, given.local);
  WaitList waits = waitList(*queue, num_waits, wait_events);
  // The C++ library sizes a launch's storage in floating point, on which the host may trap.
  const scheduler::DefaultFloatMode float_mode;
  auto command = std::make_unique<Launch>(type, *queue, *kernel, instance, range, waits);
  submit(*queue, std::move(command), waits, CL_FALSE, event);
}

cl_int enqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim, const size_t* offset,
                            const size_t* global, const size_t* local, cl_uint num_waits, const cl_event* waits,
                            cl_event* event) {
  return entry([&] {
    launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL, {work_dim, offset, global, local}, num_waits, waits, event);
  });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint num_waits, const cl_event* waits,
                   cl_event* event) {
  return entry([&] {
    const size_t one = 1;
    launch(queue, kernel, CL_COMMAND_TASK, {1, nullptr, &one, &one}, num_waits, waits, event);
  });
}

cl_int getKernelSuggestedLocalWorkSize(cl_command_queue queue_handle, cl_kernel kernel_handle, cl_uint work_dim,
                                       const size_t* offset, const size_t* global, size_t* suggested) {
  return entry([&] {
    const Ref<Queue> queue = lookup<Queue>(queue_handle);
    const Ref<Kernel> kernel = lookup<Kernel>(kernel_handle);
    const protocol::KernelInfo& info = instanceOn(*queue, *kernel).code->info();
    // They do not change the answer, but must be fit to launch.
    std::pmr::monotonic_buffer_resource storage;
    kernel->arguments().bind(kernel->context(), storage);
    const Sizes local = suggestedLocalSize(info, work_dim, offset, global);
    require(suggested != nullptr, CL_INVALID_VALUE, "suggested_local_work_size is null");
    std::copy_n(local.begin(), work_dim, suggested);
  });
}

const ExtensionFunction kSuggestedLocalSize("clGetKernelSuggestedLocalWorkSizeKHR", getKernelSuggestedLocalWorkSize);

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateKernel = createKernel;
  table.clCreateKernelsInProgram = createKernelsInProgram;
  table.clCloneKernel = cloneKernel;
  table.clRetainKernel = retainKernel;
  table.clReleaseKernel = releaseKernel;
  table.clSetKernelArg = setKernelArg;
  table.clSetKernelArgSVMPointer = setKernelArgSVMPointer;
  table.clSetKernelExecInfo = setKernelExecInfo;
  table.clEnqueueNDRangeKernel = enqueueNDRangeKernel;
  table.clEnqueueTask = enqueueTask;
  suggestedLocalSizeSlot() = reinterpret_cast<void*>(getKernelSuggestedLocalWorkSize);
});

}  // namespace
}  // namespace plumbcl::icd
