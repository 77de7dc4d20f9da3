// Records, before lowering, what only the source can say: which variable is which, where each begins its life
// uninitialised, and what alignment each access's type asks for.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/instrument/subscripts.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::CheckedObject;
using protocol::ObjectKind;

// Clang calls a function's variable "function.name", its first value "__const.function.name" and a string ".str".
std::string sourceName(const GlobalVariable& variable) {
  StringRef name = variable.getName();
  if (name.starts_with(".")) return "";
  for (unsigned number = 0; !name.rsplit('.').second.getAsInteger(10, number);) name = name.rsplit('.').first;
  return name.substr(name.rfind('.') + 1).str();
}

void markObject(GlobalVariable& variable, Function& kernel, Instrumentation& shared) {
  const unsigned space = variable.getAddressSpace();
  const unsigned object = shared.addObject({.kind = space == kLocal                               ? ObjectKind::Local
                                                    : space == kConstant || variable.isConstant() ? ObjectKind::Constant
                                                                                                  : ObjectKind::Global,
                                            .bytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType()),
                                            .name = sourceName(variable)});

  DenseMap<Function*, Value*> marked;
  const auto addressIn = [&](Function& function) {
    Value*& address = marked[&function];
    if (address == nullptr) {
      IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
      address = callMarker(builder, Marker::Object, variable.getType(), {&variable, builder.getInt32(object)});
    }
    return address;
  };
  convertUsersOfConstantsToInstructions({&variable});
  for (Use* use : SmallVector<Use*>(make_pointer_range(variable.uses()))) {
    if (auto* user = dyn_cast<Instruction>(use->getUser())) use->set(addressIn(*user->getFunction()));
  }
  // The kernel must know every address, to recognise it in a pointer that comes from memory.
  addressIn(kernel);
}

// A variable is an alloca, or the parameter for a result that the function builds in place.
uint64_t bytesOf(const Value& variable, const DataLayout& data) {
  if (const auto* result = dyn_cast<Argument>(&variable)) return data.getTypeAllocSize(result->getParamStructRetType());
  return *cast<AllocaInst>(variable).getAllocationSize(data);
}

void poisonBefore(Instruction& position, Value& variable, unsigned declaration) {
  IRBuilder<> builder(&position);
  Value* source = callMarker(builder, Marker::Uninitialised, builder.getPtrTy(), builder.getInt32(declaration));
  builder.CreateMemCpy(&variable, Align(1), source, Align(1), bytesOf(variable, position.getDataLayout()));
}

// Clang's only annotation is on the zeroing that it adds where a variable is declared without a value.
Value* declaredBy(Instruction& instruction) {
  if (!instruction.hasMetadata(LLVMContext::MD_annotation) || !isa<StoreInst, MemIntrinsic>(instruction))
    return nullptr;
  return getUnderlyingObject(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0));
}

// A constant first value is copied or filled in at the variable's name. Uses are listed in no order.
const Instruction* initialisationOf(const AllocaInst& variable) {
  const Instruction* first = nullptr;
  for (const User* user : variable.users()) {
    const auto* block = dyn_cast<MemIntrinsic>(user);
    if (block == nullptr || block->getRawDest() != &variable || !block->getDebugLoc()) continue;
    if (first == nullptr || block->getDebugLoc().getLine() < first->getDebugLoc().getLine()) first = block;
  }
  return first;
}

CheckedObject describe(Value& variable, const Function& owner, const Instruction* declaration) {
  CheckedObject object{.kind = ObjectKind::Private, .bytes = bytesOf(variable, owner.getDataLayout())};
  if (declaration != nullptr) object.declared = placeOf(declaration->getDebugLoc());
  for (const DbgVariableRecord* record : findDVRDeclares(&variable)) {
    object.name = record->getVariable()->getName();
    object.declared = placeOf(record->getDebugLoc());
  }
  const DISubprogram* function = owner.getSubprogram();
  if (object.declared.function.empty() && function != nullptr) object.declared.function = function->getName();
  return object;
}

bool holdsParameter(const AllocaInst& variable) {
  return any_of(variable.users(), [](const User* user) {
    return isa<StoreInst>(user) && isa<Argument>(user->getOperand(0)) &&
           cast<StoreInst>(user)->getDebugLoc() == DebugLoc();
  });
}

// It could be the address of one of the function's own variables.
bool mayHandOutPointer(const Function& function) {
  return function.getReturnType()->isPointerTy() || any_of(instructions(function), [](const Instruction& instruction) {
           const auto* store = dyn_cast<StoreInst>(&instruction);
           return store != nullptr && store->getValueOperand()->getType()->isPointerTy() &&
                  !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
         });
}

