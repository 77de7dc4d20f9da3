// What the layer records of memory, arguments and programs.
#include "tests/capture/recorded.h"
// After the header that configures it.
#include <CL/cl_ext.h>

#include <algorithm>

#include "tools/capture/extract.h"

namespace plumbcl::test {
namespace {

using capture::Argument;
using capture::ByteRange;
using capture::Launch;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Compiles the first launch's stand-alone program, and runs it from elsewhere.
Finished runExtracted(const Recorded& run, const std::vector<std::string>& expected = {}) {
  const std::string folder = run.folder.path() + "/extracted";
  capture::extract(*run.reader, run.launches.at(0), expected, folder);
  const Finished built = runProcess({C_COMPILER, "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror",
                                     folder + "/main.c", "-lOpenCL", "-o", folder + "/launch"});
  return built.status != 0 ? built : runProcess({folder + "/launch"});
}

void expectExtractedToAgree(const Recorded& run) {
  const Finished finished = runExtracted(run);
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("every byte is as expected"));
}

TEST(CaptureLayer, RecordsArgumentsRangesAndMemory) {
  const Recorded run([] {
    const Program program(R"(
      typedef struct { int a; long b; } Pair;
      kernel void k(global int* out, local int* scratch, Pair pair, global int* none) {
        out[get_global_linear_id()] += pair.b + (none != 0);
      })",
                          "-cl-std=CL3.0 -DUNUSED=1");
    const Buffer<int> out(counting(8));
    launch(program.kernel(), {{4, 2}, {2, 1}, {5, 6}}, out, Local{48}, std::array<long, 2>{1, 10}, cl_mem{});
    EXPECT_EQ(out.read(), counting(8, 10));
  });
  ASSERT_EQ(run.launches.size(), 1);
  const Launch& launch = run.launches[0];
  EXPECT_EQ(launch.number, 1);
  EXPECT_EQ(launch.kernel, "k");
  EXPECT_EQ(launch.outcome, Launch::Outcome::kFinished);
  EXPECT_EQ(launch.device->platform, "PlumbCL");
  EXPECT_EQ(launch.program->units.at(0).options, "-cl-std=CL3.0 -DUNUSED=1");
  EXPECT_THAT(launch.global_size, ElementsAre(4, 2));
  EXPECT_THAT(launch.local_size, ElementsAre(2, 1));
  EXPECT_THAT(launch.global_offset, ElementsAre(5, 6));
  EXPECT_EQ(launch.arguments.at(1).size, 48);
  EXPECT_EQ(launch.arguments.at(2).bytes.size(), 16);
  EXPECT_EQ(launch.arguments.at(3).bytes, std::string(8, '\0'));
  EXPECT_EQ(run.before(0), counting(8));
  EXPECT_EQ(run.after(0), counting(8, 10));

  std::vector<int> other = counting(8, 10);
  other[3] = 77;
  const Finished finished = runExtracted(run, {std::string(reinterpret_cast<char*>(other.data()), 32)});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("byte 12: got 0x0000000d, expected 0x0000004d"));
  EXPECT_THAT(finished.out, HasSubstr("1 of 8 words differ"));
}

TEST(CaptureLayer, MergesArgumentsThatOverlapAndNoOthers) {
  const Recorded run([] {
    const Program program(R"(
      kernel void k(global int* a, global int* apart, global int* c, global int* bridge, global int* again) {
        a[0] = -1; c[0] = -2; apart[0] = again[0] + bridge[64];
      })");
    const Buffer<int> whole(counting(1024));
    const OwnedMemory a = subBuffer(whole.get(), 256, 512), bridge = subBuffer(whole.get(), 512, 512);
    const OwnedMemory c = subBuffer(whole.get(), 768, 512), apart = subBuffer(whole.get(), 2048, 4);
    launch(program.kernel(), {1}, a.get(), apart.get(), c.get(), bridge.get(), a.get());
  });
  const Launch& launch = run.launches.at(0);
  ASSERT_EQ(launch.memories.size(), 2);
  EXPECT_EQ(run.before(0, 0), counting(256, 64));
  EXPECT_THAT(run.after(0, 1), ElementsAre(-3));
  std::vector<uint64_t> offsets;
  offsets.reserve(launch.arguments.size());
  for (const Argument& argument : launch.arguments) offsets.push_back(argument.offset);
  EXPECT_THAT(offsets, ElementsAre(0, 0, 512, 256, 0));
  expectExtractedToAgree(run);
}

