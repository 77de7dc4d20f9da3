#include "runtime/processor.h"

#include <unistd.h>

#include <algorithm>
#include <string_view>

#include "scheduler/system_file.h"

namespace plumbcl::runtime {
namespace {

using scheduler::leadingNumber;
using scheduler::readSystemFile;

// The value on the first CPU's line "FIELD : VALUE".
std::string cpuInfo(std::string_view field) {
  const std::string info = readSystemFile("/proc/cpuinfo");
  const size_t separator = info.find(": ", info.find(field));
  if (separator == std::string::npos) return {};
  const size_t value = separator + 2;
  return info.substr(value, info.find('\n', value) - value);
}

}  // namespace

std::string processorName() {
  static const auto* const name = new std::string(cpuInfo("model name"));
  return name->empty() ? "x86-64 CPU" : *name;
}

uint32_t processorVendorId() {
  if (__builtin_cpu_is("intel")) return 0x8086;
  return __builtin_cpu_is("amd") ? 0x1022 : 0;
}

uint32_t processorMegahertz() {
  static const uint32_t megahertz = [] {
    const auto kilohertz = leadingNumber(readSystemFile("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"));
    return kilohertz ? *kilohertz / 1000 : leadingNumber(cpuInfo("cpu MHz")).value_or(0);
  }();
  return megahertz;
}

uint32_t vectorBytes() {
  if (__builtin_cpu_supports("avx512f")) return 64;
  return __builtin_cpu_supports("avx2") ? 32 : 16;
}

uint32_t cacheLineBytes() { return std::max(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 64L); }

uint64_t lastLevelCacheBytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

}  // namespace plumbcl::runtime
