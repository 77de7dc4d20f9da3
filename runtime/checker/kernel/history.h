// The accesses that a later one could race with.
//
// An object is divided into cells of its granule, which no access of the kernel splits. A cell remembers its last
// write, two reads and two atomic updates. Two are enough to keep one that any later writer did not make itself, and
// one from another group. Each kind has an array of its own, so a kind that does not occur takes no memory.
#pragma once

#include "compiler/protocol/check_table.h"
#include "runtime/checker/kernel/shadow_memory.h"
#include "runtime/checker/kernel/stamp.h"

namespace plumbcl::runtime {

// A view of an object's cells.
struct Cells {
  enum Row { kWrite = 0, kReads = 1, kUpdates = 3, kRows = 5 };

  // Null when there is no history.
  Stamp* first = nullptr;
  uint64_t row_length = 0;
  uint8_t granule_shift = 0;
  bool has_reads = false;
  bool has_updates = false;
  // Every access is atomic, so none can race: only the last writer is kept.
  bool is_only_atomic = false;

  Stamp* at(uint64_t offset) const { return first + (offset >> granule_shift); }
  Stamp* row(Stamp* cell, Row which) const { return cell + which * row_length; }
};

class History {
 public:
  static bool isNeeded(const protocol::Usage& usage) { return usage.writes || usage.updates; }

  History(uint64_t bytes, const protocol::Usage& usage)
      : cells_{.row_length = (bytes / usage.granule / kRowUnit + 1) * kRowUnit + kRowStagger,
               .granule_shift = static_cast<uint8_t>(std::countr_zero(usage.granule)),
               .has_reads = usage.reads || usage.updates,
               .has_updates = usage.updates,
               .is_only_atomic = !usage.reads && !usage.writes && !usage.updates_within_group},
        memory_(cells_.row_length * sizeof(Stamp) * (usage.updates ? Cells::kRows : Cells::kUpdates)) {
    cells_.first = memory_.as<Stamp>();
  }

  // Of the part that starts at `offset`.
  Cells cellsFrom(uint64_t offset) const {
    Cells cells = cells_;
    cells.first = cells_.at(offset);
    return cells;
  }

 private:
  // So that a cell's stamps do not all fall into one set of the cache.
  static constexpr uint64_t kRowUnit = 64;
  static constexpr uint64_t kRowStagger = 8;

  Cells cells_;
  ShadowMemory memory_;
};

}  // namespace plumbcl::runtime
