#include "runtime/launch/arguments.h"

#include <algorithm>
#include <cstring>

#include "runtime/device_queue.h"
#include "runtime/image.h"
#include "runtime/pipe.h"
#include "runtime/sampler.h"
#include "runtime/version.h"

namespace plumbcl::runtime {
namespace {

using protocol::ArgumentKind;
using protocol::ImageAccess;

template <typename Handle>
Handle handleAt(const void* value) {
  Handle handle = nullptr;
  if (value) std::memcpy(&handle, value, sizeof handle);
  return handle;
}

}  // namespace

Arguments::Arguments(const protocol::KernelInfo& kernel) : kernel_(kernel), arguments_(kernel.arguments.size()) {
  size_t value_bytes = 0;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    arguments_[index].value_offset = value_bytes;
    if (kernel.arguments[index].kind == ArgumentKind::Value) value_bytes += kernel.arguments[index].size;
  }
  values_.resize(value_bytes);
}

const protocol::ArgumentInfo& Arguments::parameter(cl_uint index) const {
  if (index >= arguments_.size()) {
    fail(CL_INVALID_ARG_INDEX, "kernel " + kernel_.name + " has " + std::to_string(arguments_.size()) +
                                   " arguments, so none has index " + std::to_string(index));
  }
  return kernel_.arguments[index];
}

std::string Arguments::describe(size_t index) const {
  const protocol::ArgumentInfo& info = kernel_.arguments[index];
  return "argument " + std::to_string(index) + " (" + info.type_name + ' ' + info.name + ") of kernel " + kernel_.name;
}

void Arguments::requireSize(cl_uint index, size_t size, size_t expected_size) const {
  if (size != expected_size) {
    fail(CL_INVALID_ARG_SIZE,
         describe(index) + " takes " + std::to_string(expected_size) + " bytes, not " + std::to_string(size));
  }
}

Ref<Image> Arguments::imageFor(Context& context, size_t index, cl_mem handle) const {
  const protocol::ArgumentInfo& info = kernel_.arguments[index];
  Ref<Image> image = tryLookup<Image>(handle);
  if (!image || &image->context() != &context) {
    fail(CL_INVALID_MEM_OBJECT, describe(index) + " was given a released image, or no image of its context");
  }
  if (!image->suits(info.type_name)) {
    fail(CL_INVALID_MEM_OBJECT, describe(index) + " was given an " + std::string(image->typeName()));
  }
  if (info.access == ImageAccess::ReadOnly && (image->flags() & CL_MEM_WRITE_ONLY)) {
    fail(CL_INVALID_ARG_VALUE, describe(index) + " is read_only, but the image has CL_MEM_WRITE_ONLY");
  }
  if (info.access == ImageAccess::WriteOnly && (image->flags() & CL_MEM_READ_ONLY)) {
    fail(CL_INVALID_ARG_VALUE, describe(index) + " is write_only, but the image has CL_MEM_READ_ONLY");
  }
  return image;
}

void Arguments::setPipe(Context& context, cl_uint index, size_t size, const void* value) {
  requireSize(index, size, sizeof(cl_mem));
  const Ref<Pipe> pipe = tryLookup<Pipe>(handleAt<cl_mem>(value));
  if (!pipe || &pipe->context() != &context) {
    fail(CL_INVALID_MEM_OBJECT, describe(index) + " was given something other than a live pipe of its context");
  }
  arguments_[index] = {.memory = pipe->handle(), .memory_generation = pipe->generation(), .word = pipe->bits()};
}

void Arguments::setQueue(Context& context, cl_uint index, size_t size, const void* value) {
  requireSize(index, size, sizeof(cl_command_queue));
  const Ref<Queue> queue = tryLookup<Queue>(handleAt<cl_command_queue>(value));
  if (!queue || !isOnDevice(*queue) || &queue->context() != &context) {
    fail(CL_INVALID_DEVICE_QUEUE,
         describe(index) + " was given something other than a live device queue of its context");
  }
  arguments_[index].word = reinterpret_cast<uint64_t>(queue->handle());
}

