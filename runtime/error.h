// The driver's one exception: an OpenCL error code, and the reason in words.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/opencl.h"

namespace plumbcl::runtime {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn, gnu::cold]] void fail(cl_int code, std::string_view reason);

// A reason that must be composed belongs in `if (...) fail(...)`, so that valid calls do not pay for it.
inline void require(bool condition, cl_int code, const char* reason) {
  if (!condition) fail(code, reason);
}

// The exception being handled, as OpenCL sees it. The reason lasts as long as the handler.
struct Failure {
  cl_int code;
  const char* reason;
};
Failure currentFailure() noexcept;

// "CL_INVALID_VALUE"
const char* errorName(cl_int code);

}  // namespace plumbcl::runtime
