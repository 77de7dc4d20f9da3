#include "compiler/llvm_passes.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

using namespace llvm;

namespace plumbcl::compiler {

struct LlvmPasses::Managers {
  Managers(TargetMachine& machine, LLVMContext& context)
      : instrumentation(context, /*DebugLogging=*/false),
        builder(&machine, {}, std::nullopt, &callbacks),
        no_library(machine.getTargetTriple()) {
    // For -print-after and -time-passes in the helper's developer mode.
    instrumentation.registerCallbacks(callbacks, &modules);
    // Kernels link with no C library, so no pass may assume or introduce a call into one.
    no_library.disableAllFunctions();
    functions.registerPass([&] { return TargetLibraryAnalysis(no_library); });
    // Whole-module alias analysis would conclude that a barrier cannot change a local variable.
    functions.registerPass([&] {
      AAManager aliases;
      cantFail(builder.parseAAPipeline(aliases, "basic-aa,scoped-noalias-aa"));
      return aliases;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graphs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graphs, modules);
  }

  void forget() {
    loops.clear();
    functions.clear();
    call_graphs.clear();
    modules.clear();
  }

  PassInstrumentationCallbacks callbacks;
  StandardInstrumentations instrumentation;
  PassBuilder builder;
  TargetLibraryInfoImpl no_library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graphs;
  ModuleAnalysisManager modules;
};

LlvmPasses::LlvmPasses(TargetMachine& machine, LLVMContext& context)
    : managers_(std::make_unique<Managers>(machine, context)) {}

LlvmPasses::~LlvmPasses() = default;

void LlvmPasses::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  if (Error error = managers_->builder.parsePassPipeline(passes, pipeline)) reportFatalInternalError(std::move(error));
  passes.run(function, managers_->functions);
  managers_->forget();
}

void LlvmPasses::run(Module& module, StringRef pipeline) {
  ModulePassManager passes;
  if (Error error = managers_->builder.parsePassPipeline(passes, pipeline)) reportFatalInternalError(std::move(error));
  passes.run(module, managers_->modules);
  managers_->forget();
}

void LlvmPasses::withLoops(Function& function, function_ref<void(LoopInfo&, ScalarEvolution&)> action) {
  action(managers_->functions.getResult<LoopAnalysis>(function),
         managers_->functions.getResult<ScalarEvolutionAnalysis>(function));
  managers_->forget();
}

}  // namespace plumbcl::compiler
