#include "compiler/frontend/clang_arguments.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/frontend/source_files.h"
#include "compiler/lower/passes.h"
#include "compiler/protocol/features.h"
#include "compiler/protocol/server.h"

namespace plumbcl::compiler {
namespace {

using Arguments = std::vector<std::string>;

// Counted before and after macro expansion. `#pragma clang max_tokens_total` changes it.
constexpr unsigned kMaxTokens = 10'000'000;
// The stack that each level of brackets is allowed. That makes 2,048 levels unless the job's memory is raised.
constexpr size_t kStackBytesPerBracket = size_t{32} << 10;

void add(Arguments& arguments, std::initializer_list<std::string> more) { llvm::append_range(arguments, more); }

void addLanguage(Arguments& arguments, const protocol::CompileOptions& options) {
  const uint32_t version = std::min(options.language_version, 300U);
  if (!options.cxx) {
    return add(arguments, {"-x", "cl", llvm::formatv("-cl-std=CL{0}.{1}", version / 100, version / 10 % 10)});
  }
  add(arguments, {"-x", "clcpp", version == 300 ? "-cl-std=CLC++2021" : "-cl-std=CLC++1.0"});
  // Only with plain atexit does the code say which variable a destructor is for.
  add(arguments, {"-fno-use-cxa-atexit", "-fno-strict-return", "-fno-rtti"});
}

// These say which functions of an extension there are, in any version of the language.
bool belongsToExtension(const protocol::Feature& feature) {
  return feature.name.starts_with("__opencl_c_integer_dot_product") ||
         feature.name.starts_with("__opencl_c_kernel_clock");
}

void addFeatures(Arguments& arguments, const protocol::CompileOptions& options) {
  add(arguments, {"-cl-ext=-all", "-D__OPENCL_VERSION__=" + std::to_string(options.device_version)});
  // Clang defines only the names that it knows, and only in the language versions where it expects them.
  const auto enable = [&](const protocol::Feature& feature, bool define) {
    arguments.push_back("-cl-ext=+" + std::string(feature.name));
    if (define) arguments.push_back("-D" + std::string(feature.name));
  };
  for (const protocol::Feature& extension : protocol::kExtensions) enable(extension, true);
  for (const protocol::Feature& feature : protocol::kLanguageFeatures) {
    enable(feature, options.language_version >= 300 || belongsToExtension(feature));
  }
  if (!protocol::supports("__opencl_c_images")) arguments.emplace_back("-U__IMAGE_SUPPORT__");
}

void addMath(Arguments& arguments, const protocol::CompileOptions& options) {
  add(arguments, {"-ffp-contract=on", "-cl-fp32-correctly-rounded-divide-sqrt"});
  const std::pair<bool, const char*> flags[] = {
      {options.single_precision_constant, "-cl-single-precision-constant"},
      {options.math.no_signed_zeros, "-cl-no-signed-zeros"},
      {options.math.unsafe_math_optimizations, "-cl-unsafe-math-optimizations"},
      {options.math.finite_math_only, "-cl-finite-math-only"},
      {options.math.fast_relaxed_math, "-cl-fast-relaxed-math"}};
  for (const auto& [wanted, flag] : flags) {
    if (wanted) arguments.emplace_back(flag);
  }
}

void addWarnings(Arguments& arguments, const protocol::CompileOptions& options) {
  // GPU compilers accept these.
  for (const std::string lapse : {"incompatible-pointer-types", "int-conversion", "implicit-int", "return-mismatch"}) {
    if (!options.warnings_are_errors) arguments.push_back("-Wno-error=" + lapse);
  }
  // These are about how a file was saved, or about what is harmless here.
  add(arguments,
      {"-Wno-null-character", "-Wno-invalid-source-encoding", "-Wno-nan-infinity-disabled", "-Wno-undefined-inline",
       "-Wno-static-in-inline", "-Wno-unknown-warning-option", "-Wno-stack-exhausted"});
  add(arguments, {"-ferror-limit", "20"});
  for (const std::string& warning : options.warnings) arguments.push_back("-W" + warning);
  if (options.warnings_are_errors) arguments.emplace_back("-Werror");
  if (options.inhibit_warnings) arguments.emplace_back("-w");
}

// Nothing about where or when the program was built may reach the bitcode.
void addDebugInfo(Arguments& arguments, const protocol::CompileOptions& options) {
  add(arguments,
      {options.debug_info ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only", "-dwarf-version=4",
       "-fdebug-compilation-dir=.", "-Qn", llvm::formatv("-fdebug-prefix-map={0}=", kSourceFolder),
       llvm::formatv("-fmacro-prefix-map={0}=", kSourceFolder)});
}

}  // namespace

std::vector<std::string> clangArguments(const protocol::CompileOptions& options) {
  Arguments arguments{"-triple", "spir64-unknown-unknown"};
  addLanguage(arguments, options);
  add(arguments, {kMainFile, "-cl-kernel-arg-info", "-disable-free", "-fmax-tokens=" + std::to_string(kMaxTokens)});
  add(arguments, {"-fbracket-depth", std::to_string(protocol::jobStackBytes() / kStackBytesPerBracket)});
  // No pass runs. -O1 makes Clang emit the bodies of plain inline functions. Signed arithmetic stays marked as such
  // for the debug device; lowering makes it wrap.
  add(arguments, {"-O1", "-relaxed-aliasing", "-fwrapv-pointer", "-fno-finite-loops", "-no-enable-noundef-analysis",
                  "-discard-value-names"});
  // Lifetime markers would route every break, continue and return through a switch that ends them. Zeroing a variable
  // where it is declared also keeps its value from being carried round a loop.
  add(arguments, {"-disable-lifetime-markers", "-ftrivial-auto-var-init=zero",
                  "-ftrivial-auto-var-init-max-size=" + std::to_string(kMaxZeroedBytes)});
  // Otherwise a cast of a constant that is out of range would be poison before we saw it.
  arguments.emplace_back("-fno-strict-float-cast-overflow");
  add(arguments, {"-nostdsysteminc", "-nobuiltininc", "-internal-isystem", kSystemFolder});
  add(arguments, {"-fdeclare-opencl-builtins", "-include", kPreludeFile});
  if (options.uniform_work_group_size) arguments.emplace_back("-foffload-uniform-block");
  addFeatures(arguments, options);
  addMath(arguments, options);
  addWarnings(arguments, options);
  addDebugInfo(arguments, options);
  return arguments;
}

}  // namespace plumbcl::compiler
