#include "cache/store.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <thread>

#include "tests/support/system.h"

namespace plumbcl::cache {
namespace {

using test::TemporaryFolder;
using testing::ElementsAre;
using testing::Optional;

constexpr uint64_t kBlock = 4096;

Digest keyInFirstShard(char number) { return {.bytes = {0, number}}; }

void age(const std::string& path, time_t seconds) {
  const timespec times[] = {{.tv_sec = std::time(nullptr) - seconds}, {.tv_sec = std::time(nullptr) - seconds}};
  ASSERT_EQ(utimensat(AT_FDCWD, path.c_str(), times, 0), 0);
}

TEST(Digest, IsXxh3) { EXPECT_EQ(digest("").hex(), "99aa06d3014798d86001c324468d497f"); }

TEST(Digest, TellsWherePartsEnd) { EXPECT_NE(digestOfParts({"ab", "c"}), digestOfParts({"a", "bc"})); }

TEST(Store, KeepsBytesBetweenStoresInAPrivateFolder) {
  const TemporaryFolder root;
  const std::string folder = root.path() + "/not yet/there";
  const std::string bytes("a\0\xff", 3);
  EXPECT_EQ(Store(folder).get(digest("key")), std::nullopt);
  EXPECT_TRUE(Store(folder).put(digest("key"), bytes));
  EXPECT_THAT(Store(folder).get(digest("key")), Optional(bytes));
  EXPECT_EQ(Store(folder).get(digest("other")), std::nullopt);

  struct stat status{};
  ASSERT_EQ(stat(folder.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0700u);
}

TEST(Store, TakesAnyDamageForAMiss) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(digest("key"), "payload");
  const std::string path = folder.files().at(0);
  const std::string sound = test::contentsOf(path);
  for (size_t i = 0; i < sound.size(); ++i) {
    test::overwrite(path, sound.substr(0, i));
    EXPECT_EQ(store.get(digest("key")), std::nullopt) << "cut at " << i;
    std::string flipped = sound;
    flipped[i] ^= 4;
    test::overwrite(path, flipped);
    EXPECT_EQ(store.get(digest("key")), std::nullopt) << "flipped at " << i;
  }
  store.put(digest("key"), "again");
  EXPECT_THAT(store.get(digest("key")), Optional(std::string("again")));
}

TEST(Store, DistrustsWhatOthersCouldHaveWritten) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(digest("key"), "payload");
  chmod(folder.files().at(0).c_str(), 0666);
  EXPECT_EQ(store.get(digest("key")), std::nullopt);
}

TEST(Store, DoesWithoutAFolder) {
  const TemporaryFolder root;
  for (const std::string& folder : {std::string(), root.write("file", "") + "/cache"}) {
    const Store store(folder);
    EXPECT_FALSE(store.put(digest("key"), "payload"));
    EXPECT_EQ(store.get(digest("key")), std::nullopt);
    EXPECT_EQ(store.usage().entries, 0u);
  }
}

TEST(Store, SurvivesALimitOnFileSize) {
  const TemporaryFolder folder;
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const bool stored = Store(folder.path()).put(digest("key"), std::string(1000, 'x'));
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_FALSE(stored);
  EXPECT_THAT(folder.files(), ElementsAre());
}

TEST(Store, StaysUnderItsLimit) {
  const TemporaryFolder folder;
  const uint64_t limit = Store::kShards * 3 * kBlock;
  const Store store(folder.path(), limit);
  for (int i = 0; i < 400; ++i) ASSERT_TRUE(store.put(digest(std::to_string(i)), std::string(4000, 'x')));
  EXPECT_LE(store.usage().bytes, limit);
  EXPECT_GT(store.usage().bytes, limit / 2);
  EXPECT_FALSE(store.put(digest("huge"), std::string(limit, 'x')));
}

TEST(Store, CountsSmallEntriesAsWholeBlocksAndFollowsALoweredLimit) {
  const TemporaryFolder folder;
  for (int i = 0; i < 400; ++i) Store(folder.path()).put(digest(std::to_string(i)), "small");
  const Store lowered(folder.path(), Store::kShards * kBlock);
  ASSERT_TRUE(lowered.put(digest("one more"), "small"));
  EXPECT_EQ(lowered.usage().entries, Store::kShards);
  EXPECT_THAT(lowered.get(digest("one more")), Optional(std::string("small")));
}

TEST(Store, TakesOtherKindsOfFileForAMiss) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(digest("key"), "payload");
  const std::string path = folder.files().at(0);
  ASSERT_EQ(truncate(path.c_str(), off_t{1} << 36), 0);
  EXPECT_EQ(store.get(digest("key")), std::nullopt);
  unlink(path.c_str());
  ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  EXPECT_EQ(store.get(digest("key")), std::nullopt);
  unlink(path.c_str());
  ASSERT_EQ(mkdir(path.c_str(), S_IRWXU), 0);
  EXPECT_EQ(store.get(digest("key")), std::nullopt);
  EXPECT_FALSE(store.put(digest("key"), "payload"));
}

