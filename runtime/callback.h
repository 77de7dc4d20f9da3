// Calling the application back. Nothing of its own is on the stack to catch what a callback throws.
#pragma once

namespace plumbcl::runtime {

class Context;

// Tells the log, and the context if there is one, of the exception being handled.
[[gnu::cold]] void reportThrowingCallback(const Context* context, const char* which);

// `which` names the callback in the report: "an event's callback".
template <typename Call>
void callApplication(const Context* context, const char* which, const Call& call) {
  try {
    call();
  } catch (...) {
    reportThrowingCallback(context, which);
  }
}

}  // namespace plumbcl::runtime
