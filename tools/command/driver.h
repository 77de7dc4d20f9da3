// Which driver the command stands for: the one that was built or installed with it.
#pragma once

#include <string>

namespace plumbcl::tools {

inline constexpr const char* kDriverName = "libplumbcl.so";

// The path that a file has if it lies beside the driver.
std::string privateFile(const std::string& name);

// Makes it the only one that ICD loaders see, in this process and those it starts. Call it before any OpenCL function.
void selectOwnDriver();

}  // namespace plumbcl::tools
