// Threads that wait for the compiler, so that no application thread or worker has to, and so that the kernels of
// several launches compile side by side. They exist only while there is work, and nothing waits for them at exit.
#pragma once

#include <functional>

namespace plumbcl::runtime {

// `job` may not throw. It runs on the calling thread if the system refuses another. Nothing happens if a job for
// the same `subject` is unfinished. The child of a fork runs the unfinished jobs again from their start.
void compileInBackground(const void* subject, std::function<void()> job);

}  // namespace plumbcl::runtime
