#include "compiler/frontend/intel_builtins.h"

#include <clang/AST/ASTContext.h>

using namespace clang;

namespace plumbcl::compiler {
namespace {

using Types = SmallVector<QualType>;

QualType functionType(const ASTContext& context, QualType result, ArrayRef<QualType> parameters) {
  const FunctionProtoType::ExtProtoInfo convention(context.getDefaultCallingConvention(false, false));
  return context.getFunctionType(result, parameters, convention);
}

// Each takes `values` of one type and a work-item's number.
Types shuffles(const ASTContext& context, unsigned values) {
  Types elements{context.LongTy, context.UnsignedLongTy, context.HalfTy, context.DoubleTy};
  for (const QualType scalar : {context.FloatTy, context.IntTy, context.UnsignedIntTy}) {
    elements.push_back(scalar);
    for (const unsigned lanes : {2, 3, 4, 8, 16}) elements.push_back(context.getExtVectorType(scalar, lanes));
  }
  Types overloads;
  for (const QualType type : elements) {
    Types parameters(values, type);
    parameters.push_back(context.UnsignedIntTy);
    overloads.push_back(functionType(context, type, parameters));
  }
  return overloads;
}

// `suffix` is what follows the function's name: nothing, or the number of words.
Types blockAccesses(const ASTContext& context, bool writes, StringRef suffix) {
  if (!llvm::is_contained({"", "2", "4", "8"}, suffix)) return {};
  const QualType word = context.UnsignedIntTy;
  const QualType data = suffix.empty() ? word : context.getExtVectorType(word, suffix.front() - '0');
  const QualType buffer = context.getAddrSpaceQualType(writes ? word : word.withConst(), LangAS::opencl_global);
  const QualType coordinates = context.getExtVectorType(context.IntTy, 2);
  const auto access = [&](Types place) {
    if (writes) place.push_back(data);
    return functionType(context, writes ? context.VoidTy : data, place);
  };
  return {access({context.getPointerType(buffer)}),
          access({writes ? context.OCLImage2dWOTy : context.OCLImage2dROTy, coordinates}),
          access({context.OCLImage2dRWTy, coordinates})};
}

}  // namespace

Types intelOverloads(StringRef name, const ASTContext& context) {
  if (!name.consume_front("intel_sub_group_")) return {};
  if (name == "shuffle" || name == "shuffle_xor") return shuffles(context, 1);
  if (name == "shuffle_down" || name == "shuffle_up") return shuffles(context, 2);
  if (name.consume_front("block_read")) return blockAccesses(context, false, name);
  if (name.consume_front("block_write")) return blockAccesses(context, true, name);
  return {};
}

}  // namespace plumbcl::compiler
