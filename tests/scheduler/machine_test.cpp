// Topologies and quotas, on simulated machines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numeric>

#include "scheduler/job.h"
#include "scheduler/pages.h"
#include "scheduler/topology.h"

namespace plumbcl::scheduler {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kServer = "pack:2 numa:2 l3:2 l2:8 l1:1 core:1 pu:2";

Cpus cpusFrom(unsigned first, unsigned count) {
  Cpus cpus(count);
  std::iota(cpus.begin(), cpus.end(), first);
  return cpus;
}

TEST(Topology, GroupsOnlyTheGivenCpus) {
  const Topology server(kServer);
  EXPECT_EQ(server.group(cpusFrom(0, 128), Domain::Numa).size(), 4);
  EXPECT_EQ(server.group(cpusFrom(0, 128), Domain::L2Cache).size(), 64);
  EXPECT_THAT(server.group({1, 2, 17, 100}, Domain::L3Cache), ElementsAre(Cpus{1, 2}, Cpus{17}, Cpus{100}));
  EXPECT_THAT(server.group(cpusFrom(0, 128), Domain::L4Cache), IsEmpty());
}

TEST(Topology, KeepsNeighbouringWorkersOnOneNode) {
  const auto places = Topology(kServer).place(128, cpusFrom(0, 128));
  ASSERT_EQ(places.size(), 128);
  for (unsigned worker = 0; worker < 128; ++worker) EXPECT_EQ(places[worker], cpusFrom(worker / 32 * 32, 32));
}

TEST(Topology, FollowsInterleavedNumbering) {
  EXPECT_THAT(Topology("pack:2 numa:1 pu:2(indexes=0,2,1,3)").place(4, cpusFrom(0, 4)),
              ElementsAre(Cpus{0, 2}, Cpus{0, 2}, Cpus{1, 3}, Cpus{1, 3}));
}

TEST(Topology, LeavesAFewWorkersToTheSystem) {
  EXPECT_THAT(Topology(kServer).place(3, cpusFrom(16, 64)), testing::AllOf(testing::SizeIs(3), Each(cpusFrom(16, 64))));
}

// Each seat's first chunk, of a launch with a unit for each byte.
std::vector<Range> firstChunks(unsigned seats, uint64_t units) {
  std::vector<Range> chunks;
  for (unsigned seat = 0; seat < seats; ++seat) {
    Job job(seats);
    Arena arena;
    const auto body = [&](Range chunk, Arena&) {
      if (chunks.size() == seat) chunks.push_back(chunk);
    };
    job.open({.count = units}, body);
    job.work(seat, arena);
  }
  return chunks;
}

TEST(Pages, LieOnTheNodeOfTheWorkerThatStartsOnThem) {
  constexpr size_t kBytes = size_t{1} << 30;
  for (const auto& [machine, workers, nodes] :
       {std::tuple(kServer, 128U, 4U), {"pack:2 numa:1 pu:6", 7, 2}, {"pack:8 numa:1 pu:16", 128, 8}}) {
    const std::vector<Cpus> places = Topology(machine).place(workers, cpusFrom(0, workers));
    const std::vector<Stretch> stretches = stretchesByNode(kBytes, places);
    ASSERT_EQ(stretches.size(), nodes) << machine;
    EXPECT_EQ(stretches.back().offset + stretches.back().bytes, kBytes);
    const std::vector<Range> chunks = firstChunks(workers, kBytes);
    for (unsigned worker = 0; worker < workers; ++worker) {
      const Stretch& own = *std::ranges::find(stretches, places[worker], &Stretch::node);
      EXPECT_GE(chunks[worker].begin, own.offset) << machine << ", worker " << worker;
      EXPECT_LE(chunks[worker].end, own.offset + own.bytes) << machine << ", worker " << worker;
    }
  }
}

TEST(Pages, AreLeftToTheSystemWhenWorkersMayRunAnywhere) {
  EXPECT_THAT(stretchesByNode(4096, Topology(kServer).place(3, cpusFrom(0, 128))),
              ElementsAre(Stretch{0, 4096, cpusFrom(0, 128)}));
}

std::optional<unsigned> quotaWith(std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::filesystem::path root = testing::TempDir() + "plumbcl-quota-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const auto quota = cpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, TakesTheTightestAncestorRoundedUp) {
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "0::/a/b/c\n"},
                       {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                       {"sys/fs/cgroup/a/b/cpu.max", "800000 100000\n"},
                       {"sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"}}),
            3);
}

TEST(CpuQuota, ReadsVersionOneInAContainer) {
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/x\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(quotaWith({}), std::nullopt);
  EXPECT_EQ(quotaWith({{"proc/self/cgroup", "1:cpu:/\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace plumbcl::scheduler
