// The helper's life as a process: a job forked for each request, under limits on time and memory.
#pragma once

#include <functional>

#include "compiler/protocol/messages.h"

namespace plumbcl::protocol {

// Runs in a process of its own, which ends without running destructors, so it need free nothing. It may crash: the
// driver then gets a failed Reply whose log has the cause and whatever the job wrote to its standard streams.
using Handler = std::function<Reply(const Request&)>;

// Answers requests until the driver has gone or has long been silent. Returns main()'s status. Whatever is set up
// before this call is shared by all jobs; start no thread before it.
int serve(const Handler& handler);

// The size of the stack on which the handler runs. It grows with the job's limit on memory.
size_t jobStackBytes();

}  // namespace plumbcl::protocol
