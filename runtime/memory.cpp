#include "runtime/memory.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "runtime/checker/commands.h"
#include "runtime/checker/kernel/initialisation.h"
#include "scheduler/mutex.h"
#include "scheduler/pages.h"

namespace plumbcl::runtime {
namespace {

scheduler::GlobalMutex mappings_mutex;

Storage::Guard guardFor(const Context& context) {
  return context.isDebug() ? Storage::Guard::Buffer : Storage::Guard::None;
}

}  // namespace

Memory::Memory(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, size_t size,
               void* host_pointer)
    : ContextObject(std::move(context)),
      flags_(flags),
      properties_(std::move(properties)),
      storage_((flags & CL_MEM_USE_HOST_PTR) ? Storage() : Storage(size, 0, guardFor(this->context()))),
      bytes_((flags & CL_MEM_USE_HOST_PTR) ? static_cast<std::byte*>(host_pointer) : storage_.data(), size) {
  if (this->context().isDebug() && storage_.data() != nullptr) trackAllocation(bytes_, /*is_svm=*/false);
}

Memory::Memory(Ref<Memory> parent, cl_mem_flags flags, std::vector<cl_mem_properties> properties, ByteRange range)
    : ContextObject(Ref(parent->context())),
      flags_(flags),
      properties_(std::move(properties)),
      parent_(std::move(parent)),
      bytes_(parent_->data() + range.offset, range.size) {}

Memory::~Memory() {
  if (context().isDebug()) noteDyingMemory(*this, callsBackAtDeath());
  destructor_callbacks_.call(context(), handle());
}

void Memory::addMapping(void* pointer) {
  const std::lock_guard lock(mappings_mutex);
  mappings_.push_back(pointer);
}

bool Memory::removeMapping(void* pointer) {
  const std::lock_guard lock(mappings_mutex);
  const auto mapping = std::ranges::find(mappings_, pointer);
  if (mapping == mappings_.end()) return false;
  mappings_.erase(mapping);
  return true;
}

cl_uint Memory::mapCount() const {
  const std::lock_guard lock(mappings_mutex);
  return mappings_.size();
}

Buffer::Buffer(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, size_t size,
               void* host_pointer)
    : Memory(std::move(context), flags, std::move(properties), size, host_pointer) {
  if (!(flags & CL_MEM_COPY_HOST_PTR)) return;
  const Device& device = *this->context().devices().front();
  scheduler::spreadOverNodes({data(), size}, device.computeUnits(), device.share().cpus);
  noteWritten(data(), nullptr, size);
  std::memcpy(data(), host_pointer, size);
}

Buffer::Buffer(Ref<Buffer> parent, cl_mem_flags flags, ByteRange range) : Memory(std::move(parent), flags, {}, range) {}

}  // namespace plumbcl::runtime
