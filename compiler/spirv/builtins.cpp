// The translator names most built-ins just as Clang does. These are the rest: those that it spells otherwise, those
// that it types otherwise, and the instructions for which OpenCL C has no function.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/build_error.h"
#include "compiler/lower/mangling.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/overloads.h"
#include "compiler/primitives.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

void redirectCalls(Function& declaration, StringRef symbol, FunctionType* type) {
  if (declaration.getName() == symbol && declaration.getFunctionType() == type) return;
  const std::string name = symbol.str();
  declaration.setName("");
  FunctionCallee callee = declaration.getParent()->getOrInsertFunction(name, type);
  for (CallInst* call : callsTo(&declaration)) redirectCall(*call, callee);
  declaration.replaceAllUsesWith(callee.getCallee());
  declaration.eraseFromParent();
}

// sub_group_reduce_bitwise_or is sub_group_non_uniform_reduce_or.
std::string nameInLibrary(StringRef name) {
  if (!name.starts_with("work_group_") && !name.starts_with("sub_group_")) return name.str();
  const auto [before, after] = name.split("bitwise_");
  std::string plain = (before + after).str();
  if (!BuiltinIndex::get().overloads(plain).empty() || !name.starts_with("sub_group_")) return plain;
  const std::string non_uniform = plain.insert(strlen("sub_group_"), "non_uniform_");
  return BuiltinIndex::get().overloads(non_uniform).empty() ? name.str() : non_uniform;
}

// SPIR-V takes any integer for a count or an offset, where OpenCL C has size_t.
bool suits(const Parameter& offered, Parameter given) {
  const bool is_number = !given.is_pointer && given.lanes == 1 && is_contained({"i", "j", "l"}, given.element);
  if (is_number && offered.element == "m") given.element = "m";
  if (given.is_pointer && offered.address_space == kGeneric) given.address_space = kGeneric;
  return offered == given;
}

// The library's function for a declaration whose calls may need their operands converted. Null if there is none, or if
// lowering derives it.
const Builtin* findCounterpart(const Function& declaration) {
  const StringRef symbol = declaration.getName();
  if (const Builtin* builtin = BuiltinIndex::get().find(symbol)) return builtin;
  const std::optional<Parameters> given = parametersOf(symbol);
  if (!given) return nullptr;
  if (const Builtin* builtin = findSubstitute(declaration))
    return parametersOf(builtin->symbol) == given ? builtin : nullptr;
  for (const Builtin& builtin : BuiltinIndex::get().overloads(unmangledName(symbol))) {
    const std::optional<Parameters> offered = parametersOf(builtin.symbol);
    if (offered && std::ranges::equal(*offered, *given, suits)) return &builtin;
  }
  return nullptr;
}

void retypeAsInLibrary(Function& declaration) {
  const Builtin* builtin = findCounterpart(declaration);
  if (builtin == nullptr) return;
  const auto shard = orRefuse(getLazyBitcodeModule({builtin->shard, "built-ins"}, declaration.getContext()));
  const Function* definition = shard->getFunction(builtin->symbol);
  if (definition != nullptr) redirectCalls(declaration, builtin->symbol, definition->getFunctionType());
}

// OpIAddCarry and its kin, which store the low and the high half of a result through their first parameter.
void defineWideArithmetic(Function& function, Instruction::BinaryOps operation, bool is_signed) {
  if (!function.hasStructRetAttr() || function.arg_size() != 3) return;
  function.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  Value* left = function.getArg(1);
  Value* right = function.getArg(2);
  Type* type = left->getType();
  Value* low = builder.CreateBinOp(operation, left, right);
  Value* high = nullptr;
  if (operation == Instruction::Mul) {
    Type* wide = type->getWithNewBitWidth(2 * type->getScalarSizeInBits());
    Value* product =
        builder.CreateMul(builder.CreateIntCast(left, wide, is_signed), builder.CreateIntCast(right, wide, is_signed));
    high = builder.CreateTrunc(builder.CreateLShr(product, type->getScalarSizeInBits()), type);
  } else {
    Value* wraps =
        operation == Instruction::Add ? builder.CreateICmpULT(low, left) : builder.CreateICmpULT(left, right);
    high = builder.CreateZExt(wraps, type);
  }
  builder.CreateStore(low, function.getArg(0));
  builder.CreateStore(high, builder.CreateConstGEP1_32(type, function.getArg(0), 1));
  builder.CreateRetVoid();
}

void adopt(Function& declaration) {
  LLVMContext& context = declaration.getContext();
  Type* int32 = Type::getInt32Ty(context);
  const StringRef symbol = declaration.getName();
  const StringRef name = unmangledName(symbol);
  if (name == "__spirv_IAddCarry") return defineWideArithmetic(declaration, Instruction::Add, false);
  if (name == "__spirv_ISubBorrow") return defineWideArithmetic(declaration, Instruction::Sub, false);
  if (name == "__spirv_UMulExtended") return defineWideArithmetic(declaration, Instruction::Mul, false);
  if (name == "__spirv_SMulExtended") return defineWideArithmetic(declaration, Instruction::Mul, true);
  // There is one of these for each address space that a format lies in.
  if (name.split('.').first == "printf") {
    return redirectCalls(declaration, "printf", FunctionType::get(int32, PointerType::get(context, kConstant), true));
  }
  if (name == "__translate_sampler_initializer") {
    return redirectCalls(declaration, name,
                         FunctionType::get(TargetExtType::get(context, "spirv.Sampler"), int32, false));
  }
  // These are not in the library: separateBlocks() answers them.
  if (name.starts_with("__enqueue_kernel_") && !declaration.arg_empty()) {
    SmallVector<Type*> parameters(declaration.getFunctionType()->params());
    parameters.front() = TargetExtType::get(context, "spirv.Queue");
    return redirectCalls(declaration, name, FunctionType::get(int32, parameters, false));
  }
  if (const std::string known = nameInLibrary(name); known != name && name != symbol) {
    const StringRef parameters(name.end(), symbol.end() - name.end());
    return redirectCalls(declaration, formatv("_Z{0}{1}{2}", known.size(), known, parameters).str(),
                         declaration.getFunctionType());
  }
  // Opening the library takes time, so this is kept to the functions that may have a handle or a count.
  const bool has_pointers = any_of(declaration.getFunctionType()->subtypes(), IsaPred<PointerType>);
  if (has_pointers || name == "work_group_broadcast") retypeAsInLibrary(declaration);
}

}  // namespace

void adoptBuiltins(Module& module) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (!function->isDeclaration()) continue;
    if (function->use_empty()) {
      function->eraseFromParent();
    } else if (!function->isIntrinsic()) {
      adopt(*function);
    }
  }
}

}  // namespace plumbcl::compiler
