// The objects that one launch can access: those of its CheckTable, and then those that it finds pointers to in memory.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <mutex>

#include "kernel-lib/abi/checks.h"
#include "runtime/checker/byte_set.h"
#include "runtime/checker/checks.h"
#include "runtime/checker/commands.h"
#include "runtime/checker/kernel/history.h"
#include "runtime/checker/kernel/initialisation.h"
#include "runtime/launch/execution.h"

namespace plumbcl::runtime {

enum class Space : uint8_t {
  Private,
  Local,
  // Constant memory too.
  Global,
  // The rest have no bytes, so that every access to them takes the slow path. Offsets in the first two are addresses.
  System,
  Nowhere,
  Freed,
};

struct CheckedMemory {
  uint64_t size = 0;
  // Null when all is defined and will stay so. A private variable has its own, and each worker has its own of local
  // memory, as of `cells`.
  uint8_t* poison = nullptr;
  Cells cells;
  Space space = Space::Nowhere;
  bool is_read_only = false;

  // Of a buffer, an image or SVM.
  std::byte* start = nullptr;
  TrackedAllocation* allocation = nullptr;
  // Null for one that was found through a pointer.
  const protocol::CheckedObject* about = nullptr;
  const Image* image = nullptr;
  uint32_t number = 0;
};

// The history of some global memory, which objects that overlap share.
struct SharedHistory {
  std::span<std::byte> bytes;
  std::shared_ptr<const History> history;
};

class LaunchObjects {
 public:
  // Without `checks_all` it keeps neither poison nor history.
  LaunchObjects(const Execution& execution, const protocol::CheckTable& table, bool checks_all, bool checks_races);

  const PlumbPlace* places() const { return places_.data(); }
  // Adds those that `known` lacks.
  void copyInto(std::vector<CheckedMemory>& known) const;
  CheckedMemory at(uint32_t number) const;
  std::vector<SharedHistory> histories() const;
  // The allocations that the kernel has found pointers to.
  ByteSet discoveredBytes() const;

  // As in PlumbCheckedLaunch. Any thread may call them.
  PlumbPlace locate(const plumb_u64* variables, uint64_t slot, uint64_t address);
  void keepPointer(uint64_t slot, uint64_t address, uint32_t object, uint64_t offset);

 private:
  // All of an allocation, or of the application's memory under a buffer.
  struct Root {
    std::shared_ptr<TrackedAllocation> allocation;
    protocol::Usage usage;
    std::shared_ptr<const History> history;
  };
  using RootKey = std::pair<std::byte*, size_t>;

  CheckedMemory describe(const protocol::CheckedObject& about, const Execution& execution, PlumbPlace& place);
  void describePointer(const BoundArgument& argument, CheckedMemory& memory, PlumbPlace& place);
  RootKey addRoot(const CheckedMemory& memory, std::span<std::byte> whole, protocol::Usage usage);
  void attachShadows(CheckedMemory& memory, const RootKey& key);
  uint64_t extentOf(const CheckedMemory& memory) const;
  PlumbPlace placeIn(const CheckedMemory& memory, uint64_t offset) const;
  const CheckedMemory* findKnown(const plumb_u64* variables, uint64_t address, uint64_t& offset) const;
  const CheckedMemory* discover(uint64_t address, size_t slack);
  PlumbPlace locateOutside(uint64_t address);

  const protocol::CheckTable& table_;
  bool checks_all_;
  bool checks_races_;
  // Even where the launch cannot race with itself, since another command may.
  bool keeps_all_reads_ = wantsLaunchAccesses();
  // These two do not change once the launch runs.
  std::vector<CheckedMemory> known_;
  std::vector<PlumbPlace> places_;

  mutable std::mutex mutex_;
  std::map<RootKey, Root> roots_;
  std::deque<CheckedMemory> discovered_;
  std::map<const std::byte*, const CheckedMemory*> by_start_;
  // By a hash of the address, for looking up without the lock.
  std::array<std::atomic<const CheckedMemory*>, 256> recent_{};
  // Pointers that were outside their object when they were stored, by their value and then by where.
  std::map<std::pair<uint64_t, uint64_t>, PlumbPlace> strays_;
  std::atomic<bool> has_strays_{false};
};

}  // namespace plumbcl::runtime
