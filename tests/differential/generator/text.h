// Source text in which the generator marks what the reducer may take out without making the kernel undefined.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace plumbcl::differential {

struct Piece {
  Piece(std::string value) : text(std::move(value)) {}
  Piece(const char* value) : text(value) {}
  Piece(int number) : text(std::to_string(number)) {}

  std::string text;
};

// Replaces $0 to $9. The braces around the pieces fix the order in which they are generated, whatever the compiler.
// A piece that is used twice loses its marks, since its copies must stay alike.
std::string fill(std::string_view pattern, std::initializer_list<Piece> pieces);

std::string replaceable(const std::string& text, const std::string& simpler);
inline std::string removable(const std::string& text) { return replaceable(text, ""); }
std::string unmarked(std::string_view text);

// Without marks, and indented.
std::string render(std::string_view text);

// Simplifies marked parts for as long as the text stays interesting.
std::string reduce(std::string text, const std::function<bool(const std::string&)>& is_interesting);

}  // namespace plumbcl::differential
