// How far another device's built-in may be from ours.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace plumbcl::compiler {

struct Accuracy {
  // The result may be off by the sum of these two.
  double ulps = 0;
  double absolute = 0;
  // It may also be the result for arguments that are this far off, which is how errors behave under cancellation and
  // in the reduction of a large angle.
  double argument_ulps = 0;
  // A zero may stand for a number that has underflowed.
  bool underflows = false;
};

// Nothing when the function is exact or correctly rounded. `relaxed` asks for the table of unsafe optimisations.
std::optional<Accuracy> accuracyOf(llvm::StringRef builtin, bool relaxed);

}  // namespace plumbcl::compiler
