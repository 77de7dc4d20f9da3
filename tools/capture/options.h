// Build options, as far as a capture must understand them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/capture/model.h"

namespace plumbcl::capture {

// Splits at white space outside quotes. Each word keeps its quotes, so joining them with spaces loses nothing.
std::vector<std::string> optionWords(std::string_view options);

// The values of an option such as -I or -D, joined to it or not, without their quotes.
std::vector<std::string> optionValues(std::string_view options, std::string_view option);

// Without the -I options, which name folders of the recording machine.
std::string portableOptions(std::string_view options);

// Whether any part of the program was built with this option, or with one that says this.
bool hasOption(const Program& program, std::string_view option);
bool asksForUnsafeMaths(const Program& program);
bool promisesFiniteNumbers(const Program& program);

}  // namespace plumbcl::capture
