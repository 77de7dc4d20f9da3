// An integer as a constant plus multiples of other values, modulo 2^32.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Value.h>

namespace plumbcl::compiler {

struct LinearForm {
  // Only the low 32 bits of each term count; each is at least that wide.
  llvm::SmallMapVector<llvm::Value*, uint32_t, 4> terms;
  uint32_t constant = 0;

  // Adds `factor * value`, looking through arithmetic and through the casts that keep the low 32 bits.
  void add(llvm::Value* value, uint32_t factor, unsigned depth = 0);
};

}  // namespace plumbcl::compiler
