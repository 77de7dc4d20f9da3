// Blocks, and kernels that enqueue them.
#include "tests/features/common.h"

namespace plumbcl::test {
namespace {

constexpr const char* kShorthands = R"(
  #define QUEUE get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL
  #define ONCE QUEUE, ndrange_1D(1)
)";

std::string kernelDoing(const std::string& body, const std::string& before = "") {
  return kShorthands + before + "\nkernel void k(global int* out) {\n" + body + "\n}";
}

class Enqueue : public OnBothExecutors {
 protected:
  static Program programDoing(const std::string& body, const std::string& before = "",
                              const std::string& options = "") {
    return Program(kernelDoing(body, before), kCl31 + GetParam() + options);
  }

  // The status of a launch of one work-item.
  static cl_int statusAfter(const Program& program, const Buffer<cl_int>& out) {
    const Kernel kernel = program.kernel();
    kernel.set(0, out);
    OwnedEvent event;
    check(kernel.enqueue({.global = 1}, event.receive()), "enqueuing");
    check(clFinish(session().queue), "clFinish");
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  OwnedQueue queue_ = newDeviceQueue();
};
PLUMBCL_ON_BOTH_EXECUTORS(Enqueue);

TEST_P(Enqueue, BlocksCanSimplyBeCalled) {
  const Program program = programDoing(R"(
    int x = get_global_id(0);
    int (^add)(int) = ^(int y) { return twice(x) + y + (int)get_global_id(0); };
    x = 1000;
    out[get_global_id(0)] = add(5);)",
                                       "int (^const twice)(int) = ^(int n) { return 2 * n; };");
  EXPECT_THAT(outputOf(program, 3, {.global = 3}), ElementsAre(5, 8, 11));
  EXPECT_EQ(infoText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "k");
}

TEST_P(Enqueue, EachWorkItemsChildSeesItsCapturesAndAllOfTheParentsWrites) {
  const Program program = programDoing(R"(
    const int id = get_global_id(0);
    const Mixed mixed = {id, (long16)(id * 100)};
    out[id] = id;
    if (id % 3 != 0) enqueue_kernel(QUEUE, ndrange_1D(2), ^{
      out[40 + 2 * id + get_global_id(0)] = mixed.small + mixed.large.sf + out[39 - id];
    });)",
                                       "typedef struct { char small; long16 large; } Mixed;");
  const std::vector<cl_int> out = outputOf(program, 120, {.global = 40, .local = 20});
  for (int i = 0; i < 80; ++i) EXPECT_EQ(out[40 + i], i / 2 % 3 != 0 ? i / 2 * 100 + 39 : 0) << i;
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_NUM_KERNELS), 1U);
}

TEST_P(Enqueue, ChildrenHaveTheirOwnRangesAndLocalMemory) {
  const Program program = programDoing(R"(
    const size_t offset[] = {10, 20}, all[] = {5, 4}, group[] = {3, 2};
    enqueue_kernel(QUEUE, ndrange_2D(offset, all, group), ^(local void* a, local void* b) {
      local int *xs = a, *ys = b;
      xs[get_local_linear_id()] = get_global_id(0), ys[get_local_linear_id()] = get_global_id(1);
      barrier(CLK_LOCAL_MEM_FENCE);
      const int last = get_local_size(0) * get_local_size(1) - 1;
      if (get_local_linear_id() == 0) out[get_group_id(1) * 2 + get_group_id(0)] = xs[last] * 100 + ys[last];
    }, 24U, 24U);
    const size_t cube[] = {2, 3, 4};
    enqueue_kernel(QUEUE, ndrange_3D(cube), ^{ atomic_add(out + 4, get_work_dim()); });
    enqueue_kernel(QUEUE, ndrange_1D(0), ^{ out[4] = -1; });)");
  EXPECT_THAT(outputOf(program, 5), ElementsAre(1221, 1421, 1223, 1423, 72));
}

TEST_P(Enqueue, AChainOfAnyLengthFitsASmallQueue) {
  queue_ = {};
  queue_ = newDeviceQueue(CL_QUEUE_ON_DEVICE_DEFAULT, 1024);
  const Program program = programDoing("count(out, 2000);", R"(
    global int total;
    void count(global int* out, int left) {
      *out = total += left;
      if (left > 0) enqueue_kernel(ONCE, ^{ count(out, left - 1); });
    })");
  EXPECT_THAT(outputOf(program, 1), ElementsAre(2000 * 2001 / 2));
}

TEST_P(Enqueue, EventsOrderChildrenAndCoverGrandchildren) {
  const Program program = programDoing(R"(
    clk_event_t gate = create_user_event(), events[2], both;
    enqueue_kernel(ONCE, 1, &gate, &events[0], ^{ enqueue_kernel(ONCE, ^{ NOTE(3); }); NOTE(2); });
    enqueue_kernel(ONCE, 0, NULL, &events[1], ^{
      NOTE(1);
      set_user_event_status(gate, CL_COMPLETE), release_event(gate);
    });
    enqueue_marker(get_default_queue(), 2, events, &both);
    enqueue_kernel(ONCE, 1, &both, NULL, ^{ NOTE(4); out[1] = is_valid_event(gate) + is_valid_event(both); });
    release_event(events[0]), release_event(events[1]), release_event(both);)",
                                       "#define NOTE(digit) out[0] = out[0] * 10 + digit");
  EXPECT_THAT(outputOf(program, 2), ElementsAre(1234, 0));
}

