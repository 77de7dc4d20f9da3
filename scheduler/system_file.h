// Small facts from /proc and /sys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::scheduler {

// The file's first page; empty if it cannot be read.
std::string readSystemFile(const std::string& path);

std::optional<uint64_t> leadingNumber(std::string_view text);

// The folders of the process's cgroup for a controller and of its ancestors, whose limits all apply. In a container
// only the outermost may exist.
std::vector<std::string> controlGroups(std::string_view controller, const std::string& root = "");

}  // namespace plumbcl::scheduler
