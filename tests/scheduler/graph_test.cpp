// The order in which tasks run, and how failures travel.
#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <random>
#include <thread>

#include "tests/scheduler/harness.h"

namespace plumbcl::scheduler {
namespace {

constexpr int kDeep = 100'000;

TEST(Graph, RunsADeepChainInOrder) {
  Stream stream(poolOf(4));
  const auto gate = std::make_shared<Task>();
  submit(stream, doing([] {}), kInOrder, {gate});
  int next = 0;
  for (int i = 0; i < kDeep; ++i) submit(stream, doing([&next, i] { next += next == i; }));
  EXPECT_EQ(next, 0);
  gate->finishByHand(0);
  stream.finish();
  EXPECT_EQ(next, kDeep);
}

TEST(Graph, FailsADeepChainAndSparesWhatComesLater) {
  Stream stream(poolOf(2));
  const auto gate = std::make_shared<Task>();
  int ran = 0;
  TaskPointer last = submit(stream, doing([&] { ++ran; }), kInOrder, {gate});
  for (int i = 0; i < kDeep; ++i) last = submit(stream, doing([&] { ++ran; }));
  gate->finishByHand(-1);
  EXPECT_EQ(last->outcome(), Task::kDependencyFailed);

  const TaskPointer later = submit(stream, doing([&] { ran += 10; }));
  const TaskPointer naming_it = submit(stream, doing([&] { ran += 100; }), kInOrder, {last});
  stream.finish();
  EXPECT_EQ(later->outcome(), 0);
  EXPECT_EQ(naming_it->outcome(), Task::kDependencyFailed);
  EXPECT_EQ(ran, 10);
}

TEST(Graph, PassesOnATasksOwnFailure) {
  Stream stream(poolOf(2));
  const auto gate = std::make_shared<Task>();
  const TaskPointer first = submit(stream, failing(-5), kUnordered, {gate});
  const TaskPointer dependent = submit(stream, failing(-6), kUnordered, {first});
  const TaskPointer bystander = submit(stream, doing([] {}), kUnordered, {gate});
  gate->finishByHand(0);
  stream.finish();
  EXPECT_EQ(first->outcome(), -5);
  EXPECT_EQ(dependent->outcome(), Task::kDependencyFailed);
  EXPECT_EQ(bystander->outcome(), 0);
}

TEST(Graph, DisposesOfATaskBeforeItIsSeenToFinish) {
  Stream stream(poolOf(2));
  for (int round = 0; round < 200; ++round) {
    const auto owned = std::make_shared<int>();
    const TaskPointer task = submit(stream, doing([owned] {}, {.needs_worker_stack = true}));
    task->wait();
    ASSERT_EQ(owned.use_count(), 1);
  }
}

TEST(Graph, TasksOutliveTheirStream) {
  const auto gate = std::make_shared<Task>();
  TaskPointer last;
  int ran = 0;
  {
    Stream stream(poolOf(2));
    for (int i = 0; i < 3; ++i) last = submit(stream, doing([&] { ++ran; }), kInOrder, {gate});
  }
  gate->finishByHand(0);
  last->wait();
  EXPECT_EQ(ran, 3);
}

// Streams of both kinds, on two pools, with barriers, gates and failures. The model is the list of each task's
// prerequisites, spelled out in full.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed) {
    for (unsigned workers : {1, 4, 4}) streams_.push_back(std::make_unique<Stream>(poolOf(workers)));
    // Every task waits for this, so that failures find the whole graph in place.
    nodes_.push_back({.task = std::make_shared<Task>()});
    while (nodes_.size() < kSize) addNode();
  }

  void runAndCheck() {
    nodes_[0].task->finishByHand(0);
    for (int i = 0; i < 10; ++i) nodes_[random_() % kSize].task->wait();
    for (const auto& stream : streams_) stream->finish();

    for (size_t i = 1; i < kSize; ++i) {
      Node& node = nodes_[i];
      bool doomed = false;
      for (size_t before : node.prerequisites) doomed |= nodes_[before].fails;
      ASSERT_TRUE(node.task->finished());
      ASSERT_EQ(node.task->outcome(), doomed ? Task::kDependencyFailed : -int{node.fails}) << "task " << i;
      ASSERT_EQ(ran_at_[i] == 0, doomed) << "task " << i;
      for (size_t before : node.prerequisites) ASSERT_TRUE(doomed || ran_at_[before] < ran_at_[i]) << "task " << i;
      node.fails |= doomed;
    }
  }

 private:
  static constexpr size_t kSize = 150;

  struct Node {
    TaskPointer task;
    size_t stream = SIZE_MAX;
    Ordering ordering;
    bool fails = false;
    std::vector<size_t> prerequisites;
  };

  void addNode() {
    const size_t index = nodes_.size();
    Node node{.stream = random_() % streams_.size(), .fails = random_() % 120 == 0, .prerequisites = {0}};
    node.ordering = node.stream == 1 ? kInOrder : Ordering{random_() % 12 == 0, random_() % 12 == 0};
    for (size_t count = random_() % 3; count > 0; --count) node.prerequisites.push_back(random_() % index);
    std::vector<TaskPointer> named;
    named.reserve(node.prerequisites.size());
    for (size_t before : node.prerequisites) named.push_back(nodes_[before].task);

    for (size_t before = 0; before < index; ++before) {
      const bool ordered = node.ordering.after_earlier || nodes_[before].ordering.before_later;
      if (nodes_[before].stream == node.stream && ordered) node.prerequisites.push_back(before);
    }
    const auto run = [this, index, fails = node.fails] {
      ran_at_[index] = clock_.fetch_add(1, std::memory_order_relaxed);
      return -int{fails};
    };
    node.task =
        submit(*streams_[node.stream], std::make_shared<FunctionTask>(run, Task::Traits{}), node.ordering, named);
    nodes_.push_back(std::move(node));
  }

  std::mt19937 random_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::vector<Node> nodes_;
  std::atomic<int> clock_{1};
  std::vector<int> ran_at_ = std::vector<int>(kSize);
};

TEST(Graph, RandomGraphsAgreeWithASerialModel) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    ASSERT_NO_FATAL_FAILURE(RandomGraph(seed).runAndCheck()) << "seed " << seed;
  }
}

TEST(Graph, ManyThreadsShareOneStream) {
  Stream stream(poolOf(2));
  int count = 0;
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 2000; ++i) {
          submit(stream, doing([&] { ++count; }, {.instant = i % 3 == 0}));
          if (i % 7 == 0) stream.finish();
        }
      });
    }
  }
  stream.finish();
  EXPECT_EQ(count, 12'000);
}

TEST(Notifications, ArriveInOrderAndOffTheWaitingThread) {
  Stream stream(poolOf(2));
  const auto gate = std::make_shared<Task>();
  const TaskPointer task = submit(stream, doing([] {}), kInOrder, {gate});
  std::vector<Task::State> seen;
  std::latch all_seen(3);
  for (Task::State state : {Task::kFinished, Task::kReady, Task::kRunning}) {
    task->whenReached(state, [&, state, waiter = std::this_thread::get_id()] {
      EXPECT_NE(std::this_thread::get_id(), waiter);
      seen.push_back(state);
      all_seen.count_down();
    });
  }
  gate->finishByHand(0);
  task->wait();
  all_seen.wait();
  EXPECT_EQ(seen, (std::vector{Task::kReady, Task::kRunning, Task::kFinished}));
}

}  // namespace
}  // namespace plumbcl::scheduler
