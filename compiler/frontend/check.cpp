#include "compiler/frontend/check.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/build_error.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

std::string quoted(const GlobalValue& symbol) { return "'" + demangle(symbol.getName()) + "'"; }

std::string undefined(const GlobalValue& symbol) {
  // Uses are listed latest first.
  const Value* first_use = &symbol;
  for (const User* user : symbol.users()) first_use = user;
  return errorAt(*first_use, (isa<Function>(symbol) ? "function " : "variable ") + quoted(symbol) + " is not defined");
}

class CallChecker {
 public:
  void check(const Function& function) {
    if (!seen_.insert(&function).second) return;
    active_.insert(&function);
    for (const Instruction& instruction : instructions(function)) {
      if (const auto* call = dyn_cast<CallBase>(&instruction)) check(*call);
    }
    active_.erase(&function);
  }

  const std::string& errors() const { return errors_; }

 private:
  void check(const CallBase& call) {
    const auto* callee = dyn_cast<Function>(call.getCalledOperand());
    if (call.isInlineAsm()) {
      errors_ += errorAt(call, "inline assembly is not supported");
    } else if (callee == nullptr) {
      errors_ += errorAt(call, "calls through pointers are not supported");
    } else if (callee->getFunctionType() != call.getFunctionType()) {
      errors_ += errorAt(call, "the call to " + quoted(*callee) + " does not match its definition");
    } else if (active_.contains(callee)) {
      errors_ += errorAt(call, "the call to " + quoted(*callee) + " is recursive, and OpenCL allows no recursion");
    } else if (callee->isDeclaration() && callee->getName().contains("__plumb_")) {
      errors_ += errorAt(call, "function " + quoted(*callee) + " is not defined");
    } else {
      check(*callee);
    }
  }

  SmallPtrSet<const Function*, 16> seen_;
  SmallPtrSet<const Function*, 16> active_;
  std::string errors_;
};

bool isLoweredLater(const Function& function) {
  return function.isIntrinsic() || function.getName() == "printf" || primitiveNamed(function.getName()) ||
         convertsHandle(function) || is_contained({kPipeService, kQueueService}, function.getName());
}

}  // namespace

std::string errorAt(const Value& where, const Twine& message) {
  std::string place;
  if (const auto* instruction = dyn_cast<Instruction>(&where); instruction != nullptr && instruction->getDebugLoc()) {
    const DILocation& location = *instruction->getDebugLoc();
    place = formatv("{0}:{1}:{2}: ", location.getFilename(), location.getLine(), location.getColumn());
  } else if (const auto* function = dyn_cast<Function>(&where);
             function != nullptr && function->getSubprogram() != nullptr) {
    place = formatv("{0}:{1}: ", function->getSubprogram()->getFilename(), function->getSubprogram()->getLine());
  }
  return (place + "error: " + message + "\n").str();
}

void checkCalls(Module& module) {
  CallChecker checker;
  for (const Function& function : module) checker.check(function);
  if (!checker.errors().empty()) throw BuildError(checker.errors());
}

void checkAllDefined(Module& module) {
  std::string errors;
  for (const GlobalValue& symbol : module.global_values()) {
    const auto* function = dyn_cast<Function>(&symbol);
    if (symbol.isDeclaration() && (function == nullptr || !isLoweredLater(*function))) errors += undefined(symbol);
  }
  if (!errors.empty()) throw BuildError(errors);
}

}  // namespace plumbcl::compiler
