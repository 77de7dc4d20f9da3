// Random kernels must give the reference executor's bits on every variant of the fast path. docs/testing.md says how to
// choose seeds and to reduce a failure.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "tests/differential/generator/text.h"
#include "tests/differential/trial.h"

namespace plumbcl::differential {
namespace {

using testing::HasSubstr;

// PLUMBCL_TEST_SEEDS is one seed, or FIRST-LAST.
auto seeds() {
  uint64_t first = 1;
  uint64_t last = test::fullRun() ? 2000 : 20;
  if (const char* chosen = std::getenv("PLUMBCL_TEST_SEEDS")) {
    char* rest = nullptr;
    first = std::strtoull(chosen, &rest, 10);
    last = *rest == '-' ? std::strtoull(rest + 1, nullptr, 10) : first;
  }
  return testing::Range(first, last + 1);
}

// An error must keep its first words, or any kernel that no longer compiles would do.
bool isAlike(const Failure& first, const Failure& second) {
  constexpr size_t kPrefix = 60;
  return first.kind == second.kind && first.on_reference == second.on_reference &&
         (first.kind == Failure::Kind::Difference ||
          first.message.compare(0, kPrefix, second.message, 0, kPrefix) == 0);
}

void reduceFailure(GeneratedKernel& kernel, const Trial& trial, Failure& failure) {
  GeneratedKernel candidate = kernel;
  kernel.text = reduce(kernel.text, [&](const std::string& text) {
    candidate.text = text;
    const std::optional<Failure> found = firstFailure(candidate, {trial});
    if (!found || !isAlike(failure, *found)) return false;
    failure = *found;
    return true;
  });
}

std::string asComment(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += "// " + line + "\n";
  return result;
}

// PLUMBCL_TEST_VARIANTS=N trades variants for seeds: each kernel gets N of them, and the seeds take them in turn.
std::vector<Trial> chosenTrials(std::vector<Trial> trials, uint64_t seed) {
  const char* wanted = std::getenv("PLUMBCL_TEST_VARIANTS");
  if (wanted == nullptr) return trials;
  std::vector<std::string> tunings;
  for (const Trial& trial : trials) {
    if (tunings.empty() || tunings.back() != trial.tuning) tunings.push_back(trial.tuning);
  }
  std::ranges::rotate(tunings, tunings.begin() + seed % tunings.size());
  tunings.resize(std::clamp<size_t>(std::strtoull(wanted, nullptr, 10), 1, tunings.size()));
  std::erase_if(trials, [&](const Trial& trial) { return std::ranges::count(tunings, trial.tuning) == 0; });
  return trials;
}

class RandomKernel : public testing::TestWithParam<uint64_t> {};

TEST_P(RandomKernel, MatchesTheReferenceExecutor) {
  GeneratedKernel kernel = generateKernel(GetParam());
  const std::vector<Trial> trials = chosenTrials(planTrials(kernel, GetParam()), GetParam());
  std::optional<Failure> failure = firstFailure(kernel, trials);
  if (!failure) return;

  const Trial& trial = trials[failure->trial];
  if (std::getenv("PLUMBCL_TEST_REDUCE")) reduceFailure(kernel, trial, *failure);
  FAIL() << "// PLUMBCL_TEST_SEEDS=" << GetParam() << " fails on the "
         << (failure->on_reference ? "reference executor" : "fast path") << ":\n"
         << asComment(failure->message) << describe(kernel, trial) << render(kernel.text);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomKernel, seeds(), testing::PrintToStringParamName());

// A generator that no longer reaches a transformation would let it rot unseen.
class Coverage : public testing::Environment {
  void TearDown() override {
    constexpr int kEnoughKernels = 1000;
    const bool ran_enough = testing::UnitTest::GetInstance()->successful_test_count() >= kEnoughKernels;
    for (const std::string& name : kTransformations) {
      std::printf("%s: applied in %u trials\n", name.c_str(), timesApplied(name));
      if (ran_enough) EXPECT_GT(timesApplied(name), 0) << name;
    }
  }
};

const testing::Environment* const kCoverage = testing::AddGlobalTestEnvironment(new Coverage);

// The harness itself must notice what it is there for. Only the "fast path" is built with FAULT defined.
std::optional<Failure> failureOf(const std::string& faulty_statement) {
  const GeneratedKernel kernel{
      .text = "kernel void test(global float* out) {\n#ifdef FAULT\n" + faulty_statement +
              "\n#else\nout[5] = NAN; out[6] = 0.0f;\n#endif\n}\n",
      .arguments = {{Argument::Kind::Output, "out", {Scalar::Float}, sizeof(float) * kBufferElements}}};
  return firstFailure(kernel, {{.tuning = " -DFAULT", .shape = {.global = 1, .local = 1}}});
}

TEST(Harness, IgnoresNanPayloads) { EXPECT_FALSE(failureOf("out[5] = as_float(0xffc00123); out[6] = 0.0f;")); }

TEST(Harness, SeesOneWrongBit) {
  const Failure failure = failureOf("out[5] = NAN; out[6] = -0.0f;").value();
  EXPECT_EQ(failure.kind, Failure::Kind::Difference);
  EXPECT_THAT(failure.message, HasSubstr("out)[6] has bits 0x80000000"));
}

TEST(Harness, SeesAReadPastEitherEnd) {
  EXPECT_EQ(failureOf("out[0] = out[4096];").value().kind, Failure::Kind::Crash);
  EXPECT_EQ(failureOf("out[0] = out[-1];").value().kind, Failure::Kind::Crash);
}

TEST(Reducer, KeepsOnlyWhatMatters) {
  const std::string text =
      removable("a;\n") +
      removable("if (" + replaceable("b", "1") + ") {\n" + removable("c;\n") +
                removable("d = " + replaceable("e + " + replaceable("bug", "2"), "3") + ";\n") + "}\n");
  const std::string reduced =
      reduce(text, [](const std::string& candidate) { return unmarked(candidate).find("bug") != std::string::npos; });
  EXPECT_EQ(render(reduced), "if (1) {\n  d = e + bug;\n}\n");
}

}  // namespace
}  // namespace plumbcl::differential
