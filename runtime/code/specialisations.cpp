#include "runtime/code/specialisations.h"

#include <algorithm>

namespace plumbcl::runtime {
namespace {

constexpr uint64_t kStableNanoseconds = 50'000'000;
constexpr unsigned kStableLaunches = 3;

}  // namespace

const MachineCode* Specialisations::find(const KnownArguments& values) const {
  const Version* best = nullptr;
  for (const Version& version : versions_) {
    if (!version.is_ready.load(std::memory_order_acquire) || !std::ranges::includes(values, version.values)) continue;
    if (best == nullptr || version.values.size() > best->values.size()) best = &version;
  }
  return best != nullptr ? &best->code : nullptr;
}

Specialisations::Version* Specialisations::note(KnownArguments values, uint64_t nanoseconds) {
  if (busy_.test_and_set(std::memory_order_acquire)) return nullptr;
  std::erase_if(stable_,
                [&](const protocol::KnownArgument& value) { return !std::ranges::binary_search(values, value); });
  if (stable_.empty()) {
    stable_.swap(values);
    nanoseconds_ = launches_ = 0;
  }
  nanoseconds_ += nanoseconds;
  Version* wanted = nullptr;
  if (++launches_ >= kStableLaunches && nanoseconds_ >= kStableNanoseconds) {
    const auto is_made = [&](const Version& version) { return version.values == stable_; };
    if (started_ < kMaxVersions && std::ranges::none_of(versions_, is_made)) {
      wanted = &versions_[started_++];
      wanted->values.swap(stable_);
    }
    stable_.clear();
  }
  busy_.clear(std::memory_order_release);
  return wanted;
}

}  // namespace plumbcl::runtime
