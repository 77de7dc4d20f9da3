#include "compiler/freedoms/vary.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <cstddef>

#include "compiler/freedoms/accuracy.h"
#include "compiler/freedoms/products.h"
#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"
#include "compiler/remarks.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr Accuracy kDivision{.ulps = 3};
constexpr Accuracy kSquareRoot{.ulps = 3.5};
// Devices compute with halves in float, or round them towards zero.
constexpr Accuracy kHalfArithmetic{.ulps = 1};

bool isReal(const Value& value) { return value.getType()->isFPOrFPVectorTy(); }
Type* elementOf(const Value& value) { return value.getType()->getScalarType(); }

// Empty unless it calls a built-in or an intrinsic.
StringRef builtinCalled(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->isDeclaration()) return "";
  if (callee->isIntrinsic()) return Intrinsic::getBaseName(callee->getIntrinsicID()).split('.').second;
  return unmangledName(callee->getName());
}

void promoteVariables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

// Calls `change` just after `instruction`, and gives what it returns to those that used the instruction.
void changeResult(Instruction& instruction, function_ref<Value*(IRBuilderBase&)> change) {
  const SmallVector<Use*> uses(make_pointer_range(instruction.uses()));
  IRBuilder<> builder(instruction.getNextNode());
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  Value* changed = change(builder);
  for (Use* use : uses) use->set(changed);
}

using Scalars = SmallVector<Value*, 6>;

// The operands have the type of the first, and so has the result.
Value* eachLane(IRBuilderBase& builder, ArrayRef<Value*> operands, function_ref<Value*(Scalars, unsigned)> scalar) {
  const auto* vector = dyn_cast<FixedVectorType>(operands[0]->getType());
  if (vector == nullptr) return scalar(Scalars(operands), 0);
  Value* result = operands[0];
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    Scalars scalars = map_to_vector<6>(operands, [&](Value* v) { return builder.CreateExtractElement(v, lane); });
    result = builder.CreateInsertElement(result, scalar(std::move(scalars), lane), lane);
  }
  return result;
}

Value* flushed(IRBuilderBase& builder, Value* value) {
  Type* type = value->getType();
  const APFloat least = APFloat::getSmallestNormalized(elementOf(*value)->getFltSemantics());
  Value* size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  Value* zero = builder.CreateCopySign(ConstantFP::getZero(type), value);
  return builder.CreateSelect(builder.CreateFCmpOLT(size, ConstantFP::get(type, least)), zero, value);
}

// The descriptor of an image, or the bits of a sampler. lowerOpaqueTypes() answers the call.
Value* contentsOf(IRBuilderBase& builder, Value* handle) {
  const bool is_sampler = handle->getType()->getTargetExtName() == "spirv.Sampler";
  Type* result = is_sampler ? cast<Type>(builder.getInt32Ty()) : builder.getPtrTy(kGlobal);
  Function* function =
      Function::Create(FunctionType::get(result, {handle->getType()}, false), Function::ExternalLinkage,
                       is_sampler ? "_Z20__plumb_sampler_bitsv" : "_Z24__plumb_image_descriptorv",
                       builder.GetInsertBlock()->getModule());
  return builder.CreateCall(function, handle);
}

class Varier {
 public:
  explicit Varier(const protocol::Freedoms& freedoms) : freedoms_(freedoms) {}

