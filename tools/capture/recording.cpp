#include "tools/capture/recording.h"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "tools/capture/loader.h"
#include "tools/capture/program_run.h"
#include "tools/capture/writer.h"

namespace plumbcl::capture {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

fs::path findLayer() {
  const fs::path layer =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/plumbcl/libplumbcl-capture.so";
  if (!exists(layer)) throw std::runtime_error("the capture layer is missing: there is no " + layer.string());
  if (layer.string().find(':') != std::string::npos) {
    throw std::runtime_error("OPENCL_LAYERS cannot name " + layer.string() + ", since that holds a colon");
  }
  return layer;
}

void setUpEnvironment(const fs::path& layer, const fs::path& capture) {
  // The last layer is the one nearest to the program.
  const char* others = std::getenv("OPENCL_LAYERS");
  const std::string layers = others && *others ? others + (":" + layer.string()) : layer.string();
  setenv("OPENCL_LAYERS", layers.c_str(), /*overwrite=*/1);
  setenv(kCaptureVariable, capture.c_str(), /*overwrite=*/1);
  // Its cache would hand the vendor binaries, which have no source.
  setenv("PYOPENCL_NO_CACHE", "1", /*overwrite=*/0);
}

// Whole lines, since the program shares the stream: the first after two seconds, and then ever more seldom.
class Progress {
 public:
  explicit Progress(std::string path) : path_(std::move(path)) {}

  void update() {
    if (std::chrono::steady_clock::now() < due_) return;
    pause_ = std::min(2 * pause_, 30s);
    due_ = std::chrono::steady_clock::now() + pause_;
    try {
      const Totals totals = Reader(path_).totals();
      if (totals.launches_seen == std::exchange(seen_, totals.launches_seen)) return;
      fmt::print(stderr, "plumbcl: recording: {} of {} launches so far, {:.1f} MB\n", totals.launches_recorded,
                 totals.launches_seen, totals.bytes / 1e6);
    } catch (const std::runtime_error&) {
      // The program must still be waited for. The file's trouble is reported after that.
      due_ = std::chrono::steady_clock::time_point::max();
    }
  }

 private:
  std::string path_;
  std::chrono::seconds pause_ = 2s;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + pause_;
  uint64_t seen_ = 0;
};

}  // namespace

Recording record(char** words, const std::string& path, const Selection& selection) {
  const fs::path layer = findLayer();
  const LoaderChoice loader(words[0], layer.parent_path());
  createCapture(path, selection);
  if (!loader.notice().empty()) fmt::print(stderr, "plumbcl: {}\n", loader.notice());

  Progress progress(path);
  const auto prepare = [&, capture = fs::absolute(path)] {
    loader.apply();
    setUpEnvironment(layer, capture);
  };
  const Ending ending = runProgram(words, prepare, [&] { progress.update(); });
  Recording recording{Reader(path).totals(), ending.status, ending.text};

  std::string trouble = shortcoming(recording.totals);
  if (trouble.empty()) return recording;
  if (!recording.ending.empty()) trouble += "\n  " + recording.ending;
  if (recording.totals.processes == 0) trouble += "\n  " + loader.diagnosis() + ".";
  throw std::runtime_error(trouble);
}

}  // namespace plumbcl::capture
