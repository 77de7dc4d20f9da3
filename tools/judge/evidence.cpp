#include "tools/judge/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/judge/patterns.h"

namespace plumbcl::judge {
namespace {

using Cell = Picture::Cell;

constexpr size_t kListed = 8;
constexpr uint64_t kPictureColumns = 64;
constexpr uint64_t kPictureRows = 32;

uint64_t divideUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// Elements in a row, if the output is an image or has one element for each work-item of a plane. Otherwise 0.
uint64_t rowLengthOf(const Output& output, const capture::Launch& launch) {
  if (output.width != 0) return output.width < output.elements() ? output.width : 0;
  const std::vector<uint64_t>& range = launch.global_size;
  return range.size() == 2 && range[1] > 1 && range[0] * range[1] == output.elements() ? range[0] : 0;
}

Picture pictureOf(const std::vector<Cell>& elements, uint64_t row_length) {
  Picture picture;
  uint64_t across = 0;
  uint64_t down = 1;
  if (row_length != 0) {
    const uint64_t rows = divideUp(elements.size(), row_length);
    across = divideUp(row_length, kPictureColumns);
    down = divideUp(rows, kPictureColumns);
    picture.caption = fmt::format("{} × {} elements; a cell is {} × {}", row_length, rows, across, down);
  } else {
    across = divideUp(elements.size(), kPictureColumns * kPictureRows);
    row_length = std::min(across * kPictureColumns, elements.size());
    picture.caption = fmt::format("{} elements in rows of {}; a cell is {}", elements.size(), row_length, across);
  }
  picture.columns = divideUp(row_length, across);
  for (uint64_t index = 0; index < elements.size(); ++index) {
    const uint64_t cell = index / row_length / down * picture.columns + index % row_length / across;
    if (cell == picture.cells.size()) picture.cells.push_back(Cell::Same);
    picture.cells[cell] = std::max(picture.cells[cell], elements[index]);
  }
  return picture;
}

std::optional<uint64_t> ulpsOf(const Mismatch& mismatch) {
  const NumberType type = mismatch.type();
  if (!type.isReal() || type.isNan(mismatch.vendor) || type.isNan(mismatch.ours)) return std::nullopt;
  return type.distance(mismatch.vendor, mismatch.ours);
}

Difference describe(const Mismatch& mismatch) {
  return {mismatch.element(), mismatch.column->fieldOf(mismatch.index), mismatch.type().text(mismatch.vendor),
          mismatch.type().text(mismatch.ours), ulpsOf(mismatch)};
}

}  // namespace

Evidence evidenceFrom(std::span<const Dispute* const> disputes, const Subject& subject, const Snapshot& ours) {
  const Output& output = disputes.front()->column().output();
  Divergence divergence{output.argument, output.name, output.type_name, output.elements()};
  std::vector<Cell> elements(output.elements());
  // The first few of each column, since there may be millions.
  std::vector<Mismatch> explained;
  std::vector<Mismatch> unexplained;
  for (const Dispute* dispute : disputes) {
    const Column& column = dispute->column();
    for (uint64_t index = 0, found = 0; dispute->differs() && index < column.size(); ++index) {
      const Mismatch mismatch{&column, index, column.read(subject.after, index), column.read(ours, index)};
      if (mismatch.vendor == mismatch.ours) continue;
      elements[mismatch.element()] = Cell::Explained;
      divergence.most_ulps = std::max(divergence.most_ulps, ulpsOf(mismatch));
      if (found++ < kListed) explained.push_back(mismatch);
    }
    for (const Suspect& suspect : dispute->unexplained()) {
      unexplained.push_back({&column, suspect.index, suspect.vendor, suspect.ours});
    }
  }

  if (!unexplained.empty()) divergence.most_ulps.reset();
  for (const Mismatch& mismatch : unexplained) {
    elements[mismatch.element()] = Cell::Unexplained;
    divergence.most_ulps = std::max(divergence.most_ulps, ulpsOf(mismatch));
  }
  divergence.differing = elements.size() - std::ranges::count(elements, Cell::Same);
  divergence.unexplained = std::ranges::count(elements, Cell::Unexplained);
  divergence.picture = pictureOf(elements, rowLengthOf(output, subject.launch));

  std::vector<Mismatch>& shown = unexplained.empty() ? explained : unexplained;
  std::ranges::sort(shown, {}, &Mismatch::offset);
  for (size_t i = 0; i < std::min(shown.size(), kListed); ++i) divergence.first.push_back(describe(shown[i]));
  if (!unexplained.empty()) divergence.patterns = patternsIn(unexplained, subject.before, ours);
  return {std::move(divergence), shown.front().offset()};
}

}  // namespace plumbcl::judge
