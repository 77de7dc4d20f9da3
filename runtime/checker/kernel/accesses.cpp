// The callbacks through which a checked kernel accesses memory. Each asks in turn whether the access is allowed,
// whether it races, and what becomes of poison. An access that is refused reads zeros and writes nothing.
#include "runtime/checker/host_memory.h"
#include "runtime/checker/kernel/races.h"
#include "runtime/image.h"

namespace plumbcl::runtime {
namespace {

using protocol::SiteKind;

constexpr uint64_t kPageBytes = 4096;

enum class Verdict {
  Allowed,
  // With that check off it is performed, as on the cpu device, but it does not fit the cells of the race check.
  Misaligned,
  Refused,
};

CheckedItem& itemOf(PlumbCheckedItem* item) { return *static_cast<CheckedItem*>(item); }

bool existsInSystem(const MemoryAccess& access) {
  const auto address = reinterpret_cast<uint64_t>(access.address);
  auto& known = access.item.worker->readable_pages;
  if (address + access.bytes < address) return false;
  for (uint64_t page = address / kPageBytes; page <= (address + access.bytes - 1) / kPageBytes; ++page) {
    if (known[page % known.size()] == page + 1) continue;
    if (!isReadable(reinterpret_cast<const void*>(page * kPageBytes))) return false;
    known[page % known.size()] = page + 1;
  }
  return true;
}

bool isInside(const MemoryAccess& access) {
  return access.offset < access.memory.size && access.bytes <= access.memory.size - access.offset;
}

[[gnu::noinline]] Verdict judge(const MemoryAccess& access, bool writes) {
  if (access.memory.number == kPlumbRefusedObject) return Verdict::Refused;
  const Wording& wording = access.item.worker->launch.wording;
  const auto raise = [&](FindingKind kind, Finding (Wording::*describe)(const Attempt&) const) {
    // Each of a table's rows could be an allocation of its own.
    const uint32_t object =
        access.memory.about != nullptr ? access.memory.number : UINT32_MAX - static_cast<uint32_t>(access.memory.space);
    access.item.raise({kind, access.site, object}, [&] { return (wording.*describe)(access.attempt()); });
  };
  if (access.memory.space == Space::System ? !existsInSystem(access) : !isInside(access)) {
    raise(FindingKind::OutOfBounds, &Wording::stray);
    return Verdict::Refused;
  }
  if (writes && access.memory.is_read_only) {
    raise(FindingKind::ReadOnly, &Wording::readOnly);
    // With that check off a buffer takes the write, as on the cpu device. A constant variable cannot.
    if (access.memory.start == nullptr || enabledChecks().has(FindingKind::ReadOnly)) return Verdict::Refused;
  }
  if ((access.offset & access.item.worker->sites[access.site].alignment_mask) == 0) return Verdict::Allowed;
  raise(FindingKind::Misaligned, &Wording::misaligned);
  return enabledChecks().has(FindingKind::Misaligned) ? Verdict::Refused : Verdict::Misaligned;
}

// Alignment is measured from the start of the object, which a device aligns for any type.
[[gnu::always_inline]] inline Verdict admit(const MemoryAccess& access, const SiteSummary& site, bool writes) {
  const bool is_usual =
      isInside(access) && (access.offset & site.alignment_mask) == 0 && !(writes && access.memory.is_read_only);
  return is_usual ? Verdict::Allowed : judge(access, writes);
}

[[gnu::always_inline]] inline void checkRead(const MemoryAccess& access, const SiteSummary& site, Verdict verdict) {
  if (access.memory.cells.first == nullptr || verdict != Verdict::Allowed) return;
  if (access.memory.space == Space::Local) return RaceCheck<kLocalMemory>(access, site.is_async).read();
  RaceCheck<kGlobalMemory>(access, site.is_async).read();
}

[[gnu::always_inline]] inline void checkAndWrite(const MemoryAccess& access, const SiteSummary& site, Verdict verdict,
                                                 const uint8_t* value) {
  if (access.memory.cells.first == nullptr || verdict != Verdict::Allowed) {
    if (value != nullptr) std::memcpy(access.address, value, access.bytes);
  } else if (access.memory.space == Space::Local) {
    RaceCheck<kLocalMemory>(access, site.is_async).write(value);
  } else {
    RaceCheck<kGlobalMemory>(access, site.is_async).write(value);
  }
}

uint64_t strideOf(const CheckedMemory& variable) {
  return (variable.size + kPlumbPrivateGranule - 1) & -kPlumbPrivateGranule;
}

// Null when the memory has none.
[[gnu::always_inline]] inline uint8_t* poisonOf(const MemoryAccess& access) {
  if (access.memory.poison != nullptr) return access.memory.poison + access.offset;
  return access.memory.space == Space::Private ? access.address + strideOf(access.memory) : nullptr;
}

uint8_t* privateOriginOf(const MemoryAccess& access) {
  return access.address - access.offset + 2 * strideOf(access.memory);
}

[[gnu::always_inline]] inline bool isClean(const uint8_t* poison, uint64_t bytes) {
  uint64_t any = 0;
  for (uint64_t word = 0; bytes >= sizeof word; bytes -= sizeof word, poison += sizeof word, any |= word) {
    std::memcpy(&word, poison, sizeof word);
  }
  for (uint32_t half = 0; bytes >= sizeof half; bytes -= sizeof half, poison += sizeof half, any |= half) {
    std::memcpy(&half, poison, sizeof half);
  }
  while (bytes-- > 0) any |= poison[bytes];
  return any == 0;
}

uint64_t firstPoisonedWord(const MemoryAccess& access, const uint8_t* poison) {
  const uint8_t* first = std::find_if(poison, poison + access.bytes, [](uint8_t bits) { return bits != 0; });
  return reinterpret_cast<uint64_t>(access.address + (first - poison)) / sizeof(uint32_t);
}

// For memory that has poison where the access is. Zero if the host turns out to have written it.
[[gnu::noinline]] uint64_t findOrigin(const MemoryAccess& access, uint8_t* poison) {
  if (access.memory.space == Space::Private) {
    uint64_t origin = 0;
    std::memcpy(&origin, privateOriginOf(access), sizeof origin);
    return origin;
  }
  if (access.memory.space == Space::Global) settle(access.address, poison, access.bytes);
  if (isClean(poison, access.bytes)) return 0;
  Worker& worker = *access.item.worker;
  const uint64_t word = firstPoisonedWord(access, poison);
  const Worker::StoredOrigin& stored = worker.storedOrigin(word);
  if (stored.word == word && stored.group == worker.group) return stored.origin;
  return uint64_t{access.site + 1} << 32 | access.memory.number;
}

void reportUninitialised(const MemoryAccess& access, uint64_t origin) {
  access.item.raise({FindingKind::Uninitialized, access.site},
                    [&] { return access.item.worker->launch.wording.uninitialised(access.attempt(), origin); });
}

// After the bytes themselves. What has been reported counts as defined, so that one bug is one finding.
[[gnu::noinline]] void storePoison(const MemoryAccess& access, bool is_output, const uint8_t* poison, uint64_t origin) {
  uint8_t* shadow = poisonOf(access);
  if (access.memory.space == Space::Private) {
    std::memcpy(privateOriginOf(access), &origin, sizeof origin);
  } else if (is_output && access.memory.space != Space::Local) {
    reportUninitialised(access, origin);
    if (shadow != nullptr) std::memset(shadow, 0, access.bytes);
    return;
  }
  if (shadow == nullptr) return;
  for (uint64_t byte = 0; byte < access.bytes; ++byte) {
    const uint64_t word = reinterpret_cast<uint64_t>(access.address + byte) / sizeof(uint32_t);
    if (poison[byte] != 0) access.item.worker->storedOrigin(word) = {word, origin, access.item.worker->group};
  }
  if (access.memory.space != Space::Global) {
    std::memmove(shadow, poison, access.bytes);
    return;
  }
  access.memory.allocation->reopen(access.address -
                                   reinterpret_cast<uint8_t*>(access.memory.allocation->bytes().data()));
  for (uint64_t byte = 0; byte < access.bytes; ++byte) {
    shadow[byte] = poison[byte] == 0xff ? 0xff : 0;
    if (shadow[byte] != 0) access.address[byte] = unwrittenByte(access.address + byte);
  }
}

// `poison` may be apart from `value`. Returns the origin.
[[gnu::always_inline]] inline uint64_t read(const MemoryAccess& access, const SiteSummary& site, Verdict verdict,
                                            uint8_t* value, uint8_t* poison) {
  std::memset(poison, 0, access.bytes);
  if (verdict == Verdict::Refused) {
    std::memset(value, 0, access.bytes);
    return 0;
  }
  checkRead(access, site, verdict);
  std::memcpy(value, access.address, access.bytes);
  uint8_t* shadow = poisonOf(access);
  if (shadow == nullptr || isClean(shadow, access.bytes)) [[likely]]
    return 0;

  const uint64_t origin = findOrigin(access, shadow);
  if (origin == 0) return 0;
  std::memcpy(poison, shadow, access.bytes);
  // Not the pattern, which as a count or an index would only cause more findings.
  for (uint64_t byte = 0; access.memory.space == Space::Global && byte < access.bytes; ++byte)
    value[byte] &= ~poison[byte];
  return origin;
}

[[gnu::always_inline]] inline void write(const MemoryAccess& access, const SiteSummary& site, Verdict verdict,
                                         const uint8_t* value, const uint8_t* poison, uint64_t origin) {
  if (verdict == Verdict::Refused) return;
  checkAndWrite(access, site, verdict, value);
  if (origin != 0 && !isClean(poison, access.bytes)) [[unlikely]]
    return storePoison(access, site.is_output, poison, origin);
  if (uint8_t* shadow = poisonOf(access)) std::memset(shadow, 0, access.bytes);
}

[[gnu::noinline]] plumb_u64 loadAny(CheckedItem& item, uint32_t number, uint32_t object, uint64_t offset,
                                    uint8_t* address, uint8_t* value) {
  const SiteSummary site = item.worker->sites[number];
  const MemoryAccess access{item, number, item.worker->object(item, object), offset, address, site.bytes};
  return read(access, site, admit(access, site, false), value, value + site.bytes);
}

[[gnu::noinline]] void storeAny(CheckedItem& item, uint32_t number, uint32_t object, uint64_t offset, uint8_t* address,
                                const uint8_t* value) {
  const SiteSummary site = item.worker->sites[number];
  const MemoryAccess access{item, number, item.worker->object(item, object), offset, address, site.bytes};
  uint64_t origin = 0;
  std::memcpy(&origin, value + 2 * access.bytes, sizeof origin);
  write(access, site, admit(access, site, true), value, value + site.bytes, origin);
}

// Most accesses are of one word that is one cell, and are plainly right. Null for any other.
constexpr uint64_t kWordBytes = 4;

[[gnu::always_inline]] inline const CheckedMemory* objectOfWord(const CheckedItem& item, uint32_t site, uint32_t object,
                                                                uint64_t offset) {
  const CheckedMemory* memory = item.worker->sites[site].is_plain_word ? item.worker->objectIfKnown(object) : nullptr;
  if (memory == nullptr || offset % kWordBytes != 0 || (offset | (kWordBytes - 1)) >= memory->size) return nullptr;
  return memory->cells.granule_shift == std::countr_zero(kWordBytes) && !memory->cells.has_updates ? memory : nullptr;
}

plumb_u64 load(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
               plumb_u8* value) {
  CheckedItem& item = itemOf(base);
  const CheckedMemory* memory = objectOfWord(item, site, object, offset);
  if (memory != nullptr && (memory->poison == nullptr || isClean(memory->poison + offset, kWordBytes))) {
    const MemoryAccess access{item, site, *memory, offset, address, kWordBytes};
    if (memory->space == Space::Local ? RaceCheck<kLocalMemory>(access, false).tryRead()
                                      : RaceCheck<kGlobalMemory>(access, false).tryRead()) {
      std::memcpy(value, address, kWordBytes);
      std::memset(value + kWordBytes, 0, kWordBytes);
      return 0;
    }
  }
  return loadAny(item, site, object, offset, address, value);
}

void store(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
           const plumb_u8* value) {
  CheckedItem& item = itemOf(base);
  const CheckedMemory* memory = objectOfWord(item, site, object, offset);
  if (memory != nullptr && !memory->is_read_only && isClean(value + kWordBytes, kWordBytes)) {
    const MemoryAccess access{item, site, *memory, offset, address, kWordBytes};
    if (memory->space == Space::Local ? RaceCheck<kLocalMemory>(access, false).tryWrite(value)
                                      : RaceCheck<kGlobalMemory>(access, false).tryWrite(value)) {
      if (memory->poison != nullptr) std::memset(memory->poison + offset, 0, kWordBytes);
      return;
    }
  }
  storeAny(item, site, object, offset, address, value);
}

// Copies and fills go in pieces of this, which is a multiple of every granule.
constexpr uint64_t kPieceBytes = 256;

MemoryAccess pieceOf(const MemoryAccess& whole, uint64_t done) {
  return {whole.item,          whole.site,           whole.memory,
          whole.offset + done, whole.address + done, std::min(whole.bytes - done, kPieceBytes)};
}

void copy(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 to_object, plumb_u64 to_offset, plumb_u8* to_address,
          plumb_u32 from_object, plumb_u64 from_offset, plumb_u8* from_address, plumb_u64 bytes) {
  if (bytes == 0) return;
  CheckedItem& item = itemOf(base);
  Worker& worker = *item.worker;
  // Learning of an object moves the others.
  worker.object(item, std::max(to_object, from_object));
  const MemoryAccess to{item, site, worker.object(item, to_object), to_offset, to_address, bytes};
  const MemoryAccess from{item, site + 1, worker.object(item, from_object), from_offset, from_address, bytes};
  const Verdict may_read = admit(from, worker.sites[from.site], false);
  const Verdict may_write = admit(to, worker.sites[site], true);
  if (may_write == Verdict::Refused) return;

  const uint64_t pieces = (bytes - 1) / kPieceBytes + 1;
  for (uint64_t piece = 0; piece < pieces; ++piece) {
    // The two may overlap.
    const uint64_t done = (to_address > from_address ? pieces - 1 - piece : piece) * kPieceBytes;
    uint8_t value[kPieceBytes];
    uint8_t poison[kPieceBytes];
    const uint64_t origin = read(pieceOf(from, done), worker.sites[from.site], may_read, value, poison);
    write(pieceOf(to, done), worker.sites[site], may_write, value, poison, origin);
  }
}

void fill(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address, plumb_u32 byte,
          plumb_u64 bytes) {
  if (bytes == 0) return;
  CheckedItem& item = itemOf(base);
  const MemoryAccess access{item, site, item.worker->object(item, object), offset, address, bytes};
  const Verdict verdict = admit(access, item.worker->sites[site], true);
  uint8_t value[kPieceBytes];
  std::memset(value, byte, sizeof value);
  for (uint64_t done = 0; verdict != Verdict::Refused && done < bytes; done += kPieceBytes) {
    write(pieceOf(access, done), item.worker->sites[site], verdict, value, nullptr, 0);
  }
}

plumb_u32 outsideArray(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
                       plumb_u64 bytes, plumb_u64 index, plumb_u64 length) {
  CheckedItem& item = itemOf(base);
  const MemoryAccess access{item, site, item.worker->object(item, object), offset, address, bytes};
  // One that leaves the whole object is reported as that.
  const bool stays_inside = isInside(access) || access.memory.space == Space::System;
  if (!stays_inside || !enabledChecks().has(FindingKind::OutOfBounds)) return object;
  item.raise({FindingKind::OutOfBounds, site, kPlumbRefusedObject},
             [&] { return item.worker->launch.wording.outsideArray(access.attempt(), index, length); });
  return kPlumbRefusedObject;
}

// Returns the origin of the old value. `operand` is that of the new one.
uint64_t updatePoison(const MemoryAccess& access, SiteKind kind, uint64_t operand) {
  uint8_t* shadow = poisonOf(access);
  uint64_t old = shadow != nullptr && !isClean(shadow, access.bytes) ? findOrigin(access, shadow) : 0;
  if (old != 0 && access.memory.space == Space::Global && kind == SiteKind::AtomicUpdate) {
    // A counter that nobody cleared. It starts from zero, like any uninitialised value.
    reportUninitialised(access, access.memory.number);
    for (uint64_t byte = 0; byte < access.bytes; ++byte) {
      uint8_t unwritten = unwrittenByte(access.address + byte);
      if (std::atomic_ref(shadow[byte]).exchange(0) != 0)
        std::atomic_ref(access.address[byte]).compare_exchange_strong(unwritten, 0);
    }
    old = 0;
  }
  if (kind != SiteKind::AtomicRead && operand != 0) {
    static constexpr uint8_t kAll[sizeof(uint64_t)] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    storePoison(access, true, kAll, operand);
  } else if (kind == SiteKind::AtomicWrite && old != 0) {
    std::memset(shadow, 0, access.bytes);
  }
  return old;
}

plumb_u8* beforeAtomic(PlumbCheckedItem* base, plumb_u32 number, plumb_u32 object, plumb_u64 offset, plumb_u8* address,
                       plumb_u64* origin) {
  CheckedItem& item = itemOf(base);
  Worker& worker = *item.worker;
  const protocol::CheckSite& site = worker.launch.table.sites[number];
  const bool writes = site.kind != SiteKind::AtomicRead;
  const MemoryAccess access{item, number, worker.object(item, object), offset, address, site.bytes};
  const Verdict verdict = admit(access, worker.sites[number], writes);
  if (verdict == Verdict::Refused) {
    *origin = 0;
    worker.nowhere = {};
    return worker.nowhere.data();
  }
  *origin = updatePoison(access, site.kind, *origin);

  const MemoryKind kind = access.memory.space == Space::Local ? kLocalMemory : kGlobalMemory;
  const Cells& cells = access.memory.cells;
  if (!writes) {
    if (!cells.is_only_atomic) checkRead(access, worker.sites[number], verdict);
    return address;
  }
  if (cells.first != nullptr && verdict == Verdict::Allowed) {
    kind == kLocalMemory ? RaceCheck<kLocalMemory>(access, false).update()
                         : RaceCheck<kGlobalMemory>(access, false).update();
  }
  if (worker.launch.checks_races && worker.order.mayRelease(item.order, site, kind)) {
    item.offload([&] { worker.order.release(item.order, site, reinterpret_cast<uint64_t>(address)); });
  }
  return address;
}

plumb_u64 accessPixel(PlumbCheckedItem* base, plumb_u32 site, plumb_u32 object, int x, int y, int z, plumb_u32 poisoned,
                      plumb_u64 origin) {
  CheckedItem& item = itemOf(base);
  const CheckedMemory& memory = item.worker->object(item, object);
  const PlumbImage& image = memory.image->descriptor();
  const uint64_t offset = x * image.pitch[0] + y * image.pitch[1] + z * image.pitch[2];
  const MemoryAccess access{item, site, memory, offset, image.pixels + offset, image.pitch[0]};
  const SiteSummary& summary = item.worker->sites[site];
  uint8_t* shadow = poisonOf(access);
  if (!summary.is_output) {
    checkRead(access, summary, Verdict::Allowed);
    return shadow != nullptr && !isClean(shadow, access.bytes) ? findOrigin(access, shadow) : 0;
  }
  checkAndWrite(access, summary, Verdict::Allowed, nullptr);
  if (shadow != nullptr) std::memset(shadow, 0, access.bytes);
  for (int component = 0; poisoned != 0 && component < 4; ++component) {
    if ((poisoned >> component & 1) == 0 || image.channel_of[component] == kPlumbNoChannel) continue;
    reportUninitialised(access, origin);
    break;
  }
  return 0;
}

void useUninitialised(PlumbCheckedItem* base, plumb_u32 site, plumb_u64 origin) {
  CheckedItem& item = itemOf(base);
  item.raise({FindingKind::Uninitialized, site},
             [&] { return item.worker->launch.wording.uninitialised({site, item.ids()}, origin); });
}

void fault(PlumbCheckedItem* base, plumb_u32 site, plumb_u64 left, plumb_u64 right) {
  CheckedItem& item = itemOf(base);
  const CheckedLaunch& launch = item.worker->launch;
  item.raise({Wording::kindOfFault(launch.table.sites[site].kind), site},
             [&] { return launch.wording.fault(site, item.ids(), left, right); });
}

}  // namespace

void addAccessFunctions(PlumbCheckedLaunch& launch) {
  launch.load = load;
  launch.store = store;
  launch.copy = copy;
  launch.fill = fill;
  launch.outside_array = outsideArray;
  launch.before_atomic = beforeAtomic;
  launch.pixel = accessPixel;
  launch.uninitialised = useUninitialised;
  launch.fault = fault;
}

}  // namespace plumbcl::runtime
