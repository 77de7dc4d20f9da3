#include <gmock/gmock.h>

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {
namespace {

// The last group is partial in the first dimension, and the dimensions run past the end.
TEST(WorkItemFunctions, AnswerForAnyDimension) {
  const std::string source = R"(
    kernel void k(global ulong* out, uint dimensions) {
      out += get_global_linear_id() * (2 + 8 * dimensions);
      *out++ = get_work_dim();
      *out++ = get_local_linear_id();
      for (uint d = 0; d < dimensions; ++d, out += 8) {
        vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d), get_global_size(d),
                         get_local_size(d), get_enqueued_local_size(d), get_num_groups(d)), 0, out);
      }
    })";
  constexpr cl_uint kDimensions = 5;
  const std::vector<size_t> global = {7, 4, 1, 1, 1}, local = {3, 2, 1, 1, 1}, offset = {1UL << 33, 5, 0, 0, 0};
  std::vector<cl_ulong> expected;
  for (size_t y = 0; y < global[1]; ++y) {
    for (size_t x = 0; x < global[0]; ++x) {
      const std::vector<size_t> id = {x, y, 0, 0, 0};
      const auto size = [&](size_t d) { return std::min(local[d], global[d] - id[d] / local[d] * local[d]); };
      expected.insert(expected.end(), {2, y % local[1] * size(0) + x % local[0]});
      for (size_t d = 0; d < kDimensions; ++d) {
        expected.insert(expected.end(), {id[d] + offset[d], id[d] % local[d], id[d] / local[d], offset[d], global[d],
                                         size(d), local[d], (global[d] + local[d] - 1) / local[d]});
      }
    }
  }
  const Shape shape{{global[0], global[1]}, {local[0], local[1]}, {offset[0], offset[1]}};
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_ulong> out(expected.size());
    buildFor(kUlong, source, executor).kernel().run(shape, out, kDimensions);
    EXPECT_EQ(out.read(), expected) << executor;
  }
}

TEST(AddressSpaceFunctions, TellWhereAGenericPointerPoints) {
  const std::string source = R"(
    int describe(int* p) {
      return (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) + 8 * get_fence(p) +
             100 * ((to_global(p) == NULL) + (to_local(p) == NULL) + (to_private(p) == NULL));
    }
    kernel void k(global int* out, local int* argument) {
      local int variable[2];
      int own[2];
      const size_t i = get_global_id(0);
      int* pointers[] = {out + i, argument, variable + 1, own + i % 2, NULL};
      out[i] = describe(pointers[i % 5]);
    })";
  constexpr cl_int kGlobalFence = 8 * 2, kLocalFence = 8 * 1;
  const std::vector<cl_int> answers = {201 + kGlobalFence, 202 + kLocalFence, 202 + kLocalFence, 204 + kGlobalFence,
                                       307 + kGlobalFence};
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_int> out(40);
    buildFor(kInt, source, executor).kernel().run({.global = out.size(), .local = 20}, out, Local{4});
    const std::vector<cl_int> results = out.read();
    for (size_t i = 0; i < results.size(); ++i) EXPECT_EQ(results[i], answers[i % 5]) << i << executor;
  }
}

}  // namespace
}  // namespace plumbcl::test
