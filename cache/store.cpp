#include "cache/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "cache/file.h"
#include "cache/sealed.h"

namespace plumbcl::cache {
namespace {

constexpr size_t kNameLength = 2 * sizeof(Digest);
// A hit renews an entry's age only this often, so that most hits write nothing.
constexpr time_t kRenewalSeconds = 600;

// Files count against the limit as a disk would hold them.
constexpr uint64_t kBlockBytes = 4096;

uint64_t onDisk(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

struct StoredFile {
  std::string path;
  uint64_t bytes;
  timespec used;
};

// Entries, exposed files, and what killed writers left behind all start with a digest.
bool isOurs(const char* name) { return std::strspn(name, "0123456789abcdef") == kNameLength; }

// Entries hold code that we will run, so nobody else may have been able to write them.
bool isPrivate(const std::string& path, struct stat& status) {
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};
using OpenFolder = std::unique_ptr<DIR, CloseFolder>;

// A file, or an exposed folder.
void removeEntry(const std::string& path) {
  if (unlink(path.c_str()) == 0 || errno != EISDIR) return;
  if (const OpenFolder folder{opendir(path.c_str())}) {
    while (const dirent* entry = readdir(folder.get())) unlinkat(dirfd(folder.get()), entry->d_name, 0);
  }
  rmdir(path.c_str());
}

std::vector<StoredFile> listFiles(const std::string& shard) {
  std::vector<StoredFile> files;
  const OpenFolder folder(opendir(shard.c_str()));
  if (!folder) return files;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat status{};
    if (isOurs(entry->d_name) && fstatat(dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({shard + '/' + entry->d_name, static_cast<uint64_t>(status.st_size), status.st_mtim});
    }
  }
  return files;
}

// Returns how much the shard held.
uint64_t evictDownTo(const std::string& shard, uint64_t max_bytes) {
  std::vector<StoredFile> files = listFiles(shard);
  std::ranges::sort(files, std::greater(),
                    [](const StoredFile& file) { return std::tuple(file.used.tv_sec, file.used.tv_nsec); });
  uint64_t total = 0;
  for (const StoredFile& file : files) {
    total += onDisk(file.bytes);
    if (total > max_bytes) removeEntry(file.path);
  }
  return total;
}

void makeFolders(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT) return;
  const size_t slash = path.rfind('/');
  if (slash == 0 || slash == std::string::npos) return;
  makeFolders(path.substr(0, slash));
  mkdir(path.c_str(), S_IRWXU);
}

std::optional<std::string> readPrivateFile(const std::string& shard, const std::string& path, uint64_t max_bytes) {
  struct stat status{};
  if (!isPrivate(shard, status) || !isPrivate(path, status) || std::cmp_greater(status.st_size, max_bytes))
    return std::nullopt;
  if (std::time(nullptr) - status.st_mtime > kRenewalSeconds) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return readFile(path);
}

}  // namespace

std::string Store::defaultFolder() {
  // The XDG specification says to ignore a relative path.
  if (const char* xdg = secure_getenv("XDG_CACHE_HOME"); xdg && xdg[0] == '/') return std::string(xdg) + "/plumbcl";
  if (const char* home = secure_getenv("HOME"); home && home[0] == '/') return std::string(home) + "/.cache/plumbcl";
  return {};
}

// The host may change its working directory later.
Store::Store(const std::string& folder, uint64_t max_bytes)
    : folder_(folder.empty() || folder[0] == '/' ? folder : workingDirectory() + '/' + folder),
      shard_bytes_(max_bytes / kShards) {}

std::string Store::shardFolder(unsigned shard) const { return folder_ + "/shard" + std::to_string(shard); }

std::string Store::shardFolder(const Digest& key) const {
  return shardFolder(static_cast<unsigned char>(key.bytes[0]) % kShards);
}

std::optional<std::string> Store::get(const Digest& key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string shard = shardFolder(key);
  std::optional<std::string> file = readPrivateFile(shard, shard + '/' + key.hex(), shard_bytes_);
  const std::optional<std::string_view> payload = file ? unseal(key.view(), *file) : std::nullopt;
  if (!payload) return std::nullopt;
  file->erase(0, file->size() - payload->size());
  return file;
}

bool Store::put(const Digest& key, std::string_view bytes) const {
  const std::string shard = shardFolder(key);
  return publish(shard, shard + '/' + key.hex(), seal(key.view(), bytes));
}

std::optional<std::string> Store::expose(std::string_view bytes, std::string_view extension) const {
  const Digest key = digest(bytes);
  const std::string shard = shardFolder(key);
  std::string path = (shard + '/' + key.hex()).append(extension);
  if (readPrivateFile(shard, path, shard_bytes_) == bytes || publish(shard, path, bytes)) return path;
  return std::nullopt;
}

std::optional<std::string> Store::exposeFolder(const std::map<std::string, std::string_view>& files) const {
  if (folder_.empty()) return std::nullopt;
  Digest key;
  for (const auto& [name, bytes] : files) key = digestOfParts({key.view(), name, bytes});
  const std::string shard = shardFolder(key);
  std::string folder = shard + '/' + key.hex() + ".d";
  makeFolders(folder);
  for (const auto& [name, bytes] : files) {
    const std::string path = (folder + '/').append(name);
    if (readFile(path) != bytes && !publish(shard, path, bytes)) return std::nullopt;
  }
  return folder;
}

bool Store::publish(const std::string& shard, const std::string& path, std::string_view bytes) const {
  if (folder_.empty() || onDisk(bytes.size()) > shard_bytes_) return false;
  makeFolders(shard);
  if (struct stat status{}; !isPrivate(shard, status)) return false;
  if (evictDownTo(shard, shard_bytes_ - onDisk(bytes.size())) > shard_bytes_) {
    // The limit has been lowered, most likely, and then the other shards are over it too.
    for (unsigned other = 0; other < kShards; ++other) evictDownTo(shardFolder(other), shard_bytes_);
  }

  std::string temporary = path + "-XXXXXX";
  const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return false;
  if (writeFile(file.get(), bytes) && rename(temporary.c_str(), path.c_str()) == 0) return true;
  unlink(temporary.c_str());
  return false;
}

Usage Store::usage() const {
  Usage usage;
  for (unsigned shard = 0; shard < kShards && !folder_.empty(); ++shard) {
    for (const StoredFile& file : listFiles(shardFolder(shard))) {
      ++usage.entries;
      usage.bytes += file.bytes;
    }
  }
  return usage;
}

void Store::clear() const {
  for (unsigned shard = 0; shard < kShards && !folder_.empty(); ++shard) {
    for (const StoredFile& file : listFiles(shardFolder(shard))) removeEntry(file.path);
    rmdir(shardFolder(shard).c_str());
  }
}

}  // namespace plumbcl::cache
