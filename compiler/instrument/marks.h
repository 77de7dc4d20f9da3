// What the source says and lowering would lose, kept in the code as calls to markers and as notes on instructions.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace plumbcl::compiler {

enum class Marker {
  // (address, object): the address of a variable that is not private. Nothing can be folded through it.
  Object,
  // (declaration): endless uninitialised memory, from which a private variable is copied where it is declared. LLVM
  // then carries that into registers like any other value.
  Uninitialised,
  // (condition, SiteKind, bytes, left, right): a finding when the condition holds.
  Fault,
  // (value, SiteKind): it leaves the kernel.
  Output,
  // (variable): keeps it in memory.
  Pin,
  // (): the PlumbCheckedItem.
  Item,
};

llvm::CallInst* callMarker(llvm::IRBuilderBase& builder, Marker marker, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> operands = {});
bool isMarker(const llvm::Value& value, Marker marker);
llvm::SmallVector<llvm::CallInst*> findMarkers(llvm::Function& function, Marker marker);
uint64_t literalOperand(const llvm::Value& call, unsigned index);

struct Note {
  // The built-in that the instruction came from; empty in the user's code.
  llvm::StringRef builtin;
  // What an access's type asks for; zero leaves it to the instruction.
  unsigned alignment = 0;
  // As in protocol::CheckSite.
  bool is_output = false;
  bool is_async = false;
  bool reaches_other_groups = true;
  bool is_legacy = false;
  // Of a getelementptr: its index has bounds of its own.
  bool is_subscript = false;
  // Of an alloca: one more than its declaration's number.
  unsigned declaration = 0;
};

void setNote(llvm::Instruction& instruction, const Note& note);
Note noteOf(const llvm::Instruction& instruction);

void markAsUsers(llvm::Function& function);
bool isUsers(const llvm::Function& function);

}  // namespace plumbcl::compiler
