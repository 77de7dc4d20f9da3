#include "tools/judge/stage.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace plumbcl::judge {
namespace {

using capture::Argument;
using MemoryKind = capture::Memory::Kind;

constexpr size_t kOrigin[3] = {};

bool isObjectIn(const Argument& argument, uint32_t memory) {
  return (argument.kind == Argument::Kind::kBuffer || argument.kind == Argument::Kind::kImage) &&
         argument.memory == memory;
}

// What all its arguments agree on.
cl_mem_flags accessTo(const capture::Launch& launch, uint32_t memory) {
  cl_mem_flags access = 0;
  for (const Argument& argument : launch.arguments) {
    if (isObjectIn(argument, memory)) access |= argument.access;
  }
  return access == CL_MEM_READ_ONLY || access == CL_MEM_WRITE_ONLY ? access : CL_MEM_READ_WRITE;
}

cl_image_desc describe(const capture::ImageLayout& image) {
  const auto [width, height, depth] = image.region;
  cl_image_desc description{.image_type = image.type, .image_width = width};
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) description.image_array_size = height;
  if (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) description.image_array_size = depth;
  description.image_height = height;
  description.image_depth = depth;
  return description;
}

const size_t* orNull(const std::vector<uint64_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

}  // namespace

Stage::Stage(const Session& session, const Subject& subject, bool leaves_gaps)
    : session_(session),
      launch_(subject.launch),
      before_(subject.before),
      after_(subject.after),
      leaves_gaps_(leaves_gaps) {
  for (uint32_t index = 0; index < launch_.memories.size(); ++index) memories_.push_back(allocate(index));
  for (const Argument& argument : launch_.arguments) {
    void* handle = nullptr;
    if (argument.kind == Argument::Kind::kSampler) handle = samplerFor(argument.sampler);
    if (isObjectIn(argument, argument.memory)) handle = objectFor(argument);
    handles_.push_back(handle);
  }
}

