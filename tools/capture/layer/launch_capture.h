// The capture of one launch, step by step. No step throws, or keeps the launch from running: one that fails leaves
// the launch unchecked, and those after it do what they still can.
#pragma once

#include "tools/capture/layer/footprint.h"
#include "tools/capture/layer/probe.h"

namespace plumbcl::capture {

// The program's call, but for its events.
struct Request {
  cl_command_queue queue = nullptr;
  cl_kernel kernel = nullptr;
  cl_uint dimensions = 0;
  const size_t* offset = nullptr;
  const size_t* global = nullptr;
  const size_t* local = nullptr;
  // clEnqueueTask.
  bool is_task = false;

  cl_int enqueue(cl_uint num_waits, const cl_event* waits, cl_event* event) const;
};

class LaunchCapture {
 public:
  // Numbers the launch and notes its arguments. Touches no memory.
  explicit LaunchCapture(const Request& request);
  LaunchCapture(const LaunchCapture&) = delete;
  LaunchCapture& operator=(const LaunchCapture&) = delete;

  // False if it is not selected, or is known to be unchecked.
  bool wantsMemory() const { return footprint_.has_value(); }
  Target target() const { return target_; }
  void giveUp(const std::string& why);

  // Once all that it waits for is complete. A deferred launch gives no queue, and gets one of the layer's own.
  void readBefore(cl_command_queue queue);

  // Within the program's call.
  cl_int enqueue(const Request& request, cl_uint num_waits, const cl_event* waits, cl_event* event);

  // Waits for the kernel.
  void readAfter(cl_event kernel_event);

  // Exactly one of these comes last.
  void conclude();
  void refused();

 private:
  void identify(const Request& request);
  void prepare(const Request& request);
  void markWritten();
  template <typename Step>
  void attempt(const Step& step);

  Launch launch_;
  Target target_;
  KernelObject kernel_;
  std::shared_ptr<Build> build_;
  bool selected_ = false;
  bool imposes_local_size_ = false;
  cl_command_queue queue_ = nullptr;
  Owned<cl_command_queue> own_queue_;
  std::optional<Footprint> footprint_;
  // Of its outputs, if it had the device to itself.
  std::vector<Reading> readings_;
  // In the file, once its inputs are there.
  std::optional<uint64_t> place_;
};

// Counts launches of which the layer can see nothing.
void recordUnseenLaunch(const std::string& name, cl_command_queue queue, const std::string& why);

}  // namespace plumbcl::capture
