#include <algorithm>
#include <numeric>

#include "tests/features/common.h"

namespace plumbcl::test {
namespace {

using Pipes = OnBothExecutors;
PLUMBCL_ON_BOTH_EXECUTORS(Pipes);

std::vector<cl_int> countingFrom(cl_int first, size_t count) {
  std::vector<cl_int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

std::vector<cl_int> sorted(std::vector<cl_int> values) {
  std::ranges::sort(values);
  return values;
}

constexpr const char* kOneAtATime = R"(
  kernel void put(write_only pipe int p, global int* results, int first) {
    const int value = first + get_global_id(0);
    results[get_global_id(0)] = write_pipe(p, &value);
  }
  kernel void take(read_only pipe int p, global int* out) {
    int value = -1;
    read_pipe(p, &value);
    out[get_global_id(0)] = value;
  })";

TEST_P(Pipes, DeliverEachPacketOnceLapAfterLap) {
  const Program program(kOneAtATime, kCl20 + GetParam());
  const OwnedMemory pipe = newPipe(sizeof(cl_int), 1500);
  const Buffer<cl_int> out(1000);
  for (const cl_int first : {0, 5000, 9000, 20000}) {
    program.kernel("put").run({.global = 1000}, pipe.get(), out, first);
    EXPECT_THAT(out.read(), Each(0));
    program.kernel("take").run({.global = 1000}, pipe.get(), out);
    EXPECT_EQ(sorted(out.read()), countingFrom(first, 1000));
  }
}

TEST_P(Pipes, RefuseOnlyWhenFullOrEmpty) {
  const Program program(kOneAtATime, kCl20 + GetParam());
  const OwnedMemory pipe = newPipe(sizeof(cl_int), 333);
  const Buffer<cl_int> out(1000);
  program.kernel("put").run({.global = 1000}, pipe.get(), out, 0);
  EXPECT_EQ(std::ranges::count(out.read(), 0), 333);
  program.kernel("take").run({.global = 1000}, pipe.get(), out);
  EXPECT_EQ(std::ranges::count(out.read(), -1), 1000 - 333) << "a failed read must leave the variable alone";
}

TEST_P(Pipes, CarryStructsInOrderAndCountThem) {
  const Program program(R"(
    typedef struct { char tag; double3 place; } Packet;
    kernel void put(write_only pipe Packet p, global int* out) {
      for (int i = 0; i < 3; ++i) {
        Packet packet;
        packet.tag = 'a' + i, packet.place = (double3)(0, 0, 10 * i);
        write_pipe(p, &packet);
      }
      out[0] = get_pipe_num_packets(p), out[1] = get_pipe_max_packets(p);
    }
    kernel void take(read_only pipe Packet p, global int* out) {
      local Packet packet;
      for (int i = 2; read_pipe(p, &packet) == 0; ++i) out[i] = packet.tag + packet.place.z;
      out[5] = get_pipe_num_packets(p) + get_pipe_max_packets(p);
    })",
                        kCl31 + GetParam());
  const OwnedMemory pipe = newPipe(64, 7);
  const Buffer<cl_int> out(6);
  program.kernel("put").run({.global = 1}, pipe.get(), out);
  program.kernel("take").run({.global = 1}, pipe.get(), out);
  EXPECT_THAT(out.read(), ElementsAre(3, 7, 'a', 'b' + 10, 'c' + 20, 7));
}

TEST_P(Pipes, KeepAReservationsPacketsTogether) {
  // SCOPE reserves for COUNT work-items, of which this is number INDEX.
  const std::string source = R"(
    #define JOIN(a, b) a##b
    #define IN(scope, function) JOIN(scope, function)
    kernel void put(write_only pipe int p) {
      const reserve_id_t id = IN(SCOPE, reserve_write_pipe)(p, 2 * COUNT);
      for (int i = 1; i >= 0; --i) {
        const int value = 2 * get_global_id(0) + i;
        write_pipe(p, id, 2 * INDEX + i, &value);
      }
      IN(SCOPE, commit_write_pipe)(p, id);
    }
    kernel void take(read_only pipe int p, global int* out) {
      const reserve_id_t id = IN(SCOPE, reserve_read_pipe)(p, 2 * COUNT);
      if (!is_valid_reserve_id(id)) return;
      for (int i = 0; i < 2; ++i) read_pipe(p, id, 2 * INDEX + i, out + 2 * get_global_id(0) + i);
      IN(SCOPE, commit_read_pipe)(p, id);
    })";
  const std::pair<std::string, int> scopes[] = {
      {"-DSCOPE= -DCOUNT=1 -DINDEX=0", 2},
      {"-DSCOPE=sub_group_ -DCOUNT=get_sub_group_size() -DINDEX=get_sub_group_local_id()", 16},
      {"-DSCOPE=work_group_ -DCOUNT=get_local_size(0) -DINDEX=get_local_id(0)", 48}};
  for (const auto& [macros, run] : scopes) {
    const Program program(source, macros + kCl31 + GetParam());
    const OwnedMemory pipe = newPipe(sizeof(cl_int), 500);
    const Buffer<cl_int> out(480);
    for (int lap = 0; lap < 2; ++lap) {
      program.kernel("put").run({.global = 240, .local = 24}, pipe.get());
      program.kernel("take").run({.global = 240, .local = 24}, pipe.get(), out);
      const std::vector<cl_int> got = out.read();
      EXPECT_EQ(sorted(got), countingFrom(0, 480)) << macros;
      for (int i = 0; i < 480; ++i) ASSERT_EQ(got[i], got[i / run * run] + i % run) << macros;
    }
  }
}