Stage::Memory Stage::allocate(uint32_t index) const {
  const capture::Memory& memory = launch_.memories[index];
  const cl_mem_flags access = accessTo(launch_, index);
  const auto buffer = [&] {
    return made("clCreateBuffer", clCreateBuffer, session_.context, access, memory.size, nullptr);
  };
  if (memory.kind == MemoryKind::kBuffer) return {.object = buffer()};
  if (memory.kind == MemoryKind::kImage) {
    const cl_image_format format{memory.image.channel_order, memory.image.channel_type};
    cl_image_desc description = describe(memory.image);
    if (memory.image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) description.buffer = buffer();
    return {.object = made("clCreateImage", clCreateImage, session_.context, access, &format, &description, nullptr)};
  }
  void* pointer = clSVMAlloc(session_.context, CL_MEM_READ_WRITE, memory.size, 0);
  check(pointer != nullptr ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  return {.pointer = static_cast<char*>(pointer)};
}

cl_mem Stage::objectOf(uint32_t memory) const {
  if (memories_[memory].object != nullptr) return memories_[memory].object;
  return made("clCreateBuffer", clCreateBuffer, session_.context, CL_MEM_USE_HOST_PTR, launch_.memories[memory].size,
              memories_[memory].pointer);
}

cl_mem Stage::objectFor(const Argument& argument) const {
  cl_mem whole = objectOf(argument.memory);
  if (argument.kind == Argument::Kind::kImage || argument.size == launch_.memories[argument.memory].size) return whole;
  const cl_buffer_region region{argument.offset, argument.size};
  return made("clCreateSubBuffer", clCreateSubBuffer, whole, argument.access, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

cl_sampler Stage::samplerFor(const capture::Sampler& sampler) const {
  return made("clCreateSampler", clCreateSampler, session_.context, sampler.normalized, sampler.addressing,
              sampler.filter);
}

// Any aligned word that points into an allocation is taken for a pointer.
void Stage::movePointers(std::span<char> bytes, Direction direction) const {
  struct Move {
    uint64_t from, size, to;
  };
  std::vector<Move> moves;
  for (size_t index = 0; index < memories_.size(); ++index) {
    if (memories_[index].pointer == nullptr) continue;
    Move move{launch_.memories[index].address, launch_.memories[index].size,
              reinterpret_cast<uint64_t>(memories_[index].pointer)};
    if (direction == Direction::ToVendors) std::swap(move.from, move.to);
    moves.push_back(move);
  }
  if (moves.empty()) return;
  std::ranges::sort(moves, std::greater(), &Move::from);
  for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes.size(); offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    const auto move = std::ranges::lower_bound(moves, word, std::greater(), &Move::from);
    if (move == moves.end() || word - move->from > move->size) continue;
    word += move->to - move->from;
    std::memcpy(&bytes[offset], &word, sizeof word);
  }
}

std::vector<capture::ByteRange> Stage::gapsIn(uint32_t index) const {
  const capture::Memory& memory = launch_.memories[index];
  return leaves_gaps_ && memory.kind == MemoryKind::kBuffer ? memory.never_written : std::vector<capture::ByteRange>();
}

// Where the kernel has left a gap's `filler`, the vendor's own belongs. A kernel may also write what equals the filler:
// then the vendor has that too, or else it has changed the byte and the rest of the word tells.
void Stage::closeGaps(uint32_t index, std::string_view filler, std::span<char> result) const {
  const std::string& before = before_[index];
  const std::string& vendor = after_.empty() ? before : after_[index];
  const std::string_view ours(result.data(), result.size());
  for (const capture::ByteRange& gap : gapsIn(index)) {
    for (uint64_t word = gap.offset / 4 * 4; word < gap.end(); word += 4) {
      const bool is_untouched = ours.substr(word, 4) == filler.substr(word, 4);
      for (uint64_t byte = std::max(word, gap.offset); byte < std::min(word + 4, gap.end()); ++byte) {
        if (ours[byte] != filler[byte] || ours[byte] == vendor[byte]) continue;
        if (is_untouched || vendor[byte] == before[byte]) result[byte] = before[byte];
      }
    }
  }
}

void Stage::fillBuffer(uint32_t index, const std::string& bytes) const {
  cl_mem buffer = memories_[index].object;
  std::vector<capture::ByteRange> gaps = gapsIn(index);
  gaps.push_back({bytes.size(), 0});
  uint64_t next = 0;
  for (const capture::ByteRange& gap : gaps) {
    if (gap.offset > next) {
      check(clEnqueueWriteBuffer(session_.queue, buffer, CL_TRUE, next, gap.offset - next, &bytes[next], 0, nullptr,
                                 nullptr),
            "clEnqueueWriteBuffer");
    }
    next = gap.end();
  }
}

void Stage::fill(uint32_t index) const {
  const capture::Memory& memory = launch_.memories[index];
  if (memory.kind == MemoryKind::kImage) {
    return check(clEnqueueWriteImage(session_.queue, memories_[index].object, CL_TRUE, kOrigin,
                                     memory.image.region.data(), 0, 0, before_[index].data(), 0, nullptr, nullptr),
                 "clEnqueueWriteImage");
  }
  std::string moved;
  if (launch_.indirect) movePointers(moved = before_[index], Direction::ToOurs);
  const std::string& bytes = launch_.indirect ? moved : before_[index];
  if (memory.kind == MemoryKind::kBuffer) return fillBuffer(index, bytes);
  check(clEnqueueSVMMemcpy(session_.queue, CL_TRUE, memories_[index].pointer, bytes.data(), bytes.size(), 0, nullptr,
                           nullptr),
        "clEnqueueSVMMemcpy");
}

void Stage::fetch(uint32_t index, std::span<char> result) const {
  const capture::Memory& memory = launch_.memories[index];
  const auto [object, pointer] = memories_[index];
  if (memory.kind == MemoryKind::kImage) {
    return check(clEnqueueReadImage(session_.queue, object, CL_TRUE, kOrigin, memory.image.region.data(), 0, 0,
                                    result.data(), 0, nullptr, nullptr),
                 "clEnqueueReadImage");
  }
  check(object != nullptr
            ? clEnqueueReadBuffer(session_.queue, object, CL_TRUE, 0, result.size(), result.data(), 0, nullptr, nullptr)
            : clEnqueueSVMMemcpy(session_.queue, CL_TRUE, result.data(), pointer, result.size(), 0, nullptr, nullptr),
        "reading the results");
  movePointers(result, Direction::ToVendors);
}

void Stage::setArgument(cl_kernel kernel, cl_uint index) const {
  const Argument& argument = launch_.arguments[index];
  cl_int code = CL_SUCCESS;
  if (handles_[index] != nullptr) {
    code = clSetKernelArg(kernel, index, sizeof(void*), &handles_[index]);
  } else if (argument.kind == Argument::Kind::kPointer) {
    code = clSetKernelArgSVMPointer(kernel, index, memories_[argument.memory].pointer + argument.offset);
  } else if (argument.kind == Argument::Kind::kLocal) {
    code = clSetKernelArg(kernel, index, argument.size, nullptr);
  } else {
    std::string bytes = argument.bytes;
    if (launch_.indirect) movePointers(bytes, Direction::ToOurs);
    code = clSetKernelArg(kernel, index, bytes.size(), bytes.data());
  }
  check(code, "clSetKernelArg");
}

void Stage::run(cl_kernel kernel, Results results) {
  std::vector<void*> pointers;
  Snapshot fillers(memories_.size());
  for (uint32_t index = 0; index < memories_.size(); ++index) {
    fill(index);
    if (!gapsIn(index).empty()) {
      fillers[index].resize(results[index].size());
      fetch(index, fillers[index]);
    }
    if (memories_[index].pointer != nullptr) pointers.push_back(memories_[index].pointer);
  }
  for (cl_uint index = 0; index < launch_.arguments.size(); ++index) setArgument(kernel, index);
  if (!pointers.empty()) {
    check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*), pointers.data()),
          "clSetKernelExecInfo");
  }

  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(session_.queue, kernel, launch_.global_size.size(), orNull(launch_.global_offset),
                               launch_.global_size.data(), orNull(launch_.local_size), 0, nullptr, &event),
        "clEnqueueNDRangeKernel");
  check(clWaitForEvents(1, &event), "the launch");
  clReleaseEvent(event);
  for (uint32_t index = 0; index < memories_.size(); ++index) {
    fetch(index, results[index]);
    closeGaps(index, fillers[index], results[index]);
  }
}

}  // namespace plumbcl::judge
