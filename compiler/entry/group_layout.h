#pragma once

#include "compiler/protocol/program.h"
#include "compiler/regions/split.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

GroupLayout chooseGroupLayout(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                              const protocol::Facts& facts, Remarks& remarks);

// A kernel that indexes `a[get_global_id(0) * n + get_global_id(1)]` is consecutive in dimension 1, so that is where
// its vectors should lie. One that is consecutive both ways, as a transposition is, should go through blocks. For the
// one region of a kernel whose groups are fused.
void orientFusedGroups(GroupLayout& layout, llvm::Function& region, const Signature& signature, const VectorUnit& unit,
                       LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
