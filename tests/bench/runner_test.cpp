// The benchmark's runner must never turn a failure into a figure.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "bench/runner/child.h"
#include "bench/runner/measure.h"

namespace plumbcl::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Method kBrief{.rounds = 2, .turn_seconds = 0, .warm_up_seconds = 0};

Driver ourDriver() {
  const char* vendors = std::getenv("OCL_ICD_VENDORS");
  if (vendors == nullptr) throw std::runtime_error("OCL_ICD_VENDORS is not set");
  return {"ours", vendors};
}

// Runs `statement` on eight ones, and expects twos.
Workload doubling(const std::string& statement) {
  Workload w("k", "kernel void k(global float* a) { int i = get_global_id(0); " + statement + "}", true);
  const auto a = w.updated(w.filled<float>(8, 1));
  w.launch({8}, {}, {a});
  std::ranges::fill(w.expect(a, roundings(4)), 2);
  return w;
}

TEST(BenchRunner, TimesARightAnswerBesideADriverThatIsMissing) {
  const auto results = measureKernel(doubling("a[i] *= 2;"), {{"none", "/nonexistent/none.icd"}, ourDriver()}, kBrief);
  EXPECT_FALSE(results[0].value);
  EXPECT_THAT(results[0].failure, HasSubstr("0 platforms"));
  EXPECT_GT(results[1].value, 0);
  EXPECT_EQ(results[1].failure, "");
}

TEST(BenchRunner, GivesNoTimeForAWrongAnswer) {
  for (const char* statement : {"a[i] = i == 5 ? 2.00001f : 2;", "a[i] = i == 5 ? NAN : 2;", "if (i != 5) a[i] = 2;"}) {
    const Result result = measureKernel(doubling(statement), {ourDriver()}, kBrief)[0];
    EXPECT_FALSE(result.value) << statement;
    EXPECT_THAT(result.failure, HasSubstr("1 of 8 elements differ; [5]")) << statement;
  }
}

TEST(BenchRunner, ReportsAChildThatCrashesExitsOrHangs) {
  const auto failsWith = [](const char* reason) { return ThrowsMessage<ChildFailure>(HasSubstr(reason)); };
  const auto crash = [] {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::raise(SIGSEGV);
  };
  EXPECT_THAT([&] { Child({}, crash).await(60); }, failsWith("crashed: Segmentation fault"));
  EXPECT_THAT([] { Child({}, [] { _exit(3); }).await(60); }, failsWith("exited with status 3"));
  EXPECT_THAT([] { Child({}, [] { pause(); }).await(0.01); }, failsWith("timed out"));
}

TEST(BenchRunner, APausedChildDoesNothing) {
  Child child({}, [] { reply({awaitRequest()}); });
  child.pause();
  child.request(7);
  EXPECT_THROW(child.await(0.05), ChildFailure);
  child.resume();
  EXPECT_EQ(child.await(60)[0], 7);
}

TEST(BenchSummary, ComparesWithTheBestPeerAndCountsNoFailureAsAWin) {
  Result failed{.value = 0.001};
  failed.fail("wrong answer");
  failed.keepLeast(0.001);
  const Summary summary = summarize({
      {.name = "won", .results = {{1}, {9}, {8}}},
      {.name = "lost", .results = {{4}, failed, {2}}},
      {.name = "alone", .results = {{1}, failed, failed}},
      {.name = "broken", .results = {failed, {1}, {1}}},
  });
  EXPECT_EQ(summary.compared, 2);
  EXPECT_DOUBLE_EQ(summary.geometric_mean, 2);
  EXPECT_EQ(summary.worst, 0.5);
  EXPECT_EQ(summary.worst_name, "lost");
  EXPECT_THAT(summary.failed, ElementsAre("broken"));
}

}  // namespace
}  // namespace plumbcl::bench
