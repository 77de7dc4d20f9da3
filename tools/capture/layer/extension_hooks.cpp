// Extension functions. The program calls these by the vendor's own address, past the loader, so the layer must hand
// out addresses of its own.
#include <array>
#include <string_view>

#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {
namespace {

// Makes a function like the vendor's that calls `hook` with the vendor's and its own arguments. Each vendor needs a
// different one, since a bare address can carry nothing else.
template <typename Function, auto hook>
class Interposer {
 public:
  static void* wrap(void* address) { return wrap(reinterpret_cast<Function>(address), std::make_index_sequence<8>()); }

 private:
  template <size_t... slots>
  static void* wrap(Function vendor, std::index_sequence<slots...>) {
    static std::array<std::atomic<Function>, sizeof...(slots)> vendors;
    const std::array<Function, sizeof...(slots)> wrappers{
        [](auto... arguments) { return hook(vendors[slots].load(), arguments...); }...};
    for (size_t slot = 0; slot < wrappers.size(); ++slot) {
      Function known = nullptr;
      if (vendors[slot].compare_exchange_strong(known, vendor) || known == vendor) {
        return reinterpret_cast<void*>(wrappers[slot]);
      }
    }
    return reinterpret_cast<void*>(vendor);
  }
};

void* allocateOnHost(clHostMemAllocINTEL_fn vendor, cl_context context, const cl_mem_properties_intel* properties,
                     size_t size, cl_uint alignment, cl_int* status) {
  void* pointer = vendor(context, properties, size, alignment, status);
  noteAllocationOfUsm(context, pointer, size);
  return pointer;
}

void* allocateForDevice(clDeviceMemAllocINTEL_fn vendor, cl_context context, cl_device_id device,
                        const cl_mem_properties_intel* properties, size_t size, cl_uint alignment, cl_int* status) {
  void* pointer = vendor(context, device, properties, size, alignment, status);
  noteAllocationOfUsm(context, pointer, size);
  return pointer;
}

constexpr auto kTransfer = [](auto vendor, auto... arguments) {
  return turnstile.pass([&] { return vendor(arguments...); });
};

template <auto note>
constexpr auto kCreate = [](auto vendor, auto... arguments) {
  const auto handle = vendor(arguments...);
  if (handle != nullptr) note(handle);
  return handle;
};

#define HOOK(name, hook) {#name, Interposer<name##_fn, hook>::wrap}
constexpr std::pair<std::string_view, void* (*)(void*)> kHooks[] = {
    HOOK(clHostMemAllocINTEL, allocateOnHost),
    HOOK(clDeviceMemAllocINTEL, allocateForDevice),
    HOOK(clSharedMemAllocINTEL, allocateForDevice),
    HOOK(clMemFreeINTEL, freeUsm),
    HOOK(clMemBlockingFreeINTEL, freeUsm),
    HOOK(clSetKernelArgMemPointerINTEL, setPointerArgument),
    HOOK(clEnqueueMemcpyINTEL, kTransfer),
    HOOK(clEnqueueMemFillINTEL, kTransfer),
    HOOK(clEnqueueMemsetINTEL, kTransfer),
    HOOK(clCreateBufferWithPropertiesINTEL, kCreate<noteSharedMemory>),
    HOOK(clCreateCommandQueueWithPropertiesKHR, kCreate<noteQueue>),
    HOOK(clCreateProgramWithILKHR, createProgramWithIl),
    HOOK(clEnqueueCommandBufferKHR, enqueueCommandBuffer),
};
#undef HOOK

void* intercept(const char* text, void* address) {
  if (address == nullptr) return nullptr;
  const std::string_view name = text;
  for (const auto& [hooked, wrap] : kHooks) {
    if (name == hooked) return wrap(address);
  }
  // With these a command can wait for another API, which may wait for the program.
  if (name == "clEnqueueWaitSemaphoresKHR" || name == "clCreateEventFromEGLSyncKHR") turnstile.hold();
  if (name.starts_with("clEnqueue")) objects()->has_unseen_writes = true;
  return address;
}

}  // namespace

void hookExtensions(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return intercept(name, next.clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return intercept(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

}  // namespace plumbcl::capture
