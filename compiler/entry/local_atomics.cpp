#include "compiler/entry/local_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/primitives.h"
#include "compiler/simplify/addresses.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool accessesLocalMemory(Instruction& instruction) {
  const Use* pointer = accessedPointer(instruction);
  return pointer != nullptr && pointer->get()->getType()->getPointerAddressSpace() == kLocal;
}

}  // namespace

void lowerLocalAtomics(Function& function, Remarks& remarks) {
  constexpr StringLiteral kPass = "local-atomics";
  if (!remarks.enabled(kPass)) return;
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    if (!access.isAtomic() || !accessesLocalMemory(access)) continue;
    remarks.applied(kPass, &access, "an atomic operation on local memory needs no lock");
    if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
      lowerAtomicCmpXchgInst(exchange);
    } else if (auto* store = dyn_cast<StoreInst>(&access)) {
      store->setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

void dropLocalVolatility(Function& item) {
  for (Instruction& access : instructions(item)) {
    if (!accessesLocalMemory(access)) continue;
    if (auto* load = dyn_cast<LoadInst>(&access)) load->setVolatile(false);
    if (auto* store = dyn_cast<StoreInst>(&access)) store->setVolatile(false);
  }
}

}  // namespace plumbcl::compiler