void Arguments::set(Context& context, cl_uint index, size_t size, const void* value) {
  const protocol::ArgumentInfo& info = parameter(index);
  Argument& argument = arguments_[index];
  switch (info.kind) {
    case ArgumentKind::Value:
      requireSize(index, size, info.size);
      if (value == nullptr) fail(CL_INVALID_ARG_VALUE, "arg_value is null for " + describe(index));
      std::copy_n(static_cast<const std::byte*>(value), size, values_.data() + argument.value_offset);
      break;
    case ArgumentKind::Local:
      if (value != nullptr) fail(CL_INVALID_ARG_VALUE, "arg_value must be null for local " + describe(index));
      if (size == 0 && !isOpenCl31()) fail(CL_INVALID_ARG_SIZE, "arg_size is zero for local " + describe(index));
      argument.word = size;
      break;
    case ArgumentKind::Global:
    case ArgumentKind::Constant: {
      requireSize(index, size, sizeof(cl_mem));
      const auto handle = handleAt<cl_mem>(value);
      if (handle != nullptr) {
        const Ref<Buffer> buffer = tryLookup<Buffer>(handle);
        if (!buffer) fail(CL_INVALID_MEM_OBJECT, describe(index) + " was given something other than a live buffer");
        if (&buffer->context() != &context) {
          fail(CL_INVALID_MEM_OBJECT, describe(index) + " was given a buffer of another context");
        }
        argument.memory_generation = buffer->generation();
      }
      argument.memory = handle;
      argument.word = 0;
      break;
    }
    case ArgumentKind::Image: {
      requireSize(index, size, sizeof(cl_mem));
      const Ref<Image> image = imageFor(context, index, handleAt<cl_mem>(value));
      argument.memory = image->handle();
      argument.memory_generation = image->generation();
      break;
    }
    case ArgumentKind::Sampler: {
      requireSize(index, size, sizeof(cl_sampler));
      const Ref<Sampler> sampler = tryLookup<Sampler>(handleAt<cl_sampler>(value));
      if (!sampler || &sampler->context() != &context) {
        fail(CL_INVALID_SAMPLER, describe(index) + " was given something other than a live sampler of its context");
      }
      argument.word = sampler->bits();
      break;
    }
    case ArgumentKind::Pipe: setPipe(context, index, size, value); break;
    case ArgumentKind::Queue: setQueue(context, index, size, value); break;
  }
  argument.is_set = true;
}

void Arguments::setSvmPointer(cl_uint index, const void* pointer) {
  const ArgumentKind kind = parameter(index).kind;
  if (kind != ArgumentKind::Global && kind != ArgumentKind::Constant) {
    fail(CL_INVALID_ARG_VALUE, describe(index) + " is not a global or constant pointer");
  }
  arguments_[index] = {.is_set = true, .word = reinterpret_cast<uint64_t>(pointer)};
}

uint64_t Arguments::localBytes() const {
  uint64_t total = 0;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if (kernel_.arguments[index].kind != ArgumentKind::Local) continue;
    if (__builtin_add_overflow(total, arguments_[index].word, &total)) return UINT64_MAX;
  }
  return total;
}

Ref<Memory> Arguments::memoryOf(size_t index) const {
  const Argument& argument = arguments_[index];
  Ref<Memory> memory = tryLookup<Memory>(argument.memory);
  if (!memory || memory->generation() != argument.memory_generation) {
    fail(CL_INVALID_MEM_OBJECT, "the memory object of " + describe(index) + " has been released since clSetKernelArg");
  }
  return memory;
}

BoundArgument Arguments::bindPointer(Context& context, size_t index) const {
  const Argument argument = arguments_[index];
  if (argument.memory == nullptr) {
    if (argument.word == 0) return {};
    return {.word = argument.word, .allocation = context.svm().find(reinterpret_cast<void*>(argument.word))};
  }
  Ref<Memory> memory = memoryOf(index);
  return {reinterpret_cast<uint64_t>(memory->data()), {memory->data(), memory->size()}, std::move(memory)};
}

BoundArguments Arguments::bind(Context& context, std::pmr::memory_resource& storage) const {
  auto* values = static_cast<std::byte*>(storage.allocate(values_.size(), 1));
  std::ranges::copy(values_, values);

  BoundArguments bound(&storage);
  bound.reserve(arguments_.size());
  for (size_t index = 0; index < arguments_.size(); ++index) {
    const Argument& argument = arguments_[index];
    if (!argument.is_set) fail(CL_INVALID_KERNEL_ARGS, describe(index) + " has not been set");
    switch (kernel_.arguments[index].kind) {
      case ArgumentKind::Value:
        bound.push_back({.word = reinterpret_cast<uint64_t>(values + argument.value_offset)});
        break;
      case ArgumentKind::Global:
      case ArgumentKind::Constant: bound.push_back(bindPointer(context, index)); break;
      case ArgumentKind::Image: {
        const Ref<Image> image = imageFor(context, index, memoryOf(index)->handle());
        bound.push_back({reinterpret_cast<uint64_t>(&image->descriptor()), {image->data(), image->size()}, image});
        break;
      }
      case ArgumentKind::Pipe: bound.push_back({.word = argument.word, .memory = memoryOf(index)}); break;
      case ArgumentKind::Queue:
      case ArgumentKind::Local:
      case ArgumentKind::Sampler: bound.push_back({.word = argument.word}); break;
    }
  }
  return bound;
}

}  // namespace plumbcl::runtime
