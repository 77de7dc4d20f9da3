#include "compiler/vectorize/region_code.h"

#include <llvm/IR/InstIterator.h>

#include <bit>

#include "compiler/analysis/waiting.h"
#include "compiler/ir_utilities.h"
#include "compiler/regions/aliasing.h"
#include "compiler/regions/narrow.h"
#include "compiler/simplify/addresses.h"
#include "compiler/vectorize/bundle.h"
#include "compiler/vectorize/cost.h"
#include "compiler/vectorize/fission.h"
#include "compiler/vectorize/interleave.h"
#include "compiler/vectorize/linearize.h"
#include "compiler/vectorize/packing.h"
#include "compiler/vectorize/prefetch.h"
#include "compiler/vectorize/row_tiles.h"
#include "compiler/vectorize/row_walks.h"
#include "compiler/vectorize/trip_counts.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr StringLiteral kPass = "vectorize";
constexpr unsigned kNarrowest = 4;
// Above this many instructions, a second version of a region costs more to compile than it is likely to save.
constexpr unsigned kMostVersionedInstructions = 6000;

const Instruction* firstWithLine(const Function& region) {
  for (const Instruction& instruction : instructions(region)) {
    if (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0) return &instruction;
  }
  return nullptr;
}

class RegionCompiler {
 public:
  RegionCompiler(Function& region, const RegionContext& context)
      : region_(region),
        context_(context),
        layout_(context.layout),
        remarks_(context.remarks),
        start_(firstWithLine(region)) {}

  RegionCode run() {
    if (usesSubGroups(region_)) {
      fixed_width_ = context_.sub_group_size;
      code_.spans_rows =
          layout_.items == 0 || (layout_.row_length % fixed_width_ != 0 && layout_.row_length != layout_.items);
    } else {
      fixed_width_ = std::min<unsigned>(std::bit_floor(context_.spec.tuning.width), kPlumbItemGranule);
      code_.spans_rows = layout_.row_length < kNarrowest && layout_.row_length != layout_.items;
      if (!code_.spans_rows && !layout_.fused && !layout_.has_gaps) {
        const ActiveItems active = findActiveItems(region_, context_.signature, layout_.dimension, remarks_);
        code_.active_items = active.count;
        if (active.only_first) return scalar(start_, "only the first work-item has anything to do");
      }
      if (const Instruction* wait = findWait(region_)) return scalar(wait, "a loop may wait for another work-item");
      if (fixed_width_ == 1 || !remarks_.enabled(kPass)) return scalar(start_, "vectors are switched off");
      if (fixed_width_ == 0 && layout_.items == 1) return scalar(start_, "a group has one work-item");
    }
    length_ = code_.spans_rows ? layout_.items : layout_.row_length;
    return vector();
  }

 private:
  RegionCode scalar(const Instruction* where, const Twine& reason) {
    remarks_.missed(kPass, where, "width 1: " + reason);
    code_.spans_rows = false;
    code_.full = {&region_, 1};
    code_.parallel_accesses = groupParallelAccesses(region_, context_.signature, layout_.has_barriers, remarks_);
    return code_;
  }

  RegionCode vector() {
    unsigned narrow =
        std::min(context_.unit.lanes(), length_ != 0 ? std::max(std::bit_ceil(length_), kNarrowest) : UINT_MAX);
    if (fixed_width_ != 0)
      narrow = usesSubGroups(region_) ? fixed_width_ : std::min(fixed_width_, context_.unit.lanes());
    prepareForScheduling(region_, context_.passes);
    Function& source = prepare(narrow);
    unsigned wide = fixed_width_;
    {
      const Shapes shapes = analyse(source, narrow, true);
      markPackedAccesses(shapes, remarks_);
      const double cost = vectorCost(shapes, context_.unit, remarks_);
      // An unrolled loop has more work to an iteration, so its cost does not compare.
      if (wide == 0 && !walks_rows_ && cost > scalarCost(region_, context_.unit)) {
        return scalar(start_, "vectors of work-items would be slower than one at a time");
      }
      if (wide == 0) {
        const Interleave chosen = interleave(shapes, narrow);
        wide = narrow * chosen.vectors;
        const unsigned usual = std::min(wide, 2 * narrow);
        if (tryTile(source, shapes, chooseTileRows(shapes, context_.unit, usual) > 1 ? usual : narrow))
          wide = code_.tile.width;
        narrow = std::min({narrow * chosen.for_free, wide, RegionCode::kWidestPartial});
      }
    }

    const bool has_tail = length_ == 0 || length_ % narrow != 0 || layout_.has_gaps;
    const bool too_long = source.getInstructionCount() > kMostVersionedInstructions;
    if (code_.full.function == nullptr && !too_long && (length_ == 0 || length_ >= wide))
      code_.full = widen(source, wide, true, {});
    if (code_.full.function == nullptr || code_.full.may_decline || has_tail || length_ % wide != 0) {
      code_.partial = widen(source, narrow, false, {.masked = has_tail});
    }
    remarks_.applied(kPass, start_, "width " + Twine(code_.width()));
    return code_;
  }

