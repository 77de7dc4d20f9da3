// The OpenCL C that we accept, and that it means what it should.
#include <array>
#include <climits>

#include "compiler/protocol/features.h"
#include "tests/frontend/evaluate.h"

namespace plumbcl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(Language, AcceptsWhatGpuCompilersAccept) {
  const std::string source = R"(
    constant float missing[] = {NAN, INFINITY};
    inline int twice(int x) { return 2 * x; }
    extern inline int thrice(int x) { return 3 * x; }
    static inline int first(global const uint* words) { return words[1]; }
    int second(global const float* numbers) { return as_int(numbers[2]); })" +
                             kernelWith(R"(
    out[0] = isnan(missing[in[0]]), out[1] = twice(in[2]) + thrice(in[1]), out[2] = first(in) + second(in);)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(1, 7, 3));
}

TEST(Language, AUsersOverloadLeavesTheBuiltInOnes) {
  const std::string source = R"(
    typedef struct { float value; } Boxed;
    __attribute__((overloadable)) float fabs(Boxed x) { return fabs(x.value) + 100; }
    __attribute__((overloadable)) int max(int a, int b, int c) { return max(a, max(b, c)); })" +
                             kernelWith(R"(
    out[0] = fabs((Boxed){-in[2]}), out[1] = fabs(-3.0f * in[1]), out[2] = max(in[1], in[9], in[4]);)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(102, 3, 9));
}

TEST(Language, BuiltInNamesCanBeTakenOver) {
  const std::string source = R"(
    int before(int x) { return min(x, 5); }
    __attribute__((overloadable)) int min(int a, int b, int c) { return min(a, min(b, c)); }
    float clamp(float x, float low, float high) { return -1; }
    static float dot(float x) { return dot((float2)(x), (float2)(1)); })" +
                             kernelWith(R"(
    int gap = distance(1.0f, 5.0f * in[1]);
    int distance = gap;
    out[0] = before(in[3]) + min(in[9], 8, 7), out[1] = clamp(0.5, 0, 1), out[2] = dot(in[2]) + distance;)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(10, -1, 8));
}

TEST(Language, InitialisersMayHoldPointersToConstantsAndLocals) {
  const std::string source = R"(constant char* constant words[] = {"zero", "one"};)" + kernelWith(R"(
    local int even[2], odd[2];
    local int* buffers[] = {even, odd};
    buffers[in[1]][1] = words[in[1]][2];
    out[0] = odd[1];)");
  EXPECT_THAT(evaluate(source, 1), ElementsAre('e'));
}

TEST(Language, OldProcessorsGetHalvesAndFmaInSoftware) {
  const std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + kernelWith(R"(
    float x = in[1] + 0x1p-12f, y = -(in[1] + 0x1p-11f);
    out[0] = fma((float2)(x), (float2)(x), (float2)(y)).y * 0x1p24f, out[1] = (x * x + y) * 0x1p24f;
    out[2] = fma(1 + 0x1p-30 * in[1], 1 + 0x1p-30, -1 - 0x1p-29) * 0x1p60;
    half h = in[1000];
    out[3] = h + h + (half)0.75f, out[4] = (half)(2049.0000001 * in[1]), out[5] = (int)(h * h);)");
  EXPECT_THAT(evaluate(source, 6, "-plumbcl-isa=sse4"), ElementsAre(1, 0, 1, 2001, 2050, INT_MAX));
}

TEST(Language, AUsersFunctionDoesNotDisplaceTheLibrarysOwn) {
  const std::string source = R"(
    __attribute__((overloadable)) float sqrt(float x) { return -1; }
    int memcpy(int x) { return x + 1; }
    int plumb_entry(int x) { return x + 2; }
    int plumb_reference(int x) { return x + 3; }
    typedef struct { int words[200]; } Block;)" +
                             kernelWith(R"(
    Block copy = *(global const Block*)in;
    ++copy.words[in[5]];
    out[0] = sqrt(4.0f), out[1] = length((float2)(in[3], in[4]));
    out[2] = plumb_reference(plumb_entry(memcpy(copy.words[in[5]])));)");
  EXPECT_THAT(evaluate(source, 3), ElementsAre(-1, 5, 12));
}

