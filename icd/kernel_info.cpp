// Queries about kernels. Only those of cl_plumbcl_tools need machine code.

#include <algorithm>
#include <cstring>

#include "compiler/protocol/features.h"
#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/info.h"
#include "runtime/code/report.h"
#include "runtime/kernel.h"
#include "runtime/launch/facts.h"
#include "runtime/launch/range.h"
#include "runtime/profile.h"

namespace plumbcl::icd {
namespace {

using protocol::ArgumentKind;

const Kernel::Instance& lookupInstance(const Kernel& kernel, cl_device_id device) {
  if (device == nullptr) {
    require(kernel.program().devices().size() == 1, CL_INVALID_DEVICE, "device is null, and the kernel has several");
    return kernel.instances().front();
  }
  const Kernel::Instance* instance = kernel.instanceFor(*lookup<Device>(device));
  require(instance != nullptr, CL_INVALID_DEVICE, "the kernel's program is not built for the device");
  return *instance;
}

void queryKernel(const Kernel& kernel, cl_kernel_info name, InfoWriter& out) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return out.writeString(kernel.info().name);
    case CL_KERNEL_NUM_ARGS: return out.write<cl_uint>(kernel.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT: return out.write<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT: return out.write<cl_context>(kernel.context().handle());
    case CL_KERNEL_PROGRAM: return out.write<cl_program>(kernel.program().handle());
    case CL_KERNEL_ATTRIBUTES: return out.writeString(kernel.info().attributes);
    default: fail(CL_INVALID_VALUE, "unknown kernel query");
  }
}

cl_kernel_arg_address_qualifier addressQualifier(ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::Global:
    case ArgumentKind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentKind::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentKind::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(protocol::ImageAccess access) {
  switch (access) {
    case protocol::ImageAccess::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case protocol::ImageAccess::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case protocol::ImageAccess::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier typeQualifier(const protocol::ArgumentInfo& argument) {
  return (argument.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) | (argument.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
         (argument.kind == ArgumentKind::Pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

void queryArgument(const protocol::ArgumentInfo& argument, cl_kernel_arg_info name, InfoWriter& out) {
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return out.write<cl_kernel_arg_address_qualifier>(addressQualifier(argument.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return out.write<cl_kernel_arg_access_qualifier>(accessQualifier(argument.access));
    case CL_KERNEL_ARG_TYPE_NAME: return out.writeString(argument.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return out.write<cl_kernel_arg_type_qualifier>(typeQualifier(argument));
    case CL_KERNEL_ARG_NAME: return out.writeString(argument.name);
    default: fail(CL_INVALID_VALUE, "unknown argument query");
  }
}

void queryGroups(const Kernel& kernel, const Kernel::Instance& instance, cl_kernel_work_group_info name,
                 InfoWriter& out) {
  const protocol::KernelInfo& info = instance.code->info();
  const auto& [x, y, z] = info.required_local_size;
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return out.write<size_t>(maxGroupSize(info));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return out.writeArray(std::array<size_t, 3>{x, y, z});
    case CL_KERNEL_LOCAL_MEM_SIZE: return out.write<cl_ulong>(kernel.localBytes(instance));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return out.write<size_t>(std::min(profile().work_group_size_multiple, maxGroupSize(info)));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return out.write<cl_ulong>(info.private_bytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return out.write<cl_ulong>(0);
    case CL_KERNEL_GLOBAL_WORK_SIZE: fail(CL_INVALID_VALUE, "that query is for built-in kernels and custom devices");
    default: fail(CL_INVALID_VALUE, "unknown work-group query");
  }
}

// The product of one to `most` sizes.
size_t inputProduct(std::span<const std::byte> input, size_t most) {
  require(!input.empty() && input.size() % sizeof(size_t) == 0 && input.size() <= most * sizeof(size_t),
          CL_INVALID_VALUE, "input_value is null or has the wrong size");
  Sizes sizes{1, 1, 1};
  std::memcpy(sizes.data(), input.data(), input.size());
  return product(sizes);
}

size_t subGroupCount(const protocol::KernelInfo& info, size_t items) {
  return items / info.sub_group_size + (items % info.sub_group_size != 0 ? 1 : 0);
}

// Zeros when no local size gives that many.
Sizes localSizeForSubGroups(const protocol::KernelInfo& info, size_t count, size_t dimensions) {
  if (count == 0 || count > subGroupCount(info, maxGroupSize(info))) return {};
  const auto& [x, y, z] = info.required_local_size;
  if (x == 0) return {std::min(count * info.sub_group_size, maxGroupSize(info)), 1, 1};
  const bool fits = (dimensions > 1 || y == 1) && (dimensions > 2 || z == 1);
  return fits && count == subGroupCount(info, maxGroupSize(info)) ? Sizes{x, y, z} : Sizes{};
}

void querySubGroups(const protocol::KernelInfo& info, cl_kernel_sub_group_info name, std::span<const std::byte> input,
                    size_t output_dimensions, InfoWriter& out) {
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      inputProduct(input, 3);
      return out.write<size_t>(info.sub_group_size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: return out.write<size_t>(subGroupCount(info, inputProduct(input, 3)));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const Sizes sizes = localSizeForSubGroups(info, inputProduct(input, 1), output_dimensions);
      return out.writeArray(std::span(sizes).first(output_dimensions));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return out.write<size_t>(subGroupCount(info, maxGroupSize(info)));
    // OpenCL C has no attribute for it.
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return out.write<size_t>(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return out.write<size_t>(info.requires_sub_group_size ? info.sub_group_size : 0);
    default: fail(CL_INVALID_VALUE, "unknown sub-group query");
  }
}

cl_int getKernelInfo(cl_kernel handle, cl_kernel_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Kernel>(queryKernel, handle, name, {size, value, size_ret});
}

cl_int getKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t size, void* value,
                        size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    InfoWriter out(size, value, size_ret);
    queryArgument(kernel->arguments().parameter(index), name, out);
  });
}

cl_int getKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                              void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    InfoWriter out(size, value, size_ret);
    queryGroups(*kernel, lookupInstance(*kernel, device), name, out);
  });
}

cl_int getKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                             const void* input, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    const Kernel::Instance& instance = lookupInstance(*kernel, device);
    require(protocol::supports("__opencl_c_subgroups"), CL_INVALID_OPERATION, "the device has no sub-groups");
    const size_t output_dimensions = value ? std::clamp<size_t>(size / sizeof(size_t), 1, 3) : 3;
    InfoWriter out(size, value, size_ret);
    querySubGroups(instance.code->info(), name, {static_cast<const std::byte*>(input), input ? input_size : 0},
                   output_dimensions, out);
  });
}

// A large range that is made of whole groups.
NDRange typicalRange(const protocol::KernelInfo& info, cl_uint dimensions, const size_t* local) {
  constexpr size_t kGroups = 1024;
  const bool is_required = local == nullptr && info.required_local_size[0] != 0;
  if (is_required) dimensions = 3;
  std::array<size_t, 3> global{};
  for (size_t d = 0; d < std::min<size_t>(dimensions, global.size()); ++d) {
    const size_t size = local ? local[d] : is_required ? info.required_local_size[d] : kGroups;
    global[d] = kGroups * std::clamp<size_t>(size, 1, Device::kMaxWorkGroupSize);
  }
  return makeRange(info, dimensions, nullptr, global.data(), local);
}

cl_int getKernelReportPLUMBCL(cl_kernel handle, cl_device_id device, cl_uint work_dim, const size_t* local, size_t size,
                              void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    const KernelCode& code = *lookupInstance(*kernel, device).code;
    const MachineCode made = code.inspect(launchFacts(code.info(), typicalRange(code.info(), work_dim, local), {}));
    if (!made.function) fail(CL_OUT_OF_RESOURCES, made.failure);
    InfoWriter(size, value, size_ret).writeString(reportOn(code.info(), made));
  });
}

