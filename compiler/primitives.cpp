#include "compiler/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include <array>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPrefix = "__plumb_";

// In the order of the enumeration.
constexpr auto kNames = std::to_array<StringLiteral>(
    {"global_id", "local_id", "group_id", "global_size", "local_size", "enqueued_local_size", "num_groups",
     "global_offset", "work_dim", "launch", "barrier", "stop", "is_local", "is_private", "max_sub_group_size",
     "collective_memory", "sub_group_ballot", "sub_group_shuffle", "sub_group_barrier"});

std::string nameOf(Primitive primitive) { return (kPrefix + kNames[static_cast<size_t>(primitive)]).str(); }

Type* resultType(IRBuilderBase& builder, Primitive primitive) {
  using enum Primitive;
  if (primitive <= GlobalOffset) return builder.getInt64Ty();
  if (primitive == Launch) return builder.getPtrTy(kGlobal);
  if (primitive == CollectiveMemory) return builder.getPtrTy(kLocal);
  if (primitive == Barrier || primitive == Stop || primitive == SubGroupBarrier) return builder.getVoidTy();
  return builder.getInt32Ty();
}

bool isQuery(Primitive primitive) {
  return primitive < Primitive::SubGroupBallot && primitive != Primitive::Barrier && primitive != Primitive::Stop;
}

void describe(Function& function, Primitive primitive) {
  function.setAttributes({});
  function.setDoesNotThrow();
  if (primitive == Primitive::Stop) function.setDoesNotReturn();
  if (isQuery(primitive)) {
    function.setDoesNotAccessMemory();
    function.setWillReturn();
    function.setSpeculatable();
  } else {
    function.setConvergent();
  }
}

}  // namespace

std::optional<Primitive> primitiveNamed(StringRef name) {
  if (!name.consume_front(kPrefix)) return std::nullopt;
  const auto* found = find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Primitive>(found - kNames.begin());
}

std::optional<Primitive> calledPrimitive(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || callee->isIntrinsic()) return std::nullopt;
  return primitiveNamed(callee->getName());
}

unsigned dimensionOf(const Value& call) {
  return cast<ConstantInt>(cast<CallInst>(call).getArgOperand(0))->getZExtValue();
}

void describePrimitives(Module& module) {
  for (Function& function : module) {
    if (const std::optional<Primitive> primitive = primitiveNamed(function.getName())) describe(function, *primitive);
  }
}

Function* findPrimitive(const Module& module, Primitive primitive) { return module.getFunction(nameOf(primitive)); }

CallInst* callPrimitive(IRBuilderBase& builder, Primitive primitive, ArrayRef<Value*> operands) {
  Module& module = *builder.GetInsertBlock()->getModule();
  Function* function = findPrimitive(module, primitive);
  if (function == nullptr) {
    const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
    function = Function::Create(FunctionType::get(resultType(builder, primitive), types, false),
                                Function::ExternalLinkage, nameOf(primitive), module);
    describe(*function, primitive);
  }
  CallInst* call = builder.CreateCall(function, operands);
  call->setCallingConv(function->getCallingConv());
  return call;
}

}  // namespace plumbcl::compiler