TEST(Language, ClangsBuiltInsAndWideIntegersNeedNoOtherLibrary) {
  const std::string source = kernelWith(R"(
    out[0] = __builtin_powf(in[2], in[5]) + __builtin_exp(0.0 * in[1]);
    out[1] = __builtin_clz(in[0]);
    out[2] = ((long long)in[6] * LONG_MAX) / ((long long)in[3] * LONG_MAX);
    out[3] = __builtin_fmodf(in[7], in[4]);)");
  EXPECT_THAT(evaluate(source, 4), ElementsAre(33, 32, 2, 3));
}

TEST(Language, VectorOverloadsAreBuiltFromScalarOnes) {
  const std::string source = kernelWith(R"(
    const float3 x = (float3)(in[1], in[8], -in[40]);
    local int3 exponents;
    vstore3(convert_int3_sat_rte(16 * frexp(x, &exponents)), 0, out);
    vstore3(exponents, 1, out);
    vstore3(convert_int3(ldexp(x, in[2])), 2, out);
    vstore3(convert_int3(signbit(convert_double3(x))), 3, out);
    remquo(x.xy, (float2)(3), (global int2*)(out + 12));)");
  EXPECT_THAT(evaluate(source, 14), ElementsAre(8, 8, -10, 1, 4, 6, 4, 32, -160, 0, 0, -1, 0, 3));
}

TEST(Language, ArgumentsOfEveryKindArrive) {
  struct Record {
    cl_char tag;
    cl_float3 position;
    cl_long numbers[3];
  };
  const std::string source = R"(
    typedef struct { char tag; float3 position; long numbers[3]; } Record;
    kernel void k(global int* out, char c, uchar uc, Record read, short s, float3 v, Record written, double d, long16 w) {
      int id = get_global_id(0);
      written.numbers[id] += 100;
      vstore8((int8)(c, uc, s, read.position.z + read.numbers[id], v.z, d, w.sf, written.numbers[0] + written.numbers[1]),
              id, out);
    })";
  const Record record{1, {{2, 3, 4}}, {5, 6, 7}};
  cl_long16 wide{};
  wide.s[15] = 15;
  for (const std::string& executor : {kReference, std::string()}) {
    const Buffer<int> out(16);
    Program(source, executor)
        .kernel()
        .run({.global = 2, .local = 2}, out, cl_char{-1}, cl_uchar{200}, record, cl_short{-300}, cl_float3{{7, 8, 9}},
             record, 12.5, wide);
    EXPECT_THAT(out.read(), ElementsAre(-1, 200, -300, 9, 9, 12, 15, 111, -1, 200, -300, 10, 9, 12, 15, 111));
  }
}

TEST(Language, AKernelWithLocalVariablesCanBeCalled) {
  const std::string source = R"(
    kernel void reverse(global int* out, int2 add) {
      local int tile[4];
      tile[get_local_id(0)] = get_local_id(0) + add.y;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_local_id(0)] = tile[3 - get_local_id(0)];
    })" + kernelWith("reverse(out, (int2)(0, in[10]));");
  EXPECT_THAT(evaluate(source, 4, "", {.global = 4, .local = 4}), ElementsAre(13, 12, 11, 10));
}

TEST(Language, EventsCanBeKeptInArraysAndPassedAround) {
  const std::string source = R"(
    event_t fetch(local int* to, global const int* from) { return async_work_group_copy(to, from, 1, 0); })" +
                             kernelWith(R"(
    local int tile[2];
    event_t none = 0, events[3] = {0, none}, rows[2][2] = {{0}, {0, 0}};
    wait_group_events(2, rows[1]);
    for (int i = 0; i < 2; ++i) events[i] = fetch(tile + i, in + 5 + i);
    wait_group_events(2, events);
    out[0] = tile[0] * tile[1];)");
  EXPECT_THAT(evaluate(source, 1), ElementsAre(30));
}

