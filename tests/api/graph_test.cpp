// Random graphs of commands on several queues, against a model that runs them one by one.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <random>
#include <thread>

#include "tests/api/helpers.h"
#include "tests/support/kernel.h"
#include "tests/support/sanitized.h"

namespace plumbcl::test {
namespace {

constexpr size_t kGates = 4;
constexpr size_t kNodes = 120;
constexpr size_t kQueues = 4;

bool isOutOfOrder(size_t queue) { return queue % 2 == 1; }

// Each node has a cell. A launch or a native kernel mixes the cells of two nodes that it waits for into its own, and a
// copy copies one. The first nodes are user events, which stay unset until all is enqueued; node 0 may then fail.
class Graph {
 public:
  Graph(const Kernel& mix, unsigned seed) : mix_(mix), random_(seed) {
    for (size_t queue = 0; queue < kQueues; ++queue) {
      queues_[queue] = OwnedQueue(create(clCreateCommandQueue, session().context.get(), session().device,
                                         isOutOfOrder(queue) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
    }
    for (cl_uint node = 0; node < kNodes; ++node) cells_[node] = model_[node] = node + 1;
    buffer_ = newBuffer(session().context, sizeof cells_, CL_MEM_USE_HOST_PTR, cells_.data());
    mix_.set(0, buffer_.get());
    for (size_t gate = 0; gate < kGates; ++gate) events_[gate] = newUserEvent(session().context);
    fails_[0] = seed % 2 == 1;
    for (cl_uint node = kGates; node < kNodes; ++node) add(node);
  }

  void runAndCompare() {
    std::array<size_t, kGates> order{0, 1, 2, 3};
    std::ranges::shuffle(order, random_);
    for (const size_t gate : order) check(clSetUserEventStatus(events_[gate], fails_[gate] ? -1 : CL_COMPLETE), "set");
    for (const OwnedQueue& queue : queues_) EXPECT_EQ(clFinish(queue), CL_SUCCESS);
    while (callbacks_ < kNodes - kGates) std::this_thread::yield();
    EXPECT_EQ(cells_, model_);
    for (size_t node = 0; node < kNodes; ++node) EXPECT_EQ(statusOf(events_[node]) < 0, fails_[node]) << node;
  }

 private:
  enum Kind : uint8_t { kLaunch, kNative, kCopy, kMarker, kBarrier };

  size_t below(size_t limit) { return random_() % limit; }

  void add(cl_uint node) {
    const size_t queue = below(kQueues);
    const auto kind = static_cast<Kind>(below(20) == 0 ? kBarrier : below(kBarrier));
    // What the queue orders this node after; a wait list may add to it.
    std::vector<cl_uint> before = isOutOfOrder(queue) ? barriers_[queue] : members_[queue];
    Events waits;
    for (size_t count = below(3) + (before.empty() ? 1 : 0); count > 0; --count) {
      waits.push_back(events_[before.emplace_back(below(node))]);
    }
    if (kind >= kMarker && waits.empty()) before = members_[queue];
    const cl_uint a = before[below(before.size())];
    const cl_uint b = before[below(before.size())];

    fails_[node] = std::ranges::any_of(before, [&](cl_uint other) { return fails_[other]; });
    if (!fails_[node] && kind < kMarker) model_[node] = kind == kCopy ? model_[a] : model_[a] * 31 + model_[b];
    members_[queue].push_back(node);
    if (kind == kBarrier) barriers_[queue].push_back(node);

    check(enqueue(kind, queues_[queue], waits, {node, a, b}), "enqueue");
    const auto count = [](cl_event, cl_int, void* calls) { ++*static_cast<std::atomic<size_t>*>(calls); };
    check(clSetEventCallback(events_[node], CL_COMPLETE, count, &callbacks_), "callback");
  }

  cl_int enqueue(Kind kind, cl_command_queue queue, const Events& waits, std::array<cl_uint, 4> operands) {
    const cl_event* list = waits.empty() ? nullptr : waits.data();
    const size_t node = operands[0];
    cl_event* event = events_[node].receive();
    switch (kind) {
      case kLaunch: mix_.set(1, operands); return clEnqueueTask(queue, mix_.get(), waits.size(), list, event);
      case kNative:
        calls_.emplace_back([this, operands] { cells_[operands[0]] = cells_[operands[1]] * 31 + cells_[operands[2]]; });
        events_[node] = enqueueCall(queue, calls_.back(), waits);
        return CL_SUCCESS;
      case kCopy:
        return clEnqueueCopyBuffer(queue, buffer_, buffer_, operands[1] * sizeof(cl_uint), node * sizeof(cl_uint),
                                   sizeof(cl_uint), waits.size(), list, event);
      case kMarker: return clEnqueueMarkerWithWaitList(queue, waits.size(), list, event);
      default: return clEnqueueBarrierWithWaitList(queue, waits.size(), list, event);
    }
  }

  const Kernel& mix_;
  std::mt19937 random_;
  std::array<cl_uint, kNodes> cells_{};
  std::array<cl_uint, kNodes> model_{};
  std::array<bool, kNodes> fails_{};
  OwnedMemory buffer_;
  std::array<OwnedQueue, kQueues> queues_;
  std::array<OwnedEvent, kNodes> events_;
  std::array<std::vector<cl_uint>, kQueues> members_;
  std::array<std::vector<cl_uint>, kQueues> barriers_;
  std::deque<std::function<void()>> calls_;
  std::atomic<size_t> callbacks_{0};
};

TEST(Queues, RunRandomGraphsAsASerialModelDoes) {
  const Kernel mix =
      Program("kernel void k(global uint* cell, uint4 at) { cell[at.x] = cell[at.y] * 31 + cell[at.z]; }").kernel();
  for (unsigned seed = 0; seed < (fullRun() ? 5000 : 60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Graph(mix, seed).runAndCompare();
  }
}

TEST(Queues, RunAChainOfAHundredThousandLaunchesAcrossQueues) {
  constexpr int kDepth = fewerIfSanitized(100'000);
  const Kernel kernel =
      Program("kernel void k(global int* last, int own) { if (*last == own - 1) *last = own; }").kernel();
  const Buffer<int> last(1);
  kernel.set(0, last);
  const OwnedQueue other(
      create(clCreateCommandQueue, session().context.get(), session().device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const OwnedEvent gate = newUserEvent(session().context);
  OwnedEvent previous = enqueueMarker(other, {gate});
  for (int link = 1; link <= kDepth; ++link) {
    kernel.set(1, link);
    OwnedEvent event;
    check(clEnqueueTask(link % 3 == 0 ? session().queue : other, kernel.get(), 1, Events{previous}.data(),
                        event.receive()),
          "enqueue");
    previous = std::move(event);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
  EXPECT_EQ(waitFor(previous), CL_SUCCESS);
  EXPECT_THAT(last.read(), testing::ElementsAre(kDepth));
}

}  // namespace
}  // namespace plumbcl::test
