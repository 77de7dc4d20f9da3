// The processor as this process sees it. The helper must not look for itself: valgrind shows us less than it has.
#pragma once

#include "compiler/protocol/options.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::runtime {

protocol::Target hostTarget(protocol::InstructionSet most);

}  // namespace plumbcl::runtime
