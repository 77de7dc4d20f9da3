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
  const std::string bitcode = runTranslator(request.spirv_translator, addLineScopes(request.source));
  auto module = parseBitcodeFile({bitcode, "program"}, context);
  if (!module) refuse("the SPIR-V module is invalid: " + toString(module.takeError()));
  requireValid(**module);
  return std::move(*module);
}

// Names are optional in SPIR-V, but logs and reports need something to call things by.
void nameTheNameless(Module& module) {
  LLVMContext& context = module.getContext();
  for (Function& function : module) {
    if (!function.hasName()) function.setName("unnamed");
    if (function.getCallingConv() != CallingConv::SPIR_KERNEL) continue;
    const MDNode* given = function.getMetadata("kernel_arg_name");
    const auto names = map_to_vector(seq(function.arg_size()), [&](size_t index) -> Metadata* {
      auto* name = given != nullptr ? cast<MDString>(given->getOperand(index)) : nullptr;
      return name != nullptr && name->getLength() != 0 ? name : MDString::get(context, "arg" + std::to_string(index));
    });
    function.setMetadata("kernel_arg_name", MDNode::get(context, names));
  }
}

}  // namespace

std::unique_ptr<Module> readSpirv(const protocol::CompileRequest& request, LLVMContext& context) {
  std::unique_ptr<Module> module = translate(request, context);
  module->setTargetTriple(Triple("spir64-unknown-unknown"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  // As for source, variables are described only under -g, and lines always.
  if (!request.options.debug_info) stripNonLineTableDebugInfo(*module);
  flattenDebugLocations(*module);

  nameTheNameless(*module);
  adoptKernels(*module, request.options);
  adoptAssertions(*module);
  for (Function& function : *module) adoptInstructions(function, request.options.math);
  avoidTheCLibrary(*module);
  adoptBuiltins(*module);
  return module;
}

}  // namespace plumbcl::compiler
