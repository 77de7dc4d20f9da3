// Threads that use, replace and release the same objects at random, with no regard for one another. A call may find its
// handle released, and then must say so; nothing else may go wrong. The sanitizers see the most of it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "tests/api/helpers.h"

namespace plumbcl::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSource = R"(
  global int launches;
  kernel void k(global const int* in, global int* out, int rounds) {
    local int sum;
    if (get_local_id(0) == 0) sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < rounds; ++i) atomic_add(&sum, in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = sum / rounds / get_local_size(0);
    atomic_inc(&launches);
  })";
constexpr size_t kItems = 256;
constexpr int kValue = 7;

using Contents = std::array<int, kItems>;

// A handle that any thread may take at any time, and that any other may release meanwhile.
template <typename Handle, cl_int (*release)(Handle)>
class Contested {
 public:
  ~Contested() { replace(nullptr); }

  Handle get() const { return handle_; }
  void replace(Handle heir) {
    if (Handle old = handle_.exchange(heir)) EXPECT_EQ(release(old), CL_SUCCESS);
  }

 private:
  std::atomic<Handle> handle_{nullptr};
};

bool succeeded(cl_int code) {
  EXPECT_THAT(
      code, testing::AnyOf(CL_SUCCESS, CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_PROGRAM,
                           CL_INVALID_EVENT, CL_INVALID_EVENT_WAIT_LIST, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
  return code == CL_SUCCESS;
}

std::atomic<int> callbacks_due{0};
std::atomic<int> results_checked{0};

template <typename... Arguments>
void noteCalled(Arguments...) {
  --callbacks_due;
}

class Melee {
 public:
  explicit Melee(const Session& session) : s_(session) {
    replaceQueue(0);
    replaceBuffer(0);
    replaceProgram(0);
    event_.replace(newMarker(s_.queue));
  }

  void fight(unsigned seed, int moves) {
    constexpr std::array kMoves{&Melee::replaceQueue, &Melee::replaceBuffer, &Melee::replaceProgram,
                                &Melee::launch,       &Melee::launch,        &Melee::read,
                                &Melee::passGate,     &Melee::setCallback,   &Melee::wait};
    for (std::mt19937 random(seed); moves > 0; --moves) (this->*kMoves[random() % kMoves.size()])(random());
  }

 private:
  static cl_event newMarker(cl_command_queue queue, cl_event after = nullptr) {
    cl_event event = nullptr;
    succeeded(clEnqueueMarkerWithWaitList(queue, after ? 1 : 0, after ? &after : nullptr, &event));
    return event;
  }

  void replaceQueue(unsigned choice) {
    const auto properties = choice & (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    queue_.replace(create(clCreateCommandQueue, s_.context.get(), s_.device, properties));
  }

  void replaceBuffer(unsigned choice) {
    Contents contents;
    contents.fill(kValue);
    cl_mem buffer = create(clCreateBuffer, s_.context.get(), CL_MEM_COPY_HOST_PTR, sizeof contents, contents.data());
    if (choice % 2 == 1) {
      ++callbacks_due;
      check(clSetMemObjectDestructorCallback(buffer, noteCalled, nullptr), "callback");
    }
    buffer_.replace(buffer);
  }

  void replaceProgram(unsigned choice) {
    if (choice % 8 != 0) return;
    const char* source = kSource;
    cl_program program = create(clCreateProgramWithSource, s_.context.get(), 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr), "build");
    program_.replace(program);
  }

  void launch(unsigned choice) {
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program_.get(), "k", &code);
    if (!succeeded(code)) return;
    const OwnedMemory out = newBuffer(s_.context, sizeof(Contents));
    const std::array<cl_mem, 2> buffers{buffer_.get(), out};
    const int rounds = 1 + choice % 50;
    const size_t local = size_t{16} << choice % 2;
    cl_event after = event_.get();
    cl_event event = nullptr;
    check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1]), "argument");
    check(clSetKernelArg(kernel, 2, sizeof rounds, &rounds), "argument");
    const bool launched =
        succeeded(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffers.data())) &&
        succeeded(clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &kItems, &local, 1, &after, &event));
    check(clReleaseKernel(kernel), "release");
    if (!launched) return;
    if (choice % 3 == 0) expectValues(out, event);
    event_.replace(event);
  }

  void expectValues(cl_mem buffer, cl_event after) {
    Contents contents{};
    if (succeeded(clEnqueueReadBuffer(queue_.get(), buffer, CL_TRUE, 0, sizeof contents, contents.data(), 1, &after,
                                      nullptr))) {
      EXPECT_EQ(std::ranges::count(contents, kValue), kItems);
      ++results_checked;
    }
  }

  void read(unsigned) { expectValues(buffer_.get(), event_.get()); }

  void passGate(unsigned choice) {
    const OwnedEvent gate = newUserEvent(s_.context);
    if (cl_event marker = newMarker(queue_.get(), gate)) event_.replace(marker);
    std::this_thread::yield();
    check(clSetUserEventStatus(gate, choice % 8 == 0 ? -1 : CL_COMPLETE), "set");
  }

  void setCallback(unsigned choice) {
    const auto enqueue = [](cl_event event, cl_int, void*) {
      const auto queue = info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
      EXPECT_EQ(clReleaseEvent(newMarker(queue, event)), CL_SUCCESS);
      noteCalled();
    };
    ++callbacks_due;
    if (!succeeded(clSetEventCallback(event_.get(), CL_COMPLETE + choice % 3, enqueue, nullptr))) noteCalled();
  }

  void wait(unsigned choice) { succeeded(choice % 2 == 0 ? clFinish(queue_.get()) : waitFor(event_.get())); }

  const Session& s_;
  Contested<cl_command_queue, clReleaseCommandQueue> queue_;
  Contested<cl_mem, clReleaseMemObject> buffer_;
  Contested<cl_program, clReleaseProgram> program_;
  Contested<cl_event, clReleaseEvent> event_;
};

void meleeOn(const char* device, int moves) {
  inFreshProcess([&] {
    setenv("PLUMBCL_DEVICES", device, 1);
    setenv("PLUMBCL_THREADS", "3", 1);
    {
      const Session s;
      // Due only once every object of the context has died.
      ++callbacks_due;
      check(clSetContextDestructorCallback(s.context, noteCalled, nullptr), "callback");
      Melee melee(s);
      std::array<std::jthread, 6> threads;
      for (unsigned seed = 0; seed < threads.size(); ++seed) {
        threads[seed] = std::jthread(&Melee::fight, &melee, seed, fullRun() ? 10 * moves : moves);
      }
    }
    while (callbacks_due != 0) std::this_thread::sleep_for(1ms);
    EXPECT_GT(results_checked, 0);
  });
}

TEST(Threads, MayReleaseWhatOthersAreUsing) { meleeOn("cpu", 400); }
TEST(Threads, MayReleaseWhatOthersAreUsingOnTheDebugDevice) { meleeOn("debug", 100); }

}  // namespace
}  // namespace plumbcl::test
