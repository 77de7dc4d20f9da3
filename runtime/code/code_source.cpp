#include "runtime/code/code_source.h"

#include "compiler/protocol/check_table.h"
#include "kernel-lib/abi/launch.h"
#include "runtime/checker/kernel/executor.h"
#include "runtime/code/compiler.h"
#include "runtime/code/shared_object.h"
#include "runtime/code/target.h"
#include "runtime/error.h"
#include "runtime/log.h"
#include "runtime/profile.h"

namespace plumbcl::runtime {

using protocol::Executor;

namespace {

// The stored program keeps the usual size, so a binary suits every profile.
std::shared_ptr<const protocol::Program> withSubGroupSize(std::shared_ptr<const protocol::Program> program,
                                                          uint32_t size) {
  if (size == 0) size = profile().sub_group_size;
  if (size == kPlumbDefaultSubGroupSize) return program;
  auto changed = std::make_shared<protocol::Program>(*program);
  for (auto* kernels : {&changed->kernels, &changed->inner_kernels}) {
    for (protocol::KernelInfo& kernel : *kernels) {
      if (!kernel.requires_sub_group_size) kernel.sub_group_size = size;
    }
  }
  return changed;
}

// Machine code does not depend on the text, which PyOpenCL salts.
cache::Digest digestOf(const protocol::Program& program) {
  if (program.sources.empty()) return cache::digest(protocol::encode(program));
  protocol::Program bare = program;
  bare.sources.clear();
  return cache::digest(protocol::encode(bare));
}

}  // namespace

CodeSource::CodeSource(std::shared_ptr<const protocol::Program> program, protocol::RunOptions options, bool is_checked)
    : program_(withSubGroupSize(std::move(program), options.sub_group_size)),
      options_(std::move(options)),
      is_checked_(is_checked),
      target_(hostTarget(options_.instruction_set)),
      digest_(digestOf(*program_)) {
  if (program_->for_debugger || options_.freedoms.order) options_.executor = Executor::Reference;
  // The fast path runs a sub-group as one vector, and has none narrower than four.
  if (options_.sub_group_size == 1 || options_.sub_group_size == 2) options_.executor = Executor::Reference;
}

protocol::VariantSpec CodeSource::plainSpec(const protocol::KernelInfo& kernel, Executor executor) const {
  return {.kernel = kernel.name, .executor = executor, .target = target_, .freedoms = options_.freedoms};
}

Executor CodeSource::executorOf(const protocol::KernelInfo& kernel) const {
  // The initialiser runs once, so optimising it would only lose time.
  if (kernel.name == protocol::kInitialiserKernel) return Executor::Reference;
  const std::optional<Executor> checking = is_checked_ ? checkingExecutor(kernel.name) : std::nullopt;
  if (!checking) return options_.executor;
  return options_.executor == Executor::Reference ? Executor::Checked : *checking;
}

protocol::VariantSpec CodeSource::wantedSpec(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const {
  const Executor executor = executorOf(kernel);
  if (!isFastPath(executor)) return plainSpec(kernel, executor);
  protocol::VariantSpec spec{.kernel = kernel.name,
                             .executor = executor,
                             .target = target_,
                             .facts = facts,
                             .tuning = options_.tuning,
                             .freedoms = options_.freedoms};
  // Each lane of a vector has private memory of its own.
  constexpr uint64_t kMostPrivateBytesPerLane = uint64_t{4} << 20;
  if (spec.tuning.width == 0 && kernel.private_bytes > kMostPrivateBytesPerLane) spec.tuning.width = 1;
  return spec;
}

std::optional<MachineCode> CodeSource::find(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const {
  const protocol::VariantSpec spec = wantedSpec(kernel, facts);
  std::optional<protocol::Variant> variant = cachedVariant(variantKey(digest_, withToolSupport(spec, *program_)));
  if (!variant) return std::nullopt;
  MachineCode code = load(spec, std::move(*variant), "cache hit for");
  return code.function ? std::optional(std::move(code)) : std::nullopt;
}

MachineCode CodeSource::generate(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const {
  const protocol::VariantSpec spec = wantedSpec(kernel, facts);
  MachineCode code = generate(kernel, spec);
  if (code.function || spec.executor == Executor::Reference) return code;

  log(LogLevel::Error, "kernel " + kernel.name + " falls back to the slow reference executor: " + code.failure);
  MachineCode fallback;
  if (spec.executor == Executor::Guarded) fallback = generate(kernel, plainSpec(kernel, Executor::Checked));
  if (!fallback.function) fallback = generate(kernel, plainSpec(kernel, Executor::Reference));
  if (spec.executor != Executor::Optimised && !fallback.checks) {
    reportUnchecked("kernel " + kernel.name + " could not be compiled with its checks: " + code.failure);
  }
  fallback.failure = fallback.function ? code.failure : fallback.failure;
  fallback.may_pass = code.may_pass || (!fallback.function && fallback.may_pass);
  return fallback;
}

MachineCode CodeSource::generate(const protocol::KernelInfo& kernel, const protocol::VariantSpec& spec) const {
  // The other kernels' descriptions would make a large program's compile time quadratic.
  protocol::Program program{
      .bitcode = program_->bitcode, .variable_bytes = program_->variable_bytes, .for_debugger = program_->for_debugger};
  if (kernel.name != protocol::kInitialiserKernel) program.kernels.push_back(kernel);
  const protocol::VariantSpec asked = withToolSupport(spec, *program_);
  protocol::Reply reply = generateVariant(variantKey(digest_, asked), {std::move(program), asked});
  if (!reply.success) {
    return {.executor = spec.executor,
            .failure = reply.log.empty() ? "no reason given" : reply.log,
            .may_pass = !reply.cacheable};
  }
  if (!reply.log.empty()) log(LogLevel::Info, reply.log);
  return load(spec, std::move(reply.variant), "new code for");
}

MachineCode CodeSource::load(const protocol::VariantSpec& spec, protocol::Variant variant, const char* origin) const {
  const bool is_reference = !isFastPath(spec.executor);
  MachineCode code{.executor = spec.executor, .facts = spec.facts, .info = std::move(variant.info)};
  try {
    code.function = loadFunction(variant.shared_object, is_reference ? "plumb_reference" : "plumb_entry",
                                 program_->for_debugger || program_->has_debug_info);
  } catch (const Error& error) {
    code.failure = error.what();
    code.may_pass = true;
    return code;
  }
  if (spec.executor >= Executor::Guarded) {
    code.checks = std::make_shared<protocol::CheckTable>(
        protocol::decodeCheckTable(std::exchange(code.info.check_table, {})).value());
    code.program = program_;
  }
  if (logs(LogLevel::Info)) {
    const std::string how = spec.executor == Executor::Checked ? "all checks"
                            : is_reference                     ? "reference executor"
                                                               : "width " + std::to_string(code.info.width);
    log(LogLevel::Info, std::string(origin) + " kernel " + spec.kernel + ": " + how);
  }
  return code;
}

}  // namespace plumbcl::runtime
