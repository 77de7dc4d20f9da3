#include "runtime/callback.h"

#include <cxxabi.h>

#include "runtime/context.h"

namespace plumbcl::runtime {

void reportThrowingCallback(const Context* context, const char* which) {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    // This is how pthread_exit ends a thread, and stopping it would end the process.
    throw;
  } catch (...) {
    reportFailure(context, which, currentFailure());
  }
}

}  // namespace plumbcl::runtime
