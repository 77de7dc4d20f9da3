// Every PLUMBCL_* variable that the driver reads. They are read once, at first use; an empty one counts as unset.
#pragma once

#include <cstdint>
#include <string>

namespace plumbcl::runtime {

enum class LogLevel : uint8_t { Off, Error, Info };

struct Settings {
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
};

const Settings& settings();

}  // namespace plumbcl::runtime
