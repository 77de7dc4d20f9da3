// Looking at this process, as a host that watches its guest would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace plumbcl::test {

size_t entriesIn(const char* folder);
size_t mappingCount();
size_t residentBytes();
std::vector<std::string> loadedLibraries();

// The handlers, the mask, the environment and the floating-point state.
std::vector<uintptr_t> hostState();

// Returns the child's wait status.
int inForkedChild(const std::function<bool()>& body);

}  // namespace plumbcl::test
