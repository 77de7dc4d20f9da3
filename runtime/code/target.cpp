#include "runtime/code/target.h"

namespace plumbcl::runtime {
namespace {

using protocol::InstructionSet;

const char* tuning(InstructionSet most) {
  const bool amd = __builtin_cpu_is("amd");
  if (most >= InstructionSet::Avx512 && __builtin_cpu_supports("avx512vl")) return amd ? "znver4" : "icelake-server";
  if (most >= InstructionSet::Avx2 && __builtin_cpu_supports("avx2")) return amd ? "znver3" : "skylake";
  return "generic";
}

}  // namespace

protocol::Target hostTarget(InstructionSet most) {
  __builtin_cpu_init();
  protocol::Target target{.tune = tuning(most)};
  const auto add = [&](InstructionSet set, const char* name, bool present) {
    if (present && set <= most) target.features.append(target.features.empty() ? "+" : ",+").append(name);
  };
// The built-in takes only a literal. It also checks that the system saves the wider registers.
#define PLUMBCL_FEATURE(set, name) add(InstructionSet::set, name, __builtin_cpu_supports(name))
  PLUMBCL_FEATURE(Sse4, "sse3");
  PLUMBCL_FEATURE(Sse4, "ssse3");
  PLUMBCL_FEATURE(Sse4, "sse4.1");
  PLUMBCL_FEATURE(Sse4, "sse4.2");
  PLUMBCL_FEATURE(Sse4, "popcnt");
  PLUMBCL_FEATURE(Avx2, "avx");
  PLUMBCL_FEATURE(Avx2, "avx2");
  PLUMBCL_FEATURE(Avx2, "f16c");
  PLUMBCL_FEATURE(Avx2, "fma");
  PLUMBCL_FEATURE(Avx2, "bmi");
  PLUMBCL_FEATURE(Avx2, "bmi2");
  PLUMBCL_FEATURE(Avx2, "lzcnt");
  PLUMBCL_FEATURE(Avx2, "movbe");
  PLUMBCL_FEATURE(Avx512, "avx512f");
  PLUMBCL_FEATURE(Avx512, "avx512cd");
  PLUMBCL_FEATURE(Avx512, "avx512dq");
  PLUMBCL_FEATURE(Avx512, "avx512bw");
  PLUMBCL_FEATURE(Avx512, "avx512vl");
  PLUMBCL_FEATURE(Avx512, "avx512vbmi");
  PLUMBCL_FEATURE(Avx512, "avx512vbmi2");
  PLUMBCL_FEATURE(Avx512, "avx512vnni");
  PLUMBCL_FEATURE(Avx512, "avx512bitalg");
  PLUMBCL_FEATURE(Avx512, "avx512vpopcntdq");
#undef PLUMBCL_FEATURE
  return target;
}

}  // namespace plumbcl::runtime
