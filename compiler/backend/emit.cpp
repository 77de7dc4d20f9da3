#include "compiler/backend/emit.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>

#include "compiler/backend/long_blocks.h"
#include "compiler/build_error.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// What a frame's size leaves out: the return address, realignment and the red zone.
constexpr uint64_t kFrameSlack = 512;

struct Listener final : DiagnosticHandler {
  std::string errors;
  uint64_t stack_bytes = kFrameSlack;

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (const auto* frame = dyn_cast<DiagnosticInfoStackSize>(&diagnostic)) {
      // Nothing recurses, so no chain of calls is deeper than all frames together.
      stack_bytes += frame->getStackSize() + kFrameSlack;
    } else if (diagnostic.getSeverity() == DS_Error) {
      raw_string_ostream stream(errors);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer);
    }
    return true;
  }
};

void verify(const Module& module) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(module, &stream)) refuse("the compiler produced malformed code:\n" + faults.substr(0, 4096));
}

}  // namespace

MachineCode emit(Module& module, TargetMachine& machine, CodeGenFileType type) {
  verify(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // The warning is the only way to learn a frame's size.
    function.addFnAttr("warn-stack-size", "0");
    // A large frame must not step over a guard page.
    function.addFnAttr("probe-stack", "inline-asm");
    cutLongBlocks(function);
  }
  auto owned_listener = std::make_unique<Listener>();
  const Listener& listener = *owned_listener;
  module.getContext().setDiagnosticHandler(std::move(owned_listener));

  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) refuse("the back end cannot write such a file");
  passes.run(module);
  if (!listener.errors.empty()) refuse(listener.errors);
  return {std::string(bytes), listener.stack_bytes};
}

}  // namespace plumbcl::compiler
