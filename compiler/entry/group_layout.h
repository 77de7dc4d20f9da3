#pragma once

#include "compiler/protocol/program.h"
#include "compiler/regions/split.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

GroupLayout chooseGroupLayout(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                              const protocol::Facts& facts, Remarks& remarks);

// A kernel that indexes `a[get_global_id(0) * n + get_global_id(1)]` is consecutive in dimension 1, so that is where
// its vectors should lie. One that is consecutive both ways, as a transposition is, should go through blocks. Either
// changes the order of work-items, so none of them may wait for another.
void orientGroups(GroupLayout& layout, const Regions& regions, const Signature& signature, const protocol::Facts& facts,
                  const VectorUnit& unit, LlvmPasses& passes, Remarks& remarks);

}  // namespace plumbcl::compiler
