#include "bench/runner/recording_table.h"

#include <fmt/core.h>

namespace plumbcl::bench {

void RecordingTable::Cost::add(double runs, double added_to_each, double copy_for_each) {
  added += runs * added_to_each;
  copy += runs * copy_for_each;
}

RecordingTable::RecordingTable(const Method& method) : method_(method) {
  fmt::print("{:24}{:>10}{:>10}{:>22}{:>22}\n", "", "run, ms", "copy, ms", "copies added: first", "later");
}

void RecordingTable::add(const std::string& name, const std::function<RecordingTimes()>& measure) {
  try {
    const RecordingTimes times = measure();
    const double first = times.first_recorded - times.first;
    const double later = times.later_recorded - times.later;
    fmt::print("{:24}{:10.2f}{:10.2f}{:22.1f}{:22.1f}\n", name, times.later, times.copy, first / times.copy,
               later / times.copy);
    first_.add(1, first, times.copy);
    later_.add(1, later, times.copy);
    const auto runs_in = [&](double seconds) { return std::max(2.0, std::ceil(seconds * 1e3 / times.later)); };
    whole_.add(1, first, times.copy);
    whole_.add(runs_in(method_.warm_up_seconds) + method_.rounds * runs_in(method_.turn_seconds) + 1, later,
               times.copy);
  } catch (const std::runtime_error& failure) {
    fmt::print("{:24}FAILED: {}\n", name, failure.what());
    failed_ = true;
  }
  std::fflush(stdout);
}

bool RecordingTable::finish() const {
  if (whole_.copy == 0) return false;
  fmt::print("{:44}{:22.1f}{:22.1f}\n", "all kernels", first_.added / first_.copy, later_.added / later_.copy);
  fmt::print("Recording the benchmark adds {:.2f} times the copying of its bytes.\n", whole_.added / whole_.copy);
  return !failed_;
}

}  // namespace plumbcl::bench
