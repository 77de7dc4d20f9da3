// plumbcl cache: shows or clears the kernel cache that the driver would use in this environment.
#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "cache/store.h"
#include "tools/command/commands.h"

namespace plumbcl::tools {
namespace {

cache::Store openStore() {
  const std::string folder = cacheFolder();
  if (folder.empty()) throw std::runtime_error("there is no cache: set HOME or PLUMBCL_CACHE_DIR");
  return cache::Store(folder);
}

std::string describe(const cache::Usage& usage) {
  return fmt::format("{} {}, {:.1f} MiB", usage.entries, usage.entries == 1 ? "entry" : "entries",
                     static_cast<double>(usage.bytes) / (1 << 20));
}

}  // namespace

std::string cacheFolder() {
  const char* chosen = std::getenv("PLUMBCL_CACHE_DIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : cache::Store::defaultFolder();
}

int showCache() {
  const cache::Store store = openStore();
  fmt::print("{}: {}\n", store.folder(), describe(store.usage()));
  return EXIT_SUCCESS;
}

int clearCache() {
  const cache::Store store = openStore();
  const cache::Usage before = store.usage();
  store.clear();
  if (const cache::Usage left = store.usage(); left.entries > 0) {
    throw std::runtime_error(fmt::format("{}: could not remove {}", store.folder(), describe(left)));
  }
  fmt::print("{}: removed {}\n", store.folder(), describe(before));
  return EXIT_SUCCESS;
}

}  // namespace plumbcl::tools
