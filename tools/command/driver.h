// Which driver the command stands for: the one that was built or installed with it.
#pragma once

namespace plumbcl::tools {

// Makes it the only one that ICD loaders see, in this process and those it starts. Call it before any OpenCL function.
void selectOwnDriver();

}  // namespace plumbcl::tools
