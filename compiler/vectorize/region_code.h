// Chooses how wide a region runs, and builds the versions of it that its work-item loop calls.
#pragma once

#include "compiler/llvm_passes.h"
#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"
#include "compiler/signature.h"
#include "compiler/vectorize/vector_unit.h"

namespace plumbcl::compiler {

// How the work-items that one pass over a region covers are arranged.
struct GroupLayout {
  // The kernel cannot tell groups apart, so neighbours along a row run as one.
  bool fused = false;
  bool has_barriers = false;
  // Work-items are absent or at other barriers, so any vector may be partial.
  bool has_gaps = false;
  // Rows, and so vectors, lie along this dimension.
  unsigned dimension = 0;
  // A vector goes down several rows before the next one starts, since some accesses are consecutive that way.
  bool in_columns = false;
  // Zero when known only at run time.
  uint32_t row_length = 0;
  uint32_t items = 0;

  // The dimension in which the rows of a tile follow one another.
  unsigned tileDimension() const { return dimension == 1 ? 0 : 1; }
  // The dimensions, from the one that is gone through fastest.
  std::array<unsigned, 3> order() const { return {dimension, tileDimension(), 3 - dimension - tileDimension()}; }
};

struct RegionCode {
  static constexpr unsigned kWidestPartial = 32;

  struct Version {
    llvm::Function* function = nullptr;
    unsigned width = 0;
    bool masked = false;
    bool may_decline = false;
  };

  // For whole vectors: as wide as pays, and free to speculate. At width 1 it is the region itself.
  Version full;
  // `full` for `tile_rows` rows at once.
  Version tile;
  unsigned tile_rows = 0;
  // For what `full` leaves or declines; absent when there can be none of that.
  Version partial;
  // Vectors run on from one row to the next, rather than each row having its own.
  bool spans_rows = false;
  // At width 1, the access group that makes the work-item loop parallel.
  llvm::MDNode* parallel_accesses = nullptr;
  // Gives the length of a row's useful part, where that is known to be shorter.
  llvm::Function* active_items = nullptr;

  unsigned width() const { return std::max(full.width, partial.width); }
};

struct RegionContext {
  const Signature& signature;
  const GroupLayout& layout;
  const protocol::VariantSpec& spec;
  unsigned sub_group_size;
  VectorUnit unit;
  LlvmPasses& passes;
  Remarks& remarks;
};

RegionCode buildRegionCode(llvm::Function& region, const RegionContext& context);

bool usesSubGroups(const llvm::Function& function);

}  // namespace plumbcl::compiler
