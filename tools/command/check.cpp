// plumbcl check: runs a program on the debug device, and sums up what its processes have written to a journal.
#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "cache/file.h"
#include "tools/capture/program_run.h"
#include "tools/command/commands.h"
#include "tools/command/driver.h"

namespace plumbcl::tools {
namespace {

namespace fs = std::filesystem;

// A line for each finding, and for each of the events that runtime/checker/sink.cpp notes.
class Journal {
 public:
  Journal() : path_(fs::absolute(fs::temp_directory_path() / "plumbcl-check-XXXXXX")) {
    if (!cache::Descriptor(mkostemp(path_.data(), O_CLOEXEC))) {
      throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
    }
  }
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

struct Summary {
  std::map<std::string, size_t> kinds;
  size_t findings = 0;
  std::set<std::string> events;
  std::set<std::string> unchecked;
};

Summary summarise(const Journal& journal) {
  Summary summary;
  std::ifstream file(journal.path());
  for (std::string line; std::getline(file, line);) {
    const auto entry = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!entry.is_object()) {
      summary.unchecked.insert("a finding was cut short in " + journal.path());
    } else if (entry.contains("kind")) {
      ++summary.findings;
      ++summary.kinds[entry["kind"].get<std::string>()];
    } else if (const std::string event = entry.value("event", ""); event == "unchecked") {
      summary.unchecked.insert(entry.value("message", ""));
    } else {
      summary.events.insert(event);
    }
  }
  return summary;
}

// The debug device alone, so that whichever device the program picks is checked.
void setUpEnvironment(const CheckRequest& request, const Journal& journal) {
  selectOwnDriver();
  const auto set = [](const char* name, const std::string& value) {
    if (!value.empty()) setenv(name, value.c_str(), /*overwrite=*/1);
  };
  set("PLUMBCL_DEVICES", "debug");
  set("PLUMBCL_CHECK_JOURNAL", journal.path());
  set("PLUMBCL_CHECKS", fmt::to_string(fmt::join(request.checks, ",")));
  set("PLUMBCL_CHECK_KERNELS", fmt::to_string(fmt::join(request.kernels, ",")));
  set("PLUMBCL_SUPPRESS", fmt::to_string(fmt::join(request.suppressions, ",")));
  if (request.gpus != 0) set("PLUMBCL_GPUS", std::to_string(request.gpus));

  set("PLUMBCL_REPORT", request.report);
  if (const char* report = std::getenv("PLUMBCL_REPORT"); report != nullptr && *report != '\0') {
    const fs::path path = fs::absolute(report);
    if (!std::ofstream(path, std::ios::app))
      throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    set("PLUMBCL_REPORT", path);
  }
}

// Empty if the run shows what it seems to.
std::vector<std::string> shortcomings(const Summary& summary, const capture::Ending& ending, const char* program) {
  std::vector<std::string> reasons(summary.unchecked.begin(), summary.unchecked.end());
  if (!ending.text.empty()) reasons.push_back(ending.text);
  if (!summary.events.contains("context")) {
    reasons.push_back(
        fmt::format("{} never used the debug device. If it wants a GPU, add --gpus 1; if it finds another platform, "
                    "see `plumbcl doctor`",
                    program));
  } else if (summary.events.contains("launch") && !summary.events.contains("chosen-launch")) {
    reasons.emplace_back("no kernel that was launched is among those chosen");
  }
  return reasons;
}

}  // namespace

int check(const CheckRequest& request, char** words) {
  const Journal journal;
  setUpEnvironment(request, journal);
  const capture::Ending ending = capture::runProgram(words, [] {}, [] {});
  const Summary summary = summarise(journal);

  const std::vector<std::string> reasons = shortcomings(summary, ending, words[0]);
  if (summary.findings == 0 && reasons.empty()) {
    fmt::print(stderr, "plumbcl: no findings{}\n",
               summary.events.contains("launch") ? "" : ", but no kernel was launched");
    return EXIT_SUCCESS;
  }
  for (const std::string& reason : reasons) fmt::print(stderr, "plumbcl: the check is incomplete: {}\n", reason);
  if (summary.findings == 0) return kCouldNotWork;

  std::vector<std::string> counts;
  counts.reserve(summary.kinds.size());
  for (const auto& [kind, count] : summary.kinds) counts.push_back(fmt::format("{} {}", count, kind));
  fmt::print(stderr, "plumbcl: {} finding{}: {}\n", summary.findings, summary.findings == 1 ? "" : "s",
             fmt::join(counts, ", "));
  return kProblemFound;
}

}  // namespace plumbcl::tools
