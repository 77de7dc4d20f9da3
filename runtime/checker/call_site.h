// Where in the application a call was made. Taking one costs microseconds; debug information is read only for a report.
#pragma once

#include <cstdint>

#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

// Equal stacks have equal numbers. It is never 0.
using CallSite = uint32_t;
inline constexpr CallSite kUnknownCallSite = 1;

// Of the OpenCL call that this thread is in.
CallSite currentCallSite() noexcept;

// From the application's innermost frame to its main. Empty when it is unknown.
CallChain chainOf(CallSite site);

// Whether a shared library made the call, such as a language's binding, rather than the program itself.
bool isInLibrary(CallSite site);

}  // namespace plumbcl::runtime
