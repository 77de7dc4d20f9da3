#include "runtime/uuid.h"

#include <bit>

#include "cache/digest.h"
#include "runtime/processor.h"
#include "scheduler/system_file.h"

namespace plumbcl::runtime {
namespace {

// RFC 9562 keeps version 8 for UUIDs that are made in some other way than its own.
Uuid uuidOf(std::initializer_list<std::string_view> parts) {
  auto uuid = std::bit_cast<Uuid>(cache::digestOfParts(parts).bytes);
  uuid[6] = (uuid[6] & 0x0f) | 0x80;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  return uuid;
}

}  // namespace

Uuid deviceUuid(const Device& device) {
  // The machine's id is confidential, so only a hash of its first half goes in.
  const std::string machine = scheduler::readSystemFile("/etc/machine-id").substr(0, 16);
  return uuidOf({"PlumbCL", device.isDebug() ? "debug" : "cpu", processorName(), machine});
}

Uuid driverUuid() { return uuidOf({"PlumbCL", PLUMBCL_VERSION}); }

}  // namespace plumbcl::runtime
