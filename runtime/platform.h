// The one platform and its root devices. They live for ever, and making them starts no thread or process.
#pragma once

#include <span>
#include <vector>

#include "runtime/device.h"
#include "runtime/object.h"

namespace plumbcl::runtime {

class Platform final : public Object<cl_platform_id, Kind::Platform> {
 public:
  static Platform& instance();

  std::span<const Ref<Device>> devices() const { return devices_; }

 private:
  Platform();

  std::vector<Ref<Device>> devices_;
};

}  // namespace plumbcl::runtime
