#include "compiler/simplify/linear_form.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {

void LinearForm::add(Value* value, uint32_t factor, unsigned depth) {
  constexpr unsigned kMostDepth = 10;
  constexpr size_t kMostTerms = 8;
  const auto low = [](const APInt* number) { return static_cast<uint32_t>(number->getLoBits(32).getZExtValue()); };
  const auto follow = [&](Value* operand, uint32_t times) { add(operand, factor * times, depth + 1); };
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* number = nullptr;

  if (match(value, m_APInt(number))) {
    constant += factor * low(number);
    return;
  }
  if (depth < kMostDepth && terms.size() < kMostTerms) {
    if (match(value, m_AddLike(m_Value(left), m_Value(right)))) return follow(left, 1), follow(right, 1);
    if (match(value, m_Sub(m_Value(left), m_Value(right)))) return follow(left, 1), follow(right, -1);
    if (match(value, m_Not(m_Value(left)))) return constant -= factor, follow(left, -1);
    if (match(value, m_Mul(m_Value(left), m_APInt(number)))) return follow(left, low(number));
    if (match(value, m_Shl(m_Value(left), m_APInt(number)))) {
      return follow(left, number->ult(32) ? 1U << low(number) : 0);
    }
    const bool is_cast = match(value, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left))));
    if (is_cast && left->getType()->getIntegerBitWidth() >= 32) return follow(left, 1);
    // InstCombine's spellings of an extended truncation.
    if (match(value, m_And(m_Value(left), m_APInt(number))) && low(number) == UINT32_MAX) return follow(left, 1);
    if (value->getType()->isIntegerTy(64) &&
        match(value, m_Shr(m_Shl(m_Value(left), m_SpecificInt(32)), m_APInt(number))) && number->ule(32)) {
      return follow(left, static_cast<uint32_t>(uint64_t{1} << (32 - low(number))));
    }
  }
  if ((terms[value] += factor) == 0) terms.erase(value);
}

}  // namespace plumbcl::compiler
