#include "runtime/checker/kernel/objects.h"

#include "runtime/checker/allocations.h"
#include "runtime/checker/host_memory.h"
#include "runtime/image.h"

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;
using protocol::ObjectKind;

constexpr uint64_t kNullPageBytes = 4096;
// Beyond the addresses of a process.
constexpr uint64_t kAllMemory = uint64_t{1} << 62;
// A pointer this near to an allocation is in its red zone, so it can belong to nothing else.
constexpr size_t kLeastRedZoneBytes = 128;
constexpr size_t kMostStrays = size_t{1} << 20;

uint64_t numberOf(const void* address) { return reinterpret_cast<uint64_t>(address); }

std::span<std::byte> wholeOf(const Memory& memory) {
  return memory.parent() != nullptr ? wholeOf(*memory.parent()) : std::span(memory.data(), memory.size());
}

// It may point just past the end.
bool isInSystemMemory(uint64_t address) {
  const auto* pointer = reinterpret_cast<const std::byte*>(address);
  return address >= kNullPageBytes && (isReadable(pointer) || isReadable(pointer - 1));
}

bool isReadOnlySvm(const void* address) {
  const std::optional<SvmAllocation> svm = findSvm(address);
  return svm && (svm->flags & CL_MEM_READ_ONLY) != 0;
}

uint32_t granuleOf(uint32_t granule, uint64_t offset) { return 1U << std::countr_zero(granule | offset); }

}  // namespace

LaunchObjects::LaunchObjects(const Execution& execution, const protocol::CheckTable& table, bool checks_all,
                             bool checks_races)
    : table_(table), checks_all_(checks_all), checks_races_(checks_races), places_(table.objects.size()) {
  // Arguments may overlap, so all must be counted before any gets its shadows.
  std::vector<std::pair<uint32_t, RootKey>> shared;
  known_.reserve(table.objects.size());
  for (const protocol::CheckedObject& about : table.objects) {
    const auto number = static_cast<uint32_t>(known_.size());
    CheckedMemory& memory = known_.emplace_back(describe(about, execution, places_[number]));
    memory.number = places_[number].object = number;
    if (number == kPlumbSystemObject) memory.space = Space::System;
    if (!checks_all || memory.space != Space::Global) continue;
    if (memory.start != nullptr) {
      const Ref<Memory>& buffer = execution.arguments[about.argument].memory;
      shared.emplace_back(
          number, addRoot(memory, buffer ? wholeOf(*buffer) : std::span(memory.start, memory.size), about.usage));
    } else if (about.kind == ObjectKind::Global) {
      // Its address is not known here, and nothing overlaps it.
      const RootKey key{nullptr, number};
      roots_[key].usage = about.usage;
      shared.emplace_back(number, key);
    }
  }
  for (const auto& [number, key] : shared) attachShadows(known_[number], key);
  for (const CheckedMemory& memory : known_) places_[memory.number].extent = extentOf(memory);
}

CheckedMemory LaunchObjects::describe(const protocol::CheckedObject& about, const Execution& execution,
                                      PlumbPlace& place) {
  CheckedMemory memory{.size = about.bytes, .about = &about};
  switch (about.kind) {
    case ObjectKind::Unknown: return memory;
    case ObjectKind::Private:
    case ObjectKind::Expired: memory.space = Space::Private; return memory;
    case ObjectKind::Local:
    case ObjectKind::Collective: memory.space = Space::Local; return memory;
    case ObjectKind::Constant:
    case ObjectKind::Global:
      memory.space = Space::Global;
      memory.is_read_only = about.kind == ObjectKind::Constant;
      return memory;
    case ObjectKind::Argument: break;
  }
  const protocol::ArgumentInfo& parameter = execution.kernel.arguments[about.argument];
  const BoundArgument& argument = execution.arguments[about.argument];
  if (parameter.kind == ArgumentKind::Local) {
    memory.space = Space::Local;
    memory.size = argument.word;
  } else if (parameter.kind == ArgumentKind::Value) {
    memory.space = Space::Global;
    memory.size = parameter.size;
  } else {
    describePointer(argument, memory, place);
    memory.is_read_only |= parameter.kind == ArgumentKind::Constant;
    if (parameter.kind == ArgumentKind::Image) memory.image = static_cast<const Image*>(argument.memory.get());
  }
  return memory;
}