TEST(Language, GenericPointersKnowTheirAddressSpace) {
  const std::string source = R"(
    global int variable;
    int spaces(const int* p) { return 100 * (to_global(p) != 0) + 10 * (to_local(p) != 0) + (to_private(p) != 0); })" +
                             kernelWith(R"(
    local int shared;
    int own = 0;
    const int* choices[] = {in, &shared, &own, &variable, NULL};
    for (int i = 0; i < in[5]; ++i) out[i] = spaces(choices[i]);)");
  EXPECT_THAT(evaluate(source, 5, kOpenCl3), ElementsAre(100, 10, 1, 100, 0));
}

TEST(Language, ProgramScopeInitialisersMayHoldPointers) {
  const std::string source = R"(
    constant int primes[] = {2, 3, 5};
    global int counts[3] = {10, 20};
    global struct { char tag; constant int* prime; global int* count; constant char* text; int3 v; } record =
        {1, &primes[2], counts + 1, "abc", (int3)(7, 8, 9)};
    global int* constant fixed[] = {&counts[0], &counts[2]};
    int next(void) { static global int calls = 40; return ++calls; })" +
                             kernelWith(R"(
    global int* chosen[] = {&counts[1], &counts[0]};
    *fixed[in[1]] = 30;
    out[0] = *record.prime, out[1] = *record.count, out[2] = record.text[1], out[3] = record.v.z;
    out[4] = counts[2], out[5] = *chosen[in[1]], out[6] = record.prime == primes + 2;
    next();
    out[7] = next();)");
  EXPECT_THAT(evaluate(source, 8, kOpenCl3), ElementsAre(5, 20, 'b', 9, 30, 10, 1, 42));
}

TEST(Language, KernelsShareProgramScopeVariables) {
  const Program program(R"(
    global long only_first = 1;
    global int shared = 5;
    kernel void first(void) { shared += only_first++; }
    kernel void second(global int* out) { out[0] = shared; })",
                        kOpenCl3);
  const Buffer<int> out(1);
  program.kernel("first").run({.global = 1});
  program.kernel("first").run({.global = 1});
  program.kernel("second").run({.global = 1}, out);
  EXPECT_THAT(out.read(), ElementsAre(8));
}

TEST(Language, EveryAdvertisedExtensionAndFeatureHasItsMacro) {
  std::string checks;
  const auto require = [&](const std::string& name) {
    checks += "#ifndef " + name + "\n#error " + name + "\n#endif\n";
  };
  for (const protocol::Feature& extension : protocol::kExtensions) require(std::string(extension.name));
  checks +=
      "#if defined(cl_khr_gl_msaa_sharing) || defined(cl_khr_mipmap_image) || __OPENCL_VERSION__ < "
      "300\n#error\n#endif\n";
  for (const char* version : {"-cl-std=CL1.1", "-cl-std=CL1.2"}) EXPECT_EQ(Program(checks, version).log(), "");

  std::array<cl_name_version, 128> features{};
  size_t bytes = 0;
  check(clGetDeviceInfo(session().device, CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features.data(), &bytes),
        "query");
  ASSERT_GT(bytes, 0U);
  for (size_t i = 0; i < bytes / sizeof(cl_name_version); ++i) require(features[i].name);
  EXPECT_EQ(Program(checks, kOpenCl3).log(), "");
}

TEST(Language, TheDefaultVersionIsOnePointTwo) {
  EXPECT_THAT(evaluate(kernelWith("out[0] = __OPENCL_C_VERSION__;"), 1), ElementsAre(120));
}

TEST(Language, FastMathsStillSeesNaN) {
  const std::string source = kernelWith(R"(
    float nan = as_float(INT_MAX - in[0]);
    out[0] = isnan(nan), out[1] = nan != nan, out[2] = __FAST_RELAXED_MATH__;)");
  EXPECT_THAT(evaluate(source, 3, "-cl-fast-relaxed-math"), Each(1));
}

TEST(Language, DebugBuildsGiveTheSameAnswer) {
  const std::string source = "constant int table[] = {3, 4};\n" + kernelWith(R"(
    local int shared;
    int own[2] = {in[1], in[2]};
    shared = own[in[1]] * table[in[1]];
    out[0] = shared;)");
  for (const char* options : {"-g", "-cl-opt-disable", "-g -cl-opt-disable"}) {
    EXPECT_THAT(evaluate(source, 1, options), ElementsAre(8)) << options;
  }
}

}  // namespace
}  // namespace plumbcl::test
