// What a region may assume about its memory accesses. None of it holds across a barrier, so it is added after the
// split.
#pragma once

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"
#include "compiler/regions/split.h"

namespace plumbcl::compiler {

// Whether a work-item may learn of another's writes through this instruction, in the middle of a region.
bool synchronises(const llvm::Instruction& instruction);

// Marks as noalias each object that the regions reach only through its own parameter. LLVM can then keep
// `out[i] += ...` in a register during a loop.
void separateObjects(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                     const protocol::Facts& facts, Remarks& remarks);

// Puts in one access group the accesses of a scalar region that cannot depend on another work-item's, and returns the
// group for the work-item loop's `llvm.loop.parallel_accesses`. Left out are atomic and volatile accesses, calls, and
// private variables when work-items take turns in one slot.
llvm::MDNode* groupParallelAccesses(llvm::Function& region, const Signature& signature, bool has_own_slots,
                                    Remarks& remarks);

}  // namespace plumbcl::compiler
