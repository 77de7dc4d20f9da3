#include "tools/capture/options.h"

#include <algorithm>
#include <cctype>

namespace plumbcl::capture {
namespace {

std::string unquoted(std::string_view word) {
  std::string plain;
  char quote = 0;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '\\' && i + 1 < word.size()) {
      plain += word[++i];
    } else if (word[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (word[i] == '"' || word[i] == '\'')) {
      quote = word[i];
    } else {
      plain += word[i];
    }
  }
  return plain;
}

}  // namespace

std::vector<std::string> optionWords(std::string_view options) {
  std::vector<std::string> words(1);
  char quote = 0;
  bool escaped = false;
  for (const char character : options) {
    if (quote == 0 && !escaped && std::isspace(static_cast<unsigned char>(character))) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    words.back() += character;
    if (!escaped && character == quote) {
      quote = 0;
    } else if (!escaped && quote == 0 && (character == '"' || character == '\'')) {
      quote = character;
    }
    escaped = !escaped && character == '\\';
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::vector<std::string> optionValues(std::string_view options, std::string_view option) {
  const std::vector<std::string> words = optionWords(options);
  std::vector<std::string> values;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == option && i + 1 < words.size()) {
      values.push_back(unquoted(words[++i]));
    } else if (words[i].starts_with(option)) {
      values.push_back(unquoted(words[i].substr(option.size())));
    }
  }
  return values;
}

std::string portableOptions(std::string_view options) {
  const std::vector<std::string> words = optionWords(options);
  std::string kept;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-I") {
      ++i;
    } else if (!words[i].starts_with("-I")) {
      kept += (kept.empty() ? "" : " ") + words[i];
    }
  }
  return kept;
}

bool hasOption(const Program& program, std::string_view option) {
  const auto isIn = [&](const std::string& options) { return std::ranges::count(optionWords(options), option) != 0; };
  return isIn(program.link_options) || std::ranges::any_of(program.units, isIn, &Unit::options);
}

bool asksForUnsafeMaths(const Program& program) {
  return hasOption(program, "-cl-unsafe-math-optimizations") || hasOption(program, "-cl-fast-relaxed-math");
}

bool promisesFiniteNumbers(const Program& program) {
  return hasOption(program, "-cl-finite-math-only") || hasOption(program, "-cl-fast-relaxed-math");
}

}  // namespace plumbcl::capture
