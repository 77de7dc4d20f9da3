// A captured launch with its memory at hand.
#pragma once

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
};

}  // namespace plumbcl::judge
