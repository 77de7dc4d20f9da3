// Lines on standard error, when PLUMBCL_LOG asks for them.
#pragma once

#include <string_view>

#include "runtime/settings.h"

namespace plumbcl::runtime {

inline bool logs(LogLevel level) { return settings().log >= level; }

void log(LogLevel level, std::string_view message) noexcept;

// Writes the line whatever the level.
void writeLogLine(std::string_view message) noexcept;

}  // namespace plumbcl::runtime
