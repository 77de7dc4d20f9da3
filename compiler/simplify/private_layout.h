#pragma once

#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// Gives each work-item its own copy of the private variables that did not become registers.
//
// Where every access to an array can be seen, the copies are interleaved element by element, so that a uniform index
// is one contiguous vector access rather than a gather:
//
//   a[i]   =>   a[i * slots + slot]          otherwise   a[slot * length + i]
//
// Runs after rootAddresses(), which leaves no pointer phis to follow.
void layOutPrivateVariables(llvm::Function& item, const Signature& signature, Remarks& remarks);

}  // namespace plumbcl::compiler
