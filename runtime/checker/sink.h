// The rest of what goes where findings go. finding.h has what the checks call.
#pragma once

#include <cstdint>

namespace plumbcl::runtime {

// What the program has done with the debug device. `plumbcl check` calls no run clean that did nothing.
enum class Milestone : uint8_t { Context, Launch, ChosenLaunch };
void noteMilestone(Milestone milestone) noexcept;
bool hasPassed(Milestone milestone);

// Prints the totals of the sites that recurred after they were reported.
void reportRecurrences() noexcept;

}  // namespace plumbcl::runtime
