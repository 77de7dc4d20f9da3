// The parameters through which a work-item's code gets all that it needs. The kernel and its regions share them.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/primitives.h"
#include "kernel-lib/abi/launch.h"

namespace plumbcl::compiler {

struct Input {
  enum class Kind {
    // `index` is the kernel argument's number.
    Argument,
    // The answer of `query`; `index` is its dimension. IsLocal and IsPrivate have kBounds inputs each: the start and
    // the size of two ranges of addresses.
    Query,
    // `index` is the offset in the frame.
    LocalVariable,
    // The tables of Signature::tallies, which outlive a group.
    Tallies,
    // Storage that has `Slots` copies of something, of which the work-item owns number `Slot`. It starts
    // `index * Slots` bytes after the local variables.
    PrivateVariable,
    SavedValues,
    Slot,
    Slots,
    // Values that the whole group shares across a barrier. Every work-item of a region must read the old ones, so
    // the new ones go to a second copy.
    SharedBefore,
    SharedAfter,
  };

  Kind kind = Kind::Argument;
  uint64_t index = 0;
  Primitive query = Primitive::Launch;
  // Of one copy of a private variable.
  uint64_t bytes = 0;

  static constexpr unsigned kBounds = 4;

  static Input of(Primitive query, unsigned dimension = 0) { return {Kind::Query, dimension, query}; }
  bool asks(Primitive primitive) const { return kind == Kind::Query && query == primitive; }
  bool isPerItem() const { return asks(Primitive::LocalId) || asks(Primitive::GlobalId) || kind == Kind::Slot; }
  bool operator==(const Input&) const = default;
};

// A worker's own copy of the start of a buffer that the kernel only accumulates into.
struct Tally {
  unsigned argument = 0;
  llvm::AtomicRMWInst::BinOp operation = llvm::AtomicRMWInst::Add;
  // What an element holds until something is added to it.
  llvm::Constant* neutral = nullptr;
  uint64_t elements = 0;
  // In the frame.
  uint64_t offset = 0;
};

struct Signature {
  llvm::SmallVector<Input, 0> inputs;
  llvm::SmallVector<Tally, 0> tallies;
  // The frame holds the local variables and then per-item storage, of which the saved values come last.
  uint64_t local_bytes = 0;
  uint64_t bytes_per_slot = 0;
  // Of the frame and of its per-item storage. A variable may ask for more than the runtime gives.
  llvm::Align alignment{kPlumbAlignment};

  llvm::Argument* find(llvm::Function& function, const Input& input) const {
    return function.getArg(llvm::find(inputs, input) - inputs.begin());
  }
  llvm::Argument* find(llvm::Function& function, Input::Kind kind) const {
    return function.getArg(find_if(inputs, [&](const Input& input) { return input.kind == kind; }) - inputs.begin());
  }
};

}  // namespace plumbcl::compiler
