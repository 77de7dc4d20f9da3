// A small OpenCL program that measures what a driver costs apart from its kernels. The runner starts it as
// `plumbcl-bench-probe MODE START`, where START is the steady clock's reading just before.
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string_view>
#include <vector>

#include "bench/runner/child.h"
#include "bench/runner/session.h"

namespace plumbcl::bench {
namespace {

constexpr size_t kItems = 64;

// Adds each work-item's id to its element.
class TinyProgram {
 public:
  TinyProgram()
      : kernel_(session_.build("kernel void add_id(global uint* a) { a[get_global_id(0)] += get_global_id(0); }",
                               "add_id")),
        buffer_(session_.createBuffer(sizeof values_)) {
    session_.write(buffer_, sizeof values_, values_);
    check(clSetKernelArg(kernel_, 0, sizeof buffer_, &buffer_), "clSetKernelArg");
  }

  void launch() {
    session_.enqueue(kernel_, 1, &kItems, nullptr);
    ++launches_;
  }
  void finish() { session_.finish(); }
  void read() { session_.read(buffer_, sizeof values_, values_); }

  void verify() {
    read();
    for (cl_uint i = 0; i < kItems; ++i) {
      if (values_[i] != i * launches_) throw std::runtime_error("wrong answer");
    }
  }

 private:
  Session session_;
  cl_uint values_[kItems] = {};
  cl_kernel kernel_;
  cl_mem buffer_;
  cl_uint launches_ = 0;
};

double residentMegabytes() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE) / 1e6;
}

// The median over batches, since a lucky batch says little about latency.
template <class Batch>
double microsecondsPerLaunch(int launches_per_batch, Batch batch) {
  std::vector<double> times;
  for (const Stopwatch whole; times.size() < 5 || whole.seconds() < 0.04;) {
    const Stopwatch one;
    batch();
    times.push_back(one.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / launches_per_batch * 1e6;
}

Figures timePlatforms(const char* start) {
  onlyPlatform();
  using Clock = std::chrono::steady_clock;
  const Clock::time_point started{Clock::duration(std::stoll(start))};
  return {std::chrono::duration<double, std::milli>(Clock::now() - started).count()};
}

Figures timeFirstResult() {
  const double empty = residentMegabytes();
  const Stopwatch stopwatch;
  TinyProgram program;
  program.launch();
  program.verify();
  return {stopwatch.seconds() * 1e3, residentMegabytes() - empty};
}

Figures timeLaunches() {
  constexpr int kQueued = 500;
  TinyProgram program;
  const auto round_trip = [&] {
    program.launch();
    program.finish();
  };
  const auto queued = [&] {
    for (int i = 0; i < kQueued; ++i) program.launch();
    program.finish();
  };
  const auto and_read = [&] {
    program.launch();
    program.read();
  };
  queued();
  const Figures figures = {microsecondsPerLaunch(1, round_trip), microsecondsPerLaunch(kQueued, queued),
                           microsecondsPerLaunch(1, and_read)};
  program.verify();
  return figures;
}

}  // namespace
}  // namespace plumbcl::bench

int main(int argc, char** argv) {
  using namespace plumbcl::bench;
  serve([&] {
    const std::string_view mode = argc == 3 ? argv[1] : "";
    if (mode == "platforms") return reply(timePlatforms(argv[2]));
    if (mode == "first-result") return reply(timeFirstResult());
    if (mode == "launches") return reply(timeLaunches());
    throw std::runtime_error("unknown mode");
  });
}
