#include "runtime/program.h"

#include <algorithm>
#include <mutex>

#include "runtime/code/compiler.h"
#include "runtime/settings.h"
#include "runtime/spirv/translator.h"
#include "runtime/version.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

using protocol::ProgramKind;
using protocol::Stage;

// One for all programs, so that a fork cannot leave one locked. It is never held while anything is compiled.
scheduler::GlobalMutex builds_mutex;

protocol::Options parseWithEnvironment(const std::string& text, Stage stage) {
  protocol::Options options;
  options.compile.device_version = isOpenCl31() ? 310 : 300;
  protocol::parseOptions(text, stage, options);
  try {
    // They are meant for whole builds, so a link ignores those that are not about running.
    protocol::parseOptions(settings().options, Stage::Compile, options);
  } catch (const protocol::InvalidOptions& error) {
    throw protocol::InvalidOptions(std::string("in PLUMBCL_OPTIONS, ") + error.what());
  }
  return options;
}

bool isLinkable(const Build& build) { return build.binary && build.binary->kind != ProgramKind::Executable; }

void finishBuild(Build& build, protocol::Reply reply, const protocol::RunOptions& run_options) {
  build.log = std::move(reply.log);
  build.status = reply.success ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  if (!reply.success) return;
  build.binary = std::make_shared<const protocol::Program>(std::move(reply.program));
  if (build.binary->kind == ProgramKind::Executable) {
    build.executable = std::make_shared<Executable>(build.binary, run_options, build.device->isDebug());
  }
}

// Devices that start from the same inputs share one compilation and, if they check alike, its machine code.
void shareBuild(Build& build, const Build& model, const protocol::RunOptions& run_options) {
  build.log = model.log;
  build.status = model.status;
  build.binary = model.binary;
  if (!model.executable) return;
  const bool is_checked = build.device->isDebug();
  build.executable = is_checked == model.device->isDebug()
                         ? std::make_shared<Executable>(*model.executable)
                         : std::make_shared<Executable>(build.binary, run_options, is_checked);
}

}  // namespace

Program::Program(Ref<Context> context, Origin origin, std::vector<Build> builds, std::string text)
    : ContextObject(std::move(context)), origin_(origin), text_(std::move(text)), builds_(std::move(builds)) {
  for (const Build& build : builds_) devices_.push_back(build.device);
}

size_t Program::indexOf(const Device& device) const {
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    const auto found = std::ranges::find(devices_, candidate, &Ref<Device>::get);
    if (found != devices_.end()) return found - devices_.begin();
  }
  fail(CL_INVALID_DEVICE, "the device is not one of the program's");
}

std::vector<Build> Program::builds() const {
  const std::lock_guard lock(builds_mutex);
  return builds_;
}

Build Program::buildFor(const Device& device) const {
  const size_t index = indexOf(device);
  const std::lock_guard lock(builds_mutex);
  // A sub-device that has no build of its own uses its parent's.
  for (const Device* candidate = &device; candidate != nullptr; candidate = candidate->parent()) {
    for (const Build& build : builds_) {
      if (build.device.get() == candidate && (build.status != CL_BUILD_NONE || build.binary)) return build;
    }
  }
  return builds_[index];
}

