// The benchmark's kernels as SPIR-V.
#pragma once

#include <string>

namespace plumbcl::bench {

// With Clang's own back end, and optimised as a module that is shipped would be.
std::string compileToSpirv(const std::string& source);

}  // namespace plumbcl::bench
