#include "compiler/helper/developer.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <chrono>

#include "compiler/backend/emit.h"
#include "compiler/backend/shared_object.h"
#include "compiler/backend/target.h"
#include "compiler/build_error.h"
#include "compiler/helper/handler.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

enum class Output { Ir, Assembly, SharedObject, Portable };

struct CommandLine {
  cl::OptionCategory category{"PlumbCL options"};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE.cl or FILE.spv"), cl::cat(category)};
  cl::opt<std::string> kernel{cl::Positional, cl::Required, cl::desc("KERNEL"), cl::cat(category)};
  cl::list<unsigned> local{"local", cl::CommaSeparated, cl::desc("The local size; unknown by default"),
                           cl::cat(category)};
  cl::opt<unsigned> width{"width", cl::desc("Work-items per vector"), cl::cat(category)};
  cl::opt<std::string> options{"options", cl::desc("Build options, -plumbcl-* included"), cl::cat(category)};
  cl::opt<std::string> features{"features", cl::desc("CPU features in place of this one's: +avx2,+fma"),
                                cl::cat(category)};
  cl::opt<std::string> translator{"translator", cl::desc("The path of llvm-spirv, for a file that is SPIR-V"),
                                  cl::cat(category)};
  cl::opt<bool> times{"times", cl::desc("Print how long each step takes"), cl::cat(category)};
  cl::opt<Output> output{
      "emit", cl::desc("What to print"), cl::cat(category),
      cl::values(clEnumValN(Output::Ir, "ir", "The final IR"), clEnumValN(Output::Assembly, "asm", "Assembly"),
                 clEnumValN(Output::SharedObject, "so", "The shared object"),
                 clEnumValN(Output::Portable, "bitcode", "The first stage's bitcode"))};
};

class Stopwatch {
 public:
  explicit Stopwatch(bool print) : print_(print) {}

  void lap(StringRef step) {
    const auto now = std::chrono::steady_clock::now();
    if (print_) errs() << formatv("{0,8:f1} ms  {1}\n", std::chrono::duration<double>(now - last_).count() * 1e3, step);
    last_ = now;
  }

 private:
  bool print_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

protocol::Target thisCpu() {
  SubtargetFeatures features;
  for (const auto& [name, present] : sys::getHostCPUFeatures()) {
    if (present) features.AddFeature(name);
  }
  return {features.getString(), sys::getHostCPUName().str()};
}

protocol::VariantSpec specOf(const CommandLine& line, const protocol::RunOptions& run) {
  protocol::VariantSpec spec{
      .kernel = line.kernel, .executor = run.executor, .target = thisCpu(), .tuning = run.tuning};
  if (line.features.getNumOccurrences() != 0) spec.target.features = line.features;
  if (line.width != 0) spec.tuning.width = line.width;
  if (run.generic) return spec;
  spec.facts = {.no_global_offset = true, .small_range = true, .small_buffers = true, .disjoint_buffers = true};
  if (line.local.size() > 3) refuse("--local takes at most three sizes");
  if (!line.local.empty()) {
    spec.facts.local_size.fill(1);
    copy(line.local, spec.facts.local_size.begin());
  }
  return spec;
}

protocol::Program buildProgram(const CommandLine& line, const protocol::CompileOptions& options) {
  const std::string& path = line.file;
  const auto source = MemoryBuffer::getFileOrSTDIN(path);
  if (!source) refuse(path + ": " + source.getError().message());
  protocol::Reply reply = handle(protocol::CompileRequest{
      .source = (*source)->getBuffer().str(), .options = options, .spirv_translator = line.translator});
  if (!reply.success) throw BuildError(reply.log);
  errs() << reply.log;
  return std::move(reply.program);
}

void printRemarks(const protocol::VariantInfo& info) {
  errs() << formatv("width {0}, frame {1} + {2} per work-item\n", info.width, info.frame_bytes,
                    info.frame_bytes_per_item);
  for (const protocol::Remark& remark : info.remarks) {
    errs() << formatv("{0} {1}, line {2}: {3}\n", remark.applied ? "applied" : "missed ", remark.pass, remark.line,
                      remark.message);
  }
}

std::string compile(const CommandLine& line) {
  protocol::Options options;
  protocol::parseOptions(line.options, protocol::Stage::Compile, options);
  Stopwatch stopwatch(line.times);
  const protocol::Program program = buildProgram(line, options.compile);
  stopwatch.lap("first stage");
  if (line.output == Output::Portable) return program.bitcode;

  const protocol::VariantSpec spec = specOf(line, options.run);
  LLVMContext context;
  const std::unique_ptr<TargetMachine> machine = createTargetMachine(spec);
  const VariantModule variant = buildVariant(program, spec, *machine, context);
  stopwatch.lap("lowering and optimisation");
  printRemarks(variant.info);
  if (line.output == Output::Ir) return formatv("{0}", *variant.module);
  if (line.output == Output::Assembly) return emit(*variant.module, *machine, CodeGenFileType::AssemblyFile).bytes;

  const MachineCode code = emit(*variant.module, *machine, CodeGenFileType::ObjectFile);
  stopwatch.lap("code generation");
  std::string shared_object = linkSharedObject(code.bytes);
  stopwatch.lap("linking");
  return shared_object;
}

}  // namespace

int runForDeveloper(int argc, char** argv) {
  sys::PrintStackTraceOnErrorSignal(argv[0]);
  CommandLine line;
  cl::HideUnrelatedOptions(line.category);
  cl::ParseCommandLineOptions(argc, argv, "PlumbCL's compiler. LLVM's own options work too.\n");
  try {
    outs() << compile(line);
    return 0;
  } catch (const std::runtime_error& error) {
    errs() << StringRef(error.what()).rtrim() << '\n';
    return 1;
  }
}

}  // namespace plumbcl::compiler
