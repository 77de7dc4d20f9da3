// What the queues, events and memory objects of a debug context tell the checks of the host.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/checker/call_site.h"
#include "runtime/command.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {

struct Accesses;
class ByteSet;
class Memory;
class WatchedCommand;

struct Enqueued {
  const Command& command;
  cl_context context;
  cl_command_queue queue;
  const std::shared_ptr<scheduler::Task>& task;
  std::span<const std::shared_ptr<scheduler::Task>> waits;
  scheduler::Ordering ordering;
  bool is_blocking;
};

// Just before the task is submitted. Null if no check that is on needs it.
std::shared_ptr<WatchedCommand> watchCommand(const Enqueued& enqueued);
// Runs the command, unless that would touch memory that the host has given up.
void runWatched(const std::shared_ptr<WatchedCommand>& watched, Command& command);

// For the executor, on the thread that runs the launch: whether another command could conflict with it, and if so the
// global bytes that it used. A launch that does not say conflicts with nothing.
bool wantsLaunchAccesses();
void noteLaunchAccesses(const Accesses& used);
// Likewise, the allocations that it reached through pointers in memory.
void noteLaunchReached(const ByteSet& allocations);
// Likewise, for bytes that the launch may write but has left alone so far. It reports what the host has done to them,
// and returns false if writing them could now harm the process.
bool checkUntouched(const ByteSet& bytes);

// The application has learnt that the command has ended, or that it has started.
void noteSeenEnded(const scheduler::Task& task);
void noteSeenRunning(const scheduler::Task& task);
// The same for all that a wait for a queue or a context covers: take them before the wait, and note them after it.
std::vector<std::shared_ptr<WatchedCommand>> pendingOn(cl_command_queue queue);
std::vector<std::shared_ptr<WatchedCommand>> pendingIn(cl_context context);
void noteSeenEnded(const std::vector<std::shared_ptr<WatchedCommand>>& commands);

void noteUserEvent(const scheduler::Task& event);
// Before any command that waits for it can run.
void noteUserEventSet(const scheduler::Task& event) noexcept;

void noteNewMemory(const Memory& memory, CallSite site);
// Its destructor callbacks, if it has any, tell the application that its commands have ended.
void noteDyingMemory(const Memory& memory, bool has_callbacks) noexcept;
// Before the application frees SVM.
void checkSvmFree(const void* pointer);

// Fails with CL_INVALID_HOST_PTR, after a report, unless a new memory object can read all these bytes.
void requireReadable(const void* host_pointer, size_t size);

}  // namespace plumbcl::runtime