  bool tryTile(Function& source, const Shapes& shapes, unsigned width) {
    constexpr StringLiteral kTile = "tile-rows";
    const bool has_whole_rows =
        !code_.spans_rows && !layout_.has_gaps && code_.active_items == nullptr && (length_ == 0 || length_ >= width);
    // Without barriers there are slots for one row only.
    const bool has_slots = layout_.has_barriers || context_.signature.find(source, Input::Kind::Slot)->use_empty();
    if (!remarks_.enabled(kTile) || !has_whole_rows || !has_slots) return false;
    const Instruction* shared = findSharedLoad(source, context_.signature, layout_.tileDimension(), shapes);
    unsigned rows = shared != nullptr ? chooseTileRows(shapes, context_.unit, width) : 1;
    if (layout_.items != 0) rows = std::min(rows, context_.spec.facts.local_size[layout_.tileDimension()]);
    if (rows < 2) return false;

    const RegionCode::Version full = widen(source, width, true, {.for_tile = true});
    Function* tile = tileRows(*full.function, context_.signature, layout_, rows);
    if (tile == nullptr) {
      remarks_.missed(kTile, shared, "rows could share this load, but may take different paths");
      return false;
    }
    remarks_.applied(kTile, shared, Twine(rows) + " rows run together and share this load");
    code_.full = full;
    code_.tile = {tile, width, false, true};
    code_.tile_rows = rows;
    return true;
  }

  Interleave interleave(const Shapes& shapes, unsigned narrow) {
    constexpr StringLiteral kInterleave = "interleave";
    // More lanes in rows of their own would push each other out of the cache.
    if (!remarks_.enabled(kInterleave) || layout_.in_columns) return {};
    Interleave chosen = chooseInterleave(shapes, context_.unit);
    unsigned& count = chosen.vectors;
    while (count > 1 && (count * narrow > kPlumbItemGranule || length_ % (count * narrow) > length_ / 4)) count /= 2;
    if (count > 1) remarks_.applied(kInterleave, start_, Twine(count) + " vectors run side by side");
    return chosen;
  }

  // A copy with only scalar arithmetic and rooted addresses, which no later clean-up may disturb.
  Function& prepare(unsigned width) {
    Function& source = cloneFunction(region_, region_.getName() + ".lanes");
    if (any_of(instructions(source), [](const Instruction& value) { return value.getType()->isVectorTy(); })) {
      context_.passes.run(source, "scalarizer,early-cse,instcombine<no-verify-fixpoint>,simplifycfg");
    }
    std::optional<Shapes> shapes;
    const auto normalise = [&] {
      rootAddresses(source);
      context_.passes.run(source, "early-cse,adce");
      prepareForScheduling(source, context_.passes);
      shapes.emplace(source, parameterShapes(width), optionsFor(width, true));
    };
    normalise();
    if (!shapes->schedule().loops().empty()) {
      if (countTrips(source, *shapes, context_.passes, remarks_)) normalise();
      if (splitCrowdedLoops(*shapes, context_.unit, remarks_)) normalise();
      walks_rows_ = unrollRowWalks(source, *shapes, context_.passes, remarks_);
      if (walks_rows_) normalise();
    }
    bundleAccesses(source, *shapes, remarks_);
    context_.passes.run(source, "instsimplify,dce,lcssa");
    return source;
  }

  Shape shapeOf(const Input& input, unsigned width) const {
    const unsigned aligned = Log2_32(width);
    if (!input.isPerItem()) return Shape::uniform();
    if (input.kind == Input::Kind::Slot) return Shape::affine(1);
    const protocol::Facts& facts = context_.spec.facts;
    const uint32_t local_size = facts.local_size[input.index];
    if (code_.spans_rows) return local_size == 1 ? Shape::uniform() : Shape::varying();
    if (input.index != layout_.dimension) return Shape::uniform();
    if (input.asks(Primitive::LocalId)) return Shape::affine(1, aligned);
    const bool starts_aligned = facts.no_global_offset && local_size != 0;
    return Shape::affine(1, starts_aligned ? std::min<unsigned>(aligned, std::countr_zero(local_size)) : 0);
  }

  SmallVector<Shape> parameterShapes(unsigned width) const {
    return to_vector(map_range(context_.signature.inputs, [&](const Input& input) { return shapeOf(input, width); }));
  }

  Shapes::Options optionsFor(unsigned width, bool speculate) const {
    return {width, speculate && remarks_.enabled("speculate")};
  }

  Shapes analyse(Function& source, unsigned width, bool speculate) const {
    return {source, parameterShapes(width), optionsFor(width, speculate)};
  }

  RegionCode::Version widen(Function& source, unsigned width, bool speculate, WideningOptions options) {
    const Shapes shapes = analyse(source, width, speculate);
    for (const Instruction& instruction : instructions(source)) {
      if (shapes.isSpeculated(instruction)) {
        remarks_.applied("speculate", &instruction, "vectors that lie wholly on one side of this edge run without it");
      }
    }
    options.masked ? unmarkPackedAccesses(source) : markPackedAccesses(shapes, remarks_);
    options.check = context_.spec.tuning.check_shapes;
    if (!options.for_tile) options.prefetch_ahead = choosePrefetchDistance(shapes, layout_, remarks_);
    return {&widenRegion(source, shapes, context_.unit, options), width, options.masked, shapes.speculates()};
  }

  Function& region_;
  const RegionContext& context_;
  const GroupLayout& layout_;
  Remarks& remarks_;
  const Instruction* start_;
  RegionCode code_;
  bool walks_rows_ = false;
  // Zero when the cost model may choose.
  unsigned fixed_width_ = 0;
  // Of the runs of work-items that are cut into vectors; zero when unknown.
  unsigned length_ = 0;
};

}  // namespace

bool usesSubGroups(const Function& function) {
  return any_of(instructions(function),
                [](const Instruction& call) { return calledPrimitive(call) >= Primitive::SubGroupBallot; });
}

RegionCode buildRegionCode(Function& region, const RegionContext& context) {
  return RegionCompiler(region, context).run();
}

}  // namespace plumbcl::compiler
