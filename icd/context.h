// What the objects of a context check about it.
#pragma once

#include "icd/entry.h"
#include "runtime/context.h"

namespace plumbcl::icd {

// One of the context's devices, or a sub-device of one.
Ref<Device> lookupDeviceOf(const Context& context, cl_device_id handle);

}  // namespace plumbcl::icd
