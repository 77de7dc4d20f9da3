// The order in which a vector of work-items runs a function's blocks.
//
// At a divergent branch some lanes go on and the others wait. Blocks are numbered so that edges other than loops' go
// forward, and control always passes to the lowest-numbered block that has lanes waiting. Tracking which blocks may
// be waiting keeps every uniform branch a real branch (Moll and Hack, "Partial control-flow linearization", 2018):
//
//   A: if (uniform) { B: if (divergent) C else D } E      A -> B or E;  B -> C -> D -> E
//
// The same sets say where lanes meet after taking different paths, which is where a phi stops being uniform, and
// need no special case for loops: lanes that have left one are waiting at its exits.
#pragma once

#include <llvm/ADT/SparseBitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <vector>

#include "compiler/llvm_passes.h"

namespace plumbcl::compiler {

// Whether it has a cycle with two entries, which LoopInfo does not see.
bool isIrreducible(llvm::Function& function);

// Puts a function in the form that Schedule needs: no switch, reducible, loops simplified and closed, and each latch
// an unconditional branch.
void prepareForScheduling(llvm::Function& function, LlvmPasses& passes);

class Schedule {
 public:
  struct Step {
    llvm::BasicBlock* block = nullptr;
    // The nearest dominator that runs once for each time this block can.
    unsigned anchor = 0;
    // Every lane that leaves the anchor arrives here.
    bool rejoins_anchor = false;
    // Behind a branch that is marked as unlikely.
    bool is_rare = false;
    bool branch_diverges = false;

    // Later blocks at which lanes may be waiting while this one runs.
    llvm::SparseBitVector<> waiting;
    // Lanes may arrive over different edges, or in different iterations, before the block runs.
    bool blends = false;
    // The block may have to wait for its turn, and so may get it when no lane has come.
    bool deferred = false;
    // The earliest block known to run with the same lanes.
    unsigned mask_source = 0;
  };

  explicit Schedule(llvm::Function& function);

  // Returns whether that is news. update() then brings the rest into line.
  bool setDivergent(unsigned step) { return !std::exchange(steps_[step].branch_diverges, true); }
  void update();

  llvm::ArrayRef<Step> steps() const { return steps_; }
  unsigned indexOf(const llvm::BasicBlock* block) const { return indices_.at(block); }
  const Step& stepOf(const llvm::BasicBlock* block) const { return steps_[indexOf(block)]; }
  bool hasAllLanes(const llvm::BasicBlock* block) const { return stepOf(block).mask_source == 0; }
  const llvm::LoopInfo& loops() const { return loops_; }

  // The block to run after `from` has sent its lanes to `targets`; nothing when the function is over.
  std::optional<unsigned> next(unsigned from, llvm::ArrayRef<llvm::BasicBlock*> targets) const;
  // Calls `visit` with the targets of each way in which `from` can end, including none: being skipped.
  void forEachOutcome(unsigned from, llvm::function_ref<void(llvm::ArrayRef<llvm::BasicBlock*>)> visit) const;

 private:
  void number(llvm::Function& function);
  void findRejoins();
  bool propagateWaiting();
  unsigned findMaskSource(unsigned index) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Step> steps_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
};

}  // namespace plumbcl::compiler