TEST(Store, TakesAnotherKeysEntryForAMiss) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(keyInFirstShard(1), "payload");
  folder.write("shard0/" + keyInFirstShard(2).hex(), test::contentsOf(folder.files().at(0)));
  EXPECT_EQ(store.get(keyInFirstShard(2)), std::nullopt);
}

TEST(Store, OutlivesWritersThatAreKilled) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  const std::string bytes(500'000, 'x');
  ASSERT_TRUE(store.put(digest("key"), bytes));
  for (int round = 0; round < 12; ++round) {
    const pid_t writer = fork();
    if (writer == 0) {
      while (true) store.put(digest("key"), bytes);
    }
    ASSERT_GT(writer, 0);
    usleep(500 * round);
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    ASSERT_TRUE(store.get(digest("key")) == bytes);
  }
}

TEST(Store, EvictsWhatWasUsedLongestAgo) {
  const TemporaryFolder folder;
  const Store store(folder.path(), Store::kShards * 2 * kBlock);
  const std::string bytes(1000, 'x');
  store.put(keyInFirstShard(1), bytes);
  store.put(keyInFirstShard(2), bytes);
  for (const std::string& path : folder.files()) age(path, path.ends_with(keyInFirstShard(1).hex()) ? 9000 : 8000);
  ASSERT_TRUE(store.get(keyInFirstShard(1)));
  store.put(keyInFirstShard(3), bytes);
  EXPECT_TRUE(store.get(keyInFirstShard(1)));
  EXPECT_FALSE(store.get(keyInFirstShard(2)));
  EXPECT_TRUE(store.get(keyInFirstShard(3)));
}

TEST(Store, ClearsOnlyItsOwnFiles) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(keyInFirstShard(1), "payload");
  EXPECT_EQ(test::contentsOf(store.expose("code", ".so").value()), "code");
  folder.write("shard0/" + keyInFirstShard(2).hex() + "-abcdef", "left by a killed writer");
  const std::string foreign = folder.write("shard0/notes.txt", "mine");
  EXPECT_EQ(store.usage().entries, 3u);
  store.clear();
  EXPECT_THAT(folder.files(), ElementsAre(foreign));
}

TEST(Store, ShowsReadersOnlyWholeEntries) {
  const TemporaryFolder folder;
  const Store store(folder.path());
  store.put(digest("key"), std::string(50'000, 'a'));
  std::vector<std::jthread> threads;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    threads.emplace_back([&store, letter] {
      for (int i = 0; i < 20; ++i) {
        store.put(digest("key"), std::string(50'000, letter));
        const std::string read = store.get(digest("key")).value_or("missing");
        EXPECT_TRUE(read == std::string(50'000, read[0]));
      }
    });
  }
}

}  // namespace
}  // namespace plumbcl::cache
