// An OpenCL layer that turns our own driver into another vendor's. A test's source defines VENDOR(written, compiled)
// as its first argument, and this compiles the second instead: a miscompile, or another way of rounding.
// SPIR-V is replaced by the file that MOCK_MODULE names, MOCK_SUB_GROUP_SIZE is reported for every kernel, and with
// MOCK_BARE the device has no extension or feature.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>

#define EXPORT extern "C" [[gnu::visibility("default")]]

namespace {

const cl_icd_dispatch* below = nullptr;
cl_icd_dispatch table;

cl_program CL_API_CALL createProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                               const size_t* lengths, cl_int* error) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    source.append(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
  }
  const std::string faithful = "#define VENDOR(written, compiled) written";
  if (const size_t place = source.find(faithful); place != std::string::npos) {
    source.replace(place, faithful.size(), "#define VENDOR(written, compiled) compiled");
  }
  const char* text = source.c_str();
  return below->clCreateProgramWithSource(context, 1, &text, nullptr, error);
}

cl_program CL_API_CALL createProgramWithIl(cl_context context, const void* /*il*/, size_t /*size*/, cl_int* error) {
  std::ifstream file(std::getenv("MOCK_MODULE"), std::ios::binary);
  const std::string module(std::istreambuf_iterator<char>(file), {});
  return below->clCreateProgramWithIL(context, module.data(), module.size(), error);
}

constexpr char kName[] = "Mock vendor";

template <typename Value>
cl_int answer(const Value& known, size_t size, void* value, size_t* size_ret) {
  if (value != nullptr && size < sizeof known) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &known, sizeof known);
  if (size_ret != nullptr) *size_ret = sizeof known;
  return CL_SUCCESS;
}

cl_int CL_API_CALL getDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_ret) {
  if (name == CL_DEVICE_NAME) return answer(kName, size, value, size_ret);
  if ((name == CL_DEVICE_EXTENSIONS || name == CL_DEVICE_OPENCL_C_FEATURES) && std::getenv("MOCK_BARE") != nullptr) {
    return answer("", size, value, size_ret);
  }
  return below->clGetDeviceInfo(device, name, size, value, size_ret);
}

cl_int CL_API_CALL getKernelSubGroupInfo(cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t, const void*,
                                         size_t size, void* value, size_t* size_ret) {
  return answer<size_t>(std::stoul(std::getenv("MOCK_SUB_GROUP_SIZE")), size, value, size_ret);
}

}  // namespace

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_ret) {
  if (name == CL_LAYER_API_VERSION)
    return answer<cl_layer_api_version>(CL_LAYER_API_VERSION_100, size, value, size_ret);
  return name == CL_LAYER_NAME ? answer(kName, size, value, size_ret) : CL_INVALID_VALUE;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_ret,
                                      const cl_icd_dispatch** table_ret) {
  below = target;
  *entries_ret = std::min<size_t>(entries, sizeof table / sizeof(void*));
  std::memcpy(&table, target, *entries_ret * sizeof(void*));
  table.clCreateProgramWithSource = createProgramWithSource;
  table.clGetDeviceInfo = getDeviceInfo;
  if (std::getenv("MOCK_MODULE") != nullptr) table.clCreateProgramWithIL = createProgramWithIl;
  if (std::getenv("MOCK_SUB_GROUP_SIZE") != nullptr) table.clGetKernelSubGroupInfo = getKernelSubGroupInfo;
  *table_ret = &table;
  return CL_SUCCESS;
}

// Newer loaders, such as the one in PyOpenCL's wheel, ask for these.
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target,
                                                    cl_uint* entries_ret, const cl_icd_dispatch** table_ret,
                                                    const cl_properties* /*properties*/) {
  return clInitLayer(entries, target, entries_ret, table_ret);
}

EXPORT cl_int CL_API_CALL clDeinitLayer() { return CL_SUCCESS; }