TEST_P(Enqueue, HandlesCanBeComparedAndKeptInStructs) {
  const Program program = programDoing(R"(
    Pair pair = {7, create_user_event()};
    const clk_event_t none = CLK_NULL_EVENT;
    retain_event(pair.event), release_event(pair.event);
    *out++ = is_valid_event(pair.event), *out++ = is_valid_event(none), *out++ = pair.event == none;
    *out++ = none == CLK_NULL_EVENT, *out++ = get_default_queue() != CLK_NULL_QUEUE;
    release_event(pair.event);
    *out++ = is_valid_event(create_user_event()) && !is_valid_event(pair.event) ? pair.number : 0;)",
                                       "typedef struct { int number; clk_event_t event; } Pair;");
  EXPECT_THAT(outputOf(program, 6), ElementsAre(1, 0, 0, 1, 1, 7));
}

TEST_P(Enqueue, AFailedOrForgottenUserEventFailsTheLaunch) {
  const std::string body = R"(
    clk_event_t gate = create_user_event();
    enqueue_kernel(ONCE, 1, &gate, NULL, ^{ out[1] = 1; });
    enqueue_kernel(ONCE, ^{ out[2] = 1; });
    if (out[0] != 0) set_user_event_status(gate, out[0]);
    release_event(gate);)";
  const Program program = programDoing(body);
  for (const auto& [status, reason] : {std::pair(-7, "was set to -7"), std::pair(0, "nothing is left to complete")}) {
    const Buffer<cl_int> out(std::vector{status, 0, 0});
    EXPECT_EQ(statusAfter(program, out), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_THAT(lastReason(), HasSubstr(reason));
    EXPECT_THAT(out.read(), ElementsAre(status, 0, 1));
  }
}

TEST_P(Enqueue, RefusalsAreExplainedWithDebugInfo) {
  queue_ = {};
  queue_ = newDeviceQueue(CL_QUEUE_ON_DEVICE_DEFAULT, 1024);
  const std::string body = R"(
    void (^nothing)(void) = ^{};
    void (^with_local)(local void*) = ^(local void* p) {};
    clk_event_t none = CLK_NULL_EVENT;
    const uint zero = out[0];
    *out++ = enqueue_kernel(CLK_NULL_QUEUE, 0, ndrange_1D(1), nothing);
    *out++ = enqueue_kernel(QUEUE, ndrange_1D(1 << 20, 1 << 20), nothing);
    *out++ = enqueue_kernel(ONCE, 1, &none, NULL, nothing);
    *out++ = enqueue_marker(get_default_queue(), 0, NULL, &none);
    *out++ = enqueue_kernel(ONCE, with_local, zero);
    *out++ = enqueue_kernel(ONCE, with_local, 1U << 30);
    for (int i = 0; i < 100 && *out == 0; ++i) *out = enqueue_kernel(ONCE, nothing);)";
  EXPECT_THAT(outputOf(programDoing(body, "", " -g"), 7), ElementsAre(-102, -160, -57, -57, -51, -5, -161));
  EXPECT_THAT(outputOf(programDoing(body), 7), Each(-101));
  EXPECT_THAT(lastReason(), AllOf(HasSubstr("kernel k"), HasSubstr("enqueue_kernel: the queue is null")));
}

TEST_P(Enqueue, BlocksAnswerQueries) {
  const Program program = programDoing(R"(
    void (^block)(void) = ^{
      if (get_global_id(0) == 0) out[4] = get_num_sub_groups(), out[5] = get_max_sub_group_size();
    };
    const ndrange_t range = ndrange_1D(100, 20);
    out[0] = get_kernel_work_group_size(block), out[1] = get_kernel_preferred_work_group_size_multiple(block);
    out[2] = get_kernel_sub_group_count_for_ndrange(range, block);
    out[3] = get_kernel_max_sub_group_size_for_ndrange(range, block);
    enqueue_kernel(QUEUE, range, block);)");
  EXPECT_THAT(outputOf(program, 6),
              ElementsAre(deviceInfo<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                          deviceInfo<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 3, 8, 3, 8));
}

