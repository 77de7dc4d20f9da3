#include "runtime/launch/execution.h"

#include <cstring>

#include "runtime/platform.h"

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;

// Enough for nearly every kernel's argument block to stay on the stack.
constexpr size_t kUsualBlockBytes = 1024;

uint64_t roundUp(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

void packArguments(const Execution& execution, std::byte* block, ScratchLayout& layout) {
  for (size_t index = 0; index < execution.arguments.size(); ++index) {
    const protocol::ArgumentInfo& parameter = execution.kernel.arguments[index];
    uint64_t word = execution.arguments[index].word;
    if (parameter.kind == ArgumentKind::Value) {
      std::memcpy(block + parameter.offset, reinterpret_cast<const void*>(word), parameter.size);
    } else {
      if (parameter.kind == ArgumentKind::Local) {
        layout.add(kPlumbLocalMargin);
        word = layout.add(word);
      }
      std::memcpy(block + parameter.offset, &word, sizeof word);
    }
  }
}

}  // namespace

bool Execution::mustRunAlone() const {
  static const uint64_t share = Device::maxAllocationBytes() / Platform::instance().devices().front()->computeUnits();
  return kernel.private_bytes * (kernel.has_barrier ? groupSize() : 1) > share;
}

uint64_t ScratchLayout::add(uint64_t bytes, uint64_t count) {
  static const uint64_t most = Device::maxAllocationBytes();
  uint64_t total = 0;
  require(!__builtin_mul_overflow(bytes, count, &total) && total <= most && bytes_ <= most - total, CL_OUT_OF_RESOURCES,
          "a work-group needs more private memory than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  return std::exchange(bytes_, roundUp(bytes_ + total, kPlumbAlignment));
}

void runOptimised(const Execution& execution) {
  const protocol::VariantInfo& info = execution.code.info;
  alignas(kPlumbAlignment) std::byte usual_block[kUsualBlockBytes];
  std::pmr::monotonic_buffer_resource storage(usual_block, sizeof usual_block, std::pmr::new_delete_resource());
  auto* block = static_cast<std::byte*>(storage.allocate(execution.kernel.argument_block_bytes, kPlumbAlignment));

  ScratchLayout layout;
  packArguments(execution, block, layout);
  const uint64_t frame_offset = layout.add(info.frame_bytes);
  layout.add(info.frame_bytes_per_item, roundUp(execution.groupSize(), kPlumbItemGranule));

  const auto entry = reinterpret_cast<PlumbEntry>(execution.code.function.get());
  const scheduler::Split split{.count = execution.groupCount(),
                               .order = info.may_wait ? scheduler::Order::Ascending : scheduler::Order::Any,
                               .pace = &execution.pace,
                               .items_per_unit = execution.groupSize(),
                               .alone = execution.mustRunAlone()};
  scheduler::parallelFor(split, [&](scheduler::Range groups, scheduler::Arena& arena) {
    auto* memory = reinterpret_cast<plumb_u8*>(arena.reserve(layout.bytes()));
    const PlumbScratch scratch{
        .local_arguments = memory, .local_argument_bytes = frame_offset, .frame = memory + frame_offset};
    entry(&execution.launch, block, groups.begin, groups.end, &scratch);
  });
}

}  // namespace plumbcl::runtime
