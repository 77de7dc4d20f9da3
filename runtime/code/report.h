// The JSON of cl_plumbcl_tools.
#pragma once

#include <string>

#include "runtime/checker/kernel/executor.h"
#include "runtime/code/code_source.h"

namespace plumbcl::runtime {

std::string reportOn(const protocol::KernelInfo& kernel, const MachineCode& code);
std::string reportOn(const Writer& writer);

}  // namespace plumbcl::runtime
