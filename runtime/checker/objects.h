// The application's handles in debug contexts: where each was made and released, misuse of them, and leaks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/checker/call_site.h"
#include "runtime/error.h"
#include "runtime/handle.h"

namespace plumbcl::runtime {

class Context;

// The application has got its first reference, or given up its last. These do nothing outside a debug context.
void noteHeld(Kind kind, Slot& slot) noexcept;
void noteReleased(Slot& slot) noexcept;

// This thread's call is about to fail, because the handle has been released.
void noteStale(const Slot& slot) noexcept;
// The last that this thread noted, once. Null if there is none.
const Slot* takeStale() noexcept;
// Reports a failed call, unless correct programs make such calls to see what works. The pointers may be null.
void checkFailedCall(std::string_view call, Failure failure, const Context* context, const Slot* stale) noexcept;
// Reports a command that uses an object that only pending commands keep alive.
void checkIsHeld(cl_mem memory, const std::string& command, CallSite site);

// Whether the application holds more than one queue of debug contexts.
bool hasSeveralQueues();

struct Leak {
  // "buffer", and what was never done to it.
  std::string what;
  const char* verb = "released";
  uint64_t bytes = 0;
  CallSite site = kUnknownCallSite;
};

// One finding for those of each kind and site.
void reportLeaks(const std::vector<Leak>& leaks);

}  // namespace plumbcl::runtime
