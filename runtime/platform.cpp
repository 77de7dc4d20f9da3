#include "runtime/platform.h"

#include <algorithm>

#include "runtime/settings.h"
#include "scheduler/cpus.h"

namespace plumbcl::runtime {
namespace {

Device::Share wholeMachine() {
  Device::Share share{.cpus = scheduler::allowedCpus()};
  const unsigned cpus = share.cpus.size();
  const unsigned threads =
      settings().threads ? settings().threads : std::min(cpus, scheduler::cpuQuota().value_or(cpus));
  for (unsigned i = 0; i < threads; ++i) share.units.push_back({.index = i, .cpu = share.cpus[i * cpus / threads]});
  return share;
}

}  // namespace

Platform& Platform::instance() {
  static auto* const platform = new Platform;
  return *platform;
}

Platform::Platform() {
  const Device::Share share = wholeMachine();
  for (const DeviceName name : settings().devices) {
    for (unsigned copy = 0; copy < std::max(settings().gpus, 1U); ++copy) {
      devices_.push_back(make<Device>(share, name == DeviceName::Debug));
    }
  }
}

}  // namespace plumbcl::runtime
