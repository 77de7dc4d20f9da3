#include "tools/judge/rebuild.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tools/capture/options.h"

namespace plumbcl::judge {
namespace {

constexpr const char* kMacroHeader = "plumbcl-vendor-macros.h";
constexpr std::string_view kLanguageMacro = "__OPENCL_C_VERSION__";

// Options come too early to change what the language's own header defines.
std::string macroDirectives(const capture::Unit& unit) {
  std::string text;
  for (const auto& [name, value] : unit.macros) {
    if (name == kLanguageMacro) continue;
    text += fmt::format("#undef {}\n", name);
    if (value) text += fmt::format("#define {} {}\n", name, *value);
  }
  return text;
}

// Vendors differ in the version that they default to.
std::string languageOption(const capture::Unit& unit) {
  const auto macro = std::ranges::find(unit.macros, kLanguageMacro, &capture::Macro::name);
  if (macro == unit.macros.end() || macro->value.value_or("").size() != 3) return "";
  return fmt::format("-cl-std=CL{}.{}", (*macro->value)[0], (*macro->value)[1]);
}

std::string firstError(const std::string& log) {
  const size_t error = log.find("error");
  const size_t start = error == std::string::npos ? 0 : log.rfind('\n', error) + 1;
  return log.substr(start, log.find('\n', start) - start);
}

}  // namespace

std::string nameOfUnit(const capture::Program& program, size_t index) {
  return program.units.size() == 1 ? "program.cl" : fmt::format("program{}.cl", index + 1);
}

Rebuild::Rebuild(const Session& session, const capture::Launch& launch)
    : session_(session), program_(*launch.program), vendor_(*launch.device) {
  try {
    compileAll();
  } catch (const std::runtime_error&) {
    lacks_macros_ = true;
    compileAll();
  }
}

void Rebuild::compileAll() {
  objects_.clear();
  for (const capture::Unit& unit : program_.units)
    objects_.push_back(compile(unit, nameOfUnit(program_, objects_.size())));
  // The macros may also have selected a function that only the vendor has.
  clReleaseProgram(link(""));
}

cl_program Rebuild::fromSource(const std::string& text) const {
  const char* start = text.c_str();
  const size_t size = text.size();
  return made("clCreateProgramWithSource", clCreateProgramWithSource, session_.context, 1, &start, &size);
}

cl_program Rebuild::create(const capture::Unit& unit, const std::string& prefix) const {
  // A byte-order mark is allowed only at the very start.
  if (unit.il.empty()) return fromSource(prefix + unit.source.substr(unit.source.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  cl_program program =
      made("clCreateProgramWithIL", clCreateProgramWithIL, session_.context, unit.il.data(), unit.il.size());
  for (const auto& [id, bytes] : unit.constants) {
    check(clSetProgramSpecializationConstant(program, id, bytes.size(), bytes.data()),
          "clSetProgramSpecializationConstant");
  }
  return program;
}

std::string Rebuild::usable(const std::string& options) const {
  std::string kept;
  for (const std::string& word : capture::optionWords(capture::portableOptions(options))) {
    // These would change how we run it, and not what it means.
    const bool steers = word.starts_with("-plumbcl-") || word == "-cl-opt-disable" || word == "-O0";
    if ((session_.is_own && steers) || std::ranges::count(dropped_, word) != 0) continue;
    kept += ' ' + word;
  }
  return kept;
}

// PlumbCL's log quotes an option that it refuses. Any other failure is thrown.
void Rebuild::dropRefusedOption(cl_program failed, const std::string& options) {
  const std::string log = textFrom(clGetProgramBuildInfo, failed, session_.device, CL_PROGRAM_BUILD_LOG).value_or("");
  for (const std::string& word : capture::optionWords(usable(options))) {
    if (log.starts_with("error: option '" + word + "'")) return dropped_.push_back(word);
  }
  throw std::runtime_error("the program does not build: " + firstError(log));
}

cl_program Rebuild::compile(const capture::Unit& unit, const std::string& name) {
  const std::string macros = lacks_macros_ ? "" : macroDirectives(unit);
  std::vector<cl_program> headers;
  std::vector<const char*> names;
  for (const capture::Header& header : unit.headers) {
    headers.push_back(fromSource(header.text));
    names.push_back(header.name.c_str());
  }
  // -g gives the types of the elements.
  std::string ours;
  if (session_.is_own && unit.il.empty()) {
    headers.push_back(fromSource(macros + '\n'));
    names.push_back(kMacroHeader);
    ours = fmt::format("-g -w -include {} ", kMacroHeader);
    // Without doubles, 0.1 is a float.
    if (vendor_.extensions.find("_fp64") == std::string::npos && vendor_.features.find("_fp64") == std::string::npos) {
      ours += "-cl-single-precision-constant ";
    }
  }
  // A link option counts too, and the trials look for its mark on each call.
  if (session_.is_own && asksForUnsafeMaths(program_)) ours += "-cl-unsafe-math-optimizations ";
  const bool names_language = unit.options.find("-cl-std=") != std::string::npos;
  const std::string options = (names_language ? "" : languageOption(unit)) + ' ' + unit.options;

  cl_program program = create(unit, fmt::format("{}#line 1 \"{}\"\n", session_.is_own ? "" : macros, name));
  while (clCompileProgram(program, 0, nullptr, (ours + usable(options)).c_str(), headers.size(),
                          headers.empty() ? nullptr : headers.data(), names.empty() ? nullptr : names.data(), nullptr,
                          nullptr) != CL_SUCCESS) {
    dropRefusedOption(program, options);
  }
  return program;
}

cl_program Rebuild::link(const std::string& more_options) {
  // Link options can only relax arithmetic, which the trials allow for.
  const std::string options = session_.is_own ? more_options : usable(program_.link_options);
  cl_int code = CL_SUCCESS;
  cl_program linked = clLinkProgram(session_.context, 0, nullptr, options.c_str(), objects_.size(), objects_.data(),
                                    nullptr, nullptr, &code);
  if (code != CL_SUCCESS && linked != nullptr) dropRefusedOption(linked, "");
  check(code, "clLinkProgram");
  return linked;
}

}  // namespace plumbcl::judge
