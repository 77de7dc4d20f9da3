#include "tests/differential/trial.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <limits>
#include <map>
#include <memory>
#include <sstream>

#include "tests/differential/generator/random.h"
#include "tests/differential/generator/text.h"

namespace plumbcl::differential {
namespace {

using Kind = Argument::Kind;
using Bytes = std::string;

// For one trial. The first limit is immune to a busy machine, and the second catches a deadlock.
constexpr int kCpuSeconds = 30;
constexpr int kWallSeconds = 300;

// In memory that outlives the child.
struct Progress {
  size_t trial;
  bool on_reference;
  bool differs;
  char message[4000];
};

// Children count into it.
unsigned* const applications = static_cast<unsigned*>(mmap(nullptr, sizeof(unsigned) * kTransformations.size(),
                                                           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));

template <typename Float>
Float randomFloat(Random& random) {
  using Limits = std::numeric_limits<Float>;
  if (random.percent(95)) return static_cast<Float>(random.between(-10000, 10000)) / random.pick({1, 100, 700, 4096});
  return random.pick<Float>({0, -0.0, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                             Limits::denorm_min(), Limits::max(), 3e9});
}

int64_t randomInteger(int bytes, Random& random) {
  const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
  if (random.percent(50)) return random.between(-20, 100);
  return random.percent(85) ? random.bits() : random.pick<uint64_t>({0, sign, sign - 1, ~uint64_t{0}});
}

// A long buffer repeats with a period that is prime, and so unlike any stride.
Bytes randomBytes(const Argument& argument, Random& random) {
  constexpr size_t kPeriod = 1021;
  const size_t size = argument.type.elementBytes();
  Bytes bytes;
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), size); };
  while (bytes.size() < std::min(argument.bytes, kPeriod * size)) {
    if (argument.type.scalar == Scalar::Float) {
      append(randomFloat<float>(random));
    } else if (argument.type.scalar == Scalar::Double) {
      append(randomFloat<double>(random));
    } else {
      append(randomInteger(size, random));
    }
  }
  while (bytes.size() < argument.bytes) bytes += bytes;
  bytes.resize(argument.bytes);
  return bytes;
}

// Returns what each argument's buffer holds afterwards.
std::vector<Bytes> launch(const test::Kernel& kernel, const std::vector<Argument>& arguments, const Trial& trial,
                          const std::string& executor, std::vector<Bytes> contents) {
  std::map<size_t, test::RawBuffer> buffers;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    switch (argument.kind) {
      case Kind::Input:
      case Kind::Output: {
        const size_t owner = trial.alias ? argument.twin.value_or(index) : index;
        const auto entry = buffers.try_emplace(owner, argument.bytes, contents[owner].data(), test::Guard::After).first;
        kernel.set(index, entry->second);
        break;
      }
      case Kind::Local: kernel.set(index, test::Local{argument.bytes}); break;
      case Kind::Value:
        test::check(clSetKernelArg(kernel.get(), index, argument.bytes, contents[index].data()), "clSetKernelArg");
        break;
      case Kind::Bound: kernel.set(index, trial.bound); break;
      case Kind::Small: kernel.set(index, trial.small); break;
      case Kind::Huge: kernel.set(index, trial.huge); break;
    }
  }
  const test::Report report = kernel.run(trial.shape);
  if (report.executor != executor) throw std::runtime_error("it ran on the other executor");
  for (size_t index = 0; index < kTransformations.size(); ++index)
    applications[index] += report.applied(kTransformations[index]) ? 1 : 0;
  for (const auto& [index, buffer] : buffers) buffer.readInto(contents[index].data());
  return contents;
}

template <typename T>
T load(const Bytes& bytes, size_t offset, size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, size);
  return value;
}

bool isNan(const Bytes& bytes, size_t offset, Scalar scalar) {
  return (scalar == Scalar::Float && std::isnan(load<float>(bytes, offset))) ||
         (scalar == Scalar::Double && std::isnan(load<double>(bytes, offset)));
}

// Empty when there is none.
std::string differences(const Argument& argument, const Bytes& expected, const Bytes& actual) {
  if (expected == actual) return "";
  constexpr int kShown = 4;
  const size_t size = argument.type.elementBytes();
  std::ostringstream text;
  int count = 0;
  for (size_t offset = 0; offset < expected.size(); offset += size) {
    const auto wanted = load<uint64_t>(expected, offset, size);
    const auto got = load<uint64_t>(actual, offset, size);
    const bool both_nan = isNan(expected, offset, argument.type.scalar) && isNan(actual, offset, argument.type.scalar);
    if (wanted == got || both_nan || ++count > kShown) continue;
    text << "((" << argument.type.element().name() << "*)" << argument.name << ")[" << offset / size << "] has bits 0x"
         << std::hex << got << " for the reference's 0x" << wanted << std::dec << "\n";
  }
  if (count > kShown) text << "and " << count - kShown << " more in " << argument.name << "\n";
  return text.str();
}

void restartClocks() {
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  limit.rlim_cur = clock() / CLOCKS_PER_SEC + kCpuSeconds;
  setrlimit(RLIMIT_CPU, &limit);
  alarm(kWallSeconds);
}

// Throws at the first failure.
void runTrials(const GeneratedKernel& generated, const std::vector<Trial>& trials, Progress& progress) {
  const std::string source = render(generated.text);
  std::map<std::string, test::Program> programs;
  for (; progress.trial < trials.size(); ++progress.trial) {
    const Trial& trial = trials[progress.trial];
    Random random(trial.data_seed);
    std::vector<Bytes> initial;
    initial.reserve(generated.arguments.size());
    for (const Argument& argument : generated.arguments) initial.push_back(randomBytes(argument, random));
    const auto run = [&](const std::string& tuning) {
      progress.on_reference = tuning == test::kReference;
      const test::Program& program = programs.try_emplace(tuning, source, generated.options + tuning).first->second;
      return launch(program.kernel("test"), generated.arguments, trial,
                    progress.on_reference ? "reference" : "optimised", initial);
    };

    restartClocks();
    const std::vector<Bytes> expected = run(test::kReference);
    const std::vector<Bytes> actual = run(trial.tuning);
    std::string found;
    for (size_t index = 0; index < expected.size(); ++index) {
      found += differences(generated.arguments[index], expected[index], actual[index]);
    }
    progress.differs = !found.empty();
    if (progress.differs) throw std::runtime_error(found);
  }
}

}  // namespace

unsigned timesApplied(const std::string& transformation) {
  return applications[std::ranges::find(kTransformations, transformation) - kTransformations.begin()];
}

std::optional<Failure> firstFailure(const GeneratedKernel& kernel, const std::vector<Trial>& trials) {
  void* page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<Progress> progress(new (page) Progress{}, [](void* at) { munmap(at, sizeof(Progress)); });

  const pid_t child = fork();
  if (child == 0) {
    try {
      runTrials(kernel, trials, *progress);
    } catch (const std::exception& error) {
      std::snprintf(progress->message, sizeof progress->message, "%s", error.what());
    }
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run a child process");
  if (progress->trial == trials.size()) return std::nullopt;

  Failure failure{progress->differs ? Failure::Kind::Difference : Failure::Kind::Error, progress->trial,
                  progress->on_reference, progress->message};
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    failure.kind = signal == SIGXCPU || signal == SIGALRM ? Failure::Kind::Timeout : Failure::Kind::Crash;
    failure.message = strsignal(signal);
  }
  return failure;
}

}  // namespace plumbcl::differential
