#include "compiler/remarks.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace plumbcl::compiler {

bool Remarks::enabled(StringRef pass) const { return !is_contained(disabled_, pass); }

void Remarks::applied(StringRef pass, const Instruction* where, const Twine& message) {
  add(pass, true, where, message);
}

void Remarks::missed(StringRef pass, const Instruction* where, const Twine& message) {
  add(pass, false, where, message);
}

void Remarks::add(StringRef pass, bool applied, const Instruction* where, const Twine& message) {
  const uint32_t line = where != nullptr && where->getDebugLoc() ? where->getDebugLoc().getLine() : 0;
  if (!seen_.insert((pass + ":" + Twine(line) + ":" + message).str()).second) return;
  remarks_.push_back({.pass = pass.str(), .applied = applied, .line = line, .message = message.str()});
}

}  // namespace plumbcl::compiler
