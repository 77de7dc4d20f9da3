#include "compiler/protocol/options.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "compiler/protocol/words.h"

namespace plumbcl::protocol {
namespace {

constexpr uint32_t kMaxWidth = 64;
constexpr uint32_t kMaxSubGroupSize = 32;

// Options that ask for what we always do, or that tune another vendor's compiler.
constexpr std::string_view kIgnored[] = {"-cl-kernel-arg-info",
                                         "-cl-fp32-correctly-rounded-divide-sqrt",
                                         "-cl-no-subgroup-ifp",
                                         "-cl-strict-aliasing",
                                         "-O",
                                         "-O1",
                                         "-O2",
                                         "-O3",
                                         "-O4",
                                         "-O5",
                                         "-Os",
                                         "-Oz",
                                         "-nv-line-info",
                                         "-save-temps",
                                         "-legacy",
                                         "-auto-prefetch",
                                         "-fno-strict-aliasing",
                                         "-fwrapv",
                                         "-xcl"};
constexpr std::string_view kIgnoredPrefixes[] = {"-cl-nv-",   "-cl-intel-",   "-cl-arm-",
                                                 "-cl-qcom-", "-ze-",         "-fbin-",
                                                 "-fno-bin-", "-save-temps=", "-auto-prefetch-level="};

[[noreturn]] void refuse(std::string_view option, std::string_view reason) {
  throw InvalidOptions("option '" + std::string(option) + "' " + std::string(reason));
}

std::optional<std::string_view> after(std::string_view word, std::string_view prefix) {
  if (!word.starts_with(prefix)) return std::nullopt;
  return word.substr(prefix.size());
}

void chooseLanguage(std::string_view word, std::string_view name, CompileOptions& options) {
  // What follows CL.
  constexpr std::pair<std::string_view, uint32_t> kVersions[] = {
      {"1.0", 100}, {"1.1", 110}, {"1.2", 120},    {"2.0", 200},    {"3.0", 300},     {"3.1", 310},
      {"C++", 200}, {"c++", 200}, {"C++1.0", 200}, {"c++1.0", 200}, {"C++2021", 300}, {"c++2021", 300}};
  for (const auto& [suffix, version] : kVersions) {
    if (after(name, "CL") != suffix && after(name, "cl") != suffix) continue;
    options.language_version = version;
    options.cxx = suffix[1] == '+';
    return;
  }
  refuse(word, "names no supported language; use CL1.1, CL1.2, CL2.0, CL3.0, CL3.1, CLC++ or CLC++2021");
}

bool parseMath(std::string_view word, MathOptions& math) {
  if (word == "-cl-denorms-are-zero") {
    math.denorms_are_zero = true;
  } else if (word == "-cl-mad-enable") {
    math.mad_enable = true;
  } else if (word == "-cl-no-signed-zeros" || word == "-cl-no-signed-zeroes") {
    math.no_signed_zeros = true;
  } else if (word == "-cl-finite-math-only") {
    math.finite_math_only = true;
  } else if (word == "-cl-unsafe-math-optimizations") {
    math.unsafe_math_optimizations = math.no_signed_zeros = math.mad_enable = true;
  } else if (word == "-cl-fast-relaxed-math") {
    math.fast_relaxed_math = math.finite_math_only = true;
    math.unsafe_math_optimizations = math.no_signed_zeros = math.mad_enable = true;
  } else {
    return false;
  }
  return true;
}

bool parseCompileFlag(std::string_view word, CompileOptions& options) {
  if (word == "-cl-single-precision-constant") {
    options.single_precision_constant = true;
  } else if (word == "-cl-uniform-work-group-size") {
    options.uniform_work_group_size = true;
  } else if (word == "-cl-opt-disable" || word == "-O0") {
    options.opt_disable = true;
  } else if (word == "-g" || word == "-gline-tables-only") {
    options.debug_info = true;
  } else if (word == "-w") {
    options.inhibit_warnings = true;
  } else if (word == "-Werror") {
    options.warnings_are_errors = true;
  } else if (const auto warning = after(word, "-W"); warning && !warning->empty()) {
    options.warnings.emplace_back(*warning);
  } else {
    return false;
  }
  return true;
}

uint32_t powerOfTwo(std::string_view word, std::string_view digits, uint32_t most) {
  uint32_t width = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), width);
  if (error != std::errc() || end != digits.end() || !std::has_single_bit(width) || width > most) {
    refuse(word, "needs a power of two from 1 to " + std::to_string(most));
  }
  return width;
}

InstructionSet instructionSet(std::string_view word, std::string_view name) {
  if (name == "sse4") return InstructionSet::Sse4;
  if (name == "avx2") return InstructionSet::Avx2;
  if (name == "avx512") return InstructionSet::Avx512;
  refuse(word, "needs sse4, avx2 or avx512");
}

void appendNames(std::string_view list, std::vector<std::string>& names) {
  while (!list.empty()) {
    const std::string_view name = list.substr(0, list.find(','));
    if (!name.empty()) names.emplace_back(name);
    list.remove_prefix(std::min(name.size() + 1, list.size()));
  }
}