TEST_P(Enqueue, ChildrenUseQueuesPipesAndImagesOfTheParent) {
  const Program program(R"(
    kernel void k(queue_t queue, write_only pipe int p, read_only image2d_t image, sampler_t sampler) {
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(1), ^{
          const int value = read_imagei(image, sampler, (int2)(9, 0)).x;
          write_pipe(p, &value);
        });
      });
    }
    kernel void take(read_only pipe int p, global int* out) { read_pipe(p, out); })",
                        kCl20 + GetParam());
  queue_ = newDeviceQueue(0);
  cl_context context = session().context;
  cl_int pixels[] = {41, 42};
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
  const OwnedMemory image(create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels));
  const cl_sampler_properties clamped[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE,
                                           CL_ADDRESS_CLAMP_TO_EDGE, 0};
  const Owned<cl_sampler, clReleaseSampler> sampler(create(clCreateSamplerWithProperties, context, clamped));
  const OwnedMemory pipe = newPipe(sizeof(cl_int), 1);
  const Buffer<cl_int> out(1);
  program.kernel().run({.global = 1}, queue_.get(), pipe.get(), image.get(), sampler.get());
  program.kernel("take").run({.global = 1}, pipe.get(), out);
  EXPECT_THAT(out.read(), ElementsAre(42));
}

TEST_P(Enqueue, ProfilingTellsTheEndFromTheCompletion) {
  const Program program = programDoing(R"(
    clk_event_t child;
    enqueue_kernel(ONCE, 0, NULL, &child, ^{ enqueue_kernel(ONCE, ^{}); });
    capture_event_profiling_info(child, CLK_PROFILING_COMMAND_EXEC_TIME, out);
    release_event(child);)");
  const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const OwnedQueue host(create(clCreateCommandQueueWithProperties, session().context.get(), session().device, timed));
  const Buffer<cl_ulong> out(2);
  const Kernel kernel = program.kernel();
  kernel.set(0, out);
  OwnedEvent event;
  const size_t one = 1;
  check(clEnqueueNDRangeKernel(host, kernel.get(), 1, nullptr, &one, nullptr, 0, nullptr, event.receive()),
        "enqueuing");
  check(clFinish(host), "clFinish");
  const std::vector<cl_ulong> child = out.read();
  EXPECT_GT(child[0], 0U);
  EXPECT_GT(child[1], child[0]);
  EXPECT_GE(info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_COMPLETE),
            info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END) + child[1]);
}

TEST(EnqueuedBlocks, SurviveLinkingAndBinaries) {
  const OwnedQueue queue = newDeviceQueue();
  const std::string spawn = "static void spawn(global int* out) { enqueue_kernel(ONCE, ^{ *out = VALUE; }); }\n";
  const OwnedProgram first =
      compiled(kShorthands + spawn + "void other(global int* out) { spawn(out); }", "-DVALUE=1" + kCl20);
  const OwnedProgram second =
      compiled(kernelDoing("other(out), spawn(out + 1);", spawn + "void other(global int* out);"), "-DVALUE=2" + kCl20);
  const Made linked = link({first, second});
  ASSERT_EQ(linked.code, CL_SUCCESS) << buildLog(linked.program);

  const auto bytes = info<size_t>(clGetProgramInfo, linked.program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(bytes);
  const unsigned char* data = binary.data();
  check(clGetProgramInfo(linked.program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr), "query");
  const OwnedProgram loaded(
      create(clCreateProgramWithBinary, session().context.get(), 1, &session().device, &bytes, &data, nullptr));
  check(build(loaded), "building");
  const Buffer<cl_int> out(2);
  Kernel(loaded, "k").run({.global = 1}, out);
  EXPECT_THAT(out.read(), ElementsAre(1, 2));
}

TEST(DeviceQueues, HaveOneDefaultThatCanBeReplaced) {
  const Session& s = session();
  const auto current = [&] { return info<cl_command_queue>(clGetCommandQueueInfo, s.queue, CL_QUEUE_DEVICE_DEFAULT); };
  EXPECT_EQ(current(), nullptr);
  const OwnedQueue first = newDeviceQueue();
  const OwnedQueue again = newDeviceQueue();
  OwnedQueue other = newDeviceQueue(0, 4096);
  EXPECT_EQ(again.get(), first.get());
  EXPECT_EQ(current(), first.get());
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, first, CL_QUEUE_REFERENCE_COUNT), 2U);
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, first, CL_QUEUE_SIZE),
            deviceInfo<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE));
  EXPECT_EQ(info<cl_uint>(clGetCommandQueueInfo, other, CL_QUEUE_SIZE), 4096U);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(s.context, s.device, s.queue), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(s.context, s.device, other), CL_SUCCESS);
  EXPECT_EQ(current(), other.get());
  other = {};
  EXPECT_EQ(current(), nullptr);
}

TEST(DeviceQueues, AndHostQueuesDoNotStandInForEachOther) {
  const OwnedQueue queue = newDeviceQueue(0);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clFinish(queue), CL_INVALID_COMMAND_QUEUE);
  const Kernel kernel = Program("kernel void k(queue_t queue) {}", kCl20).kernel();
  cl_command_queue host = session().queue;
  EXPECT_EQ(clSetKernelArg(kernel.get(), 0, sizeof(cl_command_queue), &host), CL_INVALID_DEVICE_QUEUE);
  EXPECT_THROW(newDeviceQueue(0, deviceInfo<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE) + 1), Error);
}

}  // namespace
}  // namespace plumbcl::test
