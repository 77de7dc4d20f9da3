#include "scheduler/cpus.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "scheduler/system_file.h"

namespace plumbcl::scheduler {
namespace {

// As many CPUs as Linux can be built for.
constexpr unsigned kMaxCpus = 8192;
using CpuMask = std::array<cpu_set_t, kMaxCpus / CPU_SETSIZE>;

// Version 2 has "QUOTA PERIOD" in one file and version 1 has two files. No limit reads "max" or "-1".
std::optional<unsigned> quotaOf(const std::string& group) {
  const std::string limit = readSystemFile(group + "/cpu.max");
  const bool unified = !limit.empty();
  const auto quota = leadingNumber(unified ? limit : readSystemFile(group + "/cpu.cfs_quota_us"));
  if (!quota) return std::nullopt;
  const auto period =
      leadingNumber(unified ? limit.substr(limit.find(' ') + 1) : readSystemFile(group + "/cpu.cfs_period_us"));
  if (period.value_or(0) == 0) return std::nullopt;
  return std::clamp<uint64_t>((*quota + *period - 1) / *period, 1, kMaxCpus);
}

}  // namespace

Cpus allowedCpus() {
  CpuMask mask{};
  CpuMask callers{};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  sched_getaffinity(0, sizeof callers, callers.data());
  CPU_OR_S(sizeof mask, mask.data(), mask.data(), callers.data());

  Cpus cpus;
  for (unsigned cpu = 0; cpu < kMaxCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus.empty() ? Cpus{0} : cpus;
}

std::optional<unsigned> cpuQuota(const std::string& root) {
  std::optional<unsigned> tightest;
  for (const std::string& group : controlGroups("cpu", root)) {
    if (const auto quota = quotaOf(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

void bindThisThread(std::span<const unsigned> cpus) {
  CpuMask mask{};
  for (unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace plumbcl::scheduler
