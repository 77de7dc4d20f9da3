// Something that a queue can do. A command owns what it needs, is already valid, and knows nothing of queues.
#pragma once

#include <cstdint>

#include "runtime/opencl.h"

namespace plumbcl::runtime {

class Footprint;

class Command {
 public:
  // A command is destroyed before anyone can see that it has finished, whether or not it ran.
  virtual ~Command() = default;

  virtual cl_command_type type() const = 0;

  // Runs on a worker, or on a thread that waits for it, in the floating-point mode that OpenCL requires.
  // scheduler::parallelFor spreads work over the device. To fail, throw: the code becomes the event's status and the
  // reason goes to the context's callback and the log.
  virtual void run() = 0;

  // A waiting thread may have only 256 KiB of stack left. A worker has scheduler::kThreadStackBytes.
  virtual bool needsWorkerStack() const { return false; }

  // Whether it is sure to end within a few microseconds. If so, even a non-blocking call runs it when nothing is ahead
  // of it, which is cheaper than handing it to another core.
  virtual bool isInstant() const { return false; }

  // After run(), for a kernel that enqueued others: when it ended itself, by scheduler::nanoseconds(). Otherwise 0.
  virtual uint64_t ownEndTime() const { return 0; }

  // Says which bytes it uses, for the debug device's checks of the host.
  virtual void describe(Footprint&) const {}
};

// For commands that only take their place in the order: markers, and whatever shared memory makes unnecessary.
class EmptyCommand final : public Command {
 public:
  explicit EmptyCommand(cl_command_type type) : type_(type) {}

  cl_command_type type() const override { return type_; }
  void run() override {}
  bool isInstant() const override { return true; }

 private:
  cl_command_type type_;
};

}  // namespace plumbcl::runtime