void markVariables(Function& function, Instrumentation& shared) {
  DenseMap<Value*, SmallVector<Instruction*, 1>> zeroings;
  SmallVector<AllocaInst*> variables;
  SmallVector<Instruction*> returns_of_pointers;
  const bool hands_out_pointer = mayHandOutPointer(function);
  for (Instruction& instruction : instructions(function)) {
    if (Value* variable = declaredBy(instruction)) zeroings[variable].push_back(&instruction);
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable != nullptr && variable->isStaticAlloca()) {
      variables.push_back(variable);
    }
    if (isa<ReturnInst>(instruction) && hands_out_pointer) returns_of_pointers.push_back(&instruction);
  }

  for (Argument& result : function.args()) {
    if (!result.hasStructRetAttr() || !shared.checks_all) continue;
    for (Instruction* instruction : zeroings.lookup(&result)) {
      poisonBefore(*instruction, result, shared.declarations.size());
      shared.declarations.push_back(describe(result, function, instruction));
      instruction->eraseFromParent();
    }
  }
  for (AllocaInst* variable : variables) {
    const ArrayRef<Instruction*> zeroing = zeroings[variable];
    const unsigned declaration = shared.declarations.size();
    shared.declarations.push_back(
        describe(*variable, function, zeroing.empty() ? initialisationOf(*variable) : zeroing.front()));
    setNote(*variable, {.declaration = declaration + 1});
    if (!shared.checks_all) continue;

    // A jump can pass a declaration, and large variables and temporaries have none.
    if ((zeroing.empty() || !zeroing.front()->getParent()->isEntryBlock()) && !holdsParameter(*variable)) {
      const auto start = function.front().getFirstNonPHIOrDbgOrAlloca();
      poisonBefore(variable->comesBefore(&*start) ? *start : *variable->getNextNode(), *variable, declaration);
    }
    for (Instruction* instruction : zeroing) {
      poisonBefore(*instruction, *variable, declaration);
      instruction->eraseFromParent();
    }
    if (returns_of_pointers.empty()) continue;
    shared.declarations.push_back(shared.declarations.back());
    shared.declarations.back().kind = ObjectKind::Expired;
    for (Instruction* exit : returns_of_pointers) poisonBefore(*exit, *variable, declaration + 1);
  }
}

// In `*(int*)(bytes + i)` Clang claims only the alignment that it knows the array's elements to have.
bool isElementOfVariable(const Value* pointer) {
  const auto holdsNumbers = [](const Type* type) {
    while (type->isArrayTy()) type = type->getArrayElementType();
    return !type->isStructTy();
  };
  for (; isa<GEPOperator, AddrSpaceCastOperator>(pointer); pointer = cast<User>(pointer)->getOperand(0)) {
    const auto* step = dyn_cast<GEPOperator>(pointer);
    if (step != nullptr && !holdsNumbers(step->getSourceElementType())) return false;
  }
  if (const auto* variable = dyn_cast<AllocaInst>(pointer)) return holdsNumbers(variable->getAllocatedType());
  return isa<GlobalVariable>(pointer) && holdsNumbers(cast<GlobalVariable>(pointer)->getValueType());
}

void noteAccess(Instruction& instruction) {
  if (!isa<LoadInst, StoreInst>(instruction)) return;
  Type* type = getLoadStoreType(&instruction);
  Align needed = instruction.getDataLayout().getABITypeAlign(type);
  // It may be packed. Clang may also know of more alignment than the type needs, as for a struct's first member.
  if (!isElementOfVariable(getLoadStorePointerOperand(&instruction)))
    needed = std::min(needed, getLoadStoreAlignment(&instruction));
  setNote(instruction, {.alignment = static_cast<unsigned>(needed.value()),
                        .is_output = isa<StoreInst>(instruction) && !type->isAggregateType()});
}

// Unoptimised code keeps its parameters in variables.
bool looksOptimised(const Function& function) {
  return any_of(function.args(), [](const Argument& parameter) {
    return !parameter.hasByValAttr() && !parameter.hasStructRetAttr() &&
           any_of(parameter.users(),
                  [](const User* user) { return !isa<StoreInst, CastInst, ShuffleVectorInst>(user); });
  });
}

}  // namespace

void markSource(Function& kernel, Instrumentation& shared) {
  Module& module = *kernel.getParent();
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    markAsUsers(function);
    const bool is_as_written = !looksOptimised(function);
    shared.is_as_written &= is_as_written;
    narrowVectorAccesses(function);
    if (shared.checks_all) {
      if (is_as_written) markSubscripts(function);
      markArithmetic(function, is_as_written);
      markOutputs(function);
    }
    markVariables(function, shared);
    for (Instruction& instruction : instructions(function)) noteAccess(instruction);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getValueType()->isSized()) markObject(variable, kernel, shared);
  }
}

}  // namespace plumbcl::compiler