void addFreedoms(std::string_view word, std::string_view list, Freedoms& freedoms) {
  constexpr std::pair<std::string_view, bool Freedoms::*> kNames[] = {
      {"contraction", &Freedoms::contraction},
      {"division", &Freedoms::division},
      {"built-ins", &Freedoms::builtins},
      {"relaxed", &Freedoms::relaxed},
      {"subnormals", &Freedoms::subnormals},
      {"double-subnormals", &Freedoms::double_subnormals},
      {"order", &Freedoms::order}};
  std::vector<std::string> names;
  appendNames(list, names);
  for (const std::string& name : names) {
    const auto* found = std::ranges::find_if(kNames, [&](const auto& known) { return known.first == name; });
    if (found == std::end(kNames)) refuse(word, "names an unknown freedom, '" + name + "'");
    freedoms.*found->second = true;
  }
}

uint32_t seedOf(std::string_view word, std::string_view digits) {
  uint32_t seed = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), seed);
  if (error != std::errc() || end != digits.end()) refuse(word, "needs a number below 2^32");
  return seed;
}

bool parseRun(std::string_view word, RunOptions& options) {
  if (word == "-plumbcl-reference") {
    options.executor = Executor::Reference;
  } else if (word == "-plumbcl-generic") {
    options.generic = true;
  } else if (word == "-plumbcl-specialise") {
    options.specialise_at_once = true;
  } else if (word == "-plumbcl-check-shapes") {
    options.tuning.check_shapes = true;
  } else if (word == "-plumbcl-mimic-avx512") {
    options.tuning.mimic_avx512 = true;
  } else if (const auto name = after(word, "-plumbcl-isa=")) {
    options.instruction_set = instructionSet(word, *name);
  } else if (const auto digits = after(word, "-plumbcl-width=")) {
    options.tuning.width = powerOfTwo(word, *digits, kMaxWidth);
  } else if (const auto size = after(word, "-plumbcl-sub-group-size=")) {
    options.sub_group_size = powerOfTwo(word, *size, kMaxSubGroupSize);
  } else if (const auto freedoms = after(word, "-plumbcl-vary=")) {
    addFreedoms(word, *freedoms, options.freedoms);
  } else if (const auto seed = after(word, "-plumbcl-seed=")) {
    options.seed = seedOf(word, *seed);
  } else if (const auto passes = after(word, "-plumbcl-disable=")) {
    appendNames(*passes, options.tuning.disabled);
  } else {
    return false;
  }
  return true;
}

bool isIgnored(std::string_view word) {
  return std::ranges::find(kIgnored, word) != std::end(kIgnored) ||
         std::ranges::any_of(kIgnoredPrefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

class Parser {
 public:
  Parser(std::string_view text, Stage stage, Options& options)
      : words_(splitWords(text)), stage_(stage), options_(options) {}

  void parse() {
    while (next_ < words_.size()) {
      const std::string_view word = words_[next_++];
      if (parseMath(word, stage_ == Stage::Link ? options_.link.math : options_.compile.math)) continue;
      if (parseCompileFlag(word, options_.compile) || parseRun(word, options_.run) || isIgnored(word)) continue;
      if (parseSource(word)) {
        if (stage_ == Stage::Link) refuse(word, "is for compiling, not for linking");
      } else if (parseLibrary(word)) {
        if (stage_ != Stage::Link) refuse(word, "is for clLinkProgram only");
      } else {
        refuse(word, word.starts_with('-') ? "is unknown" : "is unknown; quote a path or value that has spaces");
      }
    }
    if (options_.link.enable_link_options && !options_.link.create_library) {
      refuse("-enable-link-options", "needs -create-library");
    }
  }

 private:
  // The value of `option`, whether joined to it or in the next word.
  std::optional<std::string> valueOf(std::string_view word, std::string_view option) {
    const auto joined = after(word, option);
    if (!joined) return std::nullopt;
    if (!joined->empty()) return std::string(*joined);
    if (next_ == words_.size()) refuse(word, "needs a value");
    return words_[next_++];
  }

  void addMacro(std::string_view word, std::string text, bool undefine) {
    if (text.empty() || text[0] == '-' || text[0] == '=') refuse(word, "needs a macro's name");
    options_.compile.macros.push_back({std::move(text), undefine});
  }

  bool parseSource(std::string_view word) {
    CompileOptions& compile = options_.compile;
    if (auto definition = valueOf(word, "-D")) {
      addMacro(word, std::move(*definition), false);
    } else if (auto name = valueOf(word, "-U")) {
      addMacro(word, std::move(*name), true);
    } else if (auto folder = valueOf(word, "-I")) {
      compile.include_folders.push_back(std::move(*folder));
    } else if (word == "-include") {
      compile.forced_includes.push_back(*valueOf(word, word));
    } else if (const auto language = after(word, "-cl-std=")) {
      chooseLanguage(word, *language, compile);
    } else {
      return false;
    }
    return true;
  }

  bool parseLibrary(std::string_view word) {
    if (word == "-create-library") {
      options_.link.create_library = true;
    } else if (word == "-enable-link-options") {
      options_.link.enable_link_options = true;
    } else {
      return false;
    }
    return true;
  }

  std::vector<std::string> words_;
  size_t next_ = 0;
  Stage stage_;
  Options& options_;
};

}  // namespace

void parseOptions(std::string_view text, Stage stage, Options& options) { Parser(text, stage, options).parse(); }

}  // namespace plumbcl::protocol
