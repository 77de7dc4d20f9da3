// Finds the shape of every value and the divergence of every branch, which depend on each other.
//
// The analysis may also speculate. `x < width` is the same in all lanes of most vectors, `min(x, last)` is mostly x,
// and `i / n` seldom changes within a vector. Such a value gets its usual shape, and the widened code tests it and
// gives up when it is wrong. Giving up must leave no trace, so nothing is speculated once memory may have been written.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/analysis/schedule.h"
#include "compiler/analysis/shape.h"

namespace plumbcl::compiler {

class Shapes {
 public:
  struct Options {
    // Lanes in a vector. Zero stands for a whole work-group, in which each sub-group has its own collectives.
    unsigned width = 0;
    bool speculate = false;
    // Work-items take turns, under a lock, so they may each find something else at one address.
    bool loads_vary = false;
  };

  // The function has been through prepareForScheduling().
  Shapes(llvm::Function& function, llvm::ArrayRef<Shape> parameters, Options options);

  Shape of(const llvm::Value* value) const;
  bool isSpeculated(const llvm::Instruction& instruction) const { return speculated_.contains(&instruction); }
  bool speculates() const { return !speculated_.empty(); }
  unsigned width() const { return options_.width; }
  bool loadsVary() const { return options_.loads_vary; }
  const Schedule& schedule() const { return schedule_; }

 private:
  bool visit(unsigned index);
  Shape shapeOfPhi(const llvm::PHINode& phi, bool blends) const;
  bool spreadWrites();

  Options options_;
  Schedule schedule_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseSet<const llvm::Instruction*> speculated_;
  // By step: memory may have been written before the block starts.
  std::vector<bool> follows_write_;
};

// Whether running the instruction twice could be told from running it once.
bool leavesTrace(const llvm::Instruction& instruction);

}  // namespace plumbcl::compiler
