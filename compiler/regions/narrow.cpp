#include "compiler/regions/narrow.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir_utilities.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "narrow-regions";

// Only work-items for which `local id <predicate> bound` holds do anything.
struct Guard {
  CmpInst::Predicate predicate;
  Value* bound;

  bool passesOnlyFirst() const { return match(bound, m_SpecificInt(ICmpInst::isLT(predicate) ? 1 : 0)); }
};

class Narrower {
 public:
  Narrower(Function& region, const Signature& signature, unsigned dimension)
      : region_(region), signature_(signature), id_(signature.find(region, Input::of(Primitive::LocalId, dimension))) {}

  // Whether the block leaves memory other than the shared values alone.
  bool isIdle(const BasicBlock& block) const {
    const Value* shared = signature_.find(region_, Input::Kind::SharedAfter);
    return all_of(block, [&](const Instruction& instruction) {
      const auto* store = dyn_cast<StoreInst>(&instruction);
      if (store != nullptr) return getUnderlyingObject(store->getPointerOperand()) == shared;
      return !instruction.mayWriteToMemory();
    });
  }

  // A guard that is implied by `condition` being `outcome`.
  std::optional<Guard> findGuard(Value* condition, bool outcome) const {
    Value* left = nullptr;
    Value* right = nullptr;
    if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      const std::optional<Guard> guard = findGuard(left, outcome);
      return guard ? guard : findGuard(right, outcome);
    }
    CmpPredicate found;
    if (!match(condition, m_c_ICmp(found, m_ZExtOrSelf(m_Specific(id_)), m_Value(right))) || !isFixed(right)) return {};
    const CmpInst::Predicate predicate = outcome ? CmpInst::Predicate(found) : CmpInst::getInversePredicate(found);
    const bool bounds_above = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) || predicate == CmpInst::ICMP_EQ;
    return bounds_above ? std::optional(Guard{predicate, right}) : std::nullopt;
  }

  Function& emit(const Guard& guard) const {
    Function& function = createSibling(region_, id_->getType(), region_.getName() + ".items");
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    Value* bound = copy(guard.bound, builder);
    const auto number = [&](uint64_t value) { return ConstantInt::get(bound->getType(), value); };
    if (CmpInst::isSigned(guard.predicate)) bound = builder.CreateBinaryIntrinsic(Intrinsic::smax, bound, number(0));
    bound =
        builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, bound, number(INT32_MAX)), id_->getType());
    builder.CreateRet(ICmpInst::isLT(guard.predicate) ? bound : builder.CreateAdd(bound, builder.getInt32(1)));
    return function;
  }

 private:
  bool isFixed(const Value* value, unsigned depth = 0) const {
    if (const auto* parameter = dyn_cast<Argument>(value)) return !signature_.inputs[parameter->getArgNo()].isPerItem();
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) return true;
    if (const auto* load = dyn_cast<LoadInst>(instruction)) {
      return getUnderlyingObject(load->getPointerOperand()) == signature_.find(region_, Input::Kind::SharedBefore);
    }
    return depth < 6 && isSafeToSpeculativelyExecute(instruction) &&
           all_of(instruction->operands(), [&](const Value* operand) { return isFixed(operand, depth + 1); });
  }

  static Value* copy(Value* value, IRBuilder<>& builder) {
    if (const auto* parameter = dyn_cast<Argument>(value))
      return builder.GetInsertBlock()->getParent()->getArg(parameter->getArgNo());
    if (!isa<Instruction>(value)) return value;
    Instruction* instruction = cast<Instruction>(value)->clone();
    for (Use& operand : instruction->operands()) operand.set(copy(operand, builder));
    return builder.Insert(instruction);
  }

  Function& region_;
  const Signature& signature_;
  Argument* id_;
};

}  // namespace

ActiveItems findActiveItems(Function& region, const Signature& signature, unsigned dimension, Remarks& remarks) {
  const Narrower narrower(region, signature, dimension);
  const auto* branch = dyn_cast<BranchInst>(region.getEntryBlock().getTerminator());
  if (!remarks.enabled(kPass) || branch == nullptr || !branch->isConditional()) return {};
  for (const bool outcome : {true, false}) {
    const std::optional<Guard> guard = narrower.findGuard(branch->getCondition(), outcome);
    if (!guard) continue;
    const auto idle = [&](const BasicBlock* block) { return narrower.isIdle(*block); };
    if (!idle(&region.getEntryBlock()) || !all_of(depth_first(branch->getSuccessor(outcome ? 1 : 0)), idle)) {
      remarks.missed(kPass, branch, "work-items that fail this test still have something to write");
      return {};
    }
    remarks.applied(kPass, branch, "only the work-items that pass this test are run");
    return {&narrower.emit(*guard), guard->passesOnlyFirst()};
  }
  return {};
}

}  // namespace plumbcl::compiler
