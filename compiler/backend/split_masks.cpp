#include "compiler/backend/split_masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir_utilities.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace plumbcl::compiler {
namespace {

class MaskSplitter {
 public:
  MaskSplitter(Function& function, const VectorUnit& unit)
      : builder_(function.getContext()),
        lanes_(unit.lanes()),
        held_(FixedVectorType::get(builder_.getIntNTy(unit.has_mask_registers ? 1 : 32), lanes_)) {}

  void run(Function& function) {
    SmallVector<Instruction*> work;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      for (Instruction& instruction : *block) {
        if (isMask(&instruction) ||
            any_of(instruction.operand_values(), [&](const Value* operand) { return isMask(operand); })) {
          work.push_back(&instruction);
        }
      }
    }
    for (Instruction* instruction : work) {
      builder_.SetInsertPoint(instruction);
      rewrite(*instruction);
    }
    for (PHINode* phi : phis_) {
      // Several edges from one block must carry the very same value.
      SmallDenseMap<BasicBlock*, Values> incoming;
      for (BasicBlock* from : phi->blocks()) {
        builder_.SetInsertPoint(from->getTerminator());
        if (!incoming.contains(from)) incoming[from] = piecesOf(phi->getIncomingValueForBlock(from));
        for (auto [piece, value] : zip(pieces_[phi], incoming[from])) cast<PHINode>(piece)->addIncoming(value, from);
      }
    }
    for (Instruction* instruction : replaced_) instruction->dropAllReferences();
    for (Instruction* instruction : replaced_) instruction->eraseFromParent();
  }

 private:
  bool isMask(const Value* value) const {
    const auto* type = dyn_cast<FixedVectorType>(value->getType());
    return type != nullptr && type->getElementType()->isIntegerTy(1) && type->getNumElements() % lanes_ == 0;
  }

  unsigned countOf(const Value* vector) const {
    return cast<FixedVectorType>(vector->getType())->getNumElements() / lanes_;
  }
  Type* pieceType(const Value* vector) const {
    return FixedVectorType::get(vector->getType()->getScalarType(), lanes_);
  }

  Value* slice(Value* vector, unsigned index) {
    if (!vector->getType()->isVectorTy() || countOf(vector) == 1) return vector;
    // The back end finds a gather's base and index only in the instruction that makes its addresses.
    if (auto* address = dyn_cast<GetElementPtrInst>(vector); address != nullptr && address->getNumIndices() == 1) {
      Value* base = slice(address->getPointerOperand(), index);
      return builder_.CreateGEP(address->getSourceElementType(), base, slice(address->getOperand(1), index));
    }
    if (auto* extension = dyn_cast<SExtInst>(vector); extension != nullptr && !isMask(extension->getOperand(0))) {
      return builder_.CreateSExt(slice(extension->getOperand(0), index), pieceType(vector));
    }
    return builder_.CreateShuffleVector(vector, createSequentialMask(index * lanes_, lanes_, 0));
  }

  Values forEachPiece(const Value* vector, function_ref<Value*(unsigned)> make) {
    Values pieces;
    for (unsigned index = 0; index < countOf(vector); ++index) pieces.push_back(make(index));
    return pieces;
  }

  Value* join(ArrayRef<Value*> pieces) {
    return pieces.size() == 1 ? pieces.front() : concatenateVectors(builder_, pieces);
  }
  Value* hold(Value* condition) { return builder_.CreateSExt(condition, held_); }
  Value* asCondition(Value* piece) { return held_->isIntOrIntVectorTy(1) ? piece : builder_.CreateIsNeg(piece); }

  Values piecesOf(Value* mask) {
    if (const auto known = pieces_.find(mask); known != pieces_.end()) return known->second;
    return forEachPiece(mask, [&](unsigned index) { return hold(slice(mask, index)); });
  }

  Value* conditionOf(Value* mask, unsigned index) { return asCondition(piecesOf(mask)[index]); }

