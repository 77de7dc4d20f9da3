#include "compiler/lower/overloads.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/build_error.h"
#include "compiler/lower/mangling.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool accepts(const Parameter& offered, Parameter wanted) {
  if (wanted.is_pointer && offered.address_space == kGeneric) wanted.address_space = kGeneric;
  return offered == wanted;
}

const Builtin* findOverload(StringRef name, const Parameters& wanted) {
  const Builtin* through_generic = nullptr;
  for (const Builtin& builtin : BuiltinIndex::get().overloads(name)) {
    const std::optional<Parameters> offered = parametersOf(builtin.symbol);
    if (!offered) continue;
    if (*offered == wanted) return &builtin;
    if (std::ranges::equal(*offered, wanted, accepts)) through_generic = &builtin;
  }
  return through_generic;
}

// convert_int4_sat has the scalar form convert_int_sat.
std::string scalarName(StringRef name) {
  std::string scalar = name.str();
  if (name.starts_with("convert_")) std::erase_if(scalar, isDigit);
  return scalar;
}

// True is 1 in a scalar, and -1 in a vector.
bool isRelational(StringRef name) { return name.starts_with("is") || name == "signbit"; }

unsigned elementBytes(const Parameter& parameter) {
  return StringSwitch<unsigned>(parameter.element)
      .Cases({"a", "c", "h"}, 1)
      .Cases({"s", "t", "Dh"}, 2)
      .Cases({"i", "j", "f"}, 4)
      .Default(8);
}

Value* callWithCasts(IRBuilderBase& builder, FunctionCallee callee, SmallVector<Value*> arguments) {
  for (auto [argument, type] : zip_equal(arguments, callee.getFunctionType()->params())) {
    if (type->isPointerTy()) argument = builder.CreateAddrSpaceCast(argument, type);
  }
  return builder.CreateCall(callee, arguments);
}

Value* callForLane(IRBuilderBase& builder, Function& vector, FunctionCallee scalar, unsigned lane) {
  SmallVector<Value*> arguments;
  const Parameters parameters = *parametersOf(vector.getName());
  for (auto [argument, parameter] : zip_equal(vector.args(), parameters)) {
    if (parameter.lanes == 1) {
      arguments.push_back(&argument);
    } else if (parameter.is_pointer) {
      arguments.push_back(builder.CreatePtrAdd(&argument, builder.getInt64(lane * elementBytes(parameter))));
    } else {
      arguments.push_back(builder.CreateExtractElement(&argument, lane));
    }
  }
  Value* result = callWithCasts(builder, scalar, arguments);
  Type* element = vector.getReturnType()->getScalarType();
  if (isRelational(unmangledName(vector.getName())))
    return builder.CreateSExt(builder.CreateIsNotNull(result), element);
  if (result->getType() != element) refuse("'" + vector.getName() + "' is declared with the wrong result type");
  return result;
}

}  // namespace

const Builtin* findSubstitute(const Function& missing) {
  const StringRef name = unmangledName(missing.getName());
  std::optional<Parameters> wanted = parametersOf(missing.getName());
  if (!wanted || wanted->size() != missing.arg_size()) return nullptr;
  if (const Builtin* same_width = findOverload(name, *wanted)) return same_width;

  const auto* result = dyn_cast<FixedVectorType>(missing.getReturnType());
  if (result == nullptr) return nullptr;
  for (Parameter& parameter : *wanted) {
    if (parameter.lanes == result->getNumElements()) parameter.lanes = 1;
  }
  return findOverload(scalarName(name), *wanted);
}

void defineThrough(Function& missing, FunctionCallee substitute) {
  IRBuilder<> builder(BasicBlock::Create(missing.getContext(), "", &missing));
  Type* type = missing.getReturnType();
  if (type == substitute.getFunctionType()->getReturnType()) {
    Value* result = callWithCasts(builder, substitute, SmallVector<Value*>(make_pointer_range(missing.args())));
    builder.CreateRet(type->isVoidTy() ? nullptr : result);
    return;
  }
  const auto* vector = dyn_cast<FixedVectorType>(type);
  if (vector == nullptr) refuse("'" + missing.getName() + "' is declared with the wrong result type");
  Value* result = PoisonValue::get(type);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    result = builder.CreateInsertElement(result, callForLane(builder, missing, substitute, lane), lane);
  }
  builder.CreateRet(result);
}

}  // namespace plumbcl::compiler
