// Checks the coordinates of read_image and write_image. The built-ins themselves never leave the image.
#pragma once

#include <array>

#include "compiler/instrument/provenance.h"

namespace plumbcl::compiler {

struct PixelAccess {
  llvm::Value* site;
  llvm::Value* object;
  // The operand with the coordinates, and how many of its components count.
  llvm::Value* coordinates;
  unsigned axes;
  // Null for a read.
  llvm::Value* colour;
  // The nearest pixel, as three i32, and whether it is in the image.
  std::array<llvm::Value*, 3> pixel;
  llvm::Value* is_inside;
};

// Reports coordinates outside the image, unless a sampler gives them a meaning. Nothing for any other call.
std::optional<PixelAccess> checkCoordinates(llvm::CallInst& call, const Provenance& provenance,
                                            Instrumentation& shared);

}  // namespace plumbcl::compiler
