#include "compiler/backend/long_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace plumbcl::compiler {

void cutLongBlocks(Function& function) {
  // A cut hinders selection a little, so a block of ordinary length has none.
  constexpr size_t kLongBlock = 4000;
  constexpr size_t kPiece = 500;
  for (BasicBlock* block : to_vector(make_pointer_range(function))) {
    if (block->size() < kLongBlock) continue;
    // It would hoist thousands of constants only to spill them. The setting ends with this job's process.
    *static_cast<cl::opt<bool>*>(cl::getRegisteredOptions()["disable-machine-licm"]) = true;
    // From the end, so that each instruction moves once. Variables and phis have to stay at the top.
    size_t length = 0;
    for (Instruction* at = block->getTerminator(); at != nullptr && !isa<AllocaInst, PHINode>(at);) {
      Instruction* cut = std::exchange(at, at->getPrevNode());
      // A block whose address is taken is never merged.
      if (++length % kPiece == 0) BlockAddress::get(block->splitBasicBlock(cut));
    }
  }
}

}  // namespace plumbcl::compiler
