// Rewrites addresses into small objects as a root, a 32-bit index and a constant.
//
//   p = tile + (long)(y * 16 + x + 1);  ... *p      =>      ((float*)tile + (y * 16 + x)) + 4 bytes
//
// Integers wrap, so `(long)(x + 1)` in consecutive lanes need not be consecutive. But an access is inside its object,
// and when that is under 2 GiB the low 32 bits of the offset say where. In those bits extensions vanish and the
// arithmetic is exactly affine. Gathers get 32-bit indices, pointer phis become integer phis, and neighbouring
// accesses come to share one address. Afterwards a getelementptr has a 32-bit index only if it was made here.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace plumbcl::compiler {

// Declares that a parameter, or a load that restores a pointer, points into an object under protocol::kSmallLimit.
void markSmallRoot(llvm::Value& pointer);
bool pointsIntoSmallObject(const llvm::Value& pointer);

// Declares that a parameter points to arrays with an element for each slot, and so for each lane of a partial vector.
void markSlotArrays(llvm::Argument& pointer);
// Whether the `bytes` around a valid access are this thread's own, so that inactive lanes may read and rewrite them.
bool hasMargin(const llvm::Value& pointer, uint64_t bytes);

void rootAddresses(llvm::Function& function);

// root + index * scale + offset.
struct RootedAddress {
  llvm::Value* root;
  llvm::Value* index;
  uint64_t scale;
  int64_t offset;
};
std::optional<RootedAddress> matchRootedAddress(llvm::Value& pointer, const llvm::DataLayout& layout);

// The operand that a load, store or atomic instruction accesses; null for any other.
llvm::Use* accessedPointer(llvm::Instruction& instruction);

// Whether the instruction accesses memory through a pointer that is not plainly derived from a parameter or a constant.
bool followsUnknownPointer(llvm::Instruction& instruction);

// The instructions that access memory through `root`, or nothing when its address goes anywhere else.
std::optional<llvm::SmallVector<llvm::Instruction*>> findAllAccesses(llvm::Value& root);

}  // namespace plumbcl::compiler
