// Times one workload on every driver. All build it at once; from then on one runs while the others are stopped.
#include <cstdlib>
#include <memory>
#include <set>

#include "bench/runner/child.h"
#include "bench/runner/measure.h"
#include "bench/runner/session.h"

namespace plumbcl::bench {
namespace {

// A request is the length of a turn in seconds, or one of these.
constexpr double kVerify = -1;
constexpr double kCopy = -2;

Session::Region imageSize(const Workload::Memory& image) {
  return {image.image_width, image.initial.size() / (4 * image.channel_bytes * image.image_width), 1};
}

// A workload on the device.
class Execution {
 public:
  Execution(const Workload& workload, const Driver& driver)
      : workload_(workload), kernel_(session_.build(workload.source(), workload.name(), driver.takes_spirv)) {
    for (const Workload::Memory& memory : workload.memories()) handles_.push_back(create(memory));
  }

  // Starts from the initial contents, so that nothing passes on the strength of an earlier run. Returns its time.
  double verify() {
    for (size_t i = 0; i < handles_.size(); ++i) restore(i);
    const Stopwatch one;
    run();
    const double seconds = one.seconds();
    bool checked = false;
    for (size_t i = 0; i < handles_.size(); ++i) {
      const Workload::Memory& memory = workload_.memories()[i];
      if (!memory.check) continue;
      std::vector<std::byte> contents(memory.initial.size());
      read(i, contents);
      const std::string mismatch = memory.check(contents);
      if (!mismatch.empty()) throw std::runtime_error("wrong answer in buffer " + std::to_string(i) + ": " + mismatch);
      checked = true;
    }
    if (!checked) throw std::runtime_error("the benchmark expects no answer");
    return seconds;
  }

  // The least time to copy to the host, once for each launch, the memory that it is given.
  double copy() {
    std::vector<std::vector<std::byte>> copies;
    for (const Workload::Memory& memory : workload_.memories()) copies.push_back(memory.initial);
    Result least;
    for (int round = 0; round < 3; ++round) {
      const Stopwatch one;
      for (const Workload::Launch& launch : workload_.launches()) {
        std::set<size_t> given;
        for (const Workload::Argument& argument : launch.arguments) {
          if (argument.kind == Workload::Argument::Kind::kMemory) given.insert(argument.number);
        }
        for (const size_t index : given) read(index, copies[index]);
      }
      least.keepLeast(one.seconds());
    }
    return *least.value;
  }

  // Runs for that long, and twice at least since the first run finds the caches cold. Returns the least time.
  double turn(double seconds) {
    const Stopwatch whole;
    Result least;
    for (int runs = 0; runs < 2 || whole.seconds() < seconds; ++runs) {
      for (size_t i = 0; i < handles_.size(); ++i) {
        if (workload_.memories()[i].updated) restore(i);
      }
      const Stopwatch one;
      run();
      least.keepLeast(one.seconds());
    }
    return *least.value;
  }

 private:
  cl_mem create(const Workload::Memory& memory) {
    if (memory.image_width == 0) return session_.createBuffer(memory.initial.size());
    return session_.createRgbaImage(memory.channel_bytes == 1 ? CL_UNORM_INT8 : CL_FLOAT, imageSize(memory));
  }

  void restore(size_t index) {
    const Workload::Memory& memory = workload_.memories()[index];
    if (memory.image_width == 0) return session_.write(handles_[index], memory.initial.size(), memory.initial.data());
    session_.write(handles_[index], imageSize(memory), memory.initial.data());
  }

  void read(size_t index, std::span<std::byte> contents) {
    const Workload::Memory& memory = workload_.memories()[index];
    if (memory.image_width == 0) {
      session_.read(handles_[index], contents.size(), contents.data());
    } else {
      session_.read(handles_[index], imageSize(memory), contents.data());
    }
  }

  void run() {
    for (const Workload::Launch& launch : workload_.launches()) {
      for (size_t i = 0; i < launch.arguments.size(); ++i) check(setArgument(i, launch.arguments[i]), "clSetKernelArg");
      session_.enqueue(kernel_, launch.global.size(), launch.global.data(),
                       launch.local.empty() ? nullptr : launch.local.data());
    }
    session_.finish();
  }

