// Nothing is buffered and no file is kept open, so a finding survives a crash, an _exit and a host that closes
// descriptors. Each line is one write to a file opened for appending, so the lines of several processes do not mix.
#include "runtime/checker/sink.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "cache/file.h"
#include "runtime/checker/checks.h"
#include "runtime/checker/format.h"
#include "runtime/checker/source_text.h"
#include "runtime/log.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

constexpr std::array kMilestoneNames{"context", "launch", "chosen-launch"};
std::array<std::atomic<bool>, kMilestoneNames.size()> passed{};

struct Site {
  // "program.cl:4:12: race"
  std::string title;
  uint64_t reported = 0;
  uint64_t total = 0;
};

struct Seen {
  std::map<std::string, Site> sites;
  std::set<std::string> reasons;
};

// Made under the lock, so that a fork cannot interrupt it.
Seen* seen = nullptr;

// The child of a fork leaves its parent's totals to its parent.
scheduler::GlobalMutex seen_mutex([] {
  if (seen == nullptr) return;
  for (auto& [key, site] : seen->sites) site.total = site.reported;
});

Seen& seenSoFar() { return *(seen != nullptr ? seen : seen = new Seen); }

// Passing the limit would kill the process.
bool hasRoom(int descriptor, size_t bytes) {
  struct stat status{};
  rlimit limit{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || getrlimit(RLIMIT_FSIZE, &limit) != 0) return true;
  errno = EFBIG;
  return status.st_size + bytes <= limit.rlim_cur;
}

void append(const std::string& path, std::string_view line) {
  if (path.empty()) return;
  const cache::Descriptor file(
      TEMP_FAILURE_RETRY(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666)));
  if (file && hasRoom(file.get(), line.size()) && cache::writeFile(file.get(), line)) return;
  writeLogLine("cannot append to " + path + ": " + std::strerror(errno));
}

// The text tells apart programs that have kernels of one name.
std::string keyOf(const CallChain& chain, const protocol::Program* program) {
  std::string key = chain.empty() || program == nullptr ? "" : sourceLine(chain[0], program);
  for (const SourceLocation& location : chain) key += '\n' + positionOf({location});
  return key;
}

std::string keyOf(const Finding& finding) {
  std::vector<std::string> places{keyOf(finding.where, finding.program)};
  for (const FindingNote& note : finding.notes) places.push_back(keyOf(note.where, finding.program));
  // A race is the same whichever access came first.
  std::ranges::sort(places);
  std::string key = std::to_string(static_cast<int>(finding.kind)) + '\n' + finding.kernel + '\n' + finding.argument;
  // Through a language binding, all the host's calls come from a few places.
  if (finding.kind == FindingKind::Api) key += finding.message.substr(0, finding.message.find(':'));
  for (const std::string& place : places) key.append(1, '\0').append(place);
  return key;
}

bool isSuppressed(const Finding& finding) {
  const auto covers = [&](const CallChain& chain) {
    return std::ranges::any_of(chain, [&](const SourceLocation& location) {
      return isSuppressed(finding.kind, location, sourceLine(location, finding.program));
    });
  };
  return covers(finding.where) || std::ranges::any_of(finding.notes, covers, &FindingNote::where);
}

bool countIfSeen(const std::string& key, uint64_t count) {
  const std::lock_guard lock(seen_mutex);
  const auto found = seenSoFar().sites.find(key);
  if (found == seen->sites.end()) return false;
  if (found->second.reported != 0) found->second.total += count;
  return true;
}

void reportIfNew(const Finding& finding) {
  const CheckSet checks = finding.kernel.empty() ? enabledChecks() : checksFor(finding.kernel);
  if (!checks.has(finding.kind)) return;
  const std::string key = keyOf(finding);
  if (countIfSeen(key, finding.count)) return;

  const uint64_t count = isSuppressed(finding) ? 0 : finding.count;
  const std::string title = positionOf(finding.where) + ": " + std::string(reportedName(finding.kind));
  const std::string json = formatJson(finding);
  const std::string text = formatText(finding);
  // Held while writing, or a second thread with the same finding could go on and crash before it is out.
  const std::lock_guard lock(seen_mutex);
  const auto [entry, is_new] = seen->sites.try_emplace(key, Site{title, count});
  entry->second.total += count;
  if (!is_new || count == 0) return;
  append(settings().report, json);
  append(settings().check_journal, json);
  cache::writeFile(STDERR_FILENO, text);
}

}  // namespace

void report(const Finding& finding) noexcept {
  try {
    reportIfNew(finding);
  } catch (const std::exception&) {
    writeLogLine(finding.message);
  }
}

void reportUnchecked(const std::string& reason) noexcept {
  try {
    const std::lock_guard lock(seen_mutex);
    if (!seenSoFar().reasons.insert(reason).second) return;
    append(settings().check_journal, formatJsonEvent("unchecked", reason));
  } catch (const std::exception&) {
    writeLogLine("out of memory");
  }
  writeLogLine(reason);
}

void noteMilestone(Milestone milestone) noexcept {
  const auto index = static_cast<size_t>(milestone);
  if (hasPassed(milestone) || passed[index].exchange(true)) return;
  try {
    append(settings().check_journal, formatJsonEvent(kMilestoneNames[index], ""));
  } catch (const std::exception&) {
    writeLogLine("out of memory");
  }
}

bool hasPassed(Milestone milestone) { return passed[static_cast<size_t>(milestone)].load(std::memory_order_relaxed); }

void reportRecurrences() noexcept {
  try {
    const std::lock_guard lock(seen_mutex);
    for (const auto& [key, site] : seenSoFar().sites) {
      if (site.total > site.reported) writeLogLine(site.title + ", " + std::to_string(site.total) + " times in all");
    }
  } catch (const std::exception&) {
    writeLogLine("out of memory");
  }
}

}  // namespace plumbcl::runtime
