#include "tools/capture/layer/deferred.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <list>
#include <thread>

#include "tools/capture/layer/turnstile.h"

namespace plumbcl::capture {
namespace {

using namespace std::chrono_literals;

struct Job {
  Owned<cl_mem> scratch;
  Owned<cl_event> ready, read, kernel, written;
  std::unique_ptr<LaunchCapture> capture;

  cl_int readiness() const {
    cl_int status = CL_INVALID_EVENT;
    next.clGetEventInfo(ready.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
  }

  void run() const {
    if (readiness() < 0) quietly([&] { capture->giveUp("a command that it waited for failed"); });
    capture->readBefore(nullptr);
    next.clSetUserEventStatus(read.get(), CL_COMPLETE);
    capture->readAfter(kernel.get());
    capture->conclude();
    turnstile.release();
    next.clSetUserEventStatus(written.get(), CL_COMPLETE);
  }
};

class Worker {
 public:
  // Keeps the three commands of one launch together in their queue.
  std::mutex enqueueing;

  void start() {
    std::call_once(started_, [&] {
      // The program's signals are for its own threads.
      sigset_t all, before;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
      const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
      const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before);
      std::thread([this] { work(); }).detach();
      std::atexit(stopDeferredLaunches);
    });
  }

  void add(std::list<Job>& jobs) {
    const std::lock_guard lock(mutex_);
    arrived_.splice(arrived_.end(), jobs);
    woken_ = true;
    changed_.notify_all();
  }

  void wake() {
    std::list<Job> none;
    add(none);
  }

  // A kernel may run for ever, and exit must not wait for it.
  void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    changed_.wait_for(lock, 5s, [&] { return !busy_; });
  }

 private:
  void work() {
    std::list<Job> jobs;
    std::unique_lock lock(mutex_);
    while (true) {
      // Not every vendor calls back when a command fails.
      if (!jobs.empty()) changed_.wait_for(lock, 100ms, [&] { return woken_; });
      changed_.wait(lock, [&] { return !stopped_ && (woken_ || !jobs.empty()); });
      jobs.splice(jobs.end(), arrived_);
      woken_ = false;
      busy_ = true;
      lock.unlock();
      const auto job = std::ranges::find_if(jobs, [](const Job& each) { return each.readiness() <= CL_COMPLETE; });
      const bool found = job != jobs.end();
      if (found) {
        job->run();
        jobs.erase(job);
      }
      lock.lock();
      woken_ = woken_ || found;
      busy_ = false;
      changed_.notify_all();
    }
  }

  std::once_flag started_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Job> arrived_;
  bool woken_ = false;
  bool busy_ = false;
  bool stopped_ = false;
};

Worker& worker = *new Worker;

Owned<cl_event> userEvent(cl_context context) { return create("make an event", next.clCreateUserEvent, context); }

// A command that stands for nothing but its place in the queue. A true marker may wait for all that is before it,
// even in an out-of-order queue: always if its list is empty, and in PoCL regardless.
Owned<cl_event> marker(const Job& job, cl_command_queue queue, const std::vector<cl_event>& waits) {
  const cl_int zero = 0;
  cl_event event = nullptr;
  next.clEnqueueFillBuffer(queue, job.scratch.get(), &zero, sizeof zero, 0, sizeof zero, waits.size(),
                           waits.empty() ? nullptr : waits.data(), &event);
  return Owned<cl_event>(event);
}

// Returns the kernel's wait list. Throws Uncheckable.
std::vector<cl_event> enqueueReady(Job& job, cl_command_queue queue, cl_context context, std::vector<cl_event> waits) {
  job.scratch = create("make a buffer", next.clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof(cl_int), nullptr);
  job.read = userEvent(context);
  job.written = userEvent(context);
  job.ready = marker(job, queue, waits);
  if (!job.ready) throw Uncheckable("the vendor failed to enqueue a command before it");
  waits.push_back(job.read.get());
  return waits;
}

// The program's event for the launch, or null if the kernel's own must do.
Owned<cl_event> enqueueDone(const Job& job, cl_command_queue queue, bool wanted) {
  Owned<cl_event> done = marker(job, queue, {job.kernel.get(), job.written.get()});
  if (!done || !wanted) return done;
  next.clRetainEvent(job.kernel.get());
  Owned<cl_event> kernel(job.kernel.get());
  quietly([&] { objects()->stand_ins.add(done.get(), std::move(kernel)); });
  return done;
}

}  // namespace

std::optional<cl_int> enqueueDeferred(std::unique_ptr<LaunchCapture>& capture, const Request& request,
                                      cl_uint num_waits, const cl_event* waits, cl_event* event) {
  std::list<Job> jobs;
  std::vector<cl_event> kernel_waits;
  std::unique_lock lock(worker.enqueueing);
  quietly([&] {
    try {
      worker.start();
      kernel_waits =
          enqueueReady(jobs.emplace_back(), request.queue, capture->target().context, {waits, waits + num_waits});
    } catch (const Uncheckable& obstacle) {
      capture->giveUp(obstacle.what());
    }
  });
  if (kernel_waits.empty()) return std::nullopt;

  Job& job = jobs.front();
  job.capture = std::move(capture);
  cl_event kernel = nullptr;
  const cl_int status = job.capture->enqueue(request, kernel_waits.size(), kernel_waits.data(), &kernel);
  if (status != CL_SUCCESS) {
    for (cl_event unused : {job.read.get(), job.written.get()}) next.clSetUserEventStatus(unused, CL_COMPLETE);
    job.capture->refused();
    turnstile.release();
    return status;
  }
  job.kernel.reset(kernel);
  Owned<cl_event> done = enqueueDone(job, request.queue, event != nullptr);
  lock.unlock();
  if (!done) {
    quietly([&] { job.capture->giveUp("the vendor failed to enqueue a command after it"); });
    next.clRetainEvent(kernel);
    done.reset(kernel);
  }
  if (event != nullptr) *event = done.release();

  const auto wake = [](cl_event, cl_int, void*) { worker.wake(); };
  next.clSetEventCallback(job.ready.get(), CL_COMPLETE, wake, nullptr);
  next.clFlush(request.queue);
  worker.add(jobs);
  return status;
}

void stopDeferredLaunches() { worker.stop(); }

void forgetDeferredLaunches() { std::construct_at(&worker); }

}  // namespace plumbcl::capture
