#include "tools/capture/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace plumbcl::capture {
namespace {

std::pair<uint64_t, uint64_t> parseRange(const std::string& text) {
  const auto number = [&](std::string_view digits) {
    while (digits.starts_with(' ')) digits.remove_prefix(1);
    while (digits.ends_with(' ')) digits.remove_suffix(1);
    uint64_t value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end() || value == 0) {
      throw std::runtime_error("'" + text + "' is not N, N-M or N-, with launches counted from 1");
    }
    return value;
  };
  const size_t dash = text.find('-');
  const uint64_t first = number(text.substr(0, dash));
  if (dash == std::string::npos) return {first, first};
  const uint64_t last = dash + 1 == text.size() ? UINT64_MAX : number(text.substr(dash + 1));
  if (last < first) throw std::runtime_error("the range '" + text + "' ends before it starts");
  return {first, last};
}

}  // namespace

bool Selection::contains(const std::string& kernel, uint64_t number) const {
  const auto names = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), kernel.c_str(), 0) == 0; };
  const auto covers = [&](const auto& range) { return range.first <= number && number <= range.second; };
  return (kernels.empty() || std::ranges::any_of(kernels, names)) &&
         (numbers.empty() || std::ranges::any_of(numbers, covers));
}

Selection parseSelection(const std::vector<std::string>& kernels, const std::vector<std::string>& numbers) {
  Selection selection{kernels};
  for (const std::string& text : numbers) selection.numbers.push_back(parseRange(text));
  return selection;
}

}  // namespace plumbcl::capture
