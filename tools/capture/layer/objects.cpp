#include "tools/capture/layer/objects.h"

#include <algorithm>

namespace plumbcl::capture {
namespace {

Objects& all_objects = *new Objects;

}  // namespace

void Storage::markWritten(ByteRange range) {
  // Past this many holes the search is given up, which can only hide a finding.
  constexpr size_t kMostRanges = 256;
  std::vector<ByteRange> left;
  for (const ByteRange old : never_written) {
    if (old.offset < range.offset) left.push_back({old.offset, std::min(old.end(), range.offset) - old.offset});
    if (const uint64_t start = std::max(old.offset, range.end()); start < old.end()) {
      left.push_back({start, old.end() - start});
    }
  }
  if (left.size() > kMostRanges) left.clear();
  never_written = std::move(left);
}

std::vector<ByteRange> Storage::neverWrittenIn(ByteRange range) const {
  std::vector<ByteRange> inside;
  for (const ByteRange each : never_written) {
    const uint64_t start = std::max(each.offset, range.offset);
    const uint64_t end = std::min(each.end(), range.end());
    if (start < end) inside.push_back({start - range.offset, end - start});
  }
  return inside;
}

std::shared_ptr<const Recipe> ProgramObject::recipeFor(cl_device_id device) const {
  auto found = recipes.find(device);
  if (found == recipes.end()) found = recipes.find(nullptr);
  return found == recipes.end() ? nullptr : found->second;
}

std::shared_ptr<Allocation> Objects::allocationAt(uintptr_t address) const {
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return address <= found->second->range.end() ? found->second : nullptr;
}

Locked<Objects> objects() { return {objects_mutex, all_objects}; }

}  // namespace plumbcl::capture