TEST(CaptureLayer, ReadsLargeBuffersWhateverTheirFlags) {
  constexpr size_t kCount = 600'001;
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    for (const cl_mem_flags flags :
         {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS}) {
      std::vector<int> values = counting(kCount);
      const OwnedMemory buffer = makeBuffer(flags, 4 * kCount, values.data());
      launch(kernel, {kCount}, buffer.get(), 1);
      EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
      EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
    }
    EXPECT_EQ(lastReason(), "");
  });
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_TRUE(run.before(i) == counting(kCount) && run.after(i) == counting(kCount, 1)) << i;
  }
}

TEST(CaptureLayer, ReadsAGpuInStepsThroughPinnedMemory) {
  constexpr size_t kCount = 1'200'001;
  const Recorded run([] {
    setenv("PLUMBCL_GPUS", "1", /*overwrite=*/1);
    const Kernel kernel = Program(kAdd).kernel();
    const Buffer<int> buffer(counting(kCount));
    launch(kernel, {kCount}, buffer.get(), 1);
    launch(kernel, {kCount}, buffer.get(), 1);
    EXPECT_EQ(lastReason(), "");
  });
  EXPECT_EQ(run.launches.at(0).device->type & CL_DEVICE_TYPE_CPU, 0);
  EXPECT_TRUE(run.before(0) == counting(kCount) && run.after(1) == counting(kCount, 2));
}

TEST(CaptureLayer, ReadsAnInputAgainIfAnythingMayHaveChangedIt) {
  const Recorded run(
      [] {
        const Program program(std::string(kAdd) + "kernel void unselected(global int* a) { a[0] = 300; }");
        const Kernel kernel = program.kernel("k");
        const Buffer<int> buffer(64);
        cl_command_queue queue = session().queue;
        const auto add = [&] { launch(kernel, {1}, buffer.get(), 1); };
        add();
        add();
        const int hundred = 100;
        clEnqueueFillBuffer(queue, subBuffer(buffer.get(), 0, 4), &hundred, 4, 0, 4, 0, nullptr, nullptr);
        add();
        launch(program.kernel("unselected"), {1}, buffer.get());
        add();
        void* mapped =
            clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, nullptr);
        add();
        *static_cast<int*>(mapped) = 400;
        clEnqueueUnmapMemObject(queue, buffer.get(), mapped, 0, nullptr, nullptr);
        add();
      },
      {.kernels{"k"}});
  std::vector<int> inputs(run.launches.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = run.before(i)[0];
  EXPECT_THAT(inputs, ElementsAre(0, 1, 100, 300, 301, 400));
}

TEST(CaptureLayer, KnowsWhichBytesNobodyWrote) {
  const Recorded run([] {
    const Kernel kernel = Program(kAdd).kernel();
    const OwnedMemory buffer = makeBuffer(CL_MEM_READ_WRITE, 1024);
    const int zero = 0;
    clEnqueueFillBuffer(session().queue, subBuffer(buffer, 256, 256), &zero, 4, 8, 8, 0, nullptr, nullptr);
    void* mapped =
        clEnqueueMapBuffer(session().queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, nullptr);
    *static_cast<int*>(mapped) = 41;
    clEnqueueUnmapMemObject(session().queue, buffer, mapped, 0, nullptr, nullptr);
    launch(kernel, {1}, buffer.get(), 1);
    launch(kernel, {1}, buffer.get(), 1);
  });
  EXPECT_EQ(run.before(0)[0], 41);
  EXPECT_THAT(run.launches.at(0).memories[0].never_written, ElementsAre(ByteRange{4, 260}, ByteRange{272, 752}));
  EXPECT_THAT(run.launches.at(1).memories[0].never_written, IsEmpty());
}

