#include "compiler/frontend/lifetimes.h"

#include <llvm/IR/InstIterator.h>

#include <map>

#include "compiler/lower/modules.h"
#include "compiler/lower/program_variables.h"
#include "compiler/primitives.h"
#include "compiler/protocol/program.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Function* procedureAt(Value& address) {
  auto* function = dyn_cast<Function>(address.stripPointerCasts());
  return function != nullptr && function->arg_empty() ? function : nullptr;
}

// Erases llvm.global_ctors or llvm.global_dtors, and returns its functions by priority.
SmallVector<Function*> takeList(Module& module, StringRef name) {
  GlobalVariable* list = module.getNamedGlobal(name);
  if (list == nullptr || !list->hasInitializer()) return {};
  std::multimap<uint64_t, Function*> entries;
  for (Value* entry : list->getInitializer()->operand_values()) {
    const auto* fields = cast<Constant>(entry);
    if (Function* function = procedureAt(*fields->getAggregateElement(1))) {
      entries.emplace(cast<ConstantInt>(fields->getAggregateElement(0U))->getZExtValue(), function);
    }
  }
  list->eraseFromParent();
  // In SPIR-V they are entry points, but the application does not see them.
  for (const auto& [priority, function] : entries) function->removeFnAttr(kKernelAttribute);
  return to_vector(make_second_range(entries));
}

// The calls of atexit that Clang added, as opposed to those of a function that the user gave that name.
SmallVector<CallInst*> registrationsIn(Module& module) {
  SmallVector<CallInst*> calls = callsTo(module.getFunction("atexit"));
  erase_if(calls, [](const CallInst* call) { return call->arg_size() != 1 || !procedureAt(*call->getArgOperand(0)); });
  return calls;
}

BasicBlock* addProcedure(Module& module, StringRef name) {
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
  return BasicBlock::Create(module.getContext(), "", Function::Create(type, Function::ExternalLinkage, name, module));
}

// Static variables in functions are constructed in an order that only the run decides, and perhaps never. So each
// registration, which happens at most once, pushes its number on a stack.
class DestructorStack {
 public:
  DestructorStack(Module& module, unsigned capacity) {
    Type* type = ArrayType::get(Type::getInt32Ty(module.getContext()), capacity + 1);
    words_ = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                Constant::getNullValue(type), "destructors.due", nullptr, GlobalValue::NotThreadLocal,
                                kGlobal);
  }

  void push(IRBuilderBase& builder, unsigned number) const {
    Value* depth = builder.CreateAtomicRMW(AtomicRMWInst::Add, words_, builder.getInt32(1), MaybeAlign(),
                                           AtomicOrdering::Monotonic);
    builder.CreateStore(builder.getInt32(number), word(builder, builder.CreateAdd(depth, builder.getInt32(1))));
  }

  // Leaves `builder` after a loop that empties the stack.
  void unwind(IRBuilderBase& builder, ArrayRef<Function*> destructors) const {
    const auto addBlock = [&] {
      return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
    };
    BasicBlock* test = addBlock();
    BasicBlock* pop = addBlock();
    BasicBlock* done = addBlock();
    builder.CreateBr(test);
    builder.SetInsertPoint(test);
    Value* depth = builder.CreateLoad(builder.getInt32Ty(), words_);
    builder.CreateCondBr(builder.CreateIsNull(depth), done, pop);
    builder.SetInsertPoint(pop);
    builder.CreateStore(builder.CreateSub(depth, builder.getInt32(1)), words_);
    SwitchInst* choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), word(builder, depth)), test);
    for (const auto [number, destructor] : enumerate(destructors)) {
      builder.SetInsertPoint(addBlock());
      choice->addCase(builder.getInt32(number), builder.GetInsertBlock());
      builder.CreateCall(destructor);
      builder.CreateBr(test);
    }
    builder.SetInsertPoint(done);
  }

 private:
  Value* word(IRBuilderBase& builder, Value* index) const {
    return builder.CreateGEP(builder.getInt32Ty(), words_, index);
  }

  // The depth, and then the numbers.
  GlobalVariable* words_;
};

}  // namespace

void aimDestructors(Module& module) {
  for (const CallInst* registration : registrationsIn(module)) {
    Function& stub = *procedureAt(*registration->getArgOperand(0));
    StringRef name = stub.getName();
    GlobalVariable* variable = name.consume_front("__dtor_") ? module.getNamedGlobal(name) : nullptr;
    if (variable == nullptr) continue;
    for (Instruction& instruction : instructions(stub)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr || call->arg_size() != 1) continue;
      Type* self = call->getFunctionType()->getParamType(0);
      call->setArgOperand(0, ConstantExpr::getPointerBitCastOrAddrSpaceCast(variable, self));
    }
  }
}

Function* gatherConstructors(Module& module) {
  const SmallVector<Function*> constructors = takeList(module, "llvm.global_ctors");
  if (constructors.empty()) return nullptr;
  IRBuilder<> builder(addProcedure(module, kConstructorsFunction));
  for (Function* constructor : constructors) builder.CreateCall(constructor);
  return builder.CreateRetVoid()->getFunction();
}

Function* gatherDestructors(Module& module) {
  const SmallVector<Function*> listed = takeList(module, "llvm.global_dtors");
  const SmallVector<CallInst*> registrations = registrationsIn(module);
  if (listed.empty() && registrations.empty()) return nullptr;

  const DestructorStack stack(module, registrations.size());
  SmallVector<Function*> registered;
  for (CallInst* registration : registrations) {
    IRBuilder<> builder(registration);
    stack.push(builder, registered.size());
    registered.push_back(procedureAt(*registration->getArgOperand(0)));
    replaceInstruction(*registration, builder.getInt32(0));
  }

  IRBuilder<> builder(addProcedure(module, protocol::kFinaliserKernel));
  stack.unwind(builder, registered);
  for (Function* destructor : reverse(listed)) builder.CreateCall(destructor);
  Function* finaliser = builder.CreateRetVoid()->getFunction();
  finaliser->addFnAttr(kKernelAttribute);
  return finaliser;
}

}  // namespace plumbcl::compiler
