// Remedies are commands that people paste into a shell.
#pragma once

#include <string>

namespace plumbcl::tools {

// Quoted, if it has to be.
inline std::string shellWord(const std::string& text) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";
  if (text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string{c};
  return word + "'";
}

}  // namespace plumbcl::tools