TEST(CaptureLayer, RecordsImagesAndSamplers) {
  const Recorded run([] {
    const Program program(R"(
      kernel void k(read_only image2d_t in, sampler_t sampler, write_only image1d_array_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagei(out, at, read_imagei(in, sampler, at + (int2)(1, 0)));
      })");
    const cl_image_format format{CL_R, CL_SIGNED_INT32};
    const cl_image_desc padded{CL_MEM_OBJECT_IMAGE2D, 3, 2, 0, 0, 16}, array{CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 0, 2};
    std::vector<int> pixels = counting(8);
    cl_mem in = clCreateImage(session().context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &padded,
                              pixels.data(), nullptr);
    cl_mem out = clCreateImage(session().context, CL_MEM_HOST_NO_ACCESS, &format, &array, nullptr, nullptr);
    launch(program.kernel(), {{3, 2}}, in,
           clCreateSampler(session().context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr), out);
  });
  const Launch& launch = run.launches.at(0);
  EXPECT_THAT(run.before(0, 0), ElementsAre(0, 1, 2, 4, 5, 6));
  EXPECT_THAT(run.after(0, 1), ElementsAre(1, 2, 2, 5, 6, 6));
  EXPECT_THAT(launch.memories[1].never_written, ElementsAre(ByteRange{0, 24}));
  EXPECT_EQ(launch.arguments[0].access, CL_MEM_READ_ONLY);
  EXPECT_EQ(launch.arguments[1].sampler.addressing, CL_ADDRESS_CLAMP_TO_EDGE);
  expectExtractedToAgree(run);
}

constexpr const char* kChase = R"(
  typedef struct { global int* pointer; } Box;
  kernel void k(global Box* stored, Box passed) { *stored->pointer = *passed.pointer + 1; })";

TEST(CaptureLayer, FollowsPointersToOtherAllocationsAndLeavesTheRest) {
  const Recorded run([] {
    const auto allocate = [] { return clSVMAlloc(session().context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0); };
    auto** boxes = static_cast<int**>(allocate());
    allocate();
    auto *in = static_cast<int*>(allocate()), *out = static_cast<int*>(allocate());
    std::fill_n(boxes, 8, out + 2);
    *in = 41;
    const Kernel kernel = Program(kChase, "-cl-std=CL3.0").kernel();
    clSetKernelArgSVMPointer(kernel.get(), 0, boxes + 1);
    kernel.set(1, in);
    check(kernel.enqueue({1}), "launch");
  });
  const Launch& launch = run.launches.at(0);
  ASSERT_EQ(launch.memories.size(), 3);
  EXPECT_TRUE(launch.indirect);
  EXPECT_EQ(launch.arguments[0].offset, 8);
  EXPECT_EQ(run.after(0, 2)[2], 42);
  expectExtractedToAgree(run);
}

#define EXTENSION(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(session().platform, #name))

TEST(CaptureLayer, RecordsUnifiedSharedMemory) {
  const Recorded run([] {
    void* data = EXTENSION(clDeviceMemAllocINTEL)(session().context, session().device, nullptr, 16, 0, nullptr);
    EXTENSION(clEnqueueMemcpyINTEL)(session().queue, CL_TRUE, data, counting(4).data(), 16, 0, nullptr, nullptr);
    const Kernel kernel = Program(kAdd).kernel();
    EXTENSION(clSetKernelArgMemPointerINTEL)(kernel.get(), 0, static_cast<int*>(data) + 1);
    kernel.set(1, 10);
    check(kernel.enqueue({2}), "launch");
    check(EXTENSION(clMemBlockingFreeINTEL)(session().context, data), "free");
  });
  EXPECT_THAT(run.after(0), ElementsAre(0, 11, 12, 3));
  EXPECT_EQ(run.launches[0].memories[0].kind, capture::Memory::Kind::kUsm);
}

