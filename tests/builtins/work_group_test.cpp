#include <gmock/gmock.h>

#include <algorithm>

#include "tests/builtins/collective.h"

namespace plumbcl::test {
namespace {

class WorkGroupCollectives : public TypeTest {};
constexpr Scalar kWorkGroupTypes[] = {kInt, kUint, kLong, kUlong, kHalf, kFloat, kDouble};
PLUMBCL_INSTANTIATE(WorkGroupCollectives, kWorkGroupTypes);

TEST_P(WorkGroupCollectives, FollowEachOtherWithoutABarrier) {
  const Scalar t = GetParam();
  std::vector<Collective> collectives = reductionsAndScans("work_group_", operationsOn(t, false));
  collectives.insert(
      collectives.begin() + 2,
      {
          {"work_group_broadcast(x, 2, 3, 1)", [](const Team& team) { return team.at((1 * 5 + 3) * 3 + 2); }},
          {"work_group_any(x == 0)", [](const Team& team) { return std::ranges::count(team.values, 0) > 0; }},
          {"work_group_all(x != 0 ? -id - 1 : 0)",
           [](const Team& team) { return std::ranges::count(team.values, 0) == 0; }},
      });
  expectCollectives(t, {.local = {3, 5, 2}}, collectives);
}

TEST(WorkGroupSums, WorkAtAnyGroupSize) {
  for (size_t size : {1, 7, 8, 256}) {
    std::vector<Collective> collectives = reductionsAndScans("work_group_", {operationsOn(kInt, false).front()});
    collectives.push_back(
        {"work_group_broadcast(x, get_local_size(0) - 1)", [](const Team& team) { return team.values.back(); }});
    expectCollectives(kInt, {.local = size}, collectives);
  }
}

TEST(WorkGroupSums, OfHalvesKeepGrowingInTheLargestGroup) {
  const std::string source = "kernel void k(global int* out) { out[get_global_id(0)] = work_group_reduce_add((T)1); }";
  const auto largest = info<size_t>(clGetDeviceInfo, session().device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_int> out(largest);
    buildFor(kHalf, source, executor).kernel().run({.global = largest, .local = largest}, out);
    EXPECT_THAT(out.read(), testing::Each(largest)) << executor;
  }
}

}  // namespace
}  // namespace plumbcl::test
