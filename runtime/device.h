// A device: some of the machine's CPUs, and the limits that calls are checked against.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "kernel-lib/abi/launch.h"
#include "runtime/object.h"

namespace plumbcl::scheduler {
class Pool;
}

namespace plumbcl::runtime {

class Device final : public Object<cl_device_id, Kind::Device> {
 public:
  // Profile may lower the limits on groups and on local memory.
  static constexpr size_t kMaxWorkGroupSize = kPlumbMaxWorkGroupSize;
  static constexpr size_t kAlignment = kPlumbAlignment;
  static constexpr size_t kLocalMemoryBytes = size_t{256} << 10;
  static constexpr size_t kMaxParameterBytes = 4096;
  static constexpr cl_uint kMaxConstantArguments = kMaxParameterBytes / sizeof(void*);
  static constexpr size_t kMaxConstantBufferBytes = size_t{128} << 20;
  static constexpr size_t kMaxGlobalVariableBytes = size_t{128} << 20;
  static constexpr size_t kPrintfBufferBytes = size_t{16} << 20;
  static constexpr size_t kMaxImage2dSize = 16384;
  static constexpr size_t kMaxImage3dSize = 2048;
  static constexpr size_t kMaxImageArraySize = 2048;
  static constexpr size_t kMaxImageBufferPixels = size_t{1} << 27;
  static constexpr cl_uint kMaxImageArguments = 128;
  static constexpr cl_uint kMaxSamplers = 128;

  static uint64_t globalMemoryBytes();
  static uint64_t maxAllocationBytes();

  struct ComputeUnit {
    // Among the root device's.
    unsigned index = 0;
    // Decides its affinity domains.
    unsigned cpu = 0;

    auto operator<=>(const ComputeUnit&) const = default;
  };

  // A device's part of the machine: a worker for each unit, which may run on any of `cpus`.
  struct Share {
    std::vector<ComputeUnit> units;
    std::vector<unsigned> cpus;

    auto operator<=>(const Share&) const = default;
  };

  // A root device has no parent and no partition type.
  Device(Share share, bool is_debug);
  Device(Share share, Ref<Device> parent, std::vector<cl_device_partition_property> partition_type);

  // Whether it checks what runs on it.
  bool isDebug() const { return is_debug_; }
  cl_uint computeUnits() const { return share_.units.size(); }
  const Share& share() const { return share_; }
  Device* parent() const { return parent_.get(); }
  std::span<const cl_device_partition_property> partitionType() const { return partition_type_; }

  // Whether this is `other` or was partitioned from it, directly or not.
  bool isPartOf(const Device& other) const;

  scheduler::Pool& pool() const;

 private:
  Share share_;
  bool is_debug_;
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partition_type_;
};

}  // namespace plumbcl::runtime
