#include "runtime/device.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "scheduler/mutex.h"
#include "scheduler/pool.h"
#include "scheduler/system_file.h"
#include "scheduler/topology.h"

namespace plumbcl::runtime {
namespace {

scheduler::GlobalMutex pools_mutex;

uint64_t usableMemory() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const std::string& group : scheduler::controlGroups("memory")) {
    for (const char* limit : {"/memory.max", "/memory.limit_in_bytes"}) {
      bytes = std::min(bytes, scheduler::leadingNumber(scheduler::readSystemFile(group + limit)).value_or(bytes));
    }
  }
  return bytes;
}

}  // namespace

// The rest is left to the host.
uint64_t Device::globalMemoryBytes() {
  static const uint64_t bytes = (usableMemory() >> 22) * 3 << 20;
  return bytes;
}

uint64_t Device::maxAllocationBytes() { return globalMemoryBytes() / 2; }

Device::Device(Share share, bool is_debug) : share_(std::move(share)), is_debug_(is_debug) {}

Device::Device(Share share, Ref<Device> parent, std::vector<cl_device_partition_property> partition_type)
    : share_(std::move(share)),
      is_debug_(parent->isDebug()),
      parent_(std::move(parent)),
      partition_type_(std::move(partition_type)) {}

bool Device::isPartOf(const Device& other) const {
  for (const Device* device = this; device; device = device->parent()) {
    if (device == &other) return true;
  }
  return false;
}

// Pools live for ever, so equal shares get the same one however often a program partitions a device.
scheduler::Pool& Device::pool() const {
  using scheduler::Pool;
  static auto* const pools = new std::map<Share, Pool*>;
  {
    const std::lock_guard lock(pools_mutex);
    if (const auto found = pools->find(share_); found != pools->end()) return *found->second;
  }

  const Device* root = this;
  while (root->parent()) root = root->parent();
  // A waiting thread might be outside the affinity domain.
  const auto waiters = share_.cpus == root->share_.cpus ? Pool::Waiters::Work : Pool::Waiters::OnlyWait;
  Pool& pool = Pool::create(scheduler::placeWorkers(computeUnits(), share_.cpus), waiters);
  const std::lock_guard lock(pools_mutex);
  return *pools->try_emplace(share_, &pool).first->second;
}

}  // namespace plumbcl::runtime
