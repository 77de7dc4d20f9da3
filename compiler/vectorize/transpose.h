// Moves a row of adjacent elements for each lane, between memory and one vector for each element.
//
//   lane 0: x0 y0 z0 w0          x0 x1 x2 ...
//   lane 1: x1 y1 z1 w1   <=>    y0 y1 y2 ...
#pragma once

#include "compiler/vectorize/lanes.h"

namespace plumbcl::compiler {

// Whether rows of this type are best moved 128 bits at a time, however their addresses are related.
bool transposesWell(llvm::Type* row);

// There is an address for every lane.
Values loadRows(LaneBuilder& builder, llvm::ArrayRef<llvm::Value*> addresses, llvm::Type* row, llvm::Align alignment);
void storeRows(LaneBuilder& builder, llvm::ArrayRef<llvm::Value*> addresses, llvm::ArrayRef<llvm::Value*> components,
               llvm::Align alignment);

}  // namespace plumbcl::compiler
