// Random kernels whose every output bit is defined, NaN payloads aside, however their work-items are scheduled.
//
// They lean on what PlumbCL defines beyond the specification: signed overflow wraps, division never traps,
// float-to-int saturates, and a work-item that has returned is absent from later barriers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/generator/type.h"

namespace plumbcl::differential {

// What a launch must keep to. The range counts as rounded up to whole groups.
inline constexpr int kMaxItems = 512;
inline constexpr int kMaxGroupItems = 128;
inline constexpr int kMaxSmall = 7;
// A buffer has this many elements, which makes it whole pages, with a guard page at either end.
inline constexpr int kBufferElements = 4096;

struct Argument {
  enum class Kind {
    Input,
    Output,
    Local,
    Value,
    // Ints: from 1 to the number of work-items; from 1 to kMaxSmall; and just short of wrapping.
    Bound,
    Small,
    Huge
  };

  Kind kind;
  std::string name;
  // What to fill it with and compare it as.
  Type type;
  size_t bytes;
  // An earlier argument whose buffer may be passed here too.
  std::optional<size_t> twin;
};

struct GeneratedKernel {
  // Marked text that defines a kernel named `test`.
  std::string text;
  std::string options;
  std::vector<Argument> arguments;
  // The launches for which it is free of races.
  int dimensions = 1;
  bool allows_offset = false;
  bool allows_non_uniform_groups = false;
};

GeneratedKernel generateKernel(uint64_t seed);

}  // namespace plumbcl::differential
