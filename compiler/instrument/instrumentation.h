// What the passes that instrument one kernel share: the table that they fill, and the way to call the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstddef>

#include "compiler/llvm_passes.h"
#include "compiler/protocol/check_table.h"
#include "compiler/protocol/program.h"
#include "kernel-lib/abi/checks.h"

namespace plumbcl::compiler {

struct Instrumentation {
  const protocol::KernelInfo& kernel;
  LlvmPasses& passes;
  // Otherwise only bounds are checked.
  bool checks_all = true;
  // Variables with debug information stay in memory, for a debugger.
  bool keeps_variables = false;
  // Otherwise some of the code has been optimised, so its loops may not be the source's.
  bool is_as_written = true;

  protocol::CheckTable table{.objects = {{}, {}, {}}};
  // The user's private variables. Few become objects of the table.
  std::vector<protocol::CheckedObject> declarations;

  unsigned addObject(protocol::CheckedObject object);
  // Returns its number, as an i32. The instruction gives the place, and what its note says.
  llvm::ConstantInt* addSite(const llvm::Instruction& instruction, protocol::CheckSite site);
};

protocol::CodePlace placeOf(const llvm::DILocation* location);

llvm::Value* checkedLaunch(llvm::IRBuilderBase& builder);
llvm::Value* checkedItem(llvm::IRBuilderBase& builder);

// Calls a function of the PlumbCheckedLaunch. `result` is null for void.
llvm::CallInst* callChecker(llvm::IRBuilderBase& builder, size_t field, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments);
#define PLUMBCL_CHECKER(function) offsetof(PlumbCheckedLaunch, function)

void appendGlobalId(llvm::IRBuilderBase& builder, llvm::SmallVectorImpl<llvm::Value*>& arguments);

// Emits `condition ? usual() : rare()` in the middle of a block, for lists of values that may be empty.
using Emit = llvm::function_ref<llvm::SmallVector<llvm::Value*, 1>()>;
llvm::SmallVector<llvm::Value*, 1> insertChoice(llvm::IRBuilderBase& builder, llvm::Value* condition, Emit usual,
                                                Emit rare);
void insertRarely(llvm::IRBuilderBase& builder, llvm::Value* condition, llvm::function_ref<void()> body);

// A finding when the condition holds. The operands are for its message.
void markFault(llvm::IRBuilderBase& builder, llvm::Value* condition, protocol::SiteKind kind, llvm::Value* left,
               llvm::Value* right, unsigned bits = 64);

// Whether `bytes` at `offset` lie within `extent`.
llvm::Value* fitsIn(llvm::IRBuilderBase& builder, llvm::Value* offset, llvm::Value* bytes, llvm::Value* extent);

}  // namespace plumbcl::compiler
