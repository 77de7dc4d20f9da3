// Host memory for the layer's transfers. A GPU fills memory that its driver has pinned several times faster than other
// memory, and pinning is slow, so a context keeps its landing for as long as the program has a queue in it.
#pragma once

#include "tools/capture/layer/vendor.h"

namespace plumbcl::capture {

class Landing {
 public:
  // Throws Uncheckable.
  Landing(Target target, size_t size);
  Landing(const Landing&) = delete;
  Landing& operator=(const Landing&) = delete;
  ~Landing();

  char* bytes() const { return bytes_; }

 private:
  Owned<cl_command_queue> queue_;
  Owned<cl_mem> buffer_;
  char* bytes_ = nullptr;
};

// Null if the vendor has no such memory to give. `size` is always the same.
std::shared_ptr<Landing> landingFor(Target target, size_t size);

// Once the program has released a queue of that context.
void dropIdleLanding(cl_context context);

}  // namespace plumbcl::capture
