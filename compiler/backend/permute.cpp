#include "compiler/backend/permute.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Only the low bits of each source count.
Value* permuteRegister(IRBuilderBase& builder, Value* values, Value* sources, unsigned lanes) {
  if (lanes == 16) return builder.CreateIntrinsic(Intrinsic::x86_avx512_permvar_si_512, {values, sources});
  if (lanes == 8) return builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {values, sources});
  Type* words = values->getType();
  Type* bytes = FixedVectorType::get(builder.getInt8Ty(), 16);
  Value* first_bytes = builder.CreateMul(builder.CreateAnd(sources, 3), ConstantInt::get(words, 0x04040404));
  Value* byte_sources = builder.CreateBitCast(builder.CreateOr(first_bytes, 0x03020100), bytes);
  Value* permuted =
      builder.CreateIntrinsic(Intrinsic::x86_ssse3_pshuf_b_128, {builder.CreateBitCast(values, bytes), byte_sources});
  return builder.CreateBitCast(permuted, words);
}

}  // namespace

Value* permuteLanes(IRBuilderBase& builder, Value* values, Value* sources, const VectorUnit& unit) {
  const unsigned width = cast<FixedVectorType>(values->getType())->getNumElements();
  const unsigned lanes = std::min(width, unit.permute_bits / 32);
  const auto piece = [&](Value* vector, unsigned first) {
    return builder.CreateShuffleVector(vector, createSequentialMask(first, lanes, 0));
  };
  SmallVector<Value*> results;
  for (unsigned to = 0; to < width; to += lanes) {
    Value* wanted = piece(sources, to);
    Value* wanted_piece = builder.CreateAnd(wanted, width - lanes);
    Value* result = permuteRegister(builder, piece(values, 0), wanted, lanes);
    for (unsigned from = lanes; from < width; from += lanes) {
      Value* is_here = builder.CreateICmpEQ(wanted_piece, ConstantInt::get(wanted->getType(), from));
      result = builder.CreateSelect(is_here, permuteRegister(builder, piece(values, from), wanted, lanes), result);
    }
    results.push_back(result);
  }
  return results.size() == 1 ? results.front() : concatenateVectors(builder, results);
}

}  // namespace plumbcl::compiler
