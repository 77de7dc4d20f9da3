// Every PLUMBCL_* variable that the driver reads. They are read once, at first use; an empty one counts as unset.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plumbcl::runtime {

enum class LogLevel : uint8_t { Off, Error, Info };
enum class DeviceName : uint8_t { Cpu, Debug };

struct Settings {
  // PLUMBCL_DEVICES
  std::vector<DeviceName> devices;
  // PLUMBCL_GPUS: each of those is listed this many times, as a GPU. 0 leaves them CPUs.
  unsigned gpus = 0;
  // PLUMBCL_LOG
  LogLevel log = LogLevel::Off;
  // PLUMBCL_THREADS; 0 leaves it to the affinity mask and the cgroup quota.
  unsigned threads = 0;
  // PLUMBCL_CACHE_DIR; empty leaves it to the cache.
  std::string cache_dir;
  // PLUMBCL_CACHE_MEGABYTES, PLUMBCL_COMPILE_SECONDS and PLUMBCL_COMPILE_MEGABYTES; 0 leaves the default.
  unsigned cache_megabytes = 0;
  unsigned compile_seconds = 0;
  unsigned compile_megabytes = 0;
  // PLUMBCL_OPTIONS, added to the options of every build.
  std::string options;
  // PLUMBCL_SPIRV_TRANSLATOR: a path, or "none".
  std::string spirv_translator;

  // The items of PLUMBCL_CHECKS, PLUMBCL_CHECK_KERNELS and PLUMBCL_SUPPRESS.
  std::vector<std::string> checks;
  std::vector<std::string> check_kernels;
  std::vector<std::string> suppressions;
  // PLUMBCL_REPORT, and PLUMBCL_CHECK_JOURNAL, through which `plumbcl check` hears of the run. Absolute or empty.
  std::string report;
  std::string check_journal;
};

const Settings& settings();

}  // namespace plumbcl::runtime
