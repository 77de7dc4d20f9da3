#include "tools/judge/outputs.h"

#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

namespace plumbcl::judge {
namespace {

using capture::Argument;
using capture::ByteRange;
using Kind = NumberType::Kind;

Layout vectorOf(NumberType type, uint32_t count) {
  Layout layout{.size = uint64_t{type.size} * std::bit_ceil(count)};
  for (uint32_t i = 0; i < count; ++i) {
    const std::string name = count == 1 ? "" : count <= 4 ? std::string{'.', "xyzw"[i]} : fmt::format(".s{:x}", i);
    layout.fields.push_back({name, type, uint64_t{i} * type.size});
  }
  return layout;
}

Layout wordsIn(const ByteRange& range) {
  return vectorOf({Kind::Unsigned, (range.offset | range.size) % 4 == 0 ? 4U : 1U}, 1);
}

NumberType channelOf(const capture::ImageLayout& image) {
  switch (image.channel_type) {
    case CL_SNORM_INT8:
    case CL_SIGNED_INT8: return {Kind::Signed, 1};
    case CL_SNORM_INT16:
    case CL_SIGNED_INT16: return {Kind::Signed, 2};
    case CL_SIGNED_INT32: return {Kind::Signed, 4};
    case CL_UNORM_INT16:
    case CL_UNORM_SHORT_555:
    case CL_UNORM_SHORT_565:
    case CL_UNSIGNED_INT16: return {Kind::Unsigned, 2};
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
    case CL_UNSIGNED_INT32: return {Kind::Unsigned, 4};
    case CL_HALF_FLOAT: return {Kind::Real, 2};
    case CL_FLOAT: return {Kind::Real, 4};
    default: return {Kind::Unsigned, 1};
  }
}

Layout pixelOf(const capture::ImageLayout& image) {
  const NumberType channel = channelOf(image);
  Layout layout = vectorOf(channel, std::max(image.pixel_size / channel.size, 1U));
  layout.size = std::max(image.pixel_size, channel.size);
  return layout;
}

bool usesMemory(const Argument& argument) {
  using enum Argument::Kind;
  return argument.kind == kBuffer || argument.kind == kImage || argument.kind == kPointer;
}

// A pointer is taken to reach as far as the next one.
ByteRange reachOf(const capture::Launch& launch, const Argument& argument) {
  if (argument.kind == Argument::Kind::kBuffer) return {argument.offset, argument.size};
  uint64_t end = launch.memories[argument.memory].size;
  if (argument.kind == Argument::Kind::kImage) return {0, end};
  for (const Argument& other : launch.arguments) {
    if (usesMemory(other) && other.memory == argument.memory && other.offset > argument.offset) {
      end = std::min(end, other.offset);
    }
  }
  return {argument.offset, end - argument.offset};
}

Output outputOf(const capture::Launch& launch, uint32_t index, const Parameter& parameter) {
  const Argument& argument = launch.arguments[index];
  Output output{index,           parameter.name, parameter.type_name, argument.memory, reachOf(launch, argument),
                parameter.layout};
  if (output.name.empty()) output.name = fmt::format("argument{}", index);
  if (argument.kind == Argument::Kind::kImage) {
    output.layout = pixelOf(launch.memories[argument.memory].image);
    output.width = launch.memories[argument.memory].image.region[0];
  }
  output.is_untyped = output.layout.size == 0;
  if (output.layout.size == 0) output.layout = layoutNamed(parameter.type_name);
  if (output.layout.size == 0) output.layout = wordsIn(output.range);
  return output;
}

// The parts of `range` that no output covers.
std::vector<ByteRange> gapsIn(uint32_t memory, const ByteRange& range, const std::vector<Output>& outputs) {
  std::vector<ByteRange> covered;
  for (const Output& output : outputs) {
    if (output.memory == memory) covered.push_back(output.range);
  }
  std::ranges::sort(covered, {}, &ByteRange::offset);
  covered.push_back({range.end(), 0});
  std::vector<ByteRange> gaps;
  uint64_t next = range.offset;
  for (const ByteRange& part : covered) {
    const uint64_t end = std::min(part.offset, range.end());
    if (end > next) gaps.push_back({next, end - next});
    next = std::max(next, part.end());
  }
  return gaps;
}

}  // namespace

Column::Column(const Output& output, const Field& field)
    : output_(&output), field_(&field), first_(output.range.offset + field.offset) {
  const uint64_t rest = output.range.size % output.layout.size;
  const uint64_t in_rest = rest > field.offset ? std::min((rest - field.offset) / field.type.size, field.count) : 0;
  size_ = output.range.size / output.layout.size * field.count + in_rest;
}

std::string Column::fieldOf(uint64_t index) const {
  return field_->count == 1 ? field_->name : fmt::format("{}[{}]", field_->name, index % field_->count);
}

Layout layoutNamed(std::string_view type_name) {
  constexpr std::pair<std::string_view, NumberType> kScalars[] = {
      {"char", {Kind::Signed, 1}},     {"uchar", {Kind::Unsigned, 1}}, {"short", {Kind::Signed, 2}},
      {"ushort", {Kind::Unsigned, 2}}, {"int", {Kind::Signed, 4}},     {"uint", {Kind::Unsigned, 4}},
      {"long", {Kind::Signed, 8}},     {"ulong", {Kind::Unsigned, 8}}, {"half", {Kind::Real, 2}},
      {"float", {Kind::Real, 4}},      {"double", {Kind::Real, 8}}};
  if (type_name.ends_with('*')) type_name.remove_suffix(1);
  for (const auto& [name, type] : kScalars) {
    if (type_name == name) return vectorOf(type, 1);
    for (const uint32_t count : {2, 3, 4, 8, 16}) {
      if (type_name == std::string(name) + std::to_string(count)) return vectorOf(type, count);
    }
  }
  return {};
}

std::vector<Output> outputsOf(const capture::Launch& launch, const Signature& signature) {
  std::vector<Output> candidates;
  for (uint32_t index = 0; index < launch.arguments.size(); ++index) {
    if (usesMemory(launch.arguments[index])) candidates.push_back(outputOf(launch, index, signature.parameters[index]));
  }
  // Where arguments overlap, the one that may write says what the bytes are.
  std::ranges::sort(candidates, {}, [&](const Output& output) {
    return std::tuple(signature.parameters[*output.argument].is_const, output.range.size, output.argument);
  });
  std::vector<Output> outputs;
  for (Output& candidate : candidates) {
    if (!gapsIn(candidate.memory, candidate.range, outputs).empty()) outputs.push_back(std::move(candidate));
  }
  std::ranges::sort(outputs, {}, &Output::argument);

  for (uint32_t index = 0; index < launch.memories.size(); ++index) {
    const capture::Memory& memory = launch.memories[index];
    for (const ByteRange& gap : gapsIn(index, {0, memory.size}, outputs)) {
      const std::string name = memory.address != 0 ? fmt::format("svm@{:#x}", memory.address + gap.offset)
                                                   : fmt::format("memory{}+{}", index, gap.offset);
      const Layout words = wordsIn(gap);
      outputs.push_back(
          {std::nullopt, name, words.size == 1 ? "uchar*" : "uint*", index, gap, words, 0, /*is_untyped=*/true});
    }
  }
  return outputs;
}

}  // namespace plumbcl::judge
