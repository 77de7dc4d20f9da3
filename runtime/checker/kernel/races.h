// The race check of one access: it compares the access with the history of each cell that it covers, and enters it.
//
// Groups on other threads may use a cell of global memory at the same moment. Each side enters its stamp with a locked
// exchange before it looks at the other's, so at least one sees the conflict. These are inlined into every callback.
#pragma once

#include <atomic>
#include <cstring>
#include <thread>

#include "runtime/checker/kernel/worker.h"

namespace plumbcl::runtime {

// An access that is within its object.
struct MemoryAccess {
  CheckedItem& item;
  uint32_t site;
  const CheckedMemory& memory;
  uint64_t offset;
  uint8_t* address;
  uint64_t bytes;

  Attempt attempt() const { return {site, item.ids(), memory.number, offset, bytes}; }
};

// Reports a race, unless the two turn out to be ordered or both atomic.
[[gnu::noinline]] void examineConflict(const MemoryAccess& access, Stamp earlier, bool same_value = false);

template <MemoryKind kind>
class RaceCheck {
 public:
  [[gnu::always_inline]] RaceCheck(const MemoryAccess& access, bool is_async)
      : access_(access),
        cells_(access.memory.cells),
        order_(access.item.worker->order),
        now_(is_async ? order_.stampOfCopy(access.item.order, access.site)
                      : order_.stampOf(access.item.order, access.site)),
        first_(cells_.at(access.offset)),
        end_(first_ + (access.bytes >> cells_.granule_shift)) {
    if (!cells_.is_only_atomic) access.item.order.has_accessed[kind] = true;
  }

  [[gnu::always_inline]] void read() const {
    for (Stamp* cell = first_; cell != end_; ++cell) {
      enter(cells_.row(cell, Cells::kReads), access_.item.worker->keeps_latest_read);
      compare(lastWrite(cell));
      if (cells_.has_updates) comparePair(cells_.row(cell, Cells::kUpdates));
    }
  }

  // It also copies `value` to memory, unless that is null: only while it holds a cell can it tell whether the write
  // that it races with had the same value.
  [[gnu::always_inline]] void write(const uint8_t* value) const {
    const size_t granule = size_t{1} << cells_.granule_shift;
    size_t done = 0;
    for (Stamp* cell = first_; cell != end_; ++cell, done += granule) {
      const Stamp earlier = lock(cell);
      const bool conflicts = !order_.isPlainlyOrdered<kind>(earlier, now_);
      const bool same_value =
          conflicts && value != nullptr && std::memcmp(access_.address + done, value + done, granule) == 0;
      if (value != nullptr) copyCell(access_.address + done, value + done, granule);
      std::atomic_ref(*cell).store(now_, std::memory_order_release);

      if (conflicts) examineConflict(access_, earlier, same_value);
      if (cells_.has_reads) comparePair(cells_.row(cell, Cells::kReads), same_value);
      if (!cells_.has_updates) continue;
      Stamp* updates = cells_.row(cell, Cells::kUpdates);
      comparePair(updates);
      for (Stamp* slot : {updates, updates + cells_.row_length}) {
        if (load(slot) != 0) std::atomic_ref(*slot).store(0, std::memory_order_relaxed);
      }
    }
  }

  // These two are read() and write() for one cell that has no updates, as long as there is nothing to examine. They
  // make no call. When they return false, the access is still to be made.
  [[gnu::always_inline]] bool tryRead() const {
    enter(cells_.row(first_, Cells::kReads), access_.item.worker->keeps_latest_read);
    return order_.isPlainlyOrdered<kind>(load(first_), now_);
  }

  [[gnu::always_inline]] bool tryWrite(const uint8_t* value) const {
    const Stamp earlier = exchange(first_, StampFormat::kLocked);
    if (kIsShared && earlier == StampFormat::kLocked) return false;
    Stamp* reads = cells_.row(first_, Cells::kReads);
    const bool is_ordered =
        order_.isPlainlyOrdered<kind>(earlier, now_) &&
        (!cells_.has_reads || (order_.isPlainlyOrdered<kind>(load(reads), now_) &&
                               order_.isPlainlyOrdered<kind>(load(reads + cells_.row_length), now_)));
    if (is_ordered) std::memcpy(access_.address, value, access_.bytes);
    std::atomic_ref(*first_).store(is_ordered ? now_ : earlier, std::memory_order_release);
    return is_ordered;
  }

  void update() const {
    for (Stamp* cell = first_; cell != end_; ++cell) {
      if (cells_.is_only_atomic) {
        std::atomic_ref(*cell).store(now_, std::memory_order_relaxed);
        continue;
      }
      comparePair(cells_.row(cell, Cells::kUpdates));
      enter(cells_.row(cell, Cells::kUpdates), true);
      compare(lastWrite(cell));
      comparePair(cells_.row(cell, Cells::kReads));
    }
  }

 private:
  static constexpr bool kIsShared = kind == kGlobalMemory;

  static Stamp load(Stamp* slot) { return kIsShared ? std::atomic_ref(*slot).load() : *slot; }

  static Stamp exchange(Stamp* slot, Stamp stamp) {
    return kIsShared ? std::atomic_ref(*slot).exchange(stamp) : std::exchange(*slot, stamp);
  }

  static Stamp lastWrite(Stamp* cell) {
    Stamp stamp = load(cell);
    for (; kIsShared && stamp == StampFormat::kLocked; stamp = load(cell)) std::this_thread::yield();
    return stamp;
  }

  static Stamp lock(Stamp* cell) {
    if (!kIsShared) return *cell;
    Stamp stamp = 0;
    while ((stamp = exchange(cell, StampFormat::kLocked)) == StampFormat::kLocked) std::this_thread::yield();
    return stamp;
  }

  [[gnu::always_inline]] static void copyCell(uint8_t* to, const uint8_t* from, size_t granule) {
    if (granule == sizeof(uint32_t)) {
      std::memcpy(to, from, sizeof(uint32_t));
    } else {
      std::memcpy(to, from, granule);
    }
  }

  [[gnu::always_inline]] void compare(Stamp earlier, bool same_value = false) const {
    if (!order_.isPlainlyOrdered<kind>(earlier, now_)) [[unlikely]]
      examineConflict(access_, earlier, same_value);
  }

  // The second is only used once the first is.
  [[gnu::always_inline]] void comparePair(Stamp* pair, bool same_value = false) const {
    const Stamp first = load(pair);
    if (first == 0) return;
    compare(first, same_value);
    compare(load(pair + cells_.row_length), same_value);
  }

  // Whatever races with an access also races with one that it is ordered before, so that can take its place.
  [[gnu::always_inline]] void enter(Stamp* pair, bool keep_latest) const {
    const Stamp first = load(pair);
    if (order_.isPlainlyOrdered<kind>(first, now_)) {
      if (first != now_) exchange(pair, now_);
      return;
    }
    Stamp* other = pair + cells_.row_length;
    const Stamp second = load(other);
    const bool is_varied = kIsShared && !order_.inOneGroup(first, second);
    const bool adds_variety = kIsShared && !order_.inOneGroup(first, now_);
    if (order_.isPlainlyOrdered<kind>(second, now_) || (is_varied == adds_variety ? keep_latest : adds_variety)) {
      if (second != now_) exchange(other, now_);
    }
  }

  const MemoryAccess& access_;
  const Cells& cells_;
  const GroupOrder& order_;
  const Stamp now_;
  Stamp* const first_;
  Stamp* const end_;
};

}  // namespace plumbcl::runtime
