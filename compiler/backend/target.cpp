#include "compiler/backend/target.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "compiler/build_error.h"

using namespace llvm;

namespace plumbcl::compiler {

void initialiseBackend() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

std::unique_ptr<TargetMachine> createTargetMachine(const protocol::VariantSpec& spec) {
  const Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) refuse(error);
  TargetOptions options;
  // Contraction has been decided before the back end sees a kernel.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  const bool optimise = spec.executor != protocol::Executor::Reference;
  // The baseline processor, so that the features are all that a kernel may use.
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "x86-64", spec.target.features, options, Reloc::PIC_, CodeModel::Small,
                                  optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

void tuneFor(Function& function, const protocol::Target& target) {
  if (!function.isDeclaration()) function.addFnAttr("tune-cpu", target.tune.empty() ? "generic" : target.tune);
}

bool hasFusedMultiplyAdd(const TargetMachine& machine) { return machine.getMCSubtargetInfo()->checkFeatures("+fma"); }

}  // namespace plumbcl::compiler
