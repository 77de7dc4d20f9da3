// Removes the loop that DPC++ puts around a SYCL kernel when it rounds the range up to a convenient size.
//
//   for (i = get_global_id(0); i < n; i += get_global_size(0)) body(i);   =>   if (i < n) body(i);
//
// The loop is for ranges of 2^32 and more, which DPC++ cuts down instead. A small range has only been rounded up, so
// no work-item has a second turn. Such kernels are known by their names.
#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Runs once private arrays have become values.
void removeRoundingLoop(llvm::Function& kernel, const protocol::VariantSpec& spec, LlvmPasses& passes,
                        Remarks& remarks);

}  // namespace plumbcl::compiler
