// The command is not linked with the OpenCL loader, so that it starts, and can say what is wrong, where the loader is
// missing or too old. Each OpenCL function jumps to the loader's, or ends the command when there is none.
#pragma once

namespace plumbcl::tools {

// The dlopen handle of the libOpenCL.so.1 that other programs get too, or null.
void* usualLoader();

}  // namespace plumbcl::tools
