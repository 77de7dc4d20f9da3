// Kernels and their arguments. The vendor need not tell a kernel's signature, so a value counts as an object if it is
// the handle of one.
#include <cstring>

#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {
namespace {

void noteSampler(cl_sampler handle) {
  const auto query = [&](cl_sampler_info name) { return info<cl_uint>(next.clGetSamplerInfo, handle, name); };
  const Sampler sampler{query(CL_SAMPLER_NORMALIZED_COORDS) != 0, query(CL_SAMPLER_ADDRESSING_MODE),
                        query(CL_SAMPLER_FILTER_MODE)};
  quietly([&] { objects()->samplers.add(handle, sampler); });
}

cl_int retainSampler(cl_sampler sampler) {
  objects()->samplers.retain(sampler);
  return next.clRetainSampler(sampler);
}

cl_int releaseSampler(cl_sampler sampler) {
  objects()->samplers.release(sampler);
  return next.clReleaseSampler(sampler);
}

void noteKernel(cl_kernel handle) {
  quietly([&] {
    KernelObject kernel{infoText(next.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME),
                        info<cl_program>(next.clGetKernelInfo, handle, CL_KERNEL_PROGRAM)};
    kernel.settings.resize(info<cl_uint>(next.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS));
    const auto known = objects();
    known->programs.retain(kernel.program);
    known->kernels.add(handle, std::move(kernel));
  });
}

cl_int createKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count_out) {
  cl_uint count = 0;
  if (count_out == nullptr) count_out = &count;
  const cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count_out);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count_out; ++i) noteKernel(kernels[i]);
  return status;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* status) {
  cl_kernel clone = next.clCloneKernel(original, status);
  quietly([&] {
    const auto known = objects();
    const KernelObject* kernel = known->kernels.find(original);
    if (clone == nullptr || kernel == nullptr) return;
    known->programs.retain(kernel->program);
    known->kernels.add(clone, *kernel);
  });
  return clone;
}

cl_int retainKernel(cl_kernel kernel) {
  objects()->kernels.retain(kernel);
  return next.clRetainKernel(kernel);
}

cl_int releaseKernel(cl_kernel handle) {
  const std::optional<KernelObject> kernel = objects()->kernels.release(handle);
  if (kernel) objects()->programs.release(kernel->program);
  return next.clReleaseKernel(handle);
}

Setting interpret(size_t size, const void* value) {
  if (value == nullptr) return {{.kind = Argument::Kind::kLocal, .size = size}};
  void* handle = nullptr;
  if (size == sizeof handle) std::memcpy(&handle, value, size);

  const auto known = objects();
  if (const auto found = known->memories.find(static_cast<cl_mem>(handle)); found != known->memories.end()) {
    const MemoryObject& object = *found->second;
    const cl_mem_flags limit = object.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    return {{.kind = object.image ? Argument::Kind::kImage : Argument::Kind::kBuffer,
             .access = limit != 0 ? limit : CL_MEM_READ_WRITE},
            found->second};
  }
  if (const Sampler* sampler = known->samplers.find(static_cast<cl_sampler>(handle))) {
    return {{.kind = Argument::Kind::kSampler, .sampler = *sampler}};
  }
  return {{.bytes{static_cast<const char*>(value), size}}};
}

void set(cl_kernel handle, cl_uint index, Setting setting) {
  const auto known = objects();
  KernelObject* kernel = known->kernels.find(handle);
  if (kernel != nullptr && index < kernel->settings.size()) kernel->settings[index] = std::move(setting);
}

cl_int setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = next.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS) quietly([&] { set(kernel, index, interpret(size, value)); });
  return status;
}

cl_int setExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  const cl_int status = next.clSetKernelExecInfo(handle, name, size, value);
  if (status != CL_SUCCESS || (name != CL_KERNEL_EXEC_INFO_SVM_PTRS && name != CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)) {
    return status;
  }
  quietly([&] {
    const auto known = objects();
    const auto* pointers = static_cast<const uintptr_t*>(value);
    if (KernelObject* kernel = known->kernels.find(handle)) {
      kernel->declared_pointers[name].assign(pointers, pointers + size / sizeof(void*));
    }
  });
  return status;
}

}  // namespace

cl_int setPointerArgument(clSetKernelArgMemPointerINTEL_fn vendor, cl_kernel kernel, cl_uint index,
                          const void* pointer) {
  const cl_int status = vendor(kernel, index, pointer);
  if (status != CL_SUCCESS) return status;
  quietly([&] {
    const Setting setting{{.kind = Argument::Kind::kPointer}, nullptr, reinterpret_cast<uintptr_t>(pointer)};
    set(kernel, index, pointer != nullptr ? setting : interpret(sizeof pointer, &pointer));
  });
  return status;
}

void hookKernels(cl_icd_dispatch& table) {
  table.clCreateSampler = kCreates<&cl_icd_dispatch::clCreateSampler, noteSampler>;
  table.clCreateSamplerWithProperties = kCreates<&cl_icd_dispatch::clCreateSamplerWithProperties, noteSampler>;
  table.clRetainSampler = retainSampler;
  table.clReleaseSampler = releaseSampler;
  table.clCreateKernel = kCreates<&cl_icd_dispatch::clCreateKernel, noteKernel>;
  table.clCreateKernelsInProgram = createKernelsInProgram;
  table.clCloneKernel = cloneKernel;
  table.clRetainKernel = retainKernel;
  table.clReleaseKernel = releaseKernel;
  table.clSetKernelArg = setArgument;
  table.clSetKernelArgSVMPointer = [](auto... all) {
    return setPointerArgument(next.clSetKernelArgSVMPointer, all...);
  };
  table.clSetKernelExecInfo = setExecInfo;
}

}  // namespace plumbcl::capture
