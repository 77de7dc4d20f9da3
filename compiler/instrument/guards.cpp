// Bounds alone, in a form that the fast path can vectorise: plain comparisons, and a call only when one fails.
//
//   x = a[i];      =>      if (4 * i < size - 3) x = a[i]; else { x = 0; out_of_bounds(...); }
#include <llvm/IR/InstIterator.h>

#include "compiler/instrument/images.h"
#include "compiler/instrument/passes.h"
#include "compiler/ir_utilities.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

struct Guard {
  const Access* access;
  const Place* place;
  Value* bytes;
  Value* fits;
};

void report(IRBuilderBase& builder, const Instruction& instruction, const Guard& guard, Instrumentation& shared) {
  SmallVector<Value*> arguments{checkedLaunch(builder), shared.addSite(instruction, guard.access->site),
                                guard.place->object, guard.place->offset, guard.bytes};
  appendGlobalId(builder, arguments);
  callChecker(builder, PLUMBCL_CHECKER(out_of_bounds), nullptr, arguments)->setOnlyAccessesInaccessibleMemory();
}

// Returns what replaces the instruction; null if it stays, or has no result and is gone.
Value* guard(Instruction& instruction, const Provenance& provenance, Instrumentation& shared) {
  IRBuilder<> builder(&instruction);
  const auto accesses = accessesOf(instruction);
  SmallVector<Guard, 2> guards;
  Value* all_fit = builder.getTrue();
  for (const Access& access : accesses) {
    const Place* place = provenance.placeOf(*access.pointer);
    if (place == nullptr) continue;
    Value* bytes = builder.CreateZExt(access.bytes, builder.getInt64Ty());
    Value* fits = fitsIn(builder, place->offset, bytes, place->extent);
    if (access.site.bytes == 0) fits = builder.CreateOr(fits, builder.CreateIsNull(bytes));
    guards.push_back({&access, place, bytes, fits});
    all_fit = builder.CreateAnd(fits, all_fit);
  }
  if (all_fit == builder.getTrue()) return nullptr;

  const bool has_result = !instruction.getType()->isVoidTy();
  const auto perform = [&] {
    Value* result = builder.Insert(instruction.clone());
    return has_result ? Values{result} : Values{};
  };
  const auto refuse = [&] {
    for (const Guard& each : guards) {
      Value* failed = guards.size() == 1 ? builder.getTrue() : builder.CreateNot(each.fits);
      insertRarely(builder, failed, [&] { report(builder, instruction, each, shared); });
    }
    return has_result ? Values{Constant::getNullValue(instruction.getType())} : Values{};
  };
  const Values result = insertChoice(builder, all_fit, perform, refuse);
  if (has_result) return result.front();
  instruction.eraseFromParent();
  return nullptr;
}

}  // namespace

void guardAccesses(Function& kernel, Instrumentation& shared) {
  const SmallVector<Instruction*> code(make_pointer_range(instructions(kernel)));
  Provenance provenance(kernel, code, shared);
  SmallVector<std::pair<Instruction*, Value*>> replaced;
  for (Instruction* instruction : reverse(code)) {
    if (auto* call = dyn_cast<CallInst>(instruction)) checkCoordinates(*call, provenance, shared);
    if (auto* store = dyn_cast<StoreInst>(instruction)) provenance.keepStoredPointer(*store);
    if (Value* result = guard(*instruction, provenance, shared)) replaced.emplace_back(instruction, result);
  }
  provenance.listVariables();
  // Last, since provenance knows pointers by their old names.
  for (const auto& [instruction, result] : replaced) {
    instruction->replaceAllUsesWith(result);
    instruction->eraseFromParent();
  }
}

}  // namespace plumbcl::compiler
