// The program binary that applications store. Every later release must open it.
//
//   "PlumbCL\0"   format version, 4 bytes, little-endian   XXH3-128 of the rest   encode(Program)
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "compiler/protocol/program.h"

namespace plumbcl::protocol {

class InvalidBinary : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string writeBinary(const Program& program);

// Throws InvalidBinary. What it returns is safe for the runtime to act on.
Program readBinary(std::string_view bytes);

}  // namespace plumbcl::protocol
