// A device: some of the machine's CPUs, and the limits that calls are checked against.
#pragma once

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
  static constexpr size_t kMaxWorkGroupSize = kPlumbMaxWorkGroupSize;
  static constexpr size_t kAlignment = kPlumbAlignment;
  static constexpr size_t kLocalMemoryBytes = size_t{256} << 10;
  static constexpr size_t kMaxParameterBytes = 4096;
  static constexpr cl_uint kMaxConstantArguments = kMaxParameterBytes / sizeof(void*);
  static constexpr size_t kMaxConstantBufferBytes = size_t{128} << 20;
  static constexpr size_t kMaxGlobalVariableBytes = size_t{128} << 20;
  static constexpr size_t kPrintfBufferBytes = size_t{16} << 20;

  static uint64_t globalMemoryBytes();
  static uint64_t maxAllocationBytes();

  // `units` has the CPU of each compute unit. A root device has no parent and no partition type.
  Device(std::vector<unsigned> units, Ref<Device> parent, std::vector<cl_device_partition_property> partition_type);

  cl_uint computeUnits() const { return units_.size(); }
  std::span<const unsigned> units() const { return units_; }
  Device* parent() const { return parent_.get(); }
  std::span<const cl_device_partition_property> partitionType() const { return partition_type_; }

  // Whether this is `other` or was partitioned from it, directly or not.
  bool isPartOf(const Device& other) const;

  scheduler::Pool& pool() const;

 private:
  std::vector<unsigned> units_;
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partition_type_;
};

}  // namespace plumbcl::runtime