void Program::requireRebuildable() const {
  require(attachments_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  require(std::ranges::find(builds_, CL_BUILD_IN_PROGRESS, &Build::status) == builds_.end(), CL_INVALID_OPERATION,
          "the program is already being built");
}

// Options that are refused leave their reason in the log, where people look, and undo no earlier build.
protocol::Options Program::parse(const Devices& devices, const std::string& options, Stage stage, cl_int code) {
  try {
    protocol::Options parsed = parseWithEnvironment(options, stage);
    parsed.compile.for_debug_device = std::ranges::any_of(devices, &Device::isDebug);
    return parsed;
  } catch (const protocol::InvalidOptions& error) {
    const std::lock_guard lock(builds_mutex);
    requireRebuildable();
    for (const Ref<Device>& device : devices) {
      Build& build = builds_[indexOf(*device)];
      build.log = std::string("error: ") + error.what() + '\n';
      if (build.status != CL_BUILD_SUCCESS) build.status = CL_BUILD_ERROR;
    }
    fail(code, error.what());
  }
}

bool Program::run(const Devices& devices, const std::string& options, const protocol::RunOptions& run_options,
                  const Step& step) {
  std::vector<size_t> indices;
  std::vector<Build> results;
  {
    const std::lock_guard lock(builds_mutex);
    requireRebuildable();
    for (const Ref<Device>& device : devices) {
      const Build& build = builds_[indices.emplace_back(indexOf(*device))];
      results.push_back({.device = build.device,
                         .status = CL_BUILD_ERROR,
                         .options = options,
                         .binary = origin_ == Origin::Binary ? build.binary : nullptr});
    }
    for (const size_t index : indices) builds_[index].status = CL_BUILD_IN_PROGRESS;
  }

  // Swapping cannot fail, so no build stays in progress.
  const auto commit = [&] {
    const std::lock_guard lock(builds_mutex);
    for (size_t i = 0; i < results.size(); ++i) std::swap(builds_[indices[i]], results[i]);
  };
  bool success = true;
  try {
    for (Build& result : results) {
      if (isCompilable() && &result != &results.front()) {
        shareBuild(result, results.front(), run_options);
      } else {
        finishBuild(result, step(result), run_options);
      }
      success &= result.status == CL_BUILD_SUCCESS;
    }
  } catch (...) {
    commit();
    throw;
  }
  commit();
  return success;
}

void Program::specialise(uint32_t spec_id, uint64_t bits) {
  const std::lock_guard lock(builds_mutex);
  specialisations_[spec_id] = bits;
}

protocol::Reply Program::compileText(protocol::CompileRequest request) const {
  if (origin_ == Origin::Il) {
    std::unique_lock lock(builds_mutex);
    const protocol::Specialisations values = specialisations_;
    lock.unlock();
    request.source = protocol::specialise(text_, values);
    request.spirv_translator = spirvTranslator();
  } else {
    request.source = text_;
  }
  return compileSource(std::move(request));
}

bool Program::build(const Devices& devices, const std::string& options) {
  require(origin_ != Origin::Link, CL_INVALID_OPERATION, "a program from clLinkProgram cannot be built");
  const protocol::Options parsed = parse(devices, options, Stage::Compile, CL_INVALID_BUILD_OPTIONS);
  return run(devices, options, parsed.run, [&](const Build& before) -> protocol::Reply {
    if (isCompilable()) return compileText({.options = parsed.compile});
    if (isLinkable(before))
      return linkPrograms({.programs = {*before.binary}, .options = {.math = parsed.compile.math}});
    return {.success = true, .program = *before.binary};
  });
}

bool Program::compile(const Devices& devices, const std::string& options,
                      std::vector<protocol::EmbeddedHeader> headers) {
  require(isCompilable(), CL_INVALID_OPERATION, "the program has neither source nor SPIR-V");
  const protocol::Options parsed = parse(devices, options, Stage::Compile, CL_INVALID_COMPILER_OPTIONS);
  return run(devices, options, parsed.run, [&](const Build&) {
    return compileText({.options = parsed.compile, .headers = std::move(headers), .make_executable = false});
  });
}

bool Program::link(std::span<const Ref<Program>> inputs, const std::string& options) {
  const protocol::Options parsed = parse(devices_, options, Stage::Link, CL_INVALID_LINKER_OPTIONS);
  const auto linkableFor = [&](const Device& device) {
    std::vector<protocol::Program> programs;
    for (const Ref<Program>& input : inputs) {
      const bool has_device =
          std::ranges::any_of(input->devices(), [&](const Ref<Device>& own) { return device.isPartOf(*own); });
      const Build build = has_device ? input->buildFor(device) : Build{};
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input program is still being compiled");
      if (isLinkable(build)) programs.push_back(*build.binary);
    }
    require(programs.empty() || programs.size() == inputs.size(), CL_INVALID_OPERATION,
            "some input programs are not compiled objects or libraries");
    return programs;
  };

  // The specification skips a device for which no input is compiled.
  Devices devices = devices_;
  std::erase_if(devices, [&](const Ref<Device>& device) { return linkableFor(*device).empty(); });
  require(!devices.empty(), CL_INVALID_OPERATION, "no input program is a compiled object or a library");
  return run(devices, options, parsed.run, [&](const Build& before) {
    return linkPrograms({.programs = linkableFor(*before.device), .options = parsed.link});
  });
}

Program::Attachment::Attachment(Ref<Program> program) : program_(std::move(program)) {
  const std::lock_guard lock(builds_mutex);
  const std::vector<Build>& builds = program_->builds_;
  require(std::ranges::find(builds, CL_BUILD_IN_PROGRESS, &Build::status) == builds.end(),
          CL_INVALID_PROGRAM_EXECUTABLE, "the program is still being built");
  require(std::ranges::any_of(builds, [](const Build& build) { return build.executable != nullptr; }),
          CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
  ++program_->attachments_;
}

Program::Attachment::~Attachment() {
  const std::lock_guard lock(builds_mutex);
  --program_->attachments_;
}

}  // namespace plumbcl::runtime
