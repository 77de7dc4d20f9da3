// The compiler's view of kernel-lib/abi/primitives.h, and OpenCL's address spaces.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace plumbcl::compiler {

// As Clang numbers them for SPIR. The back end treats them all as one flat space.
enum AddressSpace : unsigned { kPrivate = 0, kGlobal = 1, kConstant = 2, kLocal = 3, kGeneric = 4 };

enum class Primitive {
  GlobalId,
  LocalId,
  GroupId,
  GlobalSize,
  LocalSize,
  EnqueuedLocalSize,
  NumGroups,
  GlobalOffset,
  WorkDim,
  Launch,
  Barrier,
  Stop,
  IsLocal,
  IsPrivate,
  MaxSubGroupSize,
  CollectiveMemory,
  SubGroupBallot,
  SubGroupShuffle,
  SubGroupBarrier,
};

std::optional<Primitive> primitiveNamed(llvm::StringRef name);

// The primitive that `value` is a call to.
std::optional<Primitive> calledPrimitive(const llvm::Value& value);

inline bool isBarrier(const llvm::Value& value) { return calledPrimitive(value) == Primitive::Barrier; }

// The literal operand of a call to one of the primitives that take a dimension.
unsigned dimensionOf(const llvm::Value& call);

llvm::CallInst* callPrimitive(llvm::IRBuilderBase& builder, Primitive primitive,
                              llvm::ArrayRef<llvm::Value*> operands = {});

// Gives the module's primitives the attributes that callPrimitive() would, in place of Clang's.
void describePrimitives(llvm::Module& module);

// Null when the module does not declare it.
llvm::Function* findPrimitive(const llvm::Module& module, Primitive primitive);

}  // namespace plumbcl::compiler
