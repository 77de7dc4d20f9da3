#include "tools/judge/stored_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace plumbcl::judge {
namespace {

constexpr uint64_t kLargestElement = 128;
// Differences are sampled in this many parts of an output, and a few of them with all that follows.
constexpr uint64_t kParts = 256;
constexpr uint64_t kWindows = 2;
constexpr uint64_t kWindowBytes = 2 * kLargestElement;

// The names of scalars' types, by where they start in the output or in an element.
using Scalars = std::map<uint64_t, std::string>;

NumberType typeNamed(const std::string& name) { return layoutNamed(name).fields.at(0).type; }

std::vector<uint64_t> samplesOf(const capture::ByteRange& range, const std::string& ours, const std::string& vendor) {
  std::vector<uint64_t> differing;
  const uint64_t step = (range.size + kParts - 1) / kParts;
  for (uint64_t start = range.offset; start < range.end(); start += step) {
    const auto end = ours.begin() + std::min(start + step, range.end());
    const auto found = std::mismatch(ours.begin() + start, end, vendor.begin() + start).first;
    if (found != end) differing.push_back(found - ours.begin());
  }
  std::vector<uint64_t> samples = differing;
  for (uint64_t window = 0; window < kWindows; ++window) {
    const uint64_t middle = differing[window * (differing.size() - 1) / (kWindows - 1)];
    const uint64_t start = middle - std::min(middle - range.offset, kWindowBytes / 2);
    for (uint64_t byte = start; byte < std::min(start + kWindowBytes, range.end()); ++byte) samples.push_back(byte);
  }
  return samples;
}

// Nothing if elements of that size would have two types in one place.
std::optional<Scalars> folded(const Scalars& scalars, uint64_t size) {
  Scalars element;
  for (const auto& [offset, type] : scalars) {
    if (element.try_emplace(offset % size, type).first->second != type) return std::nullopt;
  }
  uint64_t end = 0;
  for (const auto& [offset, type] : element) {
    if (offset < end) return std::nullopt;
    end = offset + typeNamed(type).size;
  }
  return end <= size ? std::optional(element) : std::nullopt;
}

// What no store was seen to write is compared byte by byte.
Layout layoutOf(const Scalars& element, uint64_t size) {
  Layout layout{.size = size};
  for (uint64_t offset = 0; offset < size; offset += layout.fields.back().type.size) {
    const auto found = element.find(offset);
    layout.fields.push_back(
        {fmt::format("+{}", offset), found != element.end() ? typeNamed(found->second) : NumberType(), offset});
  }
  return layout;
}

// The signature may know more: that they are vectors, or have no sign.
bool isMadeOf(const Layout& layout, NumberType type) {
  return std::ranges::all_of(layout.fields, [&](const Field& field) {
    return field.type.size == type.size && field.type.isReal() == type.isReal();
  });
}

void adopt(Output& output, const Scalars& element, uint64_t size) {
  const std::string& first = element.begin()->second;
  if (typeNamed(first).size != size) {
    output.layout = layoutOf(element, size);
    output.type_name = fmt::format("({} bytes)*", size);
  } else if (!isMadeOf(output.layout, typeNamed(first))) {
    output.layout = layoutNamed(first);
    output.type_name = first + '*';
  }
}

}  // namespace

void typeByStores(Output& output, const Snapshot& ours, const Snapshot& vendor, const AskWriters& ask) {
  if (!output.is_untyped && (output.layout.size != 1 || output.width != 0)) return;
  const std::vector<uint64_t> samples = samplesOf(output.range, ours[output.memory], vendor[output.memory]);
  const std::vector<std::optional<Write>> writes = ask(output.memory, samples);
  Scalars scalars;
  bool has_reals = false;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (!writes[i] || writes[i]->type.empty()) continue;
    const NumberType type = typeNamed(writes[i]->type);
    const uint64_t start = samples[i] / type.size * type.size;
    if (start < output.range.offset) return;
    scalars[start - output.range.offset] = writes[i]->type;
    has_reals |= type.isReal();
  }
  if (scalars.empty() || !(output.is_untyped || has_reals)) return;
  for (uint64_t size = 1; size <= kLargestElement; ++size) {
    if (const std::optional<Scalars> element = folded(scalars, size)) return adopt(output, *element, size);
  }
}

}  // namespace plumbcl::judge
