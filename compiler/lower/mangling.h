// The part of the Itanium name mangling that OpenCL's built-ins use.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace plumbcl::compiler {

// A pointer is described by what it points to. Const, volatile and restrict are left out.
struct Parameter {
  // As mangled: "f", "Dh", "ocl_sampler".
  llvm::StringRef element;
  unsigned lanes = 1;
  bool is_atomic = false;
  bool is_pointer = false;
  unsigned address_space = 0;

  bool operator==(const Parameter&) const = default;
};

using Parameters = llvm::SmallVector<Parameter, 4>;

// "sin" for _Z3sinf. A name that is not mangled is its own.
llvm::StringRef unmangledName(llvm::StringRef symbol);

// Nothing when the symbol is not mangled, or has a type that no built-in takes. The result refers to `symbol`.
std::optional<Parameters> parametersOf(llvm::StringRef symbol);

}  // namespace plumbcl::compiler
