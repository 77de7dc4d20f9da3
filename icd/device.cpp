// Sub-devices and timers.
#include <algorithm>
#include <bit>
#include <vector>

#include "icd/dispatch.h"
#include "icd/entry.h"
#include "runtime/partition.h"
#include "scheduler/thread.h"

namespace plumbcl::icd {
namespace {

using Property = cl_device_partition_property;

struct Partition {
  std::vector<Device::Share> shares;
  // As CL_DEVICE_PARTITION_TYPE reports it.
  std::vector<Property> type;
};

Partition equally(const Device& device, const Property* list) {
  const Property units = list[1];
  require(units > 0 && list[2] == 0, CL_INVALID_VALUE, "expected {CL_DEVICE_PARTITION_EQUALLY, a positive count, 0}");
  require(units <= device.computeUnits(), CL_INVALID_DEVICE_PARTITION_COUNT, "the device has fewer compute units");
  require(units < device.computeUnits(), CL_DEVICE_PARTITION_FAILED, "a sub-device must be smaller than its parent");
  const std::vector<unsigned> counts(device.computeUnits() / units, units);
  return {partitionByCounts(device.share(), counts), {list, list + 3}};
}

Partition byCounts(const Device& device, const Property* list) {
  std::vector<unsigned> counts;
  Property units_left = device.computeUnits();
  const Property* count = list + 1;
  for (; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++count) {
    require(*count > 0 && *count <= units_left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts must be positive and add up to no more than the device's compute units");
    counts.push_back(*count);
    units_left -= *count;
  }
  require(!counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  std::vector<Property> type(list, count + 1);
  type.push_back(0);
  return {partitionByCounts(device.share(), counts), std::move(type)};
}

Partition byAffinityDomain(const Device& device, const Property* list) {
  const cl_device_affinity_domain supported = supportedDomains(device.share());
  cl_device_affinity_domain domain = list[1];
  require(std::has_single_bit(domain) && (domain & supported) && list[2] == 0, CL_INVALID_VALUE,
          "the domain is not one of those in CL_DEVICE_PARTITION_AFFINITY_DOMAIN");
  if (domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE) domain = supported & -supported;
  return {partitionByDomain(device.share(), domain), {list[0], static_cast<Property>(domain), 0}};
}

Partition partition(const Device& device, const Property* list) {
  require(list != nullptr, CL_INVALID_VALUE, "properties is null");
  require(device.computeUnits() > 1, CL_INVALID_VALUE, "a device with one compute unit supports no partition");
  switch (list[0]) {
    case CL_DEVICE_PARTITION_EQUALLY: return equally(device, list);
    case CL_DEVICE_PARTITION_BY_COUNTS: return byCounts(device, list);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: return byAffinityDomain(device, list);
    default: fail(CL_INVALID_VALUE, "unknown partition type");
  }
}

cl_int createSubDevices(cl_device_id handle, const Property* properties, cl_uint capacity, cl_device_id* devices,
                        cl_uint* count_ret) {
  return entry([&] {
    const Ref<Device> parent = lookup<Device>(handle);
    const auto [shares, type] = partition(*parent, properties);
    if (devices) {
      require(capacity >= shares.size(), CL_INVALID_VALUE, "num_devices is less than the number of sub-devices");
      std::vector<Ref<Device>> parts;
      parts.reserve(shares.size());
      for (const Device::Share& share : shares) parts.push_back(make<Device>(share, parent, type));
      std::ranges::transform(parts, devices, publish<Device>);
    }
    if (count_ret) *count_ret = shares.size();
  });
}

// Root devices are not counted.
cl_int retainDevice(cl_device_id handle) {
  return entry([&] {
    if (const Ref<Device> device = lookup<Device>(handle); device->parent()) device->retainForApplication();
  });
}

cl_int releaseDevice(cl_device_id handle) {
  return entry([&] {
    if (const Ref<Device> device = lookup<Device>(handle); device->parent()) device->releaseForApplication();
  });
}

cl_int getDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  return entry([&] {
    lookup<Device>(device);
    require(device_time && host_time, CL_INVALID_VALUE, "a timestamp's address is null");
    *device_time = *host_time = scheduler::nanoseconds();
  });
}

cl_int getHostTimer(cl_device_id device, cl_ulong* host_time) {
  return entry([&] {
    lookup<Device>(device);
    require(host_time != nullptr, CL_INVALID_VALUE, "host_timestamp is null");
    *host_time = scheduler::nanoseconds();
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateSubDevices = createSubDevices;
  table.clRetainDevice = table.clRetainDeviceEXT = retainDevice;
  table.clReleaseDevice = table.clReleaseDeviceEXT = releaseDevice;
  table.clGetDeviceAndHostTimer = getDeviceAndHostTimer;
  table.clGetHostTimer = getHostTimer;
});

}  // namespace
}  // namespace plumbcl::icd
