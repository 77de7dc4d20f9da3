// The steps from portable bitcode to what an executor starts from. prepare_kernel.cpp has their order; the file of
// each explains it.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/protocol/program.h"

namespace plumbcl::compiler {

// Private variables start as zero, but for arrays and for larger structs, which are mostly array: clearing those would
// cost time that the kernel did not ask for.
inline constexpr uint64_t kMaxZeroedBytes = 256;

// The kind of the metadata that compiler/instrument puts on instructions. Lowering keeps it.
inline constexpr llvm::StringLiteral kCheckerNote = "plumb.note";

// Gives the user's code a meaning where LLVM would give it none.
void defineBehaviour(llvm::Function& function);

// Lets vectors lie at any address that suits their elements.
void relaxAlignment(llvm::Function& function);

// Defines every declared symbol that the library has or can stand in for, and all that those need.
void linkBuiltins(llvm::Module& module);

// Says of each multiply-add whether it is fused. It may declare built-ins.
void decideContraction(llvm::Module& module, bool has_fma);

// Images, samplers, events, pipes and queues become pointers and integers.
void lowerOpaqueTypes(llvm::Module& module);

// The start of the name of a function that only changes the type of a handle.
inline constexpr llvm::StringLiteral kHandleConversion = "handle from ";

// Whether lowerOpaqueTypes() answers calls to this declaration.
bool convertsHandle(const llvm::Function& function);

void lowerPrintf(llvm::Module& module);

// Passes each packet of a pipe through a private variable. The runtime then never touches the user's memory, and the
// accesses to it are ordinary ones, to be optimised or checked.
void stagePackets(llvm::Module& module);

// Answers calls to these two.
void lowerServices(llvm::Module& module);
inline constexpr llvm::StringLiteral kPipeService = "__plumb_pipe_service";
inline constexpr llvm::StringLiteral kQueueService = "__plumb_queue_service";

// Answers the primitives that are the same for both executors.
void answerKernelQueries(llvm::Module& module, const protocol::KernelInfo& info);

// Returns the function that replaces `kernel`, with parameters as protocol::Passing has them.
llvm::Function& passBytesByAddress(llvm::Function& kernel, const protocol::KernelInfo& info);

// False when nothing is written through `pointer` or through any pointer derived from it.
bool mayWriteThrough(const llvm::Value& pointer);

}  // namespace plumbcl::compiler
