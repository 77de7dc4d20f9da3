#include "tools/command/replay.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tools/capture/extract.h"
#include "tools/capture/recording.h"
#include "tools/command/commands.h"
#include "tools/judge/judge.h"
#include "tools/judge/report.h"
#include "tools/judge/worker.h"

namespace plumbcl::tools {
namespace {

using judge::Verdict;
using Clock = std::chrono::steady_clock;

// On a terminal, one line that is rewritten. Elsewhere, a line now and then.
class Progress {
 public:
  explicit Progress(uint64_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_shown_ && is_terminal_) std::cerr << "\r\33[K";
  }

  void show(uint64_t done) {
    using namespace std::chrono_literals;
    if (Clock::now() - last_ < (is_terminal_ ? 250ms : 15s)) return;
    std::cerr << fmt::format("{}plumbcl: judged {} of {} launches{}", is_terminal_ ? "\r" : "", done, total_,
                             is_terminal_ ? "" : "\n");
    last_ = Clock::now();
    is_shown_ = true;
  }

 private:
  uint64_t total_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  Clock::time_point last_ = Clock::now();
};

// A wrong path should show before the work is done, and not after.
void checkOutputs(const ReplayRequest& request) {
  std::vector<std::filesystem::path> taken;
  if (!request.file.empty())
    taken.push_back(std::filesystem::weakly_canonical(std::filesystem::absolute(request.file)));
  for (const std::string& path : {request.json_file, request.html_file}) {
    if (path.empty()) continue;
    std::error_code absent;
    const std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), absent);
    for (const std::filesystem::path& other : taken) {
      if (real == other || equivalent(real, other, absent)) {
        throw std::runtime_error(fmt::format("the report would overwrite {}", other.string()));
      }
    }
    if (!std::ofstream(path)) throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
    taken.push_back(real);
  }
}

void save(const judge::Report& report, const std::string& path, void (*write)(const judge::Report&, std::ostream&)) {
  if (path.empty()) return;
  std::ofstream file(path, std::ios::binary);
  write(report, file);
  if (!file.flush()) throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

class Replay {
 public:
  explicit Replay(const ReplayRequest& request)
      : request_(request),
        selection_(capture::parseSelection(request.kernels, request.launches)),
        settings_{.tolerance = request.tolerance, .limit = judge::Seconds(request.timeout_seconds)} {
    checkOutputs(request);
    chooseDevice(request.device);
  }

  const capture::Selection& selection() const { return selection_; }
  void note(const std::string& text) { report_.addNote(text); }

  int judgeAll(capture::Reader& reader) {
    std::string trouble = capture::shortcoming(reader.totals());
    try {
      judgeEach(reader);
    } catch (const std::runtime_error& error) {
      trouble = error.what();
    }
    if (report_.launches().empty()) {
      throw std::runtime_error(trouble.empty() ? "no launch in the capture is selected" : trouble);
    }
    if (!trouble.empty()) report_.markIncomplete(trouble);
    judge::writeText(report_, std::cout);
    save(report_, request_.json_file, judge::writeJson);
    save(report_, request_.html_file, judge::writeHtml);
    if (!trouble.empty()) throw std::runtime_error(trouble);
    if (report_.firstDivergence() != nullptr) return kProblemFound;
    return report_.tally()[Verdict::Unchecked] != 0 ? kCouldNotWork : EXIT_SUCCESS;
  }

  int extract(capture::Reader& reader) const {
    std::optional<capture::Launch> launch;
    do launch = reader.next();
    while (launch && launch->number != request_.extract);
    if (!launch) throw std::runtime_error(fmt::format("{} has no launch {}", request_.file, request_.extract));

    judge::Snapshot expected;
    const judge::Judgement judgement = judge::judge(reader, *launch, settings_, &expected);
    const std::string folder =
        request_.extract_folder.empty() ? fmt::format("launch-{}", launch->number) : request_.extract_folder;
    const std::vector<std::string> files = capture::extract(reader, *launch, expected, folder);
    std::cout << fmt::format("launch {}: {}{}{}\nwrote {} in {}\n", launch->number, nameOf(judgement.verdict),
                             judgement.reason.empty() ? "" : ": ", judgement.reason, fmt::join(files, ", "), folder);
    return EXIT_SUCCESS;
  }

 private:
  // This also finds out, once and for all launches, whether the driver can be reached.
  void chooseDevice(const std::string& name) {
    if (strcasecmp(name.c_str(), "cpu") == 0) settings_.reference = "cpu";
    constexpr judge::Seconds kStartLimit(120);
    const std::string own = judge::nameOfDevice({settings_.reference}, kStartLimit);
    // Not any part of our device's name, since that has the processor's, and its maker makes GPUs too.
    const auto is = [&](const std::string& text) { return strcasecmp(name.c_str(), text.c_str()) == 0; };
    if (is(settings_.reference) || is("PlumbCL") || is(own)) return;
    settings_.other_device = name;
    other_name_ = judge::nameOfDevice({name, /*is_own=*/false}, kStartLimit);
  }

  void judgeEach(capture::Reader& reader) {
    Progress progress(reader.totals().launches_recorded);
    uint64_t done = 0;
    while (const std::optional<capture::Launch> launch = reader.next()) {
      progress.show(done++);
      if (!selection_.contains(launch->kernel, launch->number)) continue;
      report_.add(judgementOf(reader, *launch));
    }
    const uint64_t left_out = reader.totals().launches_seen - report_.launches().size();
    const bool is_chosen = !selection_.isAll() || !reader.selection().isAll();
    if (left_out == 0 || reader.totals().write_error != 0) return;
    note(judge::counted(left_out, "other launch was", "other launches were") +
         (is_chosen ? " not selected" : " enqueued and never ran"));
  }

  judge::Judgement judgementOf(const capture::Reader& reader, const capture::Launch& launch) {
    if (other_name_.empty()) return precedents_.judge(reader, launch, settings_);
    judge::Judgement judgement = judge::judge(reader, launch, settings_);
    judgement.device = other_name_;
    return judgement;
  }

  const ReplayRequest& request_;
  capture::Selection selection_;
  judge::Settings settings_;
  std::string other_name_;
  judge::Precedents precedents_;
  judge::Report report_;
};

class TemporaryFile {
 public:
  TemporaryFile() : path_(std::filesystem::temp_directory_path() / "plumbcl-capture-XXXXXX") {
    if (!cache::Descriptor(mkstemp(path_.data()))) {
      throw std::runtime_error(fmt::format("cannot make {}: {}", path_, std::strerror(errno)));
    }
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace

int replay(const ReplayRequest& request) {
  capture::Reader reader(request.file);
  Replay replay(request);
  return request.extract != 0 ? replay.extract(reader) : replay.judgeAll(reader);
}

int compare(const ReplayRequest& request, char** words) {
  Replay replay(request);
  std::optional<TemporaryFile> temporary;
  const std::string path = request.file.empty() ? temporary.emplace().path() : request.file;
  const capture::Recording recording = capture::record(words, path, replay.selection());
  if (!recording.ending.empty()) replay.note(recording.ending);
  capture::Reader reader(path);
  // It stays readable, and is gone however the command ends.
  temporary.reset();
  return replay.judgeAll(reader);
}

}  // namespace plumbcl::tools
