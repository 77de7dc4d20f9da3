#include "compiler/frontend/program.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

#include "compiler/build_error.h"
#include "compiler/frontend/blocks.h"
#include "compiler/frontend/check.h"
#include "compiler/frontend/describe.h"
#include "compiler/frontend/lifetimes.h"
#include "compiler/frontend/source_texts.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/program_variables.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

std::string bitcodeOf(const Module& module) {
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

protocol::Program makeExecutable(Module& module) {
  // They only told the linker which of C++'s definitions go together.
  for (GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  Function* constructors = gatherConstructors(module);
  Function* finaliser = gatherDestructors(module);
  SmallVector<Function*> inner_kernels = separateBlocks(module);
  if (finaliser != nullptr) inner_kernels.push_back(finaliser);
  SmallVector<GlobalValue*> kernels;
  for (Function& function : module) {
    if (isKernel(function) && !is_contained(inner_kernels, &function)) kernels.push_back(&function);
  }
  append_range(kernels, inner_kernels);

  SmallVector<GlobalValue*> roots = kernels;
  if (constructors != nullptr) roots.push_back(constructors);
  // Besides saving work later, this gives the same bitcode to sources that differ only by something unused.
  keepReachable(module, roots);
  checkCalls(module);
  const ProgramVariables variables(module);
  protocol::Program program{.bitcode = bitcodeOf(module),
                            .variable_bytes = variables.bytes(),
                            .variable_alignment = variables.alignment().value()};
  program.has_constructors = constructors != nullptr;
  program.has_destructors = finaliser != nullptr;
  program.has_debug_info = builtWithDebugInfo(module);

  // The library is not part of a stored program, but what a kernel does depends on the built-ins that it calls.
  const auto names = map_to_vector(kernels, [](const GlobalValue* kernel) { return kernel->getName().str(); });
  hideDefinitions(module);
  linkBuiltins(module);
  checkAllDefined(module);
  KernelDescriber describer;
  for (const auto [kernel, name] : zip_equal(kernels, names)) {
    auto& list = is_contained(inner_kernels, kernel) ? program.inner_kernels : program.kernels;
    list.push_back(describer.describe(*cast<Function>(kernel), name));
  }
  return program;
}

}  // namespace

std::unique_ptr<Module> linkPrograms(ArrayRef<protocol::Program> programs, LLVMContext& context) {
  std::string errors;
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo* diagnostic, void* text) {
        raw_string_ostream stream(*static_cast<std::string*>(text));
        DiagnosticPrinterRawOStream printer(stream);
        if (diagnostic->getSeverity() == DS_Error) diagnostic->print(printer);
      },
      &errors);
  const auto read = [&](const protocol::Program& program) {
    std::unique_ptr<Module> module = orRefuse(parseBitcodeFile({program.bitcode, "program"}, context));
    renameLinkedFiles(*module, programs, &program - programs.data());
    return module;
  };
  if (programs.empty()) refuse("there is nothing to link");
  std::unique_ptr<Module> linked = read(programs.front());
  Linker linker(*linked);
  for (const protocol::Program& program : programs.drop_front()) {
    if (linker.linkInModule(read(program))) refuse(errors);
  }
  context.setDiagnosticHandlerCallBack(nullptr);
  return linked;
}

protocol::Program makeProgram(Module& module, protocol::ProgramKind kind) {
  if (kind == protocol::ProgramKind::Executable) return makeExecutable(module);
  return {.kind = kind, .bitcode = bitcodeOf(module)};
}

}  // namespace plumbcl::compiler
