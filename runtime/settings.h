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
};

const Settings& settings();

}  // namespace plumbcl::runtime
