// A captured launch set up on a device, to be run any number of times. It lives in a worker.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/judge/opencl.h"
#include "tools/judge/subject.h"

namespace plumbcl::judge {

// Everything here throws std::runtime_error.
class Stage {
 public:
  // `leaves_gaps` is for the debug device: memory that nobody had written is not written here either.
  Stage(const Session& session, const Subject& subject, bool leaves_gaps);

  // Starts from the captured inputs, and leaves each memory's bytes in `results`.
  void run(cl_kernel kernel, Results results);

  // The memory as an object, for queries.
  cl_mem objectOf(uint32_t memory) const;

 private:
  struct Memory {
    // One of these.
    cl_mem object = nullptr;
    char* pointer = nullptr;
  };

  enum class Direction { ToOurs, ToVendors };

  Memory allocate(uint32_t index) const;
  cl_mem objectFor(const capture::Argument& argument) const;
  cl_sampler samplerFor(const capture::Sampler& sampler) const;
  void movePointers(std::span<char> bytes, Direction direction) const;
  std::vector<capture::ByteRange> gapsIn(uint32_t index) const;
  void closeGaps(uint32_t index, std::string_view filler, std::span<char> result) const;
  void fill(uint32_t index) const;
  void fillBuffer(uint32_t index, const std::string& bytes) const;
  void fetch(uint32_t index, std::span<char> result) const;
  void setArgument(cl_kernel kernel, cl_uint index) const;

  const Session& session_;
  const capture::Launch& launch_;
  const Snapshot& before_;
  const Snapshot& after_;
  bool leaves_gaps_;
  std::vector<Memory> memories_;
  // For each argument, its buffer, image or sampler, or null.
  std::vector<void*> handles_;
};

}  // namespace plumbcl::judge
