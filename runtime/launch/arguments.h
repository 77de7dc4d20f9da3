// A kernel's arguments: as the application has set them, and as one launch has captured them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "compiler/protocol/program.h"
#include "runtime/memory.h"

namespace plumbcl::runtime {

class Image;

// One argument of one launch.
struct BoundArgument {
  // What the kernel receives for a pointer or an opaque type; a local argument's size; the address of a value.
  uint64_t word = 0;
  // All that a pointer or image can reach. Empty for a null pointer, and for memory that is not ours.
  std::span<const std::byte> allocation;
  Ref<Memory> memory;
};

using BoundArguments = std::pmr::vector<BoundArgument>;

// They retain nothing, as the specification requires. No setter allocates, so a race between threads that share a
// kernel, which the specification forbids, mixes up values but corrupts nothing.
class Arguments {
 public:
  explicit Arguments(const protocol::KernelInfo& kernel);

  // These fail with clSetKernelArg's codes.
  const protocol::ArgumentInfo& parameter(cl_uint index) const;
  void set(Context& context, cl_uint index, size_t size, const void* value);
  void setSvmPointer(cl_uint index, const void* pointer);

  // Of the local arguments that are set. It saturates.
  uint64_t localBytes() const;

  // Captures all of them, with copies of the values in `storage`. Fails with clEnqueueNDRangeKernel's codes.
  BoundArguments bind(Context& context, std::pmr::memory_resource& storage) const;

 private:
  struct Argument {
    bool is_set = false;
    // A buffer, image or pipe. When it is null, `word` stands: an SVM pointer, a local size, a sampler or a queue.
    cl_mem memory = nullptr;
    uint64_t memory_generation = 0;
    uint64_t word = 0;
    // Of a value, in values_.
    size_t value_offset = 0;
  };

  std::string describe(size_t index) const;
  void requireSize(cl_uint index, size_t size, size_t expected_size) const;
  void setPipe(Context& context, cl_uint index, size_t size, const void* value);
  void setQueue(Context& context, cl_uint index, size_t size, const void* value);
  Ref<Image> imageFor(Context& context, size_t index, cl_mem handle) const;
  Ref<Memory> memoryOf(size_t index) const;
  BoundArgument bindPointer(Context& context, size_t index) const;

  const protocol::KernelInfo& kernel_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;
};

}  // namespace plumbcl::runtime
