#pragma once

#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// Replaces CUDA's way of spelling a global id:
//
//   get_group_id(0) * get_local_size(0) + get_local_id(0)   =>   get_global_id(0)
//
// so that a kernel with no other interest in its group can have its groups fused. Needs a known local size, a small
// range and no offset.
void recogniseGlobalIds(llvm::Function& item, const Signature& signature, const protocol::Facts& facts,
                        Remarks& remarks);

}  // namespace plumbcl::compiler
