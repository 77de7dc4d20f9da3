#include "runtime/checker/kernel/initialisation.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/checker/checks.h"
#include "scheduler/mutex.h"

namespace plumbcl::runtime {
namespace {

constexpr size_t kWordBytes = 4;
// Tracking touches all of an allocation and of its poison, which a program that only reserves memory would not.
constexpr size_t kMostTrackedBytes = size_t{1} << 30;

using Registry = std::map<const void*, std::shared_ptr<TrackedAllocation>>;

scheduler::GlobalMutex registry_mutex;
// Made at the first allocation and never destroyed, since kernels may run during exit.
std::atomic<Registry*> registry{nullptr};

size_t firstPoisoned(const uint8_t* poison, size_t offset, size_t end) {
  constexpr size_t kStep = 256;
  static constexpr uint8_t kClean[kStep] = {};
  while (offset + kStep <= end && std::memcmp(poison + offset, kClean, kStep) == 0) offset += kStep;
  while (offset < end && poison[offset] == 0) ++offset;
  return offset;
}

}  // namespace

TrackedAllocation::TrackedAllocation(std::span<std::byte> bytes, bool is_svm) : bytes_(bytes), is_svm_(is_svm) {
  if (!enabledChecks().has(FindingKind::Uninitialized)) return;
  if (bytes.size() > kMostTrackedBytes) {
    reportUnchecked("reads of uninitialised memory are not found in allocations of more than 1 GiB");
    return;
  }
  poison_.emplace(bytes.size() + kWordBytes);
  // In part of a word, what the host writes could too easily be the pattern.
  const size_t words = bytes.size() / kWordBytes;
  std::memset(poison(), 0xff, words * kWordBytes);
  uint32_t pattern = 0;
  for (size_t index = 0; index < kWordBytes; ++index)
    pattern |= uint32_t{unwrittenByte(bytes.data() + index)} << 8 * index;
  std::fill_n(reinterpret_cast<uint32_t*>(bytes.data()), words, pattern);
}

bool TrackedAllocation::isComplete() {
  if (!poison_) return true;
  const auto* data = reinterpret_cast<const uint8_t*>(bytes_.data());
  size_t offset = complete_bytes_.load(std::memory_order_relaxed);
  while ((offset = firstPoisoned(poison(), offset, bytes_.size())) < bytes_.size()) {
    settle(data + offset, poison() + offset, std::min<size_t>(bytes_.size() - offset, 4096));
    if (poison()[offset] != 0) break;
  }
  complete_bytes_.store(offset, std::memory_order_relaxed);
  return offset == bytes_.size();
}

void TrackedAllocation::reopen(size_t offset) {
  if (offset < complete_bytes_.load(std::memory_order_relaxed))
    complete_bytes_.store(offset, std::memory_order_relaxed);
}

void settle(const uint8_t* data, uint8_t* poison, size_t bytes) {
  const auto before = static_cast<ptrdiff_t>(reinterpret_cast<uintptr_t>(data) % kWordBytes);
  for (ptrdiff_t word = -before; word < static_cast<ptrdiff_t>(bytes); word += kWordBytes) {
    for (ptrdiff_t byte = word; byte < word + static_cast<ptrdiff_t>(kWordBytes); ++byte) {
      if (poison[byte] != 0 && data[byte] != unwrittenByte(data + byte)) std::memset(poison + word, 0, kWordBytes);
    }
  }
}

void trackAllocation(std::span<std::byte> bytes, bool is_svm) {
  auto allocation = std::make_shared<TrackedAllocation>(bytes, is_svm);
  const std::lock_guard lock(registry_mutex);
  if (registry.load() == nullptr) registry.store(new Registry);
  registry.load()->insert_or_assign(bytes.data(), std::move(allocation));
}

bool tracksAllocations() { return registry.load(std::memory_order_relaxed) != nullptr; }

void forgetAllocation(const void* start) {
  if (!tracksAllocations()) return;
  Registry::node_type forgotten;
  const std::lock_guard lock(registry_mutex);
  forgotten = registry.load()->extract(start);
}

std::shared_ptr<TrackedAllocation> findAllocation(const void* address, size_t slack) {
  if (!tracksAllocations()) return nullptr;
  const std::lock_guard lock(registry_mutex);
  const Registry& all = *registry.load();
  const auto number = reinterpret_cast<uintptr_t>(address);
  const auto after = all.upper_bound(address);
  const size_t to_next = after == all.end() ? SIZE_MAX : reinterpret_cast<uintptr_t>(after->first) - number;
  if (after != all.begin()) {
    const auto& [start, allocation] = *std::prev(after);
    const size_t offset = number - reinterpret_cast<uintptr_t>(start);
    const size_t size = allocation->bytes().size();
    if (offset < size || offset - size < std::min(slack, to_next)) return allocation;
  }
  return to_next <= slack ? after->second : nullptr;
}

void noteWritten(const void* to, const void* from, size_t bytes) {
  const std::shared_ptr<TrackedAllocation> target = findAllocation(to);
  if (!target || target->poison() == nullptr) return;
  const auto offsetIn = [](const TrackedAllocation& allocation, const void* address) -> size_t {
    return static_cast<const std::byte*>(address) - allocation.bytes().data();
  };
  const size_t offset = offsetIn(*target, to);
  bytes = std::min(bytes, target->bytes().size() - offset);

  size_t copied = 0;
  if (const std::shared_ptr<TrackedAllocation> source = findAllocation(from); source && !source->isComplete()) {
    copied = std::min(bytes, source->bytes().size() - offsetIn(*source, from));
    std::memmove(target->poison() + offset, source->poison() + offsetIn(*source, from), copied);
    target->reopen(offset);
  }
  std::memset(target->poison() + offset + copied, 0, bytes - copied);
}

}  // namespace plumbcl::runtime
