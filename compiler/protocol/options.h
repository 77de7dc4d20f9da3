// Build options, parsed and validated in the application's process. The helper never sees their text.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/protocol/variant.h"

namespace plumbcl::protocol {

// Implications are spelled out: -cl-fast-relaxed-math sets all of these but denorms_are_zero.
struct MathOptions {
  bool denorms_are_zero = false;
  bool mad_enable = false;
  bool no_signed_zeros = false;
  bool unsafe_math_optimizations = false;
  bool finite_math_only = false;
  bool fast_relaxed_math = false;
};

struct Macro {
  // "NAME", "NAME=BODY" or "NAME(a,b)=BODY", as Clang's PreprocessorOptions takes it.
  std::string text;
  // From -U.
  bool undefine = false;
};

struct CompileOptions {
  // In the order given.
  std::vector<Macro> macros;
  std::vector<std::string> include_folders;
  // From -include FILE.
  std::vector<std::string> forced_includes;
  // As __OPENCL_C_VERSION__ spells it: 100, 110, 120, 200, 300 or 310.
  uint32_t language_version = 120;
  // C++ for OpenCL: version 1.0 on OpenCL C 2.0, and version 2021 on 3.0.
  bool cxx = false;
  // __OPENCL_VERSION__. No option sets it.
  uint32_t device_version = 300;
  MathOptions math;
  bool single_precision_constant = false;
  bool uniform_work_group_size = false;
  bool opt_disable = false;
  bool debug_info = false;
  // No option sets this: one of the program's devices is a debug device.
  bool for_debug_device = false;
  bool inhibit_warnings = false;
  bool warnings_are_errors = false;
  // What follows each other -W: "all", "no-unused-value".
  std::vector<std::string> warnings;
};

struct LinkOptions {
  bool create_library = false;
  bool enable_link_options = false;
  MathOptions math;
};

enum class InstructionSet : uint8_t { Sse4, Avx2, Avx512 };

// The -plumbcl-* options. They choose how kernels run, and leave the Program as it is.
struct RunOptions {
  // The most that the code may use of what the processor has.
  InstructionSet instruction_set = InstructionSet::Avx512;
  Executor executor = Executor::Optimised;
  Tuning tuning;
  Freedoms freedoms;
  uint32_t seed = 0;
  // Of the kernels that do not require one. 0 leaves it to the device.
  uint32_t sub_group_size = 0;
  // Rely on no fact about a launch.
  bool generic = false;
  // Rely on every integer argument from the first launch on, rather than once some have proved stable.
  bool specialise_at_once = false;
};

struct Options {
  CompileOptions compile;
  LinkOptions link;
  RunOptions run;
};

// Which call the options were given to.
enum class Stage : uint8_t { Compile, Link };

class InvalidOptions : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Adds the options in `text` to `options`; a later one overrides an earlier one. Throws InvalidOptions.
void parseOptions(std::string_view text, Stage stage, Options& options);

}  // namespace plumbcl::protocol
