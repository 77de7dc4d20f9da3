// The version of OpenCL that the platform and its devices have.
#pragma once

#include "runtime/spirv/translator.h"

namespace plumbcl::runtime {

// OpenCL 3.1 requires SPIR-V. All else of it works either way.
inline bool isOpenCl31() { return hasSpirv(); }

// The place of 3.1's clGetKernelSuggestedLocalWorkSize in dispatchTable(), after all the slots of 3.0.
void*& suggestedLocalSizeSlot();

}  // namespace plumbcl::runtime
