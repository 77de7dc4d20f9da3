// A captured launch with its memory at hand.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tools/capture/model.h"

namespace plumbcl::judge {

// The bytes of each of a launch's memories.
using Snapshot = std::vector<std::string>;
// The same, where a run left them.
using Results = std::span<const std::span<char>>;

struct Subject {
  capture::Launch launch;
  Snapshot before;
  // What the vendor left. Empty if it did not finish.
  Snapshot after;

  // Whether any of the program's text has this in it.
  bool mentions(std::string_view word) const {
    const auto has = [&](const std::string& text) { return text.find(word) != std::string::npos; };
    return std::ranges::any_of(launch.program->units, [&](const capture::Unit& unit) {
      return has(unit.source) || std::ranges::any_of(unit.headers, has, &capture::Header::text);
    });
  }
};

}  // namespace plumbcl::judge
