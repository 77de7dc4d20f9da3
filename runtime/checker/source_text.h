// The text of the line that a location names.
#pragma once

#include <string>

#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

// From the sources that the program carries, following their #line directives, or from the disk for the host's own
// code. Empty when it is not known.
std::string sourceLine(const SourceLocation& location, const protocol::Program* program);

}  // namespace plumbcl::runtime
