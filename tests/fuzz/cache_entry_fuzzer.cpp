// Whatever an entry's file holds, it is a miss or just what a store wrote, and the next write repairs it.
#include <filesystem>
#include <fstream>

#include "cache/sealed.h"
#include "cache/store.h"
#include "tests/fuzz/fuzzer.h"

void plumbcl::test::fuzz(std::string_view bytes) {
  static const cache::Store store(std::filesystem::temp_directory_path() / "plumbcl-fuzzed-cache");
  const cache::Digest key{};
  insist(store.put(key, bytes) && store.get(key) == bytes, "what is stored comes back");

  std::ofstream(store.folder() + "/shard0/" + key.hex(), std::ios::binary) << bytes;
  const std::optional<std::string> hit = store.get(key);
  insist(!hit || cache::seal(key.view(), *hit) == bytes, "a hit is what a store would have written");
}
