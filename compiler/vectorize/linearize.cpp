#include "compiler/vectorize/linearize.h"

#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/vectorize/guesses.h"
#include "compiler/vectorize/widen.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Up to this many instructions cost less to run for no lane than a test that may be mispredicted.
constexpr size_t kMostUnguardedInstructions = 12;

Function& declareWide(Function& region, const Shapes& shapes, bool masked) {
  Type* flag = Type::getInt1Ty(region.getContext());
  auto types = map_to_vector(region.args(), [&](const Argument& parameter) -> Type* {
    return shapes.of(&parameter).isVarying() ? FixedVectorType::get(parameter.getType(), shapes.width())
                                             : parameter.getType();
  });
  if (masked) types.push_back(FixedVectorType::get(flag, shapes.width()));
  Function& wide = createFunction(region, flag, types, region.getName() + ".x" + Twine(shapes.width()));
  for (const Argument& parameter : region.args()) {
    if (parameter.hasNoAliasAttr()) wide.addParamAttr(parameter.getArgNo(), Attribute::NoAlias);
  }
  return wide;
}

class Linearizer {
 public:
  Linearizer(Function& region, Function& wide, const Shapes& shapes, const VectorUnit& unit, WideningOptions options)
      : shapes_(shapes),
        schedule_(shapes.schedule()),
        check_(options.check),
        builder_(BasicBlock::Create(wide.getContext(), "start", &wide), shapes, unit),
        mask_type_(builder_.wide(builder_.getInt1Ty())),
        blocks_(schedule_.steps().size()) {
    builder_.may_blend_stores = !options.for_tile;
    builder_.prefetch_ahead = options.prefetch_ahead;
    for (auto [scalar, parameter] : zip(region.args(), wide.args())) {
      const Shape shape = shapes.of(&scalar);
      Value* stride = shape.isAffine() ? ConstantInt::get(scalar.getType(), *shape.stride) : nullptr;
      builder_.define(scalar, shape.isVarying() ? Lanes::varying({&parameter}) : Lanes{&parameter, stride});
    }
    blocks_[0].mask =
        options.masked ? static_cast<Value*>(wide.getArg(region.arg_size())) : Constant::getAllOnesValue(mask_type_);
  }

  void run() {
    declareBlocks();
    builder_.CreateBr(blocks_[0].start);
    finished_ = returning(true);
    declined_ = returning(false);
    for (unsigned index = 0; index < blocks_.size(); ++index) emitBlock(index);
    Function& wide = *finished_->getParent();
    removeUnreachableBlocks(wide);
    DominatorTree dominators(wide);
    PromoteMemToReg(variables_, dominators);
  }

 private:
  struct Block {
    BasicBlock* start = nullptr;
    // The lanes that have arrived. Null when the mask is another block's and that is not being checked.
    AllocaInst* arrived = nullptr;
    Value* mask = nullptr;
    // The block's instructions may run with no lane on.
    bool may_be_empty = false;
    // Variables to clear here, of the blocks that this one anchors, and their starting values.
    SmallVector<std::pair<AllocaInst*, Constant*>> resets;
  };

  AllocaInst* variable(Type* type) { return variables_.emplace_back(createVariable(builder_, type)); }

  BasicBlock* returning(bool done) {
    BasicBlock* block = createBlock(builder_, done ? "finished" : "declined");
    ReturnInst::Create(block->getContext(), builder_.getInt1(done), block);
    return block;
  }

  void declareBlocks() {
    for (const auto [index, step] : enumerate(schedule_.steps())) {
      Block& block = blocks_[index];
      block.start = createBlock(builder_, step.block->getName());
      auto& resets = blocks_[step.anchor].resets;
      if (index != 0 && (step.mask_source == index || check_)) {
        block.arrived = variable(mask_type_);
        resets.emplace_back(block.arrived, Constant::getNullValue(mask_type_));
      }
      for (PHINode& phi : step.block->phis()) {
        const Shape shape = shapes_.of(&phi);
        SmallVector<Type*, 4> types{phi.getType()};
        if (shape.isVarying())
          types =
              map_to_vector<4>(componentTypes(phi.getType()), [&](Type* type) -> Type* { return builder_.wide(type); });
        if (shape.isAffine()) types.push_back(phi.getType()->isPointerTy() ? builder_.getInt64Ty() : phi.getType());
        for (Type* type : types) {
          phis_[&phi].push_back(variable(type));
          resets.emplace_back(phis_[&phi].back(), PoisonValue::get(type));
        }
      }
    }
  }

