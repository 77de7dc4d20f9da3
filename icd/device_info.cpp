// clGetDeviceInfo. Each group of queries passes those that it does not know to the next. Whatever depends on the
// compiler follows compiler/protocol/features.h.
#include <vector>

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/extensions.h"
#include "icd/info.h"
#include "icd/spirv.h"
#include "runtime/device_queue.h"
#include "runtime/partition.h"
#include "runtime/pipe.h"
#include "runtime/platform.h"
#include "runtime/processor.h"
#include "runtime/profile.h"
#include "runtime/queue.h"
#include "runtime/uuid.h"

namespace plumbcl::icd {
namespace {

using protocol::supports;

// cl_ext_float_atomics, which Debian 12's headers lack.
constexpr cl_device_info kSingleAtomicCapabilities = 0x4231;
constexpr cl_device_info kDoubleAtomicCapabilities = 0x4232;
constexpr cl_device_info kHalfAtomicCapabilities = 0x4233;
// cl_khr_kernel_clock, likewise: the scopes of the device, the work-group and the sub-group.
constexpr cl_device_info kKernelClockCapabilities = 0x1076;
constexpr cl_bitfield kEveryClockScope = 0b111;

constexpr bool kHasImages = supports("__opencl_c_images");
constexpr bool kHasHalf = supports("cl_khr_fp16");

constexpr cl_device_fp_config kIeeeArithmetic =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

// A device lists no language that is newer than itself.
std::span<const protocol::Feature> languageVersions() {
  static constexpr protocol::Feature kAll[] = {{"OpenCL C", 1, 0}, {"OpenCL C", 1, 1}, {"OpenCL C", 1, 2},
                                               {"OpenCL C", 2, 0}, {"OpenCL C", 3, 0}, {"OpenCL C", 3, 1}};
  return std::span(kAll).first(std::size(kAll) - (isOpenCl31() ? 0 : 1));
}

std::vector<protocol::Feature> extensions() {
  std::vector<protocol::Feature> all(kApiExtensions.begin(), kApiExtensions.end());
  all.insert(all.end(), spirvExtensions().begin(), spirvExtensions().end());
  all.insert(all.end(), protocol::kExtensions.begin(), protocol::kExtensions.end());
  return all;
}

std::vector<cl_device_partition_property> partitionProperties(const Device& device) {
  if (device.computeUnits() == 1) return {0};
  std::vector<cl_device_partition_property> ways{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  if (supportedDomains(device.share()) != 0) ways.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return ways;
}

constexpr cl_bitfield given(std::string_view feature, cl_bitfield bits) { return supports(feature) ? bits : 0; }

constexpr cl_device_atomic_capabilities kAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
    given("__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
    given("__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
    given("__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
    given("__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);

cl_bitfield floatAtomics(const std::string& type) {
  const auto inMemory = [&](const std::string& space) {
    const std::string prefix = "__opencl_c_ext_" + type + "_" + space + "_atomic_";
    return given(prefix + "load_store", 1) | given(prefix + "add", 2) | given(prefix + "min_max", 4);
  };
  return inMemory("global") | inMemory("local") << 16;
}

void queryExtension(cl_device_info name, InfoWriter& out) {
  if (supports("cl_ext_float_atomics")) {
    if (name == kHalfAtomicCapabilities) return out.write<cl_bitfield>(floatAtomics("fp16"));
    if (name == kSingleAtomicCapabilities) return out.write<cl_bitfield>(floatAtomics("fp32"));
    if (name == kDoubleAtomicCapabilities) return out.write<cl_bitfield>(floatAtomics("fp64"));
  }
  if (supports("cl_intel_required_subgroup_size") && name == CL_DEVICE_SUB_GROUP_SIZES_INTEL) {
    return out.writeArray(std::vector<size_t>(protocol::kSubGroupSizes.begin(), protocol::kSubGroupSizes.end()));
  }
  switch (name) {
    case CL_DRIVER_UUID_KHR: return out.writeArray(driverUuid());
    // These three are for Windows.
    case CL_DEVICE_LUID_VALID_KHR: return out.write<cl_bool>(CL_FALSE);
    case CL_DEVICE_LUID_KHR: return out.writeArray(std::array<cl_uchar, CL_LUID_SIZE_KHR>{});
    case CL_DEVICE_NODE_MASK_KHR: return out.write<cl_uint>(0);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return out.write<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                                    CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    // None is faster than writing the products out.
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return out.write<cl_device_integer_dot_product_acceleration_properties_khr>({});
    case kKernelClockCapabilities: return out.write<cl_bitfield>(kEveryClockScope);
    // What -cl-std=CLC++ gives.
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return out.write<cl_version>(CL_MAKE_VERSION(1, 0, 0));
    default: require(querySpirv(name, out), CL_INVALID_VALUE, "unknown device query");
  }
}

void queryPipesAndQueues(cl_device_info name, InfoWriter& out) {
  switch (name) {
    case CL_DEVICE_PIPE_SUPPORT: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_PIPE_ARGS: return out.write<cl_uint>(Pipe::kMaxArguments);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return out.write<cl_uint>(Pipe::kMaxActiveReservations);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return out.write<cl_uint>(Pipe::kMaxPacketBytes);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: return out.write<cl_uint>(kPreferredDeviceQueueBytes);
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return out.write<cl_uint>(kMaxDeviceQueueBytes);
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return out.write<cl_uint>(kMaxDeviceQueues);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return out.write<cl_uint>(kMaxDeviceEvents);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
      return out.write<cl_command_queue_properties>(Queue::kSupportedProperties);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return out.write<cl_device_device_enqueue_capabilities>(CL_DEVICE_QUEUE_SUPPORTED |
                                                              CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
    default: return queryExtension(name, out);
  }
}

void queryAbsentFeature(cl_device_info name, InfoWriter& out) {
  switch (name) {
    case CL_DEVICE_BUILT_IN_KERNELS: return out.writeString("");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return writeNamesWithVersions({}, out);
    default: return queryPipesAndQueues(name, out);
  }
}

void queryImages(cl_device_info name, InfoWriter& out) {
  const auto limit = [](size_t value) { return kHasImages ? value : 0; };
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return out.write<cl_bool>(kHasImages);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return out.write<cl_uint>(limit(Device::kMaxImageArguments));
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
      return out.write<cl_uint>(given("__opencl_c_read_write_images", Device::kMaxImageArguments));
    case CL_DEVICE_MAX_SAMPLERS: return out.write<cl_uint>(limit(Device::kMaxSamplers));
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return out.write<size_t>(limit(Device::kMaxImage2dSize));
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return out.write<size_t>(limit(Device::kMaxImage3dSize));
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return out.write<size_t>(limit(Device::kMaxImageBufferPixels));
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return out.write<size_t>(limit(Device::kMaxImageArraySize));
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return out.write<cl_uint>(given("cl_khr_image2d_from_buffer", 1));
    default: return queryAbsentFeature(name, out);
  }
}

void queryArithmetic(cl_device_info name, InfoWriter& out) {
  switch (name) {
    // Vectors are made across work-items, so scalar kernels are the best input.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return out.write<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: return out.write<cl_uint>(kHasHalf ? 1 : 0);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return out.write<cl_uint>(vectorBytes());
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return out.write<cl_uint>(vectorBytes() / 2);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return out.write<cl_uint>(vectorBytes() / 4);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return out.write<cl_uint>(vectorBytes() / 8);
    // Halves are computed as floats.
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return out.write<cl_uint>(kHasHalf ? vectorBytes() / 4 : 0);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return out.write<cl_device_fp_config>(kIeeeArithmetic | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return out.write<cl_device_fp_config>(kIeeeArithmetic);
    case CL_DEVICE_HALF_FP_CONFIG: return out.write<cl_device_fp_config>(kHasHalf ? kIeeeArithmetic : 0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return out.write<cl_device_atomic_capabilities>(kAtomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return out.write<cl_device_atomic_capabilities>(kAtomics | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                      CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    // 0 is a type's natural alignment.
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return out.write<cl_uint>(0);
    default: return queryImages(name, out);
  }
}

void queryMemory(cl_device_info name, InfoWriter& out) {
  switch (name) {
    case CL_DEVICE_ADDRESS_BITS: return out.write<cl_uint>(64);
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return out.write<cl_bool>(CL_FALSE);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return out.write<cl_ulong>(Device::globalMemoryBytes());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return out.write<cl_ulong>(Device::maxAllocationBytes());
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return out.write<cl_uint>(Device::kAlignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return out.write<cl_uint>(Device::kAlignment);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return out.write<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return out.write<cl_uint>(cacheLineBytes());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return out.write<cl_ulong>(lastLevelCacheBytes());
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return out.write<cl_ulong>(Device::kMaxConstantBufferBytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return out.write<cl_uint>(Device::kMaxConstantArguments);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return out.write<size_t>(given("__opencl_c_program_scope_global_variables", Device::kMaxGlobalVariableBytes));
    case CL_DEVICE_LOCAL_MEM_TYPE: return out.write<cl_device_local_mem_type>(profile().local_memory_type);
    case CL_DEVICE_LOCAL_MEM_SIZE: return out.write<cl_ulong>(profile().local_memory_bytes);
    case CL_DEVICE_SVM_CAPABILITIES:
      return out.write<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                                   CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
                                                   given("__opencl_c_atomic_scope_all_devices", CL_DEVICE_SVM_ATOMICS));
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
      return out.write<cl_device_unified_shared_memory_capabilities_intel>(
          CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
          CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
    default: return queryArithmetic(name, out);
  }
}

void queryExecution(cl_device_info name, InfoWriter& out) {
  const size_t group = profile().max_work_group_size;
  switch (name) {
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return out.write<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return out.writeArray(profile().max_work_item_sizes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return out.write<size_t>(group);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return out.write<size_t>(profile().work_group_size_multiple);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return out.write<cl_bool>(CL_TRUE);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return out.write<cl_uint>(given("__opencl_c_subgroups", group / protocol::kSubGroupSizes.front()));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return out.write<cl_bool>(supports("cl_khr_subgroups"));
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return out.write<cl_bool>(supports("__opencl_c_work_group_collective_functions"));
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
      return out.write<cl_bool>(supports("__opencl_c_generic_address_space"));
    case CL_DEVICE_MAX_PARAMETER_SIZE: return out.write<size_t>(Device::kMaxParameterBytes);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return out.write<size_t>(Device::kPrintfBufferBytes);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return out.write<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: return out.write<cl_command_queue_properties>(Queue::kSupportedProperties);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return out.write<size_t>(1);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return out.write<cl_bool>(CL_TRUE);
    default: return queryMemory(name, out);
  }
}

void queryIdentity(cl_device_info name, InfoWriter& out) {
  switch (name) {
    case CL_DEVICE_TYPE: return out.write<cl_device_type>(profile().type);
    case CL_DEVICE_PLATFORM: return out.write<cl_platform_id>(Platform::instance().handle());
    case CL_DEVICE_VENDOR: return out.writeString(kVendor);
    case CL_DEVICE_VENDOR_ID: return out.write<cl_uint>(processorVendorId());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return out.write<cl_uint>(processorMegahertz());
    case CL_DRIVER_VERSION: return out.writeString(PLUMBCL_VERSION);
    case CL_DEVICE_PROFILE: return out.writeString("FULL_PROFILE");
    case CL_DEVICE_VERSION: return out.writeString(versionText());
    case CL_DEVICE_NUMERIC_VERSION: return out.write<cl_version>(numericVersion());
    // The newest version with no optional part, as the specification has it.
    case CL_DEVICE_OPENCL_C_VERSION: return out.writeString("OpenCL C 2.0 PlumbCL");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return out.write<cl_version>(CL_MAKE_VERSION(2, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return writeNamesWithVersions(languageVersions(), out);
    case CL_DEVICE_OPENCL_C_FEATURES: return writeNamesWithVersions(protocol::kLanguageFeatures, out);
    case CL_DEVICE_EXTENSIONS: return writeNames(extensions(), out);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return writeNamesWithVersions(extensions(), out);
    // The required form, with a date that claims no certification.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return out.writeString("v0000-01-01-00");
    default: return queryExecution(name, out);
  }
}

void query(const Device& device, cl_device_info name, InfoWriter& out) {
  const Device* parent = device.parent();
  switch (name) {
    // Programs that keep binaries file them under this name, and the debug device's hold more.
    case CL_DEVICE_NAME:
      return out.writeString(std::string(device.isDebug() ? "PlumbCL debug device on " : "") + processorName());
    case CL_DEVICE_MAX_COMPUTE_UNITS: return out.write<cl_uint>(device.computeUnits());
    case CL_DEVICE_UUID_KHR: return out.writeArray(deviceUuid(device));
    case CL_DEVICE_REFERENCE_COUNT: return out.write<cl_uint>(parent ? device.referenceCount() : 1);
    case CL_DEVICE_PARENT_DEVICE: return out.write<cl_device_id>(parent ? parent->handle() : nullptr);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return out.write<cl_uint>(device.computeUnits() > 1 ? device.computeUnits() : 0);
    case CL_DEVICE_PARTITION_PROPERTIES: return out.writeArray(partitionProperties(device));
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
      return out.write<cl_device_affinity_domain>(supportedDomains(device.share()));
    case CL_DEVICE_PARTITION_TYPE: return out.writeArray(device.partitionType());
    default: return queryIdentity(name, out);
  }
}

cl_int getDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Device>(query, device, name, {size, value, size_ret});
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) { table.clGetDeviceInfo = getDeviceInfo; });

}  // namespace
}  // namespace plumbcl::icd