TEST(CaptureLayer, KeepsHeadersFromTheDisk) {
  const Recorded run([] {
    const TemporaryFolder folder;
    folder.write("a b/lib/one.h", "\xEF\xBB\xBF#pragma once\r\n#include \"two.h\"\r\n#include \"../lib/one.h\"\r\n");
    folder.write("a b/lib/two.h", "#define TWO 2\n");
    folder.write("a b/odd?\?=*.h", "#define THREE 3\n");
    folder.write("a b/unused.h", "#error\n");
    const Program program(R"(
      #  include <lib/one.h>  // "
      /* #include "unused.h" */
      #define QUOTE(x) #x
      #define NAME "odd?\
?=*.h"
      #include NAME
      #if 0
      #include "absent.h"
      #endif
      kernel void k(global int* a) { *a = TWO * THREE * sizeof(TEXT); })",
                          "-I \"" + folder.path() + "/a b\" -DTEXT=\\\"*/%s\\\"");
    launch(program.kernel(), {1}, Buffer<int>(1));
  });
  std::vector<std::string> names;
  for (const capture::Header& header : run.launches.at(0).program->units.at(0).headers) names.push_back(header.name);
  EXPECT_THAT(names, ElementsAre("lib/one.h", "lib/two.h", "odd?\?=*.h"));
  EXPECT_EQ(run.launches[0].program->units[0].options, "-DTEXT=\\\"*/%s\\\"");
  EXPECT_THAT(run.after(0), ElementsAre(30));
  expectExtractedToAgree(run);
}

TEST(CaptureLayer, RecordsLinkedProgramsAfterTheirPartsAreReleased) {
  const Recorded run([] {
    const auto link = [](std::vector<cl_program> parts, const char* options) {
      return OwnedProgram(
          clLinkProgram(session().context, 0, nullptr, options, parts.size(), parts.data(), nullptr, nullptr, nullptr));
    };
    const Kernel kernel = [&] {
      const OwnedProgram header = createProgram("int f(void);"), callee = createProgram("int f(void) { return N; }");
      const OwnedProgram caller = createProgram("#include \"f.h\"\nkernel void k(global int* a) { *a = f(); }");
      cl_program headers = header;
      const char* name = "f.h";
      clCompileProgram(caller, 0, nullptr, "", 1, &headers, &name, nullptr, nullptr);
      clCompileProgram(callee, 0, nullptr, "-DN=7", 0, nullptr, nullptr, nullptr, nullptr);
      return Kernel(link({caller, link({callee}, "-create-library")}, "-cl-no-signed-zeros"), "k");
    }();
    launch(kernel, {1}, Buffer<int>(1));
  });
  const capture::Program& program = *run.launches.at(0).program;
  ASSERT_EQ(program.units.size(), 2);
  EXPECT_EQ(program.link_options, "-cl-no-signed-zeros");
  EXPECT_EQ(program.units[1].options, "-DN=7");
  EXPECT_THAT(run.after(0), ElementsAre(7));
  expectExtractedToAgree(run);
}

TEST(CaptureLayer, RecordsSpirvWithTheConstantsOfItsBuild) {
  const TemporaryFolder folder;
  const std::string module = folder.path() + "/module";
  const std::string text = folder.write("text", R"(
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %n SpecId 3
    %int = OpTypeInt 32 0
    %void = OpTypeVoid
    %pointer = OpTypePointer CrossWorkgroup %int
    %type = OpTypeFunction %void %pointer
    %n = OpSpecConstant %int 1
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    OpStore %out %n
    OpReturn
    OpFunctionEnd)");
  ASSERT_EQ(runProcess({"spirv-as", "--target-env", "spv1.1", text, "-o", module}).status, 0);
  const std::string il = contentsOf(module);
  const Recorded run([&] {
    if (infoText(clGetDeviceInfo, session().device, CL_DEVICE_IL_VERSION).empty()) return;
    const OwnedProgram program(clCreateProgramWithIL(session().context, il.data(), il.size(), nullptr));
    const auto specialise = [&](int value) { clSetProgramSpecializationConstant(program, 3, sizeof value, &value); };
    specialise(41);
    specialise(42);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    specialise(43);
    launch(Kernel(program, "k"), {1}, Buffer<int>(1));
    folder.write("ran", "");
  });
  if (folder.files().size() == 2) GTEST_SKIP() << "there is no SPIR-V translator";
  EXPECT_EQ(run.launches.at(0).program->units.at(0).il, il);
  EXPECT_THAT(run.after(0), ElementsAre(42));
  expectExtractedToAgree(run);
}

Kernel kernelFromBinary(const std::string& binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const OwnedProgram program(
      clCreateProgramWithBinary(session().context, 1, &session().device, &size, &bytes, nullptr, nullptr));
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  return {program, "k"};
}

