#include "compiler/lower/program_variables.h"

#include <cstddef>

#include "compiler/lower/modules.h"
#include "compiler/primitives.h"
#include "compiler/protocol/program.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

void addVariablesUsing(Constant& constant, SetVector<GlobalVariable*>& variables) {
  for (User* user : constant.users()) {
    if (auto* variable = dyn_cast<GlobalVariable>(user)) {
      variables.insert(variable);
    } else if (isa<ConstantExpr, ConstantAggregate>(user)) {
      addVariablesUsing(*cast<Constant>(user), variables);
    }
  }
}

// Constants join the block when they point into it, since its address is not known until run time, and when it points
// to them, since the initialiser's shared object may be unloaded.
SetVector<GlobalVariable*> membersOfBlock(Module& module) {
  SetVector<GlobalVariable*> members;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == kGlobal && !variable.isConstant()) members.insert(&variable);
  }
  for (size_t i = 0; i < members.size(); ++i) {
    GlobalVariable& member = *members[i];
    for (GlobalValue* pointee : referencesOf(member)) {
      if (auto* variable = dyn_cast<GlobalVariable>(pointee)) members.insert(variable);
    }
    addVariablesUsing(member, members);
  }
  return members;
}

// The block starts zeroed.
void initialise(IRBuilderBase& builder, GlobalVariable& variable, uint64_t offset, Constant& value) {
  if (value.isNullValue() || isa<UndefValue>(value)) return;
  Module& module = *variable.getParent();
  const DataLayout& data = module.getDataLayout();
  Type* type = value.getType();
  Value* address = builder.CreatePtrAdd(&variable, builder.getInt64(offset));
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(&value, address, Align(1));
  } else if (!value.needsRelocation()) {
    auto* image = new GlobalVariable(module, type, /*isConstant=*/true, GlobalValue::PrivateLinkage, &value,
                                     "initial.value", nullptr, GlobalValue::NotThreadLocal, kConstant);
    builder.CreateMemCpy(address, Align(1), image, Align(1), data.getTypeStoreSize(type));
  } else {
    for (const Use& element : value.operands()) {
      const unsigned i = element.getOperandNo();
      auto* record = dyn_cast<StructType>(type);
      const uint64_t within = record != nullptr ? data.getStructLayout(record)->getElementOffset(i)
                                                : data.getTypeAllocSize(element->getType()) * i;
      initialise(builder, variable, offset + within, *cast<Constant>(element));
    }
  }
}

}  // namespace

ProgramVariables::ProgramVariables(Module& module) : module_(module) {
  const SetVector<GlobalVariable*> members = membersOfBlock(module);
  Layout layout;
  for (GlobalVariable& variable : module.globals()) {
    if (!members.contains(&variable)) continue;
    variables_.push_back({&variable, layout.add(variable)});
    alignment_ = std::max(alignment_, variable.getAlign().valueOrOne());
  }
  bytes_ = layout.bytes();
}

Function& ProgramVariables::addInitialiser() const {
  LLVMContext& context = module_.getContext();
  Function* kernel = Function::Create(FunctionType::get(Type::getVoidTy(context), false), Function::ExternalLinkage,
                                      protocol::kInitialiserKernel, module_);
  IRBuilder<> builder(BasicBlock::Create(context, "", kernel));
  for (const Variable& entry : variables_) {
    auto& variable = cast<GlobalVariable>(*entry.handle);
    initialise(builder, variable, 0, *variable.getInitializer());
  }
  if (Function* constructors = module_.getFunction(kConstructorsFunction)) builder.CreateCall(constructors);
  builder.CreateRetVoid();
  return *kernel;
}

void ProgramVariables::lower() const {
  for (const Variable& entry : variables_) {
    if (entry.handle != nullptr) cast<GlobalVariable>(entry.handle)->setInitializer(nullptr);
  }
  for (const Variable& entry : variables_) {
    if (entry.handle == nullptr) continue;
    replaceVariable(cast<GlobalVariable>(*entry.handle), [&](IRBuilderBase& builder) {
      Value* block = loadAbiField(builder, builder.getPtrTy(kGlobal), callPrimitive(builder, Primitive::Launch),
                                  offsetof(PlumbLaunch, program_variables));
      return builder.CreatePtrAdd(block, builder.getInt64(entry.offset));
    });
  }
}

}  // namespace plumbcl::compiler
