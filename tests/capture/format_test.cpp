// The capture file: what it stores once, what it survives, and what it refuses.
#include <random>

#include "tests/capture/recorded.h"
#include "tools/capture/file.h"
#include "tools/capture/options.h"
#include "tools/capture/writer.h"

namespace plumbcl::test {
namespace {

using namespace capture;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class CaptureFormat : public testing::Test {
 protected:
  CaptureFormat() { createCapture(path_, {}); }

  // As a process of its own would.
  void addLaunch(const std::string& before, const std::string& after) const {
    Writer writer(path_);
    Launch launch{.number = writer.takeNumber(),
                  .kernel = "k\xff",
                  .device = std::make_shared<Device>(),
                  .program = std::make_shared<capture::Program>(capture::Program{{{.source = "source"}}}),
                  .global_offset = {0},
                  .global_size = {1},
                  .memories = {{.size = before.size()}}};
    writer.append(launch.memories[0].before, before);
    const uint64_t place = writer.begin(launch);
    writer.append(launch.memories[0].after, after);
    writer.end(place, launch);
  }

  // Each launch's memory, before and after.
  std::vector<std::string> readAll() const {
    Reader reader(path_);
    std::vector<std::string> all;
    while (const std::optional<Launch> launch = reader.next()) {
      all.push_back(reader.read(launch->memories.at(0).before) + reader.read(launch->memories[0].after));
    }
    return all;
  }

  void expectRefusal(const std::string& bytes, const std::string& message) const {
    overwrite(path_, bytes);
    EXPECT_THAT([&] { readAll(); }, ThrowsMessage<std::runtime_error>(HasSubstr(path_ + message)));
  }

  TemporaryFolder folder_;
  std::string path_ = folder_.path() + "/capture";
};

TEST_F(CaptureFormat, StoresEqualContentsOnceAcrossProcesses) {
  std::string noise(4 * Writer::kPieceSize, '\0');
  std::ranges::generate(noise, std::minstd_rand(1));  // NOLINT(bugprone-random-generator-seed)
  const std::string changed = "!" + noise.substr(1);
  addLaunch(noise, noise);
  addLaunch(noise, changed);
  EXPECT_TRUE(readAll() == (std::vector{noise + noise, noise + changed}));
  EXPECT_LT(contentsOf(path_).size(), 5 * Writer::kPieceSize + 4096);
}

TEST_F(CaptureFormat, Compresses) {
  addLaunch(std::string(100'000, 'a'), std::string(100'000, 'b'));
  EXPECT_LT(contentsOf(path_).size(), 4096);
}

TEST_F(CaptureFormat, WritesOverWhatADyingProcessLeft) {
  addLaunch("a", "b");
  overwrite(path_, contentsOf(path_) + std::string(5000, 'x'));
  EXPECT_THAT(readAll(), ElementsAre("ab"));
  addLaunch("c", "d");
  EXPECT_THAT(readAll(), ElementsAre("ab", "cd"));
}

TEST_F(CaptureFormat, NoticesEveryChangedOrMissingByte) {
  addLaunch("before", "after.");
  const std::string good = contentsOf(path_);
  for (size_t at = 0; at < good.size() && !HasFailure(); ++at) {
    std::string bad = good;
    bad[at] ^= 1 << at % 8;
    const std::string message = at < 8 ? " is not a PlumbCL capture" : " is damaged";
    expectRefusal(bad, message);
    expectRefusal(good.substr(0, at), message);
  }
}

TEST_F(CaptureFormat, RefusesALaterFormat) {
  {
    CaptureFile file(path_, CaptureFile::Mode::kAppend);
    ++file.header().version;
    file.commit();
  }
  expectRefusal(contentsOf(path_), " is a capture of format 2, which needs a later release");
}

// Recorded from PyOpenCL on an H200; its kernels are inside it. It must stay readable for ever.
TEST(CaptureFixture, Format1FromAnNvidiaGpu) {
  Reader reader(FIXTURES "/nvidia.capture");
  std::vector<Launch> launches;
  while (std::optional<Launch> launch = reader.next()) launches.push_back(std::move(*launch));
  ASSERT_EQ(launches.size(), 5);
  const Launch& widen = launches[3];
  EXPECT_EQ(widen.number, 4);
  EXPECT_EQ(widen.kernel, "widen");
  EXPECT_EQ(widen.outcome, Launch::Outcome::kFinished);
  EXPECT_EQ(widen.device->platform, "NVIDIA CUDA");
  EXPECT_EQ(widen.device->lockstep_width, 32);
  EXPECT_THAT(widen.program->units.at(0).source, HasSubstr("(long)in[i] * 2147483647 + get_local_size(0)"));
  EXPECT_EQ(widen.program->units[0].macros.at(0).name, "__OPENCL_C_VERSION__");
  EXPECT_TRUE(widen.vendor_chose_local_size);
  EXPECT_EQ(widen.arguments.at(0).access, CL_MEM_READ_ONLY);

  ASSERT_EQ(widen.memories.at(0).size, 256 * sizeof(int));
  ASSERT_EQ(widen.memories.at(1).size, 256 * sizeof(long));
  std::vector<int> in(256);
  std::vector<long> out(256);
  reader.read(widen.memories[0].before, in.data());
  reader.read(widen.memories[1].after, out.data());
  for (size_t i = 0; i < in.size(); ++i) EXPECT_EQ(out[i], in[i] * 2147483647L + widen.local_size.at(0));
}

TEST(CaptureSelection, ReadsRangesAndRefusesNonsense) {
  const Selection selection = parseSelection({}, {"2", " 5 - 6", "9-"});
  std::vector<int> chosen = counting(10, 1);
  std::erase_if(chosen, [&](int number) { return !selection.contains("k", number); });
  EXPECT_THAT(chosen, ElementsAre(2, 5, 6, 9, 10));
  for (const char* text : {"", "0", "-3", "4-2", "x", "1-2-3", "1.5", "99999999999999999999"}) {
    EXPECT_THROW(parseSelection({}, {text}), std::runtime_error) << text;
  }
}

TEST(CaptureOptions, DropsIncludeFoldersAndNothingElse) {
  const char* options = R"(-I "a b" -DX="-I  y" -Ic\ d -I'e' -w)";
  EXPECT_EQ(portableOptions(options), R"(-DX="-I  y" -w)");
  EXPECT_THAT(optionValues(options, "-I"), ElementsAre("a b", "c d", "e"));
}

}  // namespace
}  // namespace plumbcl::test
