// What a variant may rely on in one launch.
#pragma once

#include <span>

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/range.h"

namespace plumbcl::runtime {

// With no `arguments`, every fact about them holds.
protocol::Facts launchFacts(const protocol::KernelInfo& kernel, const NDRange& range,
                            std::span<const BoundArgument> arguments);

// The values of those hinges that are small enough to be worth knowing.
std::vector<protocol::KnownArgument> hingeValues(const protocol::KernelInfo& kernel,
                                                 std::span<const protocol::Hinge> hinges,
                                                 std::span<const BoundArgument> arguments);

// Of every argument that code can be specialised on.
std::vector<protocol::KnownArgument> allValues(const protocol::KernelInfo& kernel,
                                               std::span<const BoundArgument> arguments);

}  // namespace plumbcl::runtime
