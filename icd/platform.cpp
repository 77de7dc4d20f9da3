// The platform, and the three symbols through which a loader finds it.
#include "icd/platform.h"

#include <algorithm>
#include <mutex>

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/extensions.h"
#include "icd/info.h"
#include "runtime/profile.h"

namespace plumbcl::icd {

Platform& lookupPlatform(cl_platform_id handle) {
  Platform& platform = Platform::instance();
  if (handle && handle != platform.handle()) failInvalidHandle(Kind::Platform, handle, CL_INVALID_PLATFORM);
  return platform;
}

std::span<const Ref<Device>> devicesOfType(const Platform& platform, cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  // CL_DEVICE_TYPE_ALL has 32 bits set. Java extends their sign, so JOCL's has 64.
  const bool is_all = type == CL_DEVICE_TYPE_ALL || type == ~cl_device_type{0};
  require(is_all || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE, "unknown device type");
  if (type & profile().type) return platform.devices();
  require(type & CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_NOT_FOUND,
          "the platform has no device of that type; PLUMBCL_GPUS makes its devices GPUs");
  return platform.devices().first(1);
}

namespace {

void requireRoomForList(cl_uint capacity, const void* list, const cl_uint* count_ret) {
  require(list || count_ret, CL_INVALID_VALUE, "both the list and the place for its length are null");
  require(!list || capacity > 0, CL_INVALID_VALUE, "num_entries is 0");
}

cl_int getPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count_ret) {
  return entry([&] {
    // Here, since every file has named its own entry points by now and the loader has no handle yet.
    static std::once_flag once;
    std::call_once(once, refuseUnfilledSlots, dispatchTable());

    requireRoomForList(capacity, platforms, count_ret);
    if (platforms) platforms[0] = Platform::instance().handle();
    if (count_ret) *count_ret = 1;
  });
}

void query(cl_platform_info name, InfoWriter& out) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return out.writeString("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return out.writeString(versionText());
    case CL_PLATFORM_NUMERIC_VERSION: return out.write<cl_version>(numericVersion());
    case CL_PLATFORM_NAME: return out.writeString("PlumbCL");
    case CL_PLATFORM_VENDOR: return out.writeString(kVendor);
    case CL_PLATFORM_EXTENSIONS: return writeNames(kApiExtensions, out);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return writeNamesWithVersions(kApiExtensions, out);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return out.write<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return out.writeString("PLUMBCL");
    default: fail(CL_INVALID_VALUE, "unknown platform query");
  }
}

cl_int getPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t size, void* value, size_t* size_ret) {
  return entry([&] {
    lookupPlatform(handle);
    InfoWriter out(size, value, size_ret);
    query(name, out);
  });
}

cl_int getDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                    cl_uint* count_ret) {
  return entry([&] {
    const Platform& platform = lookupPlatform(handle);
    requireRoomForList(capacity, devices, count_ret);
    // Some programs read the count without looking at the error.
    if (count_ret) *count_ret = 0;
    const auto found = devicesOfType(platform, type);
    for (size_t i = 0; devices && i < std::min<size_t>(capacity, found.size()); ++i) devices[i] = found[i]->handle();
    if (count_ret) *count_ret = found.size();
  });
}

void* getExtensionFunctionAddress(const char* name) { return name ? ExtensionFunction::find(name) : nullptr; }

void* getExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return tryLookup<Platform>(platform) ? getExtensionFunctionAddress(name) : nullptr;
}

// A hint. The compiler is another process, which leaves by itself when idle.
cl_int unloadCompiler() { return CL_SUCCESS; }

cl_int unloadPlatformCompiler(cl_platform_id platform) {
  return entry([&] { lookup<Platform>(platform); });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clGetPlatformIDs = getPlatformIDs;
  table.clGetPlatformInfo = getPlatformInfo;
  table.clGetDeviceIDs = getDeviceIDs;
  table.clGetExtensionFunctionAddress = getExtensionFunctionAddress;
  table.clGetExtensionFunctionAddressForPlatform = getExtensionFunctionAddressForPlatform;
  table.clUnloadCompiler = unloadCompiler;
  table.clUnloadPlatformCompiler = unloadPlatformCompiler;
});

const ExtensionFunction kIcdGetPlatformIDs("clIcdGetPlatformIDsKHR", getPlatformIDs);
// ocl-icd drops a driver that does not answer this.
const ExtensionFunction kGetPlatformInfo("clGetPlatformInfo", getPlatformInfo);

}  // namespace
}  // namespace plumbcl::icd

extern "C" {

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return plumbcl::icd::getExtensionFunctionAddress(name);
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count_ret) {
  return plumbcl::icd::getPlatformIDs(capacity, platforms, count_ret);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size,
                                                        void* value, size_t* size_ret) {
  return plumbcl::icd::getPlatformInfo(platform, name, size, value, size_ret);
}

}  // extern "C"