void LaunchObjects::describePointer(const BoundArgument& argument, CheckedMemory& memory, PlumbPlace& place) {
  const auto* address = reinterpret_cast<const void*>(argument.word);
  std::span<std::byte> bytes;
  memory.space = Space::Global;
  if (argument.memory) {
    bytes = {argument.memory->data(), argument.memory->size()};
    memory.is_read_only = (argument.memory->flags() & CL_MEM_READ_ONLY) != 0;
  } else if (const std::shared_ptr<TrackedAllocation> allocation = findAllocation(address, kLeastRedZoneBytes)) {
    bytes = allocation->bytes();
    memory.is_read_only = isReadOnlySvm(bytes.data());
  } else if (const std::optional<FreedAllocation> freed = findFreed(address)) {
    memory.space = Space::Freed;
    bytes = {const_cast<std::byte*>(freed->bytes.data()), 0};
  } else {
    memory.space = isInSystemMemory(argument.word) ? Space::System : Space::Nowhere;
  }
  memory.start = bytes.data();
  memory.size = bytes.size();
  place.offset = argument.memory ? 0 : argument.word - numberOf(bytes.data());
}

LaunchObjects::RootKey LaunchObjects::addRoot(const CheckedMemory& memory, std::span<std::byte> whole,
                                              protocol::Usage usage) {
  std::shared_ptr<TrackedAllocation> allocation = findAllocation(whole.data());
  if (allocation && whole.data() + whole.size() > allocation->bytes().data() + allocation->bytes().size())
    allocation = nullptr;
  if (allocation) whole = allocation->bytes();
  usage.granule = granuleOf(usage.granule, memory.start - whole.data());
  if (memory.image != nullptr) {
    for (const uint64_t pitch : memory.image->descriptor().pitch) usage.granule = granuleOf(usage.granule, pitch);
  }
  const RootKey key{whole.data(), whole.size()};
  Root& root = roots_[key];
  root.allocation = std::move(allocation);
  root.usage.include(usage);
  return key;
}

void LaunchObjects::attachShadows(CheckedMemory& memory, const RootKey& key) {
  Root& root = roots_.at(key);
  root.usage.include(table_.objects[kPlumbSystemObject].usage);
  const uint64_t offset = memory.start - key.first;
  if (checks_races_ && (History::isNeeded(root.usage) || keeps_all_reads_)) {
    if (!root.history)
      root.history = std::make_shared<History>(key.first != nullptr ? key.second : memory.size, root.usage);
    memory.cells = root.history->cellsFrom(offset);
  }
  memory.allocation = root.allocation.get();
  if (root.allocation && root.allocation->poison() != nullptr &&
      (root.usage.copies || !root.allocation->isComplete())) {
    memory.poison = root.allocation->poison() + offset;
  }
}

uint64_t LaunchObjects::extentOf(const CheckedMemory& memory) const {
  if (!checks_all_) return memory.space == Space::System ? kAllMemory : memory.size;
  return memory.space == Space::Global && memory.poison == nullptr && memory.cells.first == nullptr ? memory.size : 0;
}

PlumbPlace LaunchObjects::placeIn(const CheckedMemory& memory, uint64_t offset) const {
  return {.offset = offset, .extent = extentOf(memory), .object = memory.number};
}

void LaunchObjects::copyInto(std::vector<CheckedMemory>& known) const {
  if (known.empty()) known = known_;
  const std::lock_guard lock(mutex_);
  known.insert(known.end(), discovered_.begin() + (known.size() - known_.size()), discovered_.end());
}

CheckedMemory LaunchObjects::at(uint32_t number) const {
  if (number < known_.size()) return known_[number];
  const std::lock_guard lock(mutex_);
  return discovered_.at(number - known_.size());
}

std::vector<SharedHistory> LaunchObjects::histories() const {
  std::vector<SharedHistory> all;
  for (const auto& [key, root] : roots_) {
    if (key.first != nullptr && root.history) all.push_back({{key.first, key.second}, root.history});
  }
  return all;
}

ByteSet LaunchObjects::discoveredBytes() const {
  ByteSet bytes;
  for (const auto& [start, memory] : by_start_) {
    if (memory->space == Space::Global) bytes.add(start, memory->size);
  }
  return bytes;
}

