// Runs the same vector of several rows at once, so that what they have in common is loaded once.
//
//   for (k) sum += a[y][k] * b[k][x];   =>   for (k) { t = b[k][x]; sum0 += a[y][k] * t; sum1 += a[y + 1][k] * t; }
//
// This is a second widening, along another dimension and into copies rather than lanes. It has no masks, so it needs
// the rows to take the same path; where they do not, the tile gives up before it has written anything.
#pragma once

#include "compiler/analysis/shapes.h"
#include "compiler/signature.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

// A load that differs between lanes, is the same for every row, and runs often enough for that to matter; or null.
const llvm::Instruction* findSharedLoad(llvm::Function& region, const Signature& signature, unsigned dimension,
                                        const Shapes& shapes);

// `wide` is a region widened `for_tile`. The tile takes the first row's parameters and returns whether it ran. Null
// when the rows may part ways too late, or too often.
llvm::Function* tileRows(llvm::Function& wide, const Signature& signature, const GroupLayout& layout, unsigned rows);

}  // namespace plumbcl::compiler
