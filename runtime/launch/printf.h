// A kernel's printf. Each call is formatted whole and handed to the host's stdout, so calls never mix, nothing piles
// up however much a kernel prints, and the output keeps its place among the host's own.
#pragma once

#include <string>
#include <string_view>

#include "kernel-lib/abi/launch.h"

namespace plumbcl::runtime {

struct Printed {
  std::string text;
  // The first thing that is wrong with the call. A conversion that cannot be made appears in `text` as it was written.
  std::string problem;
};

// `arguments` is laid out as kernel-lib/abi/printf.h says.
Printed formatPrintf(std::string_view format, const void* arguments);

// PlumbLaunch::print.
int kernelPrintf(const PlumbLaunch* launch, const char* format, const void* arguments) noexcept;

// When a launch that may have printed ends.
void flushPrintf();

}  // namespace plumbcl::runtime