// Of a buffer and its sub-buffer, the larger: the pointer may have come from either.
const CheckedMemory* LaunchObjects::findKnown(const plumb_u64* variables, uint64_t address, uint64_t& offset) const {
  const CheckedMemory* found = nullptr;
  for (const CheckedMemory& memory : known_) {
    const uint64_t start = memory.start != nullptr ? numberOf(memory.start) : variables[memory.number];
    if (start == 0 || address - start >= memory.size || (found != nullptr && found->size >= memory.size)) continue;
    found = &memory;
    offset = address - start;
  }
  return found;
}

// Needs the lock.
const CheckedMemory* LaunchObjects::discover(uint64_t address, size_t slack) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  CheckedMemory memory{.number = static_cast<uint32_t>(known_.size() + discovered_.size())};
  if (const std::shared_ptr<TrackedAllocation> allocation = findAllocation(pointer, slack)) {
    memory.space = Space::Global;
    memory.start = allocation->bytes().data();
    memory.size = allocation->bytes().size();
    memory.is_read_only = isReadOnlySvm(memory.start);
  } else if (const std::optional<FreedAllocation> freed = findFreed(pointer)) {
    memory.space = Space::Freed;
    memory.start = const_cast<std::byte*>(freed->bytes.data());
  } else {
    return nullptr;
  }
  const CheckedMemory*& entry = by_start_[memory.start];
  if (entry != nullptr) return entry;
  if (checks_all_ && memory.space == Space::Global)
    attachShadows(memory, addRoot(memory, {memory.start, memory.size}, {}));
  return entry = &discovered_.emplace_back(memory);
}

PlumbPlace LaunchObjects::locate(const plumb_u64* variables, uint64_t slot, uint64_t address) {
  if (has_strays_.load(std::memory_order_acquire)) {
    const std::lock_guard lock(mutex_);
    if (const auto stray = strays_.find({address, slot}); stray != strays_.end()) return stray->second;
    // It may be a copy of one that was stored elsewhere. If it also points into an object, there is no telling.
    if (const auto stray = strays_.lower_bound({address, 0}); stray != strays_.end() && stray->first.first == address) {
      uint64_t offset = 0;
      const bool is_ambiguous =
          findKnown(variables, address, offset) || findAllocation(reinterpret_cast<void*>(address));
      return is_ambiguous ? placeIn(known_[kPlumbSystemObject], address) : stray->second;
    }
  }
  if (address < kNullPageBytes) return {.offset = address, .object = kPlumbNullObject};
  if (uint64_t offset = 0; const CheckedMemory* memory = findKnown(variables, address, offset)) {
    return placeIn(*memory, offset);
  }
  std::atomic<const CheckedMemory*>& recent = recent_[(address >> 12) % recent_.size()];
  const CheckedMemory* memory = recent.load(std::memory_order_acquire);
  if (memory == nullptr || address - numberOf(memory->start) >= memory->size) {
    const std::lock_guard lock(mutex_);
    memory = discover(address, 0);
    if (memory == nullptr) return locateOutside(address);
    recent.store(memory, std::memory_order_release);
  }
  return placeIn(*memory, address - numberOf(memory->start));
}

// Needs the lock.
PlumbPlace LaunchObjects::locateOutside(uint64_t address) {
  if (const CheckedMemory* memory = discover(address, kLeastRedZoneBytes)) {
    return placeIn(*memory, address - numberOf(memory->start));
  }
  // A checked kernel asks at each access.
  const bool is_memory = checks_all_ || isInSystemMemory(address);
  return placeIn(known_[is_memory ? kPlumbSystemObject : kPlumbNullObject], address);
}

void LaunchObjects::keepPointer(uint64_t slot, uint64_t address, uint32_t object, uint64_t offset) {
  if (object <= kPlumbSystemObject) return;
  const CheckedMemory memory = at(object);
  const bool is_stray = offset >= memory.size && memory.space <= Space::Global;
  if (!is_stray && !has_strays_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  if (!is_stray) {
    strays_.erase({address, slot});
  } else if (strays_.size() < kMostStrays) {
    strays_[{address, slot}] = placeIn(memory, offset);
    has_strays_.store(true, std::memory_order_release);
  }
}

}  // namespace plumbcl::runtime