  void emitBlock(unsigned index) {
    const Schedule::Step& step = schedule_.steps()[index];
    Block& block = blocks_[index];
    builder_.SetInsertPoint(block.start);
    for (const auto& [variable, value] : block.resets) builder_.CreateStore(value, variable);
    if (index != 0) takeMask(index);
    builder_.mask = block.mask;
    if (block.may_be_empty && needsGuard(index)) {
      continueIf(builder_.any(block.mask), following(index, {}), step.is_rare ? unlikely(builder_) : nullptr);
      block.may_be_empty = false;
    }
    for (Instruction& instruction : *step.block) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        readPhi(*phi);
      } else if (!instruction.isTerminator()) {
        emitInstruction(instruction);
      }
    }
    emitBranch(index);
  }

  void takeMask(unsigned index) {
    const Schedule::Step& step = schedule_.steps()[index];
    Block& block = blocks_[index];
    Value* arrived = block.arrived != nullptr ? builder_.CreateLoad(mask_type_, block.arrived) : nullptr;
    const bool is_header = schedule_.loops().isLoopHeader(step.block);
    if (step.mask_source != index) {
      block.mask = blocks_[step.mask_source].mask;
      if (check_) expectNone(builder_.CreateXor(arrived, block.mask));
    } else {
      block.mask = arrived;
    }
    if (is_header) return;
    if (step.rejoins_anchor) {
      block.may_be_empty = blocks_[step.anchor].may_be_empty;
    } else {
      block.may_be_empty =
          step.deferred || any_of(predecessors(step.block), [&](const BasicBlock* from) {
            return schedule_.stepOf(from).branch_diverges || blocks_[schedule_.indexOf(from)].may_be_empty;
          });
    }
  }

  // A loop is entered or repeated only for some lane's sake; that is also how a divergent loop ends.
  bool needsGuard(unsigned index) const {
    BasicBlock& block = *schedule_.steps()[index].block;
    const BasicBlock* target = block.getSingleSuccessor();
    if (check_ || (target != nullptr && schedule_.loops().isLoopHeader(target))) return true;
    // The test for a rare block is not mispredicted.
    if (schedule_.steps()[index].is_rare) return true;
    return static_cast<size_t>(std::distance(block.getFirstNonPHIIt(), block.end())) > kMostUnguardedInstructions ||
           !all_of(block, [&](const Instruction& instruction) { return mayRunWithoutLanes(instruction, shapes_); });
  }

  void emitInstruction(Instruction& instruction) {
    if (shapes_.isSpeculated(instruction)) {
      const Guess guess = widenGuess(builder_, instruction);
      continueIf(guess.holds, declined_, likely(builder_));
      builder_.define(instruction, guess.lanes);
    } else {
      builder_.define(instruction, widen(builder_, instruction));
    }
    if (check_) checkShape(instruction);
  }

  void readPhi(PHINode& phi) {
    const Values values = map_to_vector<1>(phis_[&phi], [&](AllocaInst* variable) -> Value* {
      return builder_.CreateLoad(variable->getAllocatedType(), variable, phi.getName());
    });
    const Shape shape = shapes_.of(&phi);
    if (shape.isVarying()) return builder_.define(phi, Lanes::varying(values));
    Value* stride = shape.isAffine() ? values[1] : nullptr;
    if (shape.hasConstantStride()) stride = ConstantInt::getSigned(stride->getType(), *shape.stride);
    builder_.define(phi, {values[0], stride});
  }

  void emitBranch(unsigned index) {
    const Schedule::Step& step = schedule_.steps()[index];
    const SmallVector<BasicBlock*, 2> targets(successors(step.block));
    if (targets.size() < 2 || targets[0] == targets[1]) {
      if (!targets.empty()) crossEdge(step.block, targets[0], builder_.mask);
      builder_.CreateBr(following(index, targets));
      return;
    }
    auto* branch = cast<BranchInst>(step.block->getTerminator());
    if (step.branch_diverges) {
      Value* condition = builder_.vectorOf(branch->getCondition());
      crossEdge(step.block, targets[0], builder_.whereActive(condition));
      crossEdge(step.block, targets[1], builder_.whereActive(builder_.CreateNot(condition)));
      builder_.CreateBr(following(index, targets));
      return;
    }
    const std::array edges{createBlock(builder_), createBlock(builder_)};
    builder_.CreateCondBr(builder_.baseOf(branch->getCondition()), edges[0], edges[1],
                          branch->getMetadata(LLVMContext::MD_prof));
    for (const auto [edge, target] : zip(edges, targets)) {
      builder_.SetInsertPoint(edge);
      crossEdge(step.block, target, builder_.mask);
      builder_.CreateBr(following(index, target));
    }
  }

  void crossEdge(BasicBlock* from, BasicBlock* to, Value* lanes) {
    const unsigned target = schedule_.indexOf(to);
    const bool others_may_wait = schedule_.stepOf(from).waiting.test(target);
    if (AllocaInst* arrived = blocks_[target].arrived) {
      Value* earlier = builder_.CreateLoad(mask_type_, arrived);
      if (check_ && !others_may_wait && !schedule_.loops().isLoopHeader(to)) expectNone(earlier);
      builder_.CreateStore(others_may_wait ? builder_.CreateOr(earlier, lanes) : lanes, arrived);
    }
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      const Shape shape = shapes_.of(&phi);
      Values values = shape.isVarying() ? builder_.componentsOf(incoming) : Values{builder_.baseOf(incoming)};
      if (shape.isAffine()) values.push_back(builder_.strideOf(incoming));
      for (auto [value, variable] : zip_equal(values, phis_[&phi])) {
        if (others_may_wait)
          value = builder_.CreateSelect(lanes, value, builder_.CreateLoad(value->getType(), variable));
        builder_.CreateStore(value, variable);
      }
    }
  }

  BasicBlock* following(unsigned index, ArrayRef<BasicBlock*> targets) const {
    const std::optional<unsigned> next = schedule_.next(index, targets);
    return next ? blocks_[*next].start : finished_;
  }

  void continueIf(Value* condition, BasicBlock* otherwise, MDNode* weights) {
    BasicBlock* rest = createBlock(builder_);
    builder_.CreateCondBr(condition, rest, otherwise, weights);
    builder_.SetInsertPoint(rest);
  }

  void expectNone(Value* lanes) { emitTrapIf(builder_, builder_.any(lanes)); }

  // Computes a uniform or affine value again the slow way, in every lane.
  void checkShape(Instruction& instruction) {
    const bool claimed = !shapes_.of(&instruction).isVarying() && instruction.getType()->isIntOrPtrTy();
    // Out of range, a conversion is poison, which is never chosen and equals nothing.
    if (!claimed || instruction.mayReadOrWriteMemory() || isa<FPToSIInst, FPToUIInst>(instruction)) return;
    Value* actual = builder_.asNumbers(widenAsVarying(builder_, instruction).front());
    Value* differs = builder_.CreateICmpNE(actual, builder_.numbersOf(&instruction));
    expectNone(builder_.whereActive(builder_.CreateFreeze(differs)));
  }

  const Shapes& shapes_;
  const Schedule& schedule_;
  bool check_;
  LaneBuilder builder_;
  Type* mask_type_;
  std::vector<Block> blocks_;
  DenseMap<const PHINode*, SmallVector<AllocaInst*, 2>> phis_;
  SmallVector<AllocaInst*> variables_;
  BasicBlock* finished_ = nullptr;
  BasicBlock* declined_ = nullptr;
};

}  // namespace

Function& widenRegion(Function& region, const Shapes& shapes, const VectorUnit& unit, WideningOptions options) {
  Function& wide = declareWide(region, shapes, options.masked);
  Linearizer(region, wide, shapes, unit, options).run();
  return wide;
}

}  // namespace plumbcl::compiler
