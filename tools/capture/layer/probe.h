// Finds out what a kernel can see of its vendor. What no query tells is asked of a small kernel of the layer's own.
#pragma once

#include <optional>

#include "tools/capture/layer/vendor.h"
#include "tools/capture/model.h"

namespace plumbcl::capture {

using Sizes = std::vector<size_t>;

std::shared_ptr<const Device> describeDevice(cl_device_id device);

// Waits for the device. Empty if the probe fails.
std::vector<Macro> probeMacros(Target target, const Unit& unit);

struct LocalSize {
  Sizes size;
  // It is what the vendor chose for another kernel, and so is certain only if the launch is given it.
  bool must_be_imposed = false;
};

// What the vendor chooses when given no local size. Empty if that does not matter and is not cheap to learn. Throws
// Uncheckable if it matters and cannot be learned.
LocalSize chosenLocalSize(cl_command_queue queue, Target target, cl_kernel kernel, const Sizes& offset,
                          const Sizes& global, const Program& program, bool matters);

uint32_t subGroupSize(cl_device_id device, cl_kernel kernel, const Sizes& local);

}  // namespace plumbcl::capture
