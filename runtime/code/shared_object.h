// A kernel's shared object, loaded.
//
// It is normally copied into private memory. That needs no file, which another node could replace or a mount could
// forbid to execute, and not the dynamic linker's lock, which a host that calls us from a library's constructor holds.
// The compiler makes this simple: nothing in the object is undefined, and it has no constructors. Debuggers and
// profilers know only of files, so for them it is written to the cache folder and opened in the usual way.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::runtime {

// Asks also for what a debugger, valgrind or a profiler needs, if one may be watching.
protocol::VariantSpec withToolSupport(protocol::VariantSpec spec, const protocol::Program& program);

// The address of the exported function `name`; the object is unloaded with the last copy of the pointer.
// Fails with CL_OUT_OF_RESOURCES.
std::shared_ptr<void> loadFunction(std::string_view shared_object, const char* name, bool for_debugger);

}  // namespace plumbcl::runtime
