#include "runtime/checker/kernel/launch_accesses.h"

#include <algorithm>

#include "runtime/checker/commands.h"
#include "runtime/checker/footprint.h"

namespace plumbcl::runtime {
namespace {

// Of a scattered pattern only the start is kept, which can miss a conflict but not invent one.
constexpr size_t kMostRanges = size_t{1} << 16;

// The cells that have a stamp in any of these rows.
ByteSet stampedBytes(const SharedHistory& shared, std::initializer_list<int> rows) {
  const Cells cells = shared.history->cellsFrom(0);
  const size_t count = shared.bytes.size() >> cells.granule_shift;
  const auto isStamped = [&](size_t cell) {
    return std::ranges::any_of(rows, [&](int row) { return cells.first[row * cells.row_length + cell] != 0; });
  };
  ByteSet bytes;
  for (size_t cell = 0; cell < count && bytes.ranges().size() < kMostRanges; ++cell) {
    const size_t first = cell;
    while (cell < count && isStamped(cell)) ++cell;
    if (cell > first) bytes.add(&shared.bytes[first << cells.granule_shift], (cell - first) << cells.granule_shift);
  }
  return bytes;
}

}  // namespace

void noteAccessesIn(const std::vector<SharedHistory>& histories) {
  for (const SharedHistory& shared : histories) {
    const Cells cells = shared.history->cellsFrom(0);
    Accesses used{.writes = stampedBytes(shared, {Cells::kWrite})};
    if (cells.has_reads) used.reads = stampedBytes(shared, {Cells::kReads, Cells::kReads + 1});
    if (cells.has_updates) used.updates = stampedBytes(shared, {Cells::kUpdates, Cells::kUpdates + 1});
    noteLaunchAccesses(used);
  }
}

}  // namespace plumbcl::runtime
