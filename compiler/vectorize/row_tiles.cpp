#include "compiler/vectorize/row_tiles.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir_utilities.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using ValueSet = SetVector<Value*>;

bool differsByRow(const Input& input, unsigned dimension) {
  return input.isPerItem() && (input.kind == Input::Kind::Slot || input.index == dimension);
}

// What each row needs a copy of.
ValueSet findPerRow(Function& function, const Signature& signature, unsigned dimension) {
  ValueSet per_row;
  for (auto [parameter, input] : zip(function.args(), signature.inputs)) {
    if (differsByRow(input, dimension)) per_row.insert(&parameter);
  }
  for (Instruction& instruction : instructions(function)) {
    if (instruction.mayWriteToMemory() || isa<AllocaInst>(instruction)) per_row.insert(&instruction);
  }
  for (size_t next = 0; next < per_row.size(); ++next) per_row.insert_range(per_row[next]->users());
  return per_row;
}

bool declines(const BasicBlock* block) {
  const auto* exit = dyn_cast<ReturnInst>(&block->front());
  return exit != nullptr && cast<Constant>(exit->getReturnValue())->isNullValue();
}

// Bounds tests are like this, and neighbouring rows nearly always agree on them.
bool testsOnlyIds(const Value* value, unsigned depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return true;
  return depth < 8 && !isa<PHINode, LoadInst>(instruction) && !instruction->getType()->isVectorTy() &&
         all_of(instruction->operand_values(), [&](const Value* operand) { return testsOnlyIds(operand, depth + 1); });
}

bool rowsStayTogether(Function& wide, const ValueSet& per_row) {
  const auto writes = [](const Instruction& instruction) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    return instruction.mayWriteToMemory() && (pointer == nullptr || !isa<AllocaInst>(getUnderlyingObject(pointer)));
  };
  SetVector<BasicBlock*> after_write;
  for (BasicBlock& block : wide) {
    if (any_of(block, writes)) after_write.insert(&block);
  }
  for (size_t next = 0; next < after_write.size(); ++next) after_write.insert_range(successors(after_write[next]));
  return all_of(wide, [&](BasicBlock& block) {
    Instruction* branch = block.getTerminator();
    if (!per_row.contains(branch)) return true;
    return !after_write.contains(&block) &&
           (any_of(successors(&block), declines) || testsOnlyIds(branch->getOperand(0)));
  });
}

class Tiler {
 public:
  Tiler(Function& tile, const Signature& signature, const GroupLayout& layout, unsigned rows)
      : tile_(tile),
        signature_(signature),
        along_(layout.dimension),
        dimension_(layout.tileDimension()),
        rows_(rows),
        builder_(tile.getContext()) {}

  void run() {
    const ValueSet per_row = findPerRow(tile_, signature_, dimension_);
    SmallVector<Instruction*> originals;
    SmallVector<BranchInst*> branches;
    for (Instruction& instruction : instructions(tile_)) {
      if (!per_row.contains(&instruction)) continue;
      instruction.isTerminator() ? branches.push_back(cast<BranchInst>(&instruction))
                                 : originals.push_back(&instruction);
    }
    for (Instruction* original : originals) {
      builder_.SetInsertPoint(original->getNextNode());
      for (unsigned row = 1; row < rows_; ++row) copies_[original].push_back(builder_.Insert(original->clone()));
    }
    copyParameters();
    for (Instruction* original : originals) {
      for (const auto [row, copy] : enumerate(copies_[original])) {
        for (Use& operand : cast<Instruction>(copy)->operands()) {
          if (const auto found = copies_.find(operand); found != copies_.end()) operand.set(found->second[row]);
        }
      }
    }
    BasicBlock* declined = createBlock(builder_, "rows.differ");
    ReturnInst::Create(tile_.getContext(), builder_.getFalse(), declined);
    for (BranchInst* branch : branches) requireAgreement(*branch, declined);
  }

 private:
  void copyParameters() {
    builder_.SetInsertPoint(tile_.getEntryBlock().begin());
    Value* row_length = signature_.find(tile_, Input::of(Primitive::LocalSize, along_));
    for (auto [parameter, input] : zip(tile_.args(), signature_.inputs)) {
      if (!differsByRow(input, dimension_) || parameter.use_empty()) continue;
      for (unsigned row = 1; row < rows_; ++row) {
        Value* step = ConstantInt::get(parameter.getType(), row);
        copies_[&parameter].push_back(builder_.CreateAdd(
            &parameter, input.kind == Input::Kind::Slot ? builder_.CreateMul(row_length, step) : step));
      }
    }
  }

  void requireAgreement(BranchInst& branch, BasicBlock* declined) {
    BasicBlock* block = branch.getParent();
    BasicBlock* rest = block->splitBasicBlock(&branch);
    block->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(block);
    const auto agreements = map_to_vector(copies_[branch.getCondition()], [&](Value* copy) {
      return builder_.CreateICmpEQ(copy, branch.getCondition());
    });
    builder_.CreateCondBr(builder_.CreateAnd(agreements), rest, declined, likely(builder_));
  }

  Function& tile_;
  const Signature& signature_;
  unsigned along_;
  unsigned dimension_;
  unsigned rows_;
  IRBuilder<> builder_;
  // For the rows after the first.
  DenseMap<Value*, SmallVector<Value*, 3>> copies_;
};

}  // namespace

const Instruction* findSharedLoad(Function& region, const Signature& signature, unsigned dimension,
                                  const Shapes& shapes) {
  constexpr unsigned kEnoughLoads = 8;
  if (signature.find(region, Input::of(Primitive::LocalId, dimension))->use_empty() &&
      signature.find(region, Input::of(Primitive::GlobalId, dimension))->use_empty())
    return nullptr;
  const ValueSet per_row = findPerRow(region, signature, dimension);
  unsigned count = 0;
  for (Instruction& load : instructions(region)) {
    if (!isa<LoadInst>(load) || per_row.contains(&load) || shapes.of(&load).isUniform()) continue;
    if (shapes.schedule().loops()[load.getParent()] != nullptr || ++count == kEnoughLoads) return &load;
  }
  return nullptr;
}

Function* tileRows(Function& wide, const Signature& signature, const GroupLayout& layout, unsigned rows) {
  if (!rowsStayTogether(wide, findPerRow(wide, signature, layout.tileDimension()))) return nullptr;
  Function& tile = cloneFunction(wide, wide.getName() + "x" + Twine(rows));
  Tiler(tile, signature, layout, rows).run();
  return &tile;
}

}  // namespace plumbcl::compiler
