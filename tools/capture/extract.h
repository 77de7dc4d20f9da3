// Turns a launch into a stand-alone C program, for a vendor's bug tracker.
#pragma once

#include <string>
#include <vector>

#include "tools/capture/model.h"
#include "tools/capture/reader.h"

namespace plumbcl::capture {

// Writes main.c, the sources and the data into the folder, which it makes, and returns the files' names. The program
// runs the launch and compares each memory with `expected`, which has the right bytes for each of launch.memories,
// or is empty to compare with what the vendor gave. Throws std::runtime_error if the launch was not captured.
std::vector<std::string> extract(const Reader& reader, const Launch& launch, const std::vector<std::string>& expected,
                                 const std::string& folder);

}  // namespace plumbcl::capture
