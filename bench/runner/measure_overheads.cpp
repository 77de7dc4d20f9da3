// Runs the probe in fresh processes, in rounds over the drivers, and keeps the least of each figure.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "bench/runner/child.h"
#include "bench/runner/measure.h"

namespace plumbcl::bench {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "plumbcl-bench-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
};

// Runs the probe on one driver, whose kernel cache starts out empty.
class Prober {
 public:
  Prober(const std::string& probe, const Driver& driver, double timeout_seconds)
      : probe_(probe), driver_(driver), timeout_seconds_(timeout_seconds) {}

  // The probe's figures go to `results`, in order.
  void run(const char* mode, std::initializer_list<Result*> results) const {
    try {
      Child child(driver_, [&] { execute(mode); });
      const Figures figures = child.await(timeout_seconds_);
      const double* figure = figures.data();
      for (Result* result : results) result->keepLeast(*figure++);
    } catch (const ChildFailure& failure) {
      for (Result* result : results) result->fail(failure.what());
    }
  }

 private:
  void execute(const char* mode) const {
    for (const char* name : {"XDG_CACHE_HOME", "PLUMBCL_CACHE_DIR", "POCL_CACHE_DIR"}) setenv(name, cache_.path(), 1);
    const std::string now = std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
    execl(probe_.c_str(), probe_.c_str(), mode, now.c_str(), nullptr);
    throw std::system_error(errno, std::generic_category(), probe_);
  }

  const std::string& probe_;
  const Driver& driver_;
  double timeout_seconds_;
  TemporaryFolder cache_;
};

}  // namespace

std::vector<Row> measureOverheads(const std::string& probe, const std::vector<Driver>& drivers, const Method& method) {
  const auto row = [&](const char* name, const char* unit) {
    return Row{"overheads", name, unit, std::vector<Result>(drivers.size())};
  };
  Row start = row("start_to_platforms", "ms");
  Row cold = row("first_result_cold", "ms");
  Row warm = row("first_result_warm", "ms");
  Row round_trip = row("launch_round_trip", "us");
  Row queued = row("queued_launch", "us");
  Row and_read = row("launch_and_read", "us");
  Row memory = row("resident_memory", "MB");

  for (int round = 0; round < method.rounds; ++round) {
    for (size_t i = 0; i < drivers.size(); ++i) {
      const Prober prober(probe, drivers[i], method.timeout_seconds);
      prober.run("platforms", {&start.results[i]});
      prober.run("first-result", {&cold.results[i]});
      prober.run("first-result", {&warm.results[i], &memory.results[i]});
      prober.run("launches", {&round_trip.results[i], &queued.results[i], &and_read.results[i]});
    }
  }
  return {start, cold, warm, round_trip, queued, and_read, memory};
}

}  // namespace plumbcl::bench
