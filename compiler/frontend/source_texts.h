// The texts that a program carries for reports and debuggers, under the names that its debug information has.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "compiler/protocol/program.h"

namespace clang {
class SourceManager;
}

namespace plumbcl::compiler {

// All that a parse has read, but for our own headers.
std::vector<protocol::SourceFile> textsRead(const clang::SourceManager& sources);

// Every program's source is called program.cl. Where those of a link differ, the Nth's becomes program-N.cl.
std::vector<protocol::SourceFile> linkedTexts(llvm::ArrayRef<protocol::Program> programs);
// The same for the debug information of programs[index]. Modules of one context share their DIFiles, so this comes
// before the next is read.
void renameLinkedFiles(llvm::Module& module, llvm::ArrayRef<protocol::Program> programs, size_t index);

}  // namespace plumbcl::compiler
