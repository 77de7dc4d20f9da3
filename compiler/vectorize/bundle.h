#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/remarks.h"

namespace plumbcl::compiler {

// Gives each access the size that widens best. A work-item's neighbouring elements, which alone would each be a
// gather, become one vector that can be transposed:
//
//   x = p[3 * i]; y = p[3 * i + 1]; z = p[3 * i + 2];   =>   (x, y, z) = vload3(i, p);
//
// Vectors of bytes and shorts are moved as words, and a uniform vector is loaded as scalars, which broadcast for
// free. Runs on rooted addresses, and leaves `shapes` out of date.
void bundleAccesses(llvm::Function& region, const Shapes& shapes, Remarks& remarks);

}  // namespace plumbcl::compiler
