// plumbcl record: runs a program on its usual device, and captures its launches in a file.
#include <fmt/core.h>

#include <map>

#include "tools/capture/recording.h"
#include "tools/command/commands.h"

namespace plumbcl::tools {
namespace {

// The user can still do something about these while at the machine.
void reportUnchecked(const std::string& file) {
  std::map<std::string, size_t> reasons;
  capture::Reader reader(file);
  while (const std::optional<capture::Launch> launch = reader.next()) {
    if (!launch->unchecked.empty()) ++reasons[launch->unchecked];
  }
  for (const auto& [reason, count] : reasons) fmt::print(stderr, "plumbcl: {} cannot be checked: {}\n", count, reason);
}

}  // namespace

int record(const RecordRequest& request, char** words) {
  const capture::Recording recording =
      capture::record(words, request.file, capture::parseSelection(request.kernels, request.launches));
  const capture::Totals& totals = recording.totals;
  if (!recording.ending.empty()) fmt::print(stderr, "plumbcl: {}\n", recording.ending);
  fmt::print(stderr, "plumbcl: recorded {} of {} launch{} in {} ({:.1f} MB)\n", totals.launches_recorded,
             totals.launches_seen, totals.launches_seen == 1 ? "" : "es", request.file, totals.bytes / 1e6);
  reportUnchecked(request.file);
  return recording.status;
}

}  // namespace plumbcl::tools
