// How the compiler refuses a program.
#pragma once

#include <llvm/Support/Error.h>

#include <stdexcept>

namespace plumbcl::compiler {

// Its text is lines of a build log. LLVM is built without exceptions, so never throw from a callback that it runs.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse(const llvm::Twine& reason) { throw BuildError(("error: " + reason + "\n").str()); }

inline void orRefuse(llvm::Error error) {
  if (error) refuse(llvm::toString(std::move(error)));
}

template <typename T>
T orRefuse(llvm::Expected<T> value) {
  orRefuse(value.takeError());
  return std::move(*value);
}

}  // namespace plumbcl::compiler
