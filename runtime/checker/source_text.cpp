#include "runtime/checker/source_text.h"

#include <charconv>

#include "cache/file.h"
#include "compiler/protocol/program.h"

namespace plumbcl::runtime {
namespace {

// Removes the first line from `text`. Lines end as they do for Clang: in LF, CR LF or CR.
std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  return line;
}

bool skip(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

// What the compiler takes the next line to be.
struct Position {
  std::string_view file;
  uint32_t line = 1;

  void pass(std::string_view text) {
    ++line;
    if (!skip(text, "#")) return;
    skip(text, "line");
    skip(text, "");
    const auto [end, error] = std::from_chars(text.begin(), text.end(), line);
    text = {end, text.end()};
    if (error == std::errc() && skip(text, "\"")) file = text.substr(0, text.find('"'));
  }
};

std::string_view withoutDot(std::string_view path) { return path.starts_with("./") ? path.substr(2) : path; }

// The last that fits, since "#line 1" after a preamble is how the user's own text gets its numbers back.
std::string_view findLine(std::string_view name, std::string_view text, const SourceLocation& location) {
  std::string_view found;
  for (Position position{name}; !text.empty();) {
    const std::string_view line = takeLine(text);
    if (position.line == location.line && withoutDot(position.file) == withoutDot(location.file)) found = line;
    position.pass(line);
  }
  return found;
}

}  // namespace

std::string sourceLine(const SourceLocation& location, const protocol::Program* program) {
  if (location.line == 0) return {};
  if (program != nullptr) {
    for (const protocol::SourceFile& source : program->sources) {
      if (const std::string_view line = findLine(source.name, source.text, location); !line.empty()) {
        return std::string(line);
      }
    }
  }
  if (!location.file.starts_with('/')) return {};
  return std::string(findLine(location.file, cache::readFile(location.file).value_or(""), location));
}

}  // namespace plumbcl::runtime
