// Finds llvm-spirv, the Khronos program that the compiler runs to read SPIR-V. Looking for it starts no process.
#pragma once

#include <string>

namespace plumbcl::runtime {

// An absolute path, or empty when this machine has none that will do.
const std::string& spirvTranslator();

// SPIR-V, and OpenCL 3.1 which requires it, are claimed only when this holds.
inline bool hasSpirv() { return !spirvTranslator().empty(); }

}  // namespace plumbcl::runtime
