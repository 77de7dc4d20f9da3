// A launch's memory, divided by argument and seen through each one's element type.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/capture/model.h"
#include "tools/judge/signature.h"

namespace plumbcl::judge {

struct Output {
  // Nothing for memory that the kernel reaches only through pointers that it finds.
  std::optional<uint32_t> argument;
  std::string name;
  std::string type_name;
  uint32_t memory = 0;
  capture::ByteRange range;
  Layout layout;
  // Pixels in a row of an image; otherwise 0.
  uint64_t width = 0;
  // The signature does not say what lies there, or SPIR-V's is only a guess.
  bool is_untyped = false;

  // The last may be incomplete.
  uint64_t elements() const { return (range.size + layout.size - 1) / layout.size; }
};

// One field of every element. Its numbers are counted from 0.
class Column {
 public:
  Column(const Output& output, const Field& field);

  const Output& output() const { return *output_; }
  NumberType type() const { return field_->type; }
  uint64_t size() const { return size_; }

  uint64_t elementOf(uint64_t index) const { return field_->count == 1 ? index : index / field_->count; }
  // In the memory.
  uint64_t offsetOf(uint64_t index) const {
    const uint64_t element = elementOf(index);
    return first_ + element * output_->layout.size + (index - element * field_->count) * field_->type.size;
  }
  // Such as ".weights[2]".
  std::string fieldOf(uint64_t index) const;

  // `memories` has the bytes of each of the launch's.
  template <typename Memories>
  Rank read(const Memories& memories, uint64_t index) const {
    return type().read(memories[output_->memory].data() + offsetOf(index));
  }

 private:
  const Output* output_;
  const Field* field_;
  uint64_t first_;
  uint64_t size_;
};

// Together they cover every byte, in the order of the arguments.
std::vector<Output> outputsOf(const capture::Launch& launch, const Signature& signature);

// For the names of OpenCL C's scalars and vectors, with or without a `*`. Otherwise the size is 0.
Layout layoutNamed(std::string_view type_name);

}  // namespace plumbcl::judge