TEST_P(Pipes, WithstandMisusedReservations) {
  const Program program(R"(
    kernel void k(write_only pipe int p, global int* out) {
      const int value = 1;
      const reserve_id_t too_many = reserve_write_pipe(p, 5), two = reserve_write_pipe(p, 2);
      out[0] = is_valid_reserve_id(too_many), out[1] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
      out[2] = write_pipe(p, too_many, 0, &value), out[3] = write_pipe(p, two, 2, &value);
      commit_write_pipe(p, too_many), commit_write_pipe(p, two), commit_write_pipe(p, two);
      out[4] = write_pipe(p, two, 0, &value), out[5] = is_valid_reserve_id(reserve_write_pipe(p, 3));
      out[6] = get_pipe_num_packets(p);
    })",
                        kCl20 + GetParam());
  const Buffer<cl_int> out(7);
  program.kernel().run({.global = 1}, newPipe(sizeof(cl_int), 4).get(), out);
  EXPECT_THAT(out.read(), ElementsAre(0, 0, -1, -1, -1, 0, 2));
}

TEST(PipeKernels, StayVectorised) {
  const Program program(R"(
    kernel void k(write_only pipe float p, global const float* in) {
      const float value = exp(sin(in[get_global_id(0)]));
      if (value > 2) write_pipe(p, &value);
    })",
                        kCl20);
  EXPECT_GT(program.kernel().report().width, 1U);
}

TEST(PipeObjects, AnswerQueries) {
  const OwnedMemory pipe = newPipe(12, 5);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE), 12U);
  EXPECT_EQ(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS), 5U);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, pipe, CL_MEM_TYPE), cl_uint{CL_MEM_OBJECT_PIPE});
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, pipe, CL_MEM_FLAGS), CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
  const Kernel put = Program(kOneAtATime, kCl20).kernel("put");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, put.get(), 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_PIPE);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, put.get(), 0, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            cl_uint{CL_KERNEL_ARG_ACCESS_WRITE_ONLY});
}

TEST(PipeObjects, AreValidated) {
  cl_context context = session().context;
  const auto most = deviceInfo<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  const cl_pipe_properties none[] = {0};
  EXPECT_EQ(errorOf(clCreatePipe, context, CL_MEM_READ_ONLY, 4, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(errorOf(clCreatePipe, context, 0, 4, 4, none), CL_INVALID_VALUE);
  EXPECT_EQ(errorOf(clCreatePipe, context, 0, 0, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context, 0, most + 1, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context, 0, 4, 0, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context, 0, most, UINT32_MAX, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);

  const Kernel take = Program(kOneAtATime, kCl20).kernel("take");
  const Buffer<cl_int> out(1);
  cl_mem buffer = out.get();
  OwnedMemory owned = newPipe(4, 4);
  cl_mem pipe = owned;
  EXPECT_EQ(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(take.get(), 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(take.get(), 1, sizeof(cl_mem), &pipe), CL_INVALID_MEM_OBJECT);
  take.set(0, pipe);
  take.set(1, out);
  owned = {};
  EXPECT_EQ(take.enqueue({.global = 1}), CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace plumbcl::test
