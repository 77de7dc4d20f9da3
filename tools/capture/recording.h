// Runs a program under the capture layer.
#pragma once

#include <string>

#include "tools/capture/reader.h"
#include "tools/capture/selection.h"

namespace plumbcl::capture {

struct Recording {
  Totals totals;
  // As a shell has it: 128 and the number of a fatal signal.
  int status = 0;
  // Such as "./a.out was ended by signal 11 (Segmentation fault)". Empty if the status is 0.
  std::string ending;
};

// The words end with a null. The program gets this process's environment and streams, so call it before choosing a
// driver. Progress goes to standard error. Throws std::runtime_error with the exact reason if the program cannot be
// started, or the capture has a shortcoming().
Recording record(char** words, const std::string& path, const Selection& selection);

}  // namespace plumbcl::capture
