// What can be learned of a source without a compiler. No condition is evaluated, so each answer errs towards more.
#pragma once

#include <set>
#include <string>

#include "tools/capture/model.h"

namespace plumbcl::capture {

// Adds each file that it may include. Returns why those cannot stand in for the disk, which is usually empty.
std::string addHeadersFromDisk(Unit& unit);

// The macros that it may expect the compiler to define.
std::set<std::string> macrosOfInterest(const Unit& unit);

// False if no kernel of it can tell how its range is divided into groups.
bool maySeeGroups(const Program& program);

// True only if all of it is certainly under #pragma OPENCL FP_CONTRACT OFF.
bool forbidsContraction(const Program& program);

// Whether any SPIR-V of it lets arithmetic be rearranged, as DPC++'s does unasked.
bool isMarkedForFastMaths(const Program& program);

}  // namespace plumbcl::capture