  cl_int setArgument(cl_uint index, const Workload::Argument& argument) {
    using Kind = Workload::Argument::Kind;
    if (argument.kind == Kind::kMemory) {
      return clSetKernelArg(kernel_, index, sizeof(cl_mem), &handles_[argument.number]);
    }
    return clSetKernelArg(kernel_, index, argument.number,
                          argument.kind == Kind::kLocal ? nullptr : argument.value.data());
  }

  const Workload& workload_;
  Session session_;
  cl_kernel kernel_;
  std::vector<cl_mem> handles_;
};

[[noreturn]] void answerRequests(const Workload& workload, const Driver& driver) {
  Execution execution(workload, driver);
  for (double request = kVerify;; request = awaitRequest()) {
    if (request == kVerify) {
      reply({execution.verify()});
    } else if (request == kCopy) {
      reply({execution.copy()});
    } else {
      reply({execution.turn(request)});
    }
  }
}

// One driver's part. After a failure it has no process, and does nothing more.
class Contestant {
 public:
  Contestant(const Driver& driver, const Workload& workload, double timeout_seconds)
      : child_(std::make_unique<Child>(driver, [&] { answerRequests(workload, driver); })),
        timeout_seconds_(timeout_seconds) {}

  std::optional<double> awaitAndPause() {
    try {
      const double figure = child_->await(timeout_seconds_)[0];
      child_->pause();
      return figure;
    } catch (const ChildFailure& failure) {
      result_.fail(failure.what());
      child_.reset();
      return std::nullopt;
    }
  }

  std::optional<double> ask(double request) {
    if (!child_) return std::nullopt;
    child_->resume();
    child_->request(request);
    return awaitAndPause();
  }

  void takeTurn(double seconds) {
    if (const std::optional<double> least = ask(seconds)) result_.keepLeast(*least * 1e3);
  }

  const Result& result() const { return result_; }

 private:
  std::unique_ptr<Child> child_;
  double timeout_seconds_;
  Result result_;
};

}  // namespace

std::vector<Result> measureKernel(const Workload& workload, const std::vector<Driver>& drivers, const Method& method) {
  std::vector<Contestant> contestants;
  contestants.reserve(drivers.size());
  for (const Driver& driver : drivers) contestants.emplace_back(driver, workload, method.timeout_seconds);
  for (Contestant& contestant : contestants) contestant.awaitAndPause();

  if (method.rounds > 0) {
    for (Contestant& contestant : contestants) contestant.ask(method.warm_up_seconds);
    for (int round = 0; round < method.rounds; ++round) {
      for (Contestant& contestant : contestants) contestant.takeTurn(method.turn_seconds);
    }
    // A driver may have switched to specialised code since the first check.
    for (Contestant& contestant : contestants) contestant.ask(kVerify);
  }

  std::vector<Result> results;
  results.reserve(drivers.size());
  for (const Contestant& contestant : contestants) results.push_back(contestant.result());
  return results;
}

RecordingTimes measureRecording(const Workload& workload, const Driver& driver, const Method& method) {
  const auto figure = [](const Contestant& contestant, std::optional<double> seconds) {
    if (!seconds) throw std::runtime_error(contestant.result().failure);
    return *seconds * 1e3;
  };
  const std::string recorder = std::getenv("OPENCL_LAYERS");
  unsetenv("OPENCL_LAYERS");
  // Fills the driver's kernel cache, so that neither first run compiles.
  Contestant(driver, workload, method.timeout_seconds).awaitAndPause();
  Contestant plain(driver, workload, method.timeout_seconds);
  setenv("OPENCL_LAYERS", recorder.c_str(), /*overwrite=*/1);
  RecordingTimes times{.first = figure(plain, plain.awaitAndPause())};
  Contestant recorded(driver, workload, method.timeout_seconds);
  times.first_recorded = figure(recorded, recorded.awaitAndPause());
  times.copy = figure(plain, plain.ask(kCopy));
  times.later = figure(plain, plain.ask(method.turn_seconds));
  times.later_recorded = figure(recorded, recorded.ask(method.turn_seconds));
  return times;
}

}  // namespace plumbcl::bench
