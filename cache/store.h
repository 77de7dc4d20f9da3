// The on-disk cache: bytes under a digest, shared by any number of processes without a lock.
//
// An entry is published by rename and verified when read; whatever goes wrong is a miss. Entries are spread over
// subfolders that each keep to their share of the size limit, so that storing one need not look at all the others.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "cache/digest.h"

namespace plumbcl::cache {

struct Usage {
  uint64_t entries = 0;
  uint64_t bytes = 0;
};

class Store {
 public:
  static constexpr uint64_t kDefaultMegabytes = 512;
  static constexpr unsigned kShards = 32;

  // `plumbcl` under the XDG cache folder; empty when the user has no home.
  static std::string defaultFolder();

  // The folder is made when first written to. An empty name gives a store that holds nothing.
  explicit Store(const std::string& folder, uint64_t max_bytes = kDefaultMegabytes << 20);

  const std::string& folder() const { return folder_; }

  std::optional<std::string> get(const Digest& key) const;
  // May evict the entries that were used longest ago. False if the entry could not be stored.
  bool put(const Digest& key, std::string_view bytes) const;

  // The path of a file with just these bytes, for tools that must open one. It is evicted like an entry.
  std::optional<std::string> expose(std::string_view bytes, std::string_view extension) const;
  // The same for a folder of files, by names that have no slash.
  std::optional<std::string> exposeFolder(const std::map<std::string, std::string_view>& files) const;

  // These touch only files that a store wrote.
  Usage usage() const;
  void clear() const;

 private:
  std::string shardFolder(unsigned shard) const;
  std::string shardFolder(const Digest& key) const;
  bool publish(const std::string& shard, const std::string& path, std::string_view bytes) const;

  std::string folder_;
  uint64_t shard_bytes_;
};

}  // namespace plumbcl::cache