cl_int getLastLaunchReportPLUMBCL(cl_kernel handle, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    for (const Kernel::Instance& instance : kernel->instances()) {
      if (const MachineCode* code = instance.code->lastUsed()) {
        return InfoWriter(size, value, size_ret).writeString(reportOn(instance.code->info(), *code));
      }
    }
    fail(CL_INVALID_OPERATION, "the kernel has not run");
  });
}

cl_int getKernelArgLayoutPLUMBCL(cl_kernel handle, cl_uint index, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Kernel> kernel = lookup<Kernel>(handle);
    const std::string& layout = kernel->arguments().parameter(index).layout;
    require(!layout.empty(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the argument points to no complete type, or the program was not built from source with -g");
    InfoWriter(size, value, size_ret).writeString(layout);
  });
}

cl_int getLastWriterPLUMBCL(cl_mem handle, size_t offset, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    const Ref<Memory> memory = lookup<Memory>(handle);
    require(offset < memory->size(), CL_INVALID_VALUE, "the offset is past the end of the memory object");
    const std::optional<Writer> writer = lastWriterOf(memory->data() + offset);
    require(writer.has_value(), CL_INVALID_OPERATION, "the last checked launch did not write that byte");
    InfoWriter(size, value, size_ret).writeString(reportOn(*writer));
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clGetKernelInfo = getKernelInfo;
  table.clGetKernelArgInfo = getKernelArgInfo;
  table.clGetKernelWorkGroupInfo = getKernelWorkGroupInfo;
  table.clGetKernelSubGroupInfo = getKernelSubGroupInfo;
  table.clGetKernelSubGroupInfoKHR = getKernelSubGroupInfo;
});

const ExtensionFunction kSubGroupInfo("clGetKernelSubGroupInfoKHR", getKernelSubGroupInfo);
const ExtensionFunction kKernelReport("clGetKernelReportPLUMBCL", getKernelReportPLUMBCL);
const ExtensionFunction kArgLayout("clGetKernelArgLayoutPLUMBCL", getKernelArgLayoutPLUMBCL);
const ExtensionFunction kLastLaunchReport("clGetLastLaunchReportPLUMBCL", getLastLaunchReportPLUMBCL);
const ExtensionFunction kLastWriter("clGetLastWriterPLUMBCL", getLastWriterPLUMBCL);

}  // namespace
}  // namespace plumbcl::icd
