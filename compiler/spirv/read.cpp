#include "compiler/spirv/read.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

#include "compiler/build_error.h"
#include "compiler/frontend/normalise.h"
#include "compiler/protocol/spirv.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// The translator passes on much that is invalid, such as an operand of the wrong type.
void requireValid(Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  bool has_broken_debug_info = false;
  if (verifyModule(module, &stream, &has_broken_debug_info)) {
    refuse("the SPIR-V module is invalid: " + StringRef(problems).split('\n').first);
  }
  if (has_broken_debug_info) StripDebugInfo(module);
}

std::unique_ptr<Module> translate(const protocol::CompileRequest& request, LLVMContext& context) {
  if (!protocol::isSpirv(request.source)) refuse("this is no SPIR-V module");
  if (const std::string defect = protocol::findSpirvDefect(request.source); !defect.empty()) {
    refuse("the SPIR-V module " + defect);
  }
  const std::string bitcode = runTranslator(request.spirv_translator, request.source);
  auto module = parseBitcodeFile({bitcode, "program"}, context);
  if (!module) refuse("the SPIR-V module is invalid: " + toString(module.takeError()));
  requireValid(**module);
  return std::move(*module);
}

}  // namespace

std::unique_ptr<Module> readSpirv(const protocol::CompileRequest& request, LLVMContext& context) {
  std::unique_ptr<Module> module = translate(request, context);
  module->setTargetTriple(Triple("spir64-unknown-unknown"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  // As for source, variables are described only under -g, and lines always.
  if (!request.options.debug_info) stripNonLineTableDebugInfo(*module);
  flattenDebugLocations(*module);

  adoptKernels(*module, request.options);
  adoptAssertions(*module);
  for (Function& function : *module) adoptInstructions(function, request.options.math);
  avoidTheCLibrary(*module);
  adoptBuiltins(*module);
  return module;
}

}  // namespace plumbcl::compiler