  void rewrite(Instruction& instruction) {
    if (isMask(&instruction)) {
      if (Values pieces = produce(instruction); !pieces.empty()) {
        pieces_[&instruction] = std::move(pieces);
        return replaced_.push_back(&instruction);
      }
    } else if (Value* result = consume(instruction)) {
      if (!instruction.use_empty()) instruction.replaceAllUsesWith(result);
      return replaced_.push_back(&instruction);
    }
    for (Use& operand : instruction.operands()) {
      if (pieces_.contains(operand))
        operand.set(join(forEachPiece(operand, [&](unsigned index) { return conditionOf(operand, index); })));
    }
  }

  // Empty for an instruction that is left whole.
  Values produce(Instruction& mask) {
    const auto operand = [&](unsigned number, unsigned index) { return piecesOf(mask.getOperand(number))[index]; };
    const auto pieces = [&](function_ref<Value*(unsigned)> make) { return forEachPiece(&mask, make); };
    if (auto* phi = dyn_cast<PHINode>(&mask)) {
      phis_.push_back(phi);
      return pieces([&](unsigned) { return builder_.CreatePHI(held_, phi->getNumIncomingValues()); });
    }
    if (auto* comparison = dyn_cast<CmpInst>(&mask); comparison != nullptr && !isMask(mask.getOperand(0))) {
      return pieces([&](unsigned index) {
        Value* left = slice(mask.getOperand(0), index);
        return hold(builder_.CreateCmp(comparison->getPredicate(), left, slice(mask.getOperand(1), index)));
      });
    }
    if (mask.isBitwiseLogicOp()) {
      return pieces([&](unsigned index) {
        return builder_.CreateBinOp(cast<BinaryOperator>(mask).getOpcode(), operand(0, index), operand(1, index));
      });
    }
    if (isa<FreezeInst>(mask)) return pieces([&](unsigned index) { return builder_.CreateFreeze(operand(0, index)); });
    if (isa<SelectInst>(mask)) return pieces([&](unsigned index) { return select(cast<SelectInst>(mask), index); });
    if (Value* flag = getSplatValue(&mask)) {
      return Values(countOf(&mask),
                    builder_.CreateVectorSplat(lanes_, builder_.CreateSExt(flag, held_->getScalarType())));
    }
    return {};
  }

  Value* select(SelectInst& choice, unsigned index) {
    Value* taken = piecesOf(choice.getTrueValue())[index];
    Value* other = piecesOf(choice.getFalseValue())[index];
    if (!isMask(choice.getCondition())) return builder_.CreateSelect(choice.getCondition(), taken, other);
    // As plain logic, both sides are evaluated in every lane, so poison must not spread from the unchosen one.
    Value* condition = piecesOf(choice.getCondition())[index];
    if (match(other, m_Zero())) return builder_.CreateAnd(condition, builder_.CreateFreeze(taken));
    if (match(taken, m_AllOnes())) return builder_.CreateOr(condition, builder_.CreateFreeze(other));
    return builder_.CreateSelect(asCondition(condition), taken, other);
  }

  // A comparison of bytes or shorts that chooses among their like needs no wider mask in between.
  Value* selectNarrow(SelectInst& choice) {
    auto* comparison = dyn_cast<ICmpInst>(choice.getCondition());
    const unsigned bits = choice.getType()->getScalarSizeInBits();
    if (comparison == nullptr || comparison->getOperand(0)->getType() != choice.getType() || (bits != 8 && bits != 16))
      return nullptr;
    return builder_.CreateSelect(builder_.Insert(comparison->clone()), choice.getTrueValue(), choice.getFalseValue());
  }

