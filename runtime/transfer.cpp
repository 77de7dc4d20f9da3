#include "runtime/transfer.h"

#include <cstring>
#include <functional>

#include "runtime/checker/footprint.h"
#include "runtime/checker/host_memory.h"
#include "runtime/checker/kernel/initialisation.h"
#include "scheduler/parallel.h"

namespace plumbcl::runtime {
namespace {

// Below this, one thread is done before another could have woken.
constexpr size_t kParallelBytes = size_t{512} << 10;
// A multiple of every pattern's size.
constexpr size_t kPieceBytes = size_t{64} << 10;

size_t rowCount(Extent extent) { return extent.rows * extent.slices; }

// Whether the rows follow one another without gaps.
bool isDense(const Location& box, Extent extent) {
  return (extent.rows == 1 || box.row_pitch == extent.row_bytes) &&
         (extent.slices == 1 || box.slice_pitch == extent.row_bytes * extent.rows);
}

Extent asOneRow(Extent extent) { return {extent.row_bytes * rowCount(extent)}; }

// Calls visit(row, offset, size) on pieces that cover the box, in parallel if that pays.
template <typename Visit>
void forEachPiece(Extent extent, const Visit& visit) {
  const size_t rows = rowCount(extent);
  const auto visitRows = [&](scheduler::Range range) {
    for (size_t row = range.begin; row < range.end; ++row) visit(row, 0, extent.row_bytes);
  };
  if (rows * extent.row_bytes < kParallelBytes) return visitRows({0, rows});

  if (rows > 1) {
    scheduler::parallelFor({.count = rows, .granule = kPieceBytes / extent.row_bytes + 1},
                           [&](scheduler::Range range, scheduler::Arena&) { visitRows(range); });
  } else {
    scheduler::parallelFor({.count = extent.row_bytes, .granule = kPieceBytes},
                           [&](scheduler::Range range, scheduler::Arena&) { visit(0, range.begin, range.size()); });
  }
}

}  // namespace

bool overlap(const Location& a, const Location& b, Extent extent) {
  const size_t rows = rowCount(extent);
  const auto before = [&](const std::byte* row, const std::byte* other) {
    return std::less_equal()(row + extent.row_bytes, other);
  };
  if (before(a.row(extent, rows - 1), b.start) || before(b.row(extent, rows - 1), a.start)) return false;

  // Both lists of rows ascend, so they can be merged.
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    if (before(a.row(extent, i), b.row(extent, j))) {
      ++i;
    } else if (before(b.row(extent, j), a.row(extent, i))) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

void Copy::run() {
  const Extent extent = isDense(to_, extent_) && isDense(from_, extent_) ? asOneRow(extent_) : extent_;
  const auto move = [&](size_t row, size_t offset, size_t size) {
    std::memmove(to_.row(extent, row) + offset, from_.row(extent, row) + offset, size);
  };
  if (extent.row_bytes == 0) return;
  for (size_t row = 0; tracksAllocations() && row < rowCount(extent); ++row) {
    noteWritten(to_.row(extent, row), from_.row(extent, row), extent.row_bytes);
  }
  if (!overlap(to_, from_, extent)) {
    if ((to_.owner && from_.owner) || !guardsTransfers()) return forEachPiece(extent, move);
    return forEachPiece(extent, [&](size_t row, size_t offset, size_t size) {
      copyOrThrow(to_.row(extent, row) + offset, from_.row(extent, row) + offset, size);
    });
  }

  // With CL_MEM_USE_HOST_PTR, the application's pointer may be into the buffer's own bytes.
  const size_t rows = rowCount(extent);
  const bool backwards = std::greater()(to_.start, from_.start);
  for (size_t i = 0; i < rows; ++i) move(backwards ? rows - 1 - i : i, 0, extent.row_bytes);
}

void Copy::describe(Footprint& footprint) const {
  footprint.add(from_, extent_, Footprint::kRead);
  footprint.add(to_, extent_, Footprint::kWrite);
}

Fill::Fill(cl_command_type type, Location to, Extent extent, std::span<const std::byte> pattern)
    : type_(type), to_(std::move(to)), extent_(isDense(to_, extent) ? asOneRow(extent) : extent) {
  std::memcpy(tile_.data(), pattern.data(), pattern.size());
  for (size_t done = pattern.size(); done < tile_.size(); done *= 2) std::memcpy(&tile_[done], tile_.data(), done);
}

void Fill::run() {
  if (extent_.row_bytes == 0) return;
  for (size_t row = 0; tracksAllocations() && row < rowCount(extent_); ++row) {
    noteWritten(to_.row(extent_, row), nullptr, extent_.row_bytes);
  }
  forEachPiece(extent_, [&](size_t row, size_t offset, size_t size) { fill(to_.row(extent_, row) + offset, size); });
}

void Fill::describe(Footprint& footprint) const { footprint.add(to_, extent_, Footprint::kWrite); }

void Fill::fill(std::byte* to, size_t size) const {
  if (std::memcmp(tile_.data(), tile_.data() + 1, tile_.size() - 1) == 0) {
    std::memset(to, std::to_integer<int>(tile_[0]), size);
    return;
  }
  // A copy that the stores cannot alias stays in registers.
  const auto tile = tile_;
  for (; size >= tile.size(); to += tile.size(), size -= tile.size()) std::memcpy(to, tile.data(), tile.size());
  std::memcpy(to, tile.data(), size);
}

void Mapping::describe(Footprint& footprint) const {
  const bool unmaps = type_ == CL_COMMAND_UNMAP_MEM_OBJECT || type_ == CL_COMMAND_SVM_UNMAP;
  footprint.role = unmaps ? Footprint::Role::Unmap : Footprint::Role::Map;
  footprint.add(region_, extent_, flags_ == CL_MAP_READ ? Footprint::kRead : Footprint::kUpdate);
}

}  // namespace plumbcl::runtime
