// The translator makes a plain pointer of an image, a sampler, an event or a pipe, where Clang and so the library have
// a type for each. Inside the module they stay pointers. They are converted where they enter a kernel and where they
// meet a built-in, by calls that vanish when those types are lowered.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/build_error.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Value* convert(IRBuilderBase& builder, Value* value, Type* to) {
  Type* from = value->getType();
  if (from == to) return value;
  if (from->isPointerTy() && to->isPointerTy()) return builder.CreateAddrSpaceCast(value, to);
  if (from->isIntegerTy() && to->isIntegerTy()) return builder.CreateZExtOrTrunc(value, to);
  if (!from->isTargetExtTy() && !to->isTargetExtTy()) refuse("the SPIR-V module gives a built-in the wrong type");
  const std::string name = formatv("{0}{1} to {2}", kHandleConversion, *from, *to);
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, to, from), value);
}

Type* typeInSource(const Argument& parameter) {
  const MDNode* types = parameter.getParent()->getMetadata("kernel_arg_base_type");
  if (types == nullptr || !parameter.getType()->isPointerTy() || parameter.hasByValAttr()) return parameter.getType();
  const StringRef name = cast<MDString>(types->getOperand(parameter.getArgNo()))->getString();
  const StringRef opaque = StringSwitch<StringRef>(name)
                               .EndsWith("*", "")
                               .StartsWith("image", "spirv.Image")
                               .Case("sampler_t", "spirv.Sampler")
                               .Case("pipe", "spirv.Pipe")
                               .EndsWith("queue_t", "spirv.Queue")
                               .Default("");
  return opaque.empty() ? parameter.getType() : TargetExtType::get(parameter.getContext(), opaque);
}

void retypeParameters(Function& kernel) {
  auto* type = FunctionType::get(kernel.getReturnType(), map_to_vector(kernel.args(), typeInSource), false);
  if (type == kernel.getFunctionType()) return;
  Function& moved = moveToSignature(kernel, type);
  IRBuilder<> builder(&moved.front(), moved.front().getFirstNonPHIOrDbgOrAlloca());
  for (auto [before, after] : zip_equal(kernel.args(), moved.args())) {
    if (before.getType() != after.getType())
      moved.setAttributes(moved.getAttributes().removeParamAttributes(moved.getContext(), after.getArgNo()));
    before.replaceAllUsesWith(convert(builder, &after, before.getType()));
  }
  kernel.eraseFromParent();
  for (CallInst* call : callsTo(&moved)) redirectCall(*call, &moved);
}

}  // namespace

void redirectCall(CallInst& call, FunctionCallee callee) {
  const FunctionType* type = callee.getFunctionType();
  if (call.arg_size() < type->getNumParams() || (call.arg_size() > type->getNumParams() && !type->isVarArg())) {
    refuse("the SPIR-V module gives '" + callee.getCallee()->getName() + "' the wrong number of operands");
  }
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments(call.args());
  AttributeList attributes =
      call.getAttributes().removeAttributesAtIndex(call.getContext(), AttributeList::ReturnIndex);
  for (const auto [index, parameter] : enumerate(type->params())) {
    if (arguments[index]->getType() == parameter) continue;
    arguments[index] = convert(builder, arguments[index], parameter);
    attributes = attributes.removeParamAttributes(call.getContext(), index);
  }
  CallInst* redirected = builder.CreateCall(callee, arguments);
  redirected->setAttributes(attributes);
  replaceInstruction(call, call.use_empty() ? nullptr : convert(builder, redirected, call.getType()));
}

void adoptKernels(Module& module, const protocol::CompileOptions& options) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (function->getCallingConv() != CallingConv::SPIR_KERNEL || function->isDeclaration()) continue;
    function->setCallingConv(CallingConv::SPIR_FUNC);
    function->setLinkage(GlobalValue::ExternalLinkage);
    function->addFnAttr(kKernelAttribute);
    if (options.uniform_work_group_size) function->addFnAttr("uniform-work-group-size", "true");
    retypeParameters(*function);
  }
}

}  // namespace plumbcl::compiler
