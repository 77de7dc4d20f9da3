// The dialect that we compile, as Clang's own arguments.
#pragma once

#include <string>
#include <vector>

#include "compiler/protocol/options.h"

namespace plumbcl::compiler {

// The user's macros and paths are left out: they are text that must not be taken for an argument.
std::vector<std::string> clangArguments(const protocol::CompileOptions& options);

}  // namespace plumbcl::compiler
