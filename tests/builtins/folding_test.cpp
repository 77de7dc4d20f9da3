// With literal arguments the optimiser computes a built-in itself. These are the inputs where LLVM's own operations
// would be undefined.
#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

TEST(ConstantFolding, GivesWhatTheInstructionsGive) {
  const std::vector<std::pair<std::string, cl_long>> cases = {
      {"convert_int(NAN)", 0},
      {"convert_int(3e9f)", CL_INT_MAX},
      {"convert_uint(-1.0f)", 0},
      {"convert_long_rtp(-INFINITY)", CL_LONG_MIN},
      {"convert_char4((float4)(200.0f)).w", 127},
      {"convert_int4_rte((float4)(2.5f)).z", 2},
      {"as_int(convert_float_rtz(ULONG_MAX))", 0x5f7fffff},
      {"as_ushort(convert_half_rtp(INT_MIN))", 0xfbff},
      {"as_ushort(convert_half(0x1.0020000000001p0))", 0x3c01},
      {"abs(INT_MIN)", 0x80000000},
      {"abs_diff(LONG_MIN, LONG_MAX)", -1},
      {"clz(0)", 32},
      {"ctz((char)0)", 8},
      {"rotate(1, -31)", 2},
      {"rhadd(LONG_MAX, LONG_MAX)", CL_LONG_MAX},
      {"mul24(INT_MAX, 2)", -2},
      {"mad_hi(INT_MAX, INT_MAX, INT_MAX)", -0x40000002},
      {"mad_sat(LONG_MIN, LONG_MIN, -1L)", CL_LONG_MAX},
      {"shuffle((int2)(5, 6), (uint2)(99, 0)).x", 6},
      {"as_int(min(0.0f, -0.0f))", 0},
      {"as_int(clamp(NAN, 1.0f, 2.0f))", 0x3f800000},
      {"as_int(length((float2)(0x3p100f, 0x4p100f)))", 0x72a00000},
      {"get_global_size(3) + get_num_groups(99) + get_local_id(-1)", 2},
  };
  std::string source = "kernel void k(global long* out) {\n";
  for (const auto& [text, expected] : cases) source += "*out++ = " + text + ";\n";
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_long> out(cases.size());
    buildFor(kLong, source + "}", executor).kernel().run({.global = 1}, out);
    const std::vector<cl_long> results = out.read();
    for (size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(results[i], cases[i].second) << cases[i].first << executor;
  }
}

}  // namespace
}  // namespace plumbcl::test
