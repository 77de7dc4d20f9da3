// The capture layer's entry points. docs/recording.md says what it does to a program.
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tools/capture/layer/deferred.h"
#include "tools/capture/layer/hooks.h"
// After tools/capture/layer/vendor.h, which configures it.
#include <CL/cl_layer.h>

namespace plumbcl::capture {
namespace {

constexpr cl_uint kEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

void lockForFork() {
  objects_mutex.lock();
  output->mutex().lock();
}

void unlockAfterFork() {
  output->mutex().unlock();
  objects_mutex.unlock();
}

void startChild() {
  unlockAfterFork();
  turnstile.forgetThreads();
  forgetDeferredLaunches();
}

// False if there is no capture to join.
bool start(const cl_icd_dispatch& below) {
  const char* path = secure_getenv(kCaptureVariable);
  if (path == nullptr) return false;
  try {
    output = new Output(path);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "plumbcl: this process is not recorded: %s\n", error.what());
    return false;
  }
  next = below;
  pthread_atfork(lockForFork, unlockAfterFork, startChild);
  return true;
}

cl_int initialise(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                  const cl_icd_dispatch** table_out) {
  if (below == nullptr || entries_out == nullptr || table_out == nullptr) return CL_INVALID_VALUE;
  // A process may hold several loaders. Each gets a table, and the first carries the layer's calls.
  auto* table = new (std::nothrow) cl_icd_dispatch{};
  if (table == nullptr) return CL_OUT_OF_HOST_MEMORY;
  std::memcpy(table, below, std::min(entries, kEntries) * sizeof(void*));
  static const bool recording = start(*table);
  if (recording) {
    for (const auto hook :
         {hookMemory, hookAllocations, hookPrograms, hookKernels, hookQueuesAndEvents, hookLaunches, hookExtensions}) {
      hook(*table);
    }
  }
  *entries_out = kEntries;
  *table_out = table;
  return CL_SUCCESS;
}

cl_int answer(const void* answer, size_t answer_size, size_t size, void* value, size_t* size_out) {
  if (value != nullptr && size < answer_size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, answer, answer_size);
  if (size_out != nullptr) *size_out = answer_size;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace plumbcl::capture

#define PLUMBCL_EXPORT extern "C" __attribute__((visibility("default")))

PLUMBCL_EXPORT cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  constexpr char kName[] = "PlumbCL capture";
  switch (name) {
    case CL_LAYER_API_VERSION: return plumbcl::capture::answer(&kVersion, sizeof kVersion, size, value, size_out);
    case CL_LAYER_NAME: return plumbcl::capture::answer(kName, sizeof kName, size, value, size_out);
    default: return CL_INVALID_VALUE;
  }
}

PLUMBCL_EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                                  const cl_icd_dispatch** table_out) {
  return plumbcl::capture::initialise(entries, below, entries_out, table_out);
}

PLUMBCL_EXPORT cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* below, cl_uint* entries_out,
                                                const cl_icd_dispatch** table_out, const cl_properties*) {
  return plumbcl::capture::initialise(entries, below, entries_out, table_out);
}

PLUMBCL_EXPORT cl_int clDeinitLayer() {
  plumbcl::capture::stopDeferredLaunches();
  return CL_SUCCESS;
}
