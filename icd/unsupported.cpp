// The calls of optional features that the device lacks. Each checks the handle that it was dispatched on, and gives the
// error that the specification has for a missing feature.
#include <tuple>
#include <type_traits>

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "runtime/memory.h"
#include "runtime/queue.h"

namespace plumbcl::icd {
namespace {

void checkHandle(cl_context context) { lookup<Context>(context); }
void checkHandle(cl_command_queue queue) { lookup<Queue>(queue); }
void checkHandle(cl_mem memory) { lookup<Memory>(memory); }
void checkHandle(cl_device_id device) { lookup<Device>(device); }
void checkHandle(const void*) {}

template <cl_int code, typename Result, typename First, typename... Rest>
Result refuse(First first, [[maybe_unused]] Rest... rest) {
  const cl_int result = entry(
      [&] {
        checkHandle(first);
        fail(code, "the device lacks the feature that this call belongs to");
      },
      "unsupportedCall");
  if constexpr (std::is_same_v<Result, cl_int>) {
    return result;
  } else {
    cl_int* errcode_ret = std::get<sizeof...(Rest) - 1>(std::tuple(rest...));
    if (errcode_ret) *errcode_ret = result;
    return nullptr;
  }
}

template <cl_int code, typename Result, typename First, typename... Rest>
void refuseIfUnfilled(Result (*&slot)(First, Rest...)) {
  if (!slot) slot = refuse<code, Result, First, Rest...>;
}

template <cl_int code, typename... Slots>
void refuseWith(Slots&... slots) {
  (refuseIfUnfilled<code>(slots), ...);
}

// Direct3D's and DirectX's slots have no types on this system, and no loader for it calls them.
cl_int refuseForeign() { return CL_INVALID_OPERATION; }

}  // namespace

void refuseUnfilledSlots(cl_icd_dispatch& table) {
  // Deprecated since OpenCL 3.0.
  refuseWith<CL_INVALID_OPERATION>(table.clSetProgramReleaseCallback);

  // Sharing with OpenGL and EGL, and the forerunner of sub-devices.
  refuseWith<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
                                 table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
                                 table.clCreateEventFromGLsyncKHR, table.clEnqueueAcquireGLObjects,
                                 table.clEnqueueReleaseGLObjects);
  refuseWith<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo, table.clGetGLTextureInfo);
  refuseWith<CL_INVALID_OPERATION>(table.clGetGLContextInfoKHR, table.clCreateFromEGLImageKHR,
                                   table.clCreateEventFromEGLSyncKHR, table.clEnqueueAcquireEGLObjectsKHR,
                                   table.clEnqueueReleaseEGLObjectsKHR, table.clCreateSubDevicesEXT);

  for (void*& slot : std::span(reinterpret_cast<void**>(&table), sizeof table / sizeof(void*))) {
    if (!slot) slot = reinterpret_cast<void*>(refuseForeign);
  }
}

}  // namespace plumbcl::icd
