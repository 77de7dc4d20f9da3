// Tells the checks of the host which global bytes a launch has used, from the histories that its race check kept.
#pragma once

#include "runtime/checker/kernel/objects.h"

namespace plumbcl::runtime {

void noteAccessesIn(const std::vector<SharedHistory>& histories);

}  // namespace plumbcl::runtime
