#include "compiler/simplify/global_ids.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {

void recogniseGlobalIds(Function& item, const Signature& signature, const protocol::Facts& facts, Remarks& remarks) {
  constexpr StringLiteral kPass = "global-ids";
  if (!remarks.enabled(kPass) || facts.local_size[0] == 0 || !facts.small_range || !facts.no_global_offset) return;
  for (Instruction& sum : make_early_inc_range(instructions(item))) {
    if (!sum.getType()->isIntegerTy(32) && !sum.getType()->isIntegerTy(64)) continue;
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const auto input = [&](Primitive query) { return signature.find(item, Input::of(query, dimension)); };
      const auto id = [&](Primitive query) { return m_TruncOrSelf(m_ZExt(m_Specific(input(query)))); };
      const uint32_t size = facts.local_size[dimension];
      const auto product = m_Mul(id(Primitive::GroupId), m_SpecificInt(size));
      const auto shift = m_Shl(id(Primitive::GroupId), m_SpecificInt(isPowerOf2_32(size) ? Log2_32(size) : UINT32_MAX));
      const auto start = m_TruncOrSelf(m_CombineOr(product, shift));
      if (!match(&sum, m_CombineOr(m_AddLike(start, id(Primitive::LocalId)), m_AddLike(id(Primitive::LocalId), start))))
        continue;
      remarks.applied(kPass, &sum, "this is the global id");
      sum.replaceAllUsesWith(IRBuilder<>(&sum).CreateZExt(input(Primitive::GlobalId), sum.getType()));
    }
  }
}

}  // namespace plumbcl::compiler
