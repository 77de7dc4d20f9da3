#include "compiler/lower/modules.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/build_error.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

void addGlobalsAmongOperands(User& user, Globals& globals) {
  for (Value* operand : user.operands()) {
    if (auto* global = dyn_cast<GlobalValue>(operand)) {
      globals.insert(global);
    } else if (isa<ConstantExpr, ConstantAggregate>(operand)) {
      addGlobalsAmongOperands(*cast<Constant>(operand), globals);
    }
  }
}

}  // namespace

Globals referencesOf(GlobalValue& global) {
  Globals globals;
  if (auto* function = dyn_cast<Function>(&global)) {
    orRefuse(function->materialize());
    for (Instruction& instruction : instructions(function)) addGlobalsAmongOperands(instruction, globals);
  } else {
    addGlobalsAmongOperands(global, globals);
  }
  return globals;
}

void keepReachable(Module& module, ArrayRef<GlobalValue*> roots) {
  Globals reached(roots.begin(), roots.end());
  for (size_t i = 0; i < reached.size(); ++i) reached.insert_range(referencesOf(*reached[i]));

  for (Function& function : module) {
    if (!reached.contains(&function)) function.deleteBody();
  }
  orRefuse(module.materializeAll());

  SmallVector<GlobalValue*> dead;
  for (GlobalValue& global : module.global_values()) {
    if (!reached.contains(&global)) dead.push_back(&global);
  }
  for (GlobalValue* global : dead) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

void hideDefinitions(Module& module) {
  for (GlobalValue& global : module.global_values()) {
    if (!global.isDeclaration() && !global.getName().contains('.')) global.setName(global.getName() + ".cl");
  }
}

Function& moveToSignature(Function& function, FunctionType* type) {
  Function* moved = Function::Create(type, function.getLinkage(), function.getAddressSpace());
  function.getParent()->getFunctionList().insert(function.getIterator(), moved);
  moved->copyAttributesFrom(&function);
  moved->copyMetadata(&function, 0);
  moved->takeName(&function);
  moved->splice(moved->begin(), &function);
  function.replaceAllUsesWith(moved);
  return *moved;
}

void replaceVariable(GlobalVariable& variable, function_ref<Value*(IRBuilderBase&)> address) {
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) refuse("the address of '" + variable.getName() + "' is not a constant");
    Value*& replacement = addresses[user->getFunction()];
    if (replacement == nullptr) {
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
      replacement = builder.CreateAddrSpaceCast(address(builder), variable.getType());
    }
    use.set(replacement);
  }
  variable.eraseFromParent();
}

void replaceInstruction(Instruction& instruction, Value* value) {
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

SmallVector<CallInst*> callsTo(Function* function) {
  SmallVector<CallInst*> calls;
  if (function == nullptr) return calls;
  for (Use& use : function->uses()) {
    if (auto* call = dyn_cast<CallInst>(use.getUser()); call != nullptr && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

Value* loadAbiField(IRBuilderBase& builder, Type* type, Value* object, size_t offset) {
  LoadInst* load = builder.CreateLoad(type, builder.CreatePtrAdd(object, builder.getInt64(offset)));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

bool builtWithDebugInfo(const Module& module) {
  return any_of(module.debug_compile_units(),
                [](const DICompileUnit* unit) { return unit->getEmissionKind() == DICompileUnit::FullDebug; });
}

uint64_t Layout::add(uint64_t bytes, Align alignment) {
  const uint64_t offset = alignTo(bytes_, alignment);
  // A sum that wrapped would pass for a small one.
  constexpr uint64_t kBeyondAnyMemory = uint64_t{1} << 62;
  bytes_ = std::min(SaturatingAdd(offset, bytes), kBeyondAnyMemory);
  return offset;
}

uint64_t Layout::add(const GlobalVariable& variable) {
  const DataLayout& data = variable.getDataLayout();
  Type* type = variable.getValueType();
  return add(data.getTypeAllocSize(type), data.getValueOrABITypeAlignment(variable.getAlign(), type));
}

}  // namespace plumbcl::compiler
