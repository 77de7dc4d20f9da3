// Runs the user's program as a child that shares our streams, so that there is someone left to report on it.
#pragma once

#include <functional>
#include <string>

namespace plumbcl::capture {

struct Ending {
  // As a shell has it: 128 and the number of a fatal signal.
  int status = 0;
  // Such as "./a.out was ended by signal 11 (Segmentation fault)". Empty if the status is 0.
  std::string text;
};

// The words end with a null. `prepare` runs in the child, and `meanwhile` here about once a second. Throws
// std::system_error if the program cannot be started.
Ending runProgram(char** words, const std::function<void()>& prepare, const std::function<void()>& meanwhile);

}  // namespace plumbcl::capture
