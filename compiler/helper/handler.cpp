#include "compiler/helper/handler.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/BuryPointer.h>

#include "compiler/backend/emit.h"
#include "compiler/backend/shared_object.h"
#include "compiler/backend/target.h"
#include "compiler/build_error.h"
#include "compiler/fast_path.h"
#include "compiler/frontend/parse.h"
#include "compiler/frontend/program.h"
#include "compiler/frontend/source_texts.h"
#include "compiler/instrument/instrument.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/prepare_kernel.h"
#include "compiler/reference/reference.h"
#include "compiler/spirv/read.h"
#include "compiler/tool_support.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

void answer(const protocol::CompileRequest& request, LLVMContext& context, protocol::Reply& reply) {
  Parsed parsed =
      request.spirv_translator.empty() ? parse(request, context) : Parsed{.module = readSpirv(request, context)};
  reply.log = std::move(parsed.log);
  reply.headers = std::move(parsed.headers);
  reply.cacheable = parsed.repeatable;
  if (parsed.module == nullptr) return;
  using enum protocol::ProgramKind;
  reply.program = makeProgram(*parsed.module, request.make_executable ? Executable : Object);
  reply.program.for_debugger = request.options.debug_info && request.options.opt_disable;
  reply.program.sources = std::move(parsed.sources);
  reply.success = true;
  BuryPointer(std::move(parsed.module));
}

void answer(const protocol::LinkRequest& request, LLVMContext& context, protocol::Reply& reply) {
  using enum protocol::ProgramKind;
  reply.program =
      makeProgram(*linkPrograms(request.programs, context), request.options.create_library ? Library : Executable);
  reply.program.for_debugger = any_of(request.programs, [](const auto& program) { return program.for_debugger; });
  reply.program.sources = linkedTexts(request.programs);
  reply.success = true;
}

void answer(const protocol::GenerateRequest& request, LLVMContext& context, protocol::Reply& reply) {
  std::unique_ptr<TargetMachine> machine = createTargetMachine(request.spec);
  VariantModule variant = buildVariant(request.program, request.spec, *machine, context);
  nameEntryAfter(*variant.module, request.spec.kernel);
  if (!request.spec.source_folder.empty()) findSourcesIn(*variant.module, request.spec.source_folder);
  const MachineCode code = emit(*variant.module, *machine, CodeGenFileType::ObjectFile);
  variant.info.stack_bytes = code.stack_bytes;
  reply.variant = {std::move(variant.info), linkSharedObject(code.bytes)};
  reply.success = true;
  BuryPointer(std::move(variant.module));
  BuryPointer(std::move(machine));
}

const protocol::KernelInfo& findKernel(const protocol::Program& program, const std::string& name) {
  static const protocol::KernelInfo initialiser{.name = protocol::kInitialiserKernel, .sub_group_size = 1};
  if (name == initialiser.name) return initialiser;
  const auto found = std::ranges::find(program.kernels, name, &protocol::KernelInfo::name);
  if (found == program.kernels.end()) refuse("the program has no kernel '" + name + "'");
  return *found;
}

}  // namespace

VariantModule buildVariant(const protocol::Program& program, const protocol::VariantSpec& spec, TargetMachine& machine,
                           LLVMContext& context) {
  const protocol::KernelInfo& info = findKernel(program, spec.kernel);
  std::optional<Instrumenter> checks;
  if (spec.executor >= protocol::Executor::Guarded) checks.emplace(program, info, spec, machine, context);
  auto [module, kernel, freedoms] = prepareKernel(program, info, spec, machine, context, [&](Function& source) {
    if (checks) checks->markSource(source);
  });
  const bool keep_lines = spec.keep_lines || builtWithDebugInfo(*module);
  protocol::VariantInfo variant;
  if (checks) {
    variant = checks->build(*kernel);
  } else if (spec.executor == protocol::Executor::Reference) {
    variant = buildReference(*kernel, spec.freedoms.order);
  } else {
    if (keep_lines) stripNonLineTableDebugInfo(*module);
    variant = buildFastPath(*kernel, info, spec, machine);
  }
  append_range(variant.remarks, freedoms);
  // Without -g, lines were only there for remarks.
  if (!keep_lines) StripDebugInfo(*module);
  for (Function& function : *module) tuneFor(function, spec.target);
  return {std::move(module), std::move(variant)};
}

protocol::Reply handle(const protocol::Request& request) {
  auto* context = new LLVMContext;
  BuryPointer(context);
  context->setDiscardValueNames(true);
  protocol::Reply reply;
  try {
    std::visit([&](const auto& specific) { answer(specific, *context, reply); }, request);
  } catch (const BuildError& error) {
    reply.log += error.what();
  }
  return reply;
}

}  // namespace plumbcl::compiler
