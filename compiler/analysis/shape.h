// How a value differs between the lanes of a vector of work-items.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace plumbcl::compiler {

// A uniform or affine value is `base + lane * stride`, modulo its width, in every active lane. The base is what
// lane 0 would hold by that formula, whether or not lane 0 is active.
struct Shape {
  enum class Kind : uint8_t { Unknown, Uniform, Affine, Varying };

  Kind kind = Kind::Unknown;
  // In bytes for a pointer. An affine value without one has a stride that is known only at run time.
  std::optional<int64_t> stride;
  // Low bits of an affine value's base that are known to be zero.
  unsigned zeros = 0;

  static Shape uniform() { return {Kind::Uniform, 0}; }
  static Shape varying() { return {Kind::Varying}; }
  static Shape affine(std::optional<int64_t> stride, unsigned zeros = 0) {
    return stride == 0 ? uniform() : Shape{Kind::Affine, stride, zeros};
  }

  bool isUniform() const { return kind == Kind::Uniform; }
  bool isAffine() const { return kind == Kind::Affine; }
  bool isVarying() const { return kind == Kind::Varying; }
  bool hasConstantStride() const { return isAffine() && stride.has_value(); }

  // The shape of a value that has this shape or the other, the same one in all lanes.
  Shape join(const Shape& other) const {
    if (kind == Kind::Unknown || other.isVarying()) return other;
    if (other.kind == Kind::Unknown || isVarying()) return *this;
    return affine(stride == other.stride ? stride : std::nullopt, std::min(zeros, other.zeros));
  }

  bool operator==(const Shape&) const = default;
};

}  // namespace plumbcl::compiler
