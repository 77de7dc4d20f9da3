// A process that holds one driver. The runner itself never calls OpenCL, so it can fork freely, and whatever a driver
// does to its process costs one result.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <stdexcept>

#include "bench/runner/results.h"

namespace plumbcl::bench {

using Figures = std::array<double, 3>;

// The child reported an error, died or took too long.
class ChildFailure : public std::runtime_error {
  using runtime_error::runtime_error;
};

class Child {
 public:
  // Forks and runs `body`, which sees the caller's memory and only this driver. The child is killed with this object.
  Child(const Driver& driver, const std::function<void()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void request(double number);
  // The child's next reply. Throws ChildFailure.
  Figures await(double timeout_seconds);

  // Stops every thread of the child, so that none spins while another driver is timed.
  void pause();
  void resume();

 private:
  pid_t pid_;
  int socket_;
};

// The child's side. These also work in a program that the child has executed.
double awaitRequest();
void reply(const Figures& figures = {});
// Runs `body`, passes on any exception to the runner, and ends the process.
[[noreturn]] void serve(const std::function<void()>& body);

}  // namespace plumbcl::bench