  void vary(Module& module) {
    SmallVector<Instruction*> all;
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      promoteVariables(function);
      append_range(all, make_pointer_range(instructions(function)));
    }
    // The analysis needs the code as it was written.
    for (Instruction* instruction : all) {
      if (instruction->getOpcode() == Instruction::FMul && mayReachAddition(*instruction)) terms_.insert(instruction);
    }
    for (Instruction* instruction : all) {
      const bool is_approximate = isa<FPMathOperator>(instruction) && instruction->hasApproxFunc();
      if (isa<FPMathOperator>(instruction)) instruction->copyFastMathFlags(FastMathFlags());
      flush(*instruction);
      varyArithmetic(*instruction);
      if (const StringRef name = builtinCalled(*instruction); !name.empty())
        varyCall(cast<CallInst>(*instruction), name, is_approximate);
      if (instruction->isAtomic()) note(*instruction, "order");
    }
  }

  std::vector<protocol::Remark> takeRemarks() { return remarks_.take(); }

 private:
  void note(const Instruction& instruction, StringRef freedom) { remarks_.applied("vary", &instruction, freedom); }

  // Each call has a site of its own, and a result of the type of the first operand.
  Value* callLibrary(IRBuilderBase& builder, const Twine& name, Scalars operands) {
    Value* launch = callPrimitive(builder, Primitive::Launch);
    operands.push_back(loadAbiField(builder, builder.getInt32Ty(), launch, offsetof(PlumbLaunch, seed)));
    operands.push_back(builder.getInt32(++sites_));
    const auto types = map_to_vector(operands, [](const Value* operand) { return operand->getType(); });
    Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(
        module.getOrInsertFunction(("__plumb_vary" + name).str(), FunctionType::get(types[0], types, false)), operands);
  }

  static const char* suffixFor(const Value& value) { return elementOf(value)->isDoubleTy() ? "_f64" : "_f32"; }

  Value* moved(IRBuilderBase& builder, Value* value, const Accuracy& accuracy) {
    const fltSemantics& format = elementOf(*value)->getFltSemantics();
    const double least = APFloat::getSmallest(format).convertToDouble();
    // A half moves as a float, whose ULP is finer and whose subnormals are far smaller.
    const bool is_half = elementOf(*value)->isHalfTy();
    const double ulps = accuracy.ulps * (is_half ? 0x1p13 : 1);
    const double absolute = accuracy.absolute + (accuracy.underflows || is_half ? accuracy.ulps * least : 0);
    Type* type = is_half ? builder.getFloatTy() : elementOf(*value);
    Value* wide = builder.CreateFPExt(value, value->getType()->getWithNewType(type));
    Value* result = eachLane(builder, wide, [&](Scalars x, unsigned) {
      return callLibrary(builder, suffixFor(*wide),
                         {x[0], ConstantFP::get(type, ulps), ConstantFP::get(type, absolute)});
    });
    return builder.CreateFPTrunc(result, value->getType());
  }

  void moveResult(Instruction& instruction, const Accuracy& accuracy, StringRef freedom) {
    note(instruction, freedom);
    changeResult(instruction, [&](IRBuilderBase& builder) { return moved(builder, &instruction, accuracy); });
  }

  // Leaves the instruction unused.
  void recompute(Instruction& instruction, StringRef operation, ArrayRef<Value*> operands, StringRef freedom) {
    if (elementOf(instruction)->isHalfTy()) return moveResult(instruction, kHalfArithmetic, "half arithmetic");
    note(instruction, freedom);
    changeResult(instruction, [&](IRBuilderBase& builder) {
      return eachLane(builder, operands, [&](Scalars scalars, unsigned) {
        return callLibrary(builder, "_" + operation + suffixFor(instruction), std::move(scalars));
      });
    });
  }

  bool dividesRoughly(const Value& value) const {
    return freedoms_.relaxed || (freedoms_.division && !elementOf(value)->isDoubleTy());
  }

  void varyArithmetic(Instruction& instruction) {
    if (!isa<BinaryOperator>(instruction) || !isReal(instruction)) return;
    Value* left = instruction.getOperand(0);
    Value* right = instruction.getOperand(1);
    const bool is_free = freedoms_.relaxed || (freedoms_.builtins && elementOf(instruction)->isHalfTy());
    if (instruction.getOpcode() == Instruction::FDiv) {
      const auto* divisor = dyn_cast<Constant>(right);
      const bool is_scaling = divisor != nullptr && divisor->hasExactInverseFP();
      if (dividesRoughly(instruction) && !is_scaling) moveResult(instruction, kDivision, "division");
    } else if (instruction.getOpcode() == Instruction::FMul) {
      if (is_free || (freedoms_.contraction && terms_.contains(&instruction))) {
        recompute(instruction, "product", {left, right}, freedoms_.relaxed ? "reassociation" : "contraction");
      }
    } else if (is_free) {
      if (instruction.getOpcode() == Instruction::FSub) right = IRBuilder<>(&instruction).CreateFNeg(right);
      recompute(instruction, "sum", {left, right}, "reassociation");
    }
  }

  void varyMultiplyAdd(CallInst& call) {
    const Scalars operands(call.args());
    if (!freedoms_.relaxed || elementOf(call)->isHalfTy()) {
      // mad() is free even where contraction is not.
      if (freedoms_.contraction || freedoms_.builtins) recompute(call, "multiply_add", operands, "contraction");
      return;
    }
    IRBuilder<> builder(&call);
    Value* product = eachLane(builder, ArrayRef(operands).take_front(2), [&](Scalars factors, unsigned) {
      return callLibrary(builder, Twine("_product") + suffixFor(call), std::move(factors));
    });
    recompute(call, "sum", {product, operands[2]}, "reassociation");
  }

  // SPIR-V may allow rearranging, and yet not the rougher built-ins that the build options mark as approximate.
  void varyCall(CallInst& call, StringRef name, bool is_approximate) {
    if (name.contains("sub_group")) remarks_.missed("vary", &call, "sub-groups");
    if (name.starts_with("atomic_") || name.starts_with("atom_")) return note(call, "order");
    if (freedoms_.builtins && (name == "write_imagef" || name == "write_imageh")) return varyWrite(call);
    if (freedoms_.builtins && name.starts_with("read_image")) return varyRead(call);
    if (!isReal(call)) return;
    if (isMultiplyAdd(call)) return varyMultiplyAdd(call);
    if (name == "sqrt" && dividesRoughly(call)) return moveResult(call, kSquareRoot, name);

    const std::optional<Accuracy> accuracy =
        accuracyOf(name, freedoms_.relaxed && is_approximate && elementOf(call)->isFloatTy());
    if (!freedoms_.builtins || !accuracy) return;
    IRBuilder<> before(&call);
    for (Use& argument : call.args()) {
      if (isReal(*argument) && accuracy->argument_ulps != 0) {
        argument.set(moved(before, argument, {.ulps = accuracy->argument_ulps}));
      }
    }
    moveResult(call, *accuracy, name);
    if (name == "sincos") varyCosine(call, *accuracy);
  }

  // The second result of sincos() is in memory.
  void varyCosine(CallInst& call, const Accuracy& accuracy) {
    IRBuilder<> builder(call.getNextNode());
    Value* cosine = builder.CreateAlignedLoad(call.getType(), call.getArgOperand(1), Align(1));
    builder.CreateAlignedStore(moved(builder, cosine, accuracy), call.getArgOperand(1), Align(1));
  }

  // The first of the colours moves, channel by channel.
  Value* movedColour(IRBuilderBase& builder, ArrayRef<Value*> colours, StringRef operation, ArrayRef<Value*> handles) {
    Type* wide = colours[0]->getType()->getWithNewType(builder.getFloatTy());
    const auto widened = map_to_vector(colours, [&](Value* colour) { return builder.CreateFPExt(colour, wide); });
    Value* result = eachLane(builder, widened, [&](Scalars operands, unsigned) {
      append_range(operands, handles);
      return callLibrary(builder, operation, std::move(operands));
    });
    return builder.CreateFPTrunc(result, colours[0]->getType());
  }

  void varyRead(CallInst& call) {
    constexpr unsigned kAxes = 3;
    const bool has_sampler = call.getArgOperand(1)->getType()->isTargetExtTy();
    Use& coordinates = call.getArgOperandUse(has_sampler ? 2 : 1);
    if (!isReal(*coordinates) && !isReal(call)) return;
    note(call, "image sampling");
    IRBuilder<> before(&call);
    Value* image = contentsOf(before, call.getArgOperand(0));
    Value* sampler = has_sampler ? contentsOf(before, call.getArgOperand(1)) : before.getInt32(0);
    Value* exact = coordinates;
    const auto moveCoordinates = [&](StringRef operation) {
      if (!isReal(*exact)) return;
      coordinates.set(eachLane(before, exact, [&](Scalars at, unsigned axis) {
        return axis < kAxes ? callLibrary(before, operation, {at[0], image, sampler, before.getInt32(axis)}) : at[0];
      }));
    };
    moveCoordinates("_neighbour");
    Value* neighbour = before.Insert(call.clone());
    moveCoordinates("_coordinate");
    if (!isReal(call)) return;
    changeResult(call, [&](IRBuilderBase& builder) {
      return movedColour(builder, {&call, neighbour}, "_read", {image, sampler});
    });
  }

  void varyWrite(CallInst& call) {
    note(call, "image conversion");
    IRBuilder<> builder(&call);
    Use& colour = call.getArgOperandUse(call.arg_size() - 1);
    colour.set(movedColour(builder, colour.get(), "_write", contentsOf(builder, call.getArgOperand(0))));
  }

  bool mayFlush(const Value& value) const {
    return isReal(value) && (elementOf(value)->isDoubleTy() ? freedoms_.double_subnormals : freedoms_.subnormals);
  }

  // What only copies a number leaves it alone.
  void flush(Instruction& instruction) {
    const StringRef name = builtinCalled(instruction);
    const bool copies = name.empty() || name.starts_with("vload") || name.starts_with("vstore") ||
                        name.contains("shuffle") || name.contains("select") || name == "printf";
    if (copies && !isa<BinaryOperator, FCmpInst, FPExtInst, FPTruncInst>(instruction)) return;
    IRBuilder<> before(&instruction);
    for (Use& operand : instruction.operands()) {
      if (!mayFlush(*operand)) continue;
      note(instruction, "subnormals");
      operand.set(flushed(before, operand));
    }
    if (mayFlush(instruction)) {
      changeResult(instruction, [&](IRBuilderBase& builder) { return flushed(builder, &instruction); });
    }
  }

  const protocol::Freedoms& freedoms_;
  Remarks remarks_{protocol::Tuning{}};
  SmallPtrSet<const Instruction*, 16> terms_;
  unsigned sites_ = 0;
};

}  // namespace

std::vector<protocol::Remark> varyResults(Module& module, const protocol::Freedoms& freedoms) {
  if (freedoms == protocol::Freedoms{}) return {};
  Varier varier(freedoms);
  varier.vary(module);
  return varier.takeRemarks();
}

}  // namespace plumbcl::compiler
