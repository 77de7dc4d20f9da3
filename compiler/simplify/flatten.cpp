#include "compiler/simplify/flatten.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {

void flatten(Function& kernel, LlvmPasses& passes) {
  Module& module = *kernel.getParent();
  kernel.setLinkage(Function::ExternalLinkage);
  for (Function& function : module) {
    if (&function != &kernel && !function.isDeclaration() && !function.hasFnAttribute(Attribute::NoInline)) {
      function.addFnAttr(Attribute::AlwaysInline);
    }
  }
  passes.run(module, "function(sroa),always-inline,globaldce");

  // The call goes with the `unreachable` after it, which would let LLVM assume that the path is never taken.
  for (BasicBlock& block : kernel) {
    const auto stop = find_if(block, [](const Instruction& call) { return calledPrimitive(call) == Primitive::Stop; });
    if (stop == block.end()) continue;
    changeToUnreachable(&*stop);
    block.getTerminator()->eraseFromParent();
    ReturnInst::Create(kernel.getContext(), &block);
  }
  kernel.removeFnAttr(Attribute::NoReturn);
}

}  // namespace plumbcl::compiler
