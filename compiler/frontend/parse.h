// From OpenCL C to a portable module, with Clang.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>
#include <vector>

#include "compiler/protocol/messages.h"

namespace plumbcl::compiler {

struct Parsed {
  // Null after an error. It is for spir64, unoptimised, and only declares the built-ins.
  std::unique_ptr<llvm::Module> module;
  std::string log;
  std::vector<protocol::HeaderUse> headers;
  // As Program::sources.
  std::vector<protocol::SourceFile> sources;
  // Whether the same request and headers would give the same result.
  bool repeatable = true;
};

// Builds the tables that every parse needs. Optional.
void initialiseParser();

Parsed parse(const protocol::CompileRequest& request, llvm::LLVMContext& context);

}  // namespace plumbcl::compiler