TEST(CaptureLayer, KnowsTheSourceOfABinaryOnlyIfItSawItBuilt) {
  const TemporaryFolder folder;
  const Recorded first([&] {
    const Program program(kAdd);
    std::string binary(info<size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* bytes = binary.data();
    clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    launch(kernelFromBinary(binary), {1}, Buffer<int>(1), 1);
    folder.write("binary", binary);
  });
  EXPECT_EQ(first.launches.at(0).program->units.at(0).source, kAdd);

  const Recorded second([&] {
    const Buffer<int> out(1);
    launch(kernelFromBinary(contentsOf(folder.path() + "/binary")), {1}, out, 1);
    EXPECT_THAT(out.read(), ElementsAre(1));
  });
  EXPECT_EQ(second.launches.at(0).outcome, Launch::Outcome::kNotCaptured);
  EXPECT_THAT(second.launches[0].unchecked, HasSubstr("PYOPENCL_NO_CACHE=1"));
  EXPECT_THROW(runExtracted(second), std::runtime_error);
}

TEST(CaptureLayer, RecordsWhatTheKernelSeesOfTheVendor) {
  const Recorded run([] {
    const Program program(R"(
      #ifndef OWN
      #define OWN 1
      #endif
      kernel void k(global int* a) {
      #if defined(cl_khr_fp64) && !defined(__NV_CL_C_VERSION) && GIVEN
        if (get_global_id(0) == 0) a[0] = get_local_size(0), a[1] = get_max_sub_group_size();
      #endif
      })",
                          "-cl-std=CL3.0 -D GIVEN");
    launch(program.kernel(), {3000}, Buffer<int>(2));
  });
  const Launch& launch = run.launches.at(0);
  EXPECT_TRUE(launch.vendor_chose_local_size);
  EXPECT_THAT(run.after(0), ElementsAre(launch.local_size.at(0), launch.sub_group_size));
  std::vector<std::string> macros;
  for (const auto& [name, value] : launch.program->units[0].macros) macros.push_back(name + "=" + value.value_or("?"));
  EXPECT_THAT(macros, ElementsAre("__NV_CL_C_VERSION=?", "__OPENCL_C_VERSION__=300", "cl_khr_fp64=1"));
}

TEST(CaptureLayer, CountsButDoesNotCaptureWhatItCannotReproduce) {
  const Recorded run([] {
    const Kernel kernel = Program("kernel void k(global int* a, global int* b) { *a = 1; }").kernel();
    std::vector<int> host(8);
    launch(kernel, {1}, makeBuffer(CL_MEM_USE_HOST_PTR, 32, host.data()).get(),
           makeBuffer(CL_MEM_USE_HOST_PTR, 16, host.data()).get());
    void* shared = clSVMAlloc(session().context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
    for (cl_uint i = 0; i < 2; ++i) clSetKernelArgSVMPointer(kernel.get(), i, shared);
    check(kernel.enqueue({1}), "launch");
    clFinish(session().queue);
  });
  EXPECT_THAT(run.launches.at(0).unchecked, HasSubstr("CL_MEM_USE_HOST_PTR"));
  EXPECT_THAT(run.launches.at(1).unchecked, HasSubstr("SVM atomics"));
}

TEST(CaptureLayer, NumbersAllLaunchesThatTheVendorAcceptsAndRecordsThoseSelected) {
  const auto program = [] {
    const Program both(kAdd + std::string("kernel void other(global int* a, int n) { *a += n; }"));
    const Buffer<int> out(4);
    const Kernel kernel = both.kernel();
    for (int i = 0; i < 3; ++i) {
      launch(kernel, {4}, out, 1);
      EXPECT_EQ(kernel.enqueue({4, 3}), CL_INVALID_WORK_GROUP_SIZE);
      launch(both.kernel("other"), {1}, out, 10);
    }
  };
  const Recorded run(program, capture::parseSelection({"o*r"}, {"1", "3-"}));
  ASSERT_EQ(run.launches.size(), 2);
  EXPECT_EQ(run.reader->totals().launches_seen, 6);
  EXPECT_EQ(run.launches[0].number, 4);
  EXPECT_EQ(run.launches[0].build, 1);
  EXPECT_EQ(run.launches[0].earlier_launches, 3);
  EXPECT_EQ(run.before(0)[0], 12);
  EXPECT_EQ(Recorded(program).launches.size(), 6);
}

}  // namespace
}  // namespace plumbcl::test
