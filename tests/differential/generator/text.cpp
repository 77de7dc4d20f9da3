#include "tests/differential/generator/text.h"

#include <algorithm>
#include <sstream>
#include <vector>

namespace plumbcl::differential {
namespace {

// A marked part is kOpen, the simpler text, kMiddle, the text, kClose. Parts nest within the text only.
constexpr char kOpen = '\1';
constexpr char kMiddle = '\2';
constexpr char kClose = '\3';

struct Part {
  size_t open;
  size_t middle;
  size_t close;

  size_t size() const { return close - open + 1; }
};

std::vector<Part> partsOf(std::string_view text) {
  std::vector<Part> parts;
  std::vector<size_t> opens;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == kOpen) opens.push_back(at);
    if (text[at] != kClose) continue;
    parts.push_back({opens.back(), text.find(kMiddle, opens.back()), at});
    opens.pop_back();
  }
  return parts;
}

// One round, from the back so that uses go before their declarations, and a whole before its parts.
bool simplifyParts(std::string& text, bool statements, const std::function<bool(const std::string&)>& is_interesting) {
  bool changed = false;
  std::vector<Part> parts = partsOf(text);
  while (!parts.empty()) {
    const Part part = parts.back();
    parts.pop_back();
    const std::string simpler = text.substr(part.open + 1, part.middle - part.open - 1);
    if (simpler.empty() != statements) continue;
    std::string candidate = std::string(text).replace(part.open, part.size(), simpler);
    if (!is_interesting(candidate)) continue;
    text = std::move(candidate);
    changed = true;
    std::erase_if(parts, [&](const Part& inner) { return inner.open > part.open; });
  }
  return changed;
}

}  // namespace

std::string fill(std::string_view pattern, std::initializer_list<Piece> pieces) {
  std::string result;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const size_t number = pattern[at] == '$' ? pattern[at + 1] - '0' : pieces.size();
    if (number >= pieces.size()) {
      result += pattern[at];
      continue;
    }
    const std::string_view placeholder = pattern.substr(at++, 2);
    const std::string& piece = pieces.begin()[number].text;
    result += pattern.find(placeholder) == pattern.rfind(placeholder) ? piece : unmarked(piece);
  }
  return result;
}

std::string replaceable(const std::string& text, const std::string& simpler) {
  return kOpen + simpler + kMiddle + text + kClose;
}

std::string unmarked(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == kOpen) {
      at = text.find(kMiddle, at);
    } else if (text[at] != kClose) {
      result += text[at];
    }
  }
  return result;
}

std::string render(std::string_view text) {
  std::istringstream lines(unmarked(text));
  std::string result;
  size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    result.append(2 * (depth - line.starts_with('}')), ' ').append(line) += '\n';
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return result;
}

std::string reduce(std::string text, const std::function<bool(const std::string&)>& is_interesting) {
  do {
    while (simplifyParts(text, /*statements=*/true, is_interesting)) {
    }
  } while (simplifyParts(text, /*statements=*/false, is_interesting));
  return text;
}

}  // namespace plumbcl::differential
