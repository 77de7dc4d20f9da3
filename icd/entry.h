// The frame of every entry point: handles in, error codes out, and no exception past it.
#pragma once

#include <pthread.h>

#include <exception>
#include <type_traits>

#include "runtime/error.h"
#include "runtime/object.h"

namespace plumbcl::icd {

// This layer is the runtime's public face, and speaks its vocabulary throughout.
using namespace runtime;

namespace detail {

// The first of our handles that this thread's current call looked up. Its context hears why the call failed.
inline thread_local const Slot* first_slot = nullptr;

void noteHandle(Kind kind, const void* handle);

// Keeps pthread_cancel pending until the call has returned. Acted on at some read or close of ours, it would unwind
// through destructors and kernels, which ends the process.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;
  ~Uncancellable() { pthread_setcancelstate(state_, nullptr); }

 private:
  int state_ = PTHREAD_CANCEL_ENABLE;
};

// Reports the exception being handled and returns its code.
[[gnu::cold]] cl_int reportCurrentFailure(const char* function) noexcept;

}  // namespace detail

// Runs the body of an entry point that returns an error code. The entry point for clFooBar is named fooBar.
template <typename Body>
cl_int entry(const Body& body, const char* function = __builtin_FUNCTION()) {
  static_assert(std::is_void_v<decltype(body())>, "report errors with fail()");
  const detail::Uncancellable uncancellable;
  detail::first_slot = nullptr;
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return detail::reportCurrentFailure(function);
  }
}

// The same for one that returns a handle or a pointer, which is null on failure:
//
//   return entry(errcode_ret, [&] { return publish(make<Sampler>(lookup<Context>(context_handle))); });
template <typename Body>
auto entry(cl_int* errcode_ret, const Body& body, const char* function = __builtin_FUNCTION()) {
  decltype(body()) result = nullptr;
  const cl_int code = entry([&] { result = body(); }, function);
  if (errcode_ret) *errcode_ret = code;
  return result;
}

// The live object behind a handle. Otherwise fails with `code`, which defaults to the kind's CL_INVALID_*.
template <typename T>
Ref<T> lookup(typename T::Handle handle, cl_int code = CL_SUCCESS) {
  detail::noteHandle(T::kKind, handle);
  Ref<T> object = tryLookup<T>(handle);
  if (!object) failInvalidHandle(T::kKind, handle, code == CL_SUCCESS ? invalidHandleCode(T::kKind) : code);
  return object;
}

template <typename A, typename B>
void requireSameContext(const A& a, const B& b, const char* reason) {
  require(&a.context() == &b.context(), CL_INVALID_CONTEXT, reason);
}

}  // namespace plumbcl::icd
