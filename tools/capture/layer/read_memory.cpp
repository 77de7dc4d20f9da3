// Reads device memory in ways that leave no trace in the program's.
#include <span>

#include "tools/capture/layer/footprint.h"
#include "tools/capture/layer/landing.h"
#include "tools/capture/layer/probe.h"

namespace plumbcl::capture {
namespace {

using Take = std::function<void(std::string_view)>;

// Enough to hide a transfer's latency, and little enough to be hashed from the cache.
constexpr size_t kStep = 8 * Writer::kPieceSize;
// Below this a transfer's time is mostly its latency.
constexpr size_t kLarge = 64 << 10;

constexpr const char* kReading = "read its memory";

void await(cl_event event) {
  const Owned<cl_event> owned(event);
  check(next.clWaitForEvents(1, &event), kReading);
}

bool isProcessor(Target target) { return (describeDevice(target.device)->type & CL_DEVICE_TYPE_CPU) != 0; }

// `start` enqueues a transfer of the given offset and size to the given address, and gives its event. Each is under
// way while the one before it is taken.
template <typename Start>
void readInSteps(cl_command_queue queue, Target target, size_t size, const Take& take, const Start& start) {
  // Only one launch is read at a time.
  alignas(4096) static char ordinary[2 * kStep];
  const bool is_worth_pinning = size >= kLarge && !isProcessor(target);
  const std::shared_ptr<Landing> landing = is_worth_pinning ? landingFor(target, sizeof ordinary) : nullptr;
  const auto roomFor = [&](size_t offset) {
    return std::span((landing ? landing->bytes() : ordinary) + offset % (2 * kStep), std::min(kStep, size - offset));
  };
  // Should `take` throw, the room must still not be left to a transfer.
  const auto finish = [](cl_event event) {
    next.clWaitForEvents(1, &event);
    next.clReleaseEvent(event);
  };
  std::unique_ptr<std::remove_pointer_t<cl_event>, decltype(finish)> pending;
  const auto begin = [&](size_t offset) {
    cl_event event = nullptr;
    check(start(offset, roomFor(offset).size(), roomFor(offset).data(), &event), kReading);
    pending.reset(event);
    next.clFlush(queue);
  };
  begin(0);
  for (size_t offset = 0; offset < size; offset += kStep) {
    await(pending.release());
    if (offset + kStep < size) begin(offset + kStep);
    take({roomFor(offset).data(), roomFor(offset).size()});
  }
}

bool hostMayRead(const Source& source) {
  return (source.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0;
}

Owned<cl_mem> makeRelay(Target target, size_t size) {
  return create("make a buffer", next.clCreateBuffer, target.context, CL_MEM_READ_WRITE, size, nullptr);
}

// On a CPU a mapping saves the copy. But one would update the program's own memory under CL_MEM_USE_HOST_PTR, and
// might clash with a mapping of the program's.
bool isBetterMapped(Target target, const Source& source, size_t size) {
  return size >= kLarge && (source.flags & CL_MEM_USE_HOST_PTR) == 0 && isProcessor(target) &&
         info<cl_uint>(next.clGetMemObjectInfo, source.object.get(), CL_MEM_MAP_COUNT) == 0;
}

void mapBuffer(cl_command_queue queue, const Source& source, size_t size, const Take& take) {
  cl_int status = CL_SUCCESS;
  void* bytes = next.clEnqueueMapBuffer(queue, source.object.get(), CL_TRUE, CL_MAP_READ, source.offset_in_object, size,
                                        0, nullptr, nullptr, &status);
  check(status, kReading);
  const auto unmap = [&](void* pointer) {
    next.clEnqueueUnmapMemObject(queue, source.object.get(), pointer, 0, nullptr, nullptr);
    next.clFinish(queue);
  };
  const std::unique_ptr<void, decltype(unmap)> mapping(bytes, unmap);
  take({static_cast<const char*>(bytes), size});
}

void readBuffer(cl_command_queue queue, Target target, const Source& source, size_t size, const Take& take) {
  if (hostMayRead(source) && isBetterMapped(target, source, size)) return mapBuffer(queue, source, size, take);
  const Owned<cl_mem> relay = hostMayRead(source) ? nullptr : makeRelay(target, std::min(size, kStep));
  readInSteps(queue, target, size, take, [&](size_t offset, size_t step, void* to, cl_event* event) {
    cl_mem from = source.object.get();
    offset += source.offset_in_object;
    if (relay) {
      cl_event copied = nullptr;
      check(next.clEnqueueCopyBuffer(queue, from, relay.get(), offset, 0, step, 0, nullptr, &copied), kReading);
      await(copied);
      from = relay.get();
      offset = 0;
    }
    return next.clEnqueueReadBuffer(queue, from, CL_FALSE, offset, step, to, 0, nullptr, event);
  });
}

void readImage(cl_command_queue queue, Target target, const Source& source, const Memory& memory, const Take& take) {
  const size_t origin[3] = {};
  const size_t* region = memory.image.region.data();
  if (hostMayRead(source)) {
    const auto pixels = std::make_unique_for_overwrite<char[]>(memory.size);
    check(next.clEnqueueReadImage(queue, source.object.get(), CL_TRUE, origin, region, 0, 0, pixels.get(), 0, nullptr,
                                  nullptr),
          kReading);
    return take({pixels.get(), memory.size});
  }
  const Source relay{makeRelay(target, memory.size)};
  cl_event copied = nullptr;
  check(next.clEnqueueCopyImageToBuffer(queue, source.object.get(), relay.object.get(), origin, region, 0, 0, nullptr,
                                        &copied),
        kReading);
  await(copied);
  readBuffer(queue, target, relay, memory.size, take);
}

void readAllocation(cl_command_queue queue, Target target, const Memory& memory, const Take& take) {
  const auto copy = memory.kind == Memory::Kind::kSvm
                        ? next.clEnqueueSVMMemcpy
                        : extensionFunction<clEnqueueMemcpyINTEL_fn>(target.device, "clEnqueueMemcpyINTEL");
  if (copy == nullptr) throw Uncheckable("it points into the memory of another platform");
  readInSteps(queue, target, memory.size, take, [&](size_t offset, size_t step, void* to, cl_event* event) {
    return copy(queue, CL_FALSE, to, reinterpret_cast<const void*>(memory.address + offset), step, 0, nullptr, event);
  });
}

}  // namespace

void readMemory(cl_command_queue queue, Target target, const Source& source, const Memory& memory, const Take& take) {
  if (source.allocation) return readAllocation(queue, target, memory, take);
  if (memory.kind == Memory::Kind::kImage) return readImage(queue, target, source, memory, take);
  readBuffer(queue, target, source, memory.size, take);
}

}  // namespace plumbcl::capture
