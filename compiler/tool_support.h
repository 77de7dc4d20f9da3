// What gdb, valgrind and perf need in order to speak of a kernel in its author's terms.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace plumbcl::compiler {

llvm::SmallSetVector<llvm::DIFile*, 2> filesNamed(const llvm::Module& module, llvm::StringRef name);

// Points the debug information at those of its files that are in the folder.
void findSourcesIn(llvm::Module& module, llvm::StringRef folder);

// Gives the entry's code the kernel's name. What is exported becomes a jump to it.
void nameEntryAfter(llvm::Module& module, llvm::StringRef kernel);

// With -g, shows the PlumbWorkItem that the function's last parameter points to as a variable, `work_item`.
void describeWorkItem(llvm::Function& function);

}  // namespace plumbcl::compiler
