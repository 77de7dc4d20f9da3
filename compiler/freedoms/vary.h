// Makes the user's code compute as some other conforming device might, chosen at each launch by PlumbLaunch::seed.
//
//   y = sin(x) * a + b    =>    y = vary_multiply_add(vary(sin(x), 6 ULPs, seed), a, b, seed)
//
// Each operation that the specification leaves free is moved as far as it allows, and nothing else is: sums, exact
// products and integer arithmetic keep their bits. kernel-lib/freedoms/ has the functions that it calls.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "compiler/protocol/variant.h"

namespace plumbcl::compiler {

// Runs before the built-ins are linked. There is a remark for each freedom that the code has, named `vary`. One that
// is not applied says `sub-groups` if the code can see their size, which this leaves alone.
std::vector<protocol::Remark> varyResults(llvm::Module& module, const protocol::Freedoms& freedoms);

}  // namespace plumbcl::compiler
