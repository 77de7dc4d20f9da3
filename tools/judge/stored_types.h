// Finds the types in memory that the signature does not describe, from what the kernel stored there. A SYCL kernel
// gets its pointers inside a struct, and image libraries pass floats as `uchar*`.
#pragma once

#include "tools/judge/outputs.h"
#include "tools/judge/worker.h"

namespace plumbcl::judge {

// Changes the layout of an output that is untyped, or is bytes that hold reals, if the stores in and around the places
// that differ follow a pattern.
void typeByStores(Output& output, const Snapshot& ours, const Snapshot& vendor, const AskWriters& ask);

}  // namespace plumbcl::judge
