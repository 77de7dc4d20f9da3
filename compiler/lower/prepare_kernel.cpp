#include "compiler/lower/prepare_kernel.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/backend/target.h"
#include "compiler/build_error.h"
#include "compiler/freedoms/vary.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/program_variables.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Function& findKernel(Module& module, const protocol::KernelInfo& info) {
  Function* kernel = module.getFunction(info.name);
  if (kernel == nullptr || !isKernel(*kernel) || kernel->arg_size() != info.arguments.size()) {
    refuse("the program's code does not match its description of kernel '" + info.name + "'");
  }
  return *kernel;
}

// Keeps what the optimiser inferred about a built-in, and whether it is a rare path.
void retarget(Function& function, const protocol::Target& target) {
  function.setCallingConv(CallingConv::C);
  if (function.isDeclaration()) return;
  for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
    if (attribute.isStringAttribute()) function.removeFnAttr(attribute.getKindAsString());
  }
  function.setDoesNotThrow();
  // There is no C library to turn a loop or a formula into a call to.
  function.addFnAttr("no-builtins");
  tuneFor(function, target);
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
    }
  }
}

// x86 aligns every OpenCL type as SPIR does, and treats all five address spaces as one.
void retarget(Module& module, const TargetMachine& machine, const protocol::Target& target) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function& function : module) retarget(function, target);
  describePrimitives(module);
}

}  // namespace

PreparedKernel prepareKernel(const protocol::Program& program, const protocol::KernelInfo& info,
                             const protocol::VariantSpec& spec, TargetMachine& machine, LLVMContext& context,
                             function_ref<void(Function&)> before_lowering) {
  std::unique_ptr<Module> module = orRefuse(getLazyBitcodeModule({program.bitcode, "program"}, context));
  const ProgramVariables variables(*module);
  Function* kernel =
      info.name == protocol::kInitialiserKernel ? &variables.addInitialiser() : &findKernel(*module, info);
  keepReachable(*module, {kernel});
  if (before_lowering) before_lowering(*kernel);
  variables.lower();
  hideDefinitions(*module);
  stagePackets(*module);
  for (Function& function : *module) {
    if (!function.isDeclaration()) defineBehaviour(function);
  }
  std::vector<protocol::Remark> freedoms = varyResults(*module, spec.freedoms);

  linkBuiltins(*module);
  const bool has_fma = hasFusedMultiplyAdd(machine);
  decideContraction(*module, has_fma);
  if (!has_fma) linkBuiltins(*module);

  kernel = &passBytesByAddress(*kernel, info);
  const WeakTrackingVH retyped(kernel);
  lowerOpaqueTypes(*module);
  kernel = cast<Function>(retyped);
  lowerPrintf(*module);
  lowerServices(*module);
  answerKernelQueries(*module, info);

  keepReachable(*module, {kernel});
  for (GlobalValue& global : module->global_values()) {
    if (!global.isDeclaration() && &global != kernel) global.setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function& function : *module) relaxAlignment(function);
  retarget(*module, machine, spec.target);
  return {std::move(module), kernel, std::move(freedoms)};
}

}  // namespace plumbcl::compiler