  // Null for an instruction that is left whole.
  Value* consume(Instruction& user) {
    Value* first = user.getOperand(0);
    if (isa<SelectInst>(user)) {
      if (Value* whole = selectNarrow(cast<SelectInst>(user))) return whole;
      return join(forEachPiece(first, [&](unsigned index) {
        Value* taken = slice(user.getOperand(1), index);
        Value* other = slice(user.getOperand(2), index);
        return builder_.CreateSelect(conditionOf(first, index), taken, other);
      }));
    }
    if (isa<SExtInst, ZExtInst>(user)) {
      return join(forEachPiece(first, [&](unsigned index) {
        Value* extended = builder_.CreateSExtOrTrunc(piecesOf(first)[index], pieceType(&user));
        return isa<ZExtInst>(user) ? builder_.CreateNeg(extended) : extended;
      }));
    }
    if (isa<BitCastInst>(user) && user.getType()->isIntegerTy()) return gatherBits(user);
    auto* call = dyn_cast<IntrinsicInst>(&user);
    return call != nullptr ? splitAccess(*call) : nullptr;
  }

  // A test for no lane or all lanes folds the pieces together first, and so needs only one of them as bits.
  Value* gatherBits(Instruction& cast) {
    const Values pieces = piecesOf(cast.getOperand(0));
    const auto bitsOf = [&](Value* piece) {
      return builder_.CreateBitCast(asCondition(piece), builder_.getIntNTy(lanes_));
    };
    for (User* user : make_early_inc_range(cast.users())) {
      auto* test = dyn_cast<ICmpInst>(user);
      const bool asks_none = test != nullptr && match(test->getOperand(1), m_Zero());
      if (test == nullptr || !test->isEquality() || !(asks_none || match(test->getOperand(1), m_AllOnes()))) continue;
      Value* bits = bitsOf(asks_none ? builder_.CreateOr(pieces) : builder_.CreateAnd(pieces));
      test->setOperand(0, bits);
      test->setOperand(1, ConstantInt::getSigned(bits->getType(), asks_none ? 0 : -1));
    }
    Value* bits = Constant::getNullValue(cast.getType());
    for (const auto [index, piece] : enumerate(pieces)) {
      bits = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(bitsOf(piece), cast.getType()), index * lanes_),
                               bits);
    }
    return bits;
  }

  Value* splitAccess(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const bool writes = id == Intrinsic::masked_store || id == Intrinsic::masked_scatter;
    if (!writes && id != Intrinsic::masked_load && id != Intrinsic::masked_gather) return nullptr;
    const unsigned address_operand = writes ? 1 : 0;
    Value* data = call.getArgOperand(writes ? 0 : 2);
    Value* address = call.getArgOperand(address_operand);
    Value* mask = call.getArgOperand(address_operand + 1);
    const Align alignment =
        commonAlignment(call.getParamAlign(address_operand).valueOrOne(), data->getType()->getScalarSizeInBits() / 8);
    const Values pieces = forEachPiece(mask, [&](unsigned index) -> Value* {
      Value* part = slice(data, index);
      Value* lanes = conditionOf(mask, index);
      if (id == Intrinsic::masked_gather)
        return builder_.CreateMaskedGather(part->getType(), slice(address, index), alignment, lanes, part);
      if (id == Intrinsic::masked_scatter)
        return builder_.CreateMaskedScatter(part, slice(address, index), alignment, lanes);
      Value* start = builder_.CreateConstGEP1_32(part->getType(), address, index);
      return writes ? builder_.CreateMaskedStore(part, start, alignment, lanes)
                    : builder_.CreateMaskedLoad(part->getType(), start, alignment, lanes, part);
    });
    return writes ? pieces.front() : join(pieces);
  }

  IRBuilder<> builder_;
  unsigned lanes_;
  // The type of a piece.
  Type* held_;
  DenseMap<const Value*, Values> pieces_;
  SmallVector<PHINode*> phis_;
  SmallVector<Instruction*> replaced_;
};

}  // namespace

void splitMasks(Function& function, const VectorUnit& unit) {
  removeUnreachableBlocks(function);
  MaskSplitter(function, unit).run(function);
}

}  // namespace plumbcl::compiler
