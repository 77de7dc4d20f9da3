#include "tools/capture/recording.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "cache/file.h"
#include "tools/capture/loader.h"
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

// Holds back the signals that wait() takes, so that an interrupt ends the program and leaves us to report on it.
class Signals {
 public:
  Signals() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&awaited_, signal);
    sigprocmask(SIG_BLOCK, &awaited_, &mask_);
    on_child_ = std::signal(SIGCHLD, SIG_DFL);
  }
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals() { restore(); }

  void restore() const {
    std::signal(SIGCHLD, on_child_);
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }

  // For a second at most. The terminal signals the program itself; what anybody else sends us is passed on.
  void wait(pid_t program) const {
    const timespec second{.tv_sec = 1};
    siginfo_t signal{};
    if (sigtimedwait(&awaited_, &signal, &second) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL) {
      kill(program, signal.si_signo);
    }
  }

 private:
  sigset_t awaited_{};
  sigset_t mask_{};
  sighandler_t on_child_;
};

void setUpEnvironment(const fs::path& layer, const fs::path& capture) {
  // The last layer is the one nearest to the program.
  const char* others = std::getenv("OPENCL_LAYERS");
  const std::string layers = others && *others ? others + (":" + layer.string()) : layer.string();
  setenv("OPENCL_LAYERS", layers.c_str(), /*overwrite=*/1);
  setenv(kCaptureVariable, capture.c_str(), /*overwrite=*/1);
  // Its cache would hand the vendor binaries, which have no source.
  setenv("PYOPENCL_NO_CACHE", "1", /*overwrite=*/0);
}

template <typename Prepare>
pid_t start(char** words, const Prepare& prepare) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const cache::Descriptor failures(ends[0]);
  const pid_t program = fork();
  int error = errno;
  if (program == 0) {
    prepare();
    execvp(words[0], words);
    error = errno;
    cache::writeFile(ends[1], {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  if (program > 0 && !cache::readExactly(failures.get(), &error, sizeof error)) return program;
  if (program > 0) waitpid(program, nullptr, 0);
  throw std::system_error(error, std::generic_category(), fmt::format("cannot run {}", words[0]));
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

Recording await(pid_t program, const char* name, const Signals& signals, const std::string& path) {
  Progress progress(path);
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    progress.update();
    signals.wait(program);
  }
  Recording recording{Reader(path).totals()};
  if (WIFSIGNALED(status)) {
    recording.status = 128 + WTERMSIG(status);
    recording.ending =
        fmt::format("{} was ended by signal {} ({})", name, WTERMSIG(status), strsignal(WTERMSIG(status)));
  } else if (WEXITSTATUS(status) != 0) {
    recording.status = WEXITSTATUS(status);
    recording.ending = fmt::format("{} exited with status {}", name, recording.status);
  }
  return recording;
}

}  // namespace

Recording record(char** words, const std::string& path, const Selection& selection) {
  const fs::path layer = findLayer();
  const LoaderChoice loader(words[0], layer.parent_path());
  createCapture(path, selection);
  if (!loader.notice().empty()) fmt::print(stderr, "plumbcl: {}\n", loader.notice());

  const Signals signals;
  const pid_t program = start(words, [&, capture = fs::absolute(path)] {
    signals.restore();
    loader.apply();
    setUpEnvironment(layer, capture);
  });
  Recording recording = await(program, words[0], signals, path);

  std::string trouble = shortcoming(recording.totals);
  if (trouble.empty()) return recording;
  if (!recording.ending.empty()) trouble += "\n  " + recording.ending;
  if (recording.totals.processes == 0) trouble += "\n  " + loader.diagnosis() + ".";
  throw std::runtime_error(trouble);
}

}  // namespace plumbcl::capture
