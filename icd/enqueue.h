// What every clEnqueue* call ends with.
#pragma once

#include <memory>

#include "icd/entry.h"
#include "runtime/queue.h"

namespace plumbcl::icd {

// Validates an event wait list.
WaitList waitList(const Queue& queue, cl_uint count, const cl_event* events);

// Enqueues the command, waits for it if `blocking`, and gives the application an event if it asked for one.
void submit(Queue& queue, std::unique_ptr<Command> command, const WaitList& waits, cl_bool blocking, cl_event* event);

}  // namespace plumbcl::icd
