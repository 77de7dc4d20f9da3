#include "tools/capture/source_scan.h"

#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cache/file.h"
#include "tools/capture/options.h"

namespace plumbcl::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBlanks = " \t\r\v\f";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// The name that the text starts with, and what follows it.
std::pair<std::string, std::string> splitName(std::string_view text) {
  text = trimmed(text);
  const size_t end = std::min(text.find_first_not_of(kNameCharacters), text.size());
  return {std::string(text.substr(0, end)), std::string(trimmed(text.substr(end)))};
}

std::vector<std::string> namesIn(std::string_view text) {
  std::vector<std::string> names;
  for (size_t start = 0; (start = text.find_first_of(kNameCharacters, start)) != std::string_view::npos;) {
    names.emplace_back(text.substr(start, text.find_first_not_of(kNameCharacters, start) - start));
    start += names.back().size();
  }
  return names;
}

// Without continuations, byte-order marks and comments.
std::string spliced(std::string_view text) {
  std::string plain;
  bool in_string = false;
  while (!text.empty()) {
    size_t skip = 0;
    if (text.starts_with("\\\n")) skip = 2;
    if (text.starts_with("\\\r\n") || text.starts_with("\xEF\xBB\xBF")) skip = 3;
    if (!in_string && text.starts_with("//")) skip = std::min(text.find('\n'), text.size());
    if (!in_string && text.starts_with("/*")) skip = std::min(text.find("*/", 2), text.size() - 2) + 2;
    if (skip == 0) {
      in_string = text[0] != '\n' && in_string != (text[0] == '"');
      plain += text[0];
    }
    text.remove_prefix(std::max<size_t>(skip, 1));
  }
  return plain;
}

// The name of each, and the rest of its line.
std::vector<std::pair<std::string, std::string>> directives(std::string_view source) {
  const std::string text = spliced(source);
  std::vector<std::pair<std::string, std::string>> found;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line = trimmed(std::string_view(text).substr(start, end - start));
    if (line.starts_with('#')) found.push_back(splitName(line.substr(1)));
    start = end + 1;
  }
  return found;
}

using Definitions = std::multimap<std::string, std::string>;

Definitions definitionsIn(const std::string& options) {
  Definitions definitions;
  for (const std::string& definition : optionValues(options, "-D")) {
    const auto [name, rest] = splitName(definition);
    definitions.emplace(name, rest.starts_with('=') ? rest.substr(1) : rest);
  }
  return definitions;
}

class HeaderSearch {
 public:
  explicit HeaderSearch(Unit& unit)
      : unit_(unit), folders_(optionValues(unit.options, "-I")), definitions_(definitionsIn(unit.options)) {
    for (const Header& header : unit.headers) given_.insert(header.name);
  }

  std::string run() {
    const std::vector<Header> given = unit_.headers;
    for (const std::string& name : optionValues(unit_.options, "-include")) include(name, /*quoted=*/true, {});
    scan(unit_.source, {});
    for (const Header& header : given) scan(header.text, {.name = header.name});
    return obstacle_;
  }

 private:
  // A file's name in the capture, and on the disk if it is from there.
  struct Place {
    fs::path name;
    fs::path path;
  };

  void scan(const std::string& text, const Place& place) {
    constexpr std::string_view kQuery = "__has_include";
    for (const auto& [name, rest] : directives(text)) {
      if (name == "define") definitions_.insert(splitName(rest));
      if (name == "include") follow(rest, place);
      for (size_t at = 0; (at = rest.find(kQuery, at)) != std::string::npos; at += kQuery.size()) {
        if (const size_t start = rest.find_first_of("\"<", at); start != std::string::npos) {
          follow(rest.substr(start), place);
        }
      }
    }
  }

  // Takes "x.h", <x.h>, a macro that stands for one, and QUOTE(x.h) or QUOTE(FOLDER/x.h).
  void follow(const std::string& operand, const Place& from, int depth = 0) {
    if (operand.empty() || depth > 8) return;
    if (operand[0] == '"' || operand[0] == '<') {
      return include(operand.substr(1, operand.find_first_of("\">", 1) - 1), operand[0] == '"', from);
    }
    const auto [name, rest] = splitName(operand);
    if (rest.starts_with('(') && rest.ends_with(')')) return follow(rest.substr(1, rest.size() - 2), from, depth + 1);
    std::set<std::string> expansions;
    for (auto [each, end] = definitions_.equal_range(name); each != end; ++each) expansions.insert(each->second + rest);
    for (const std::string& expansion : expansions) follow(expansion, from, depth + 1);
    if (expansions.empty()) include(std::string(trimmed(operand)), /*quoted=*/true, from);
  }

  void include(const std::string& name, bool quoted, const Place& from) {
    const fs::path beside = from.name.parent_path() / name;
    if (quoted && !from.path.empty() && add({beside, from.path.parent_path() / name})) return;
    if (given_.contains(name) || (quoted && given_.contains(beside))) return;
    // The working directory stands in for the main source's folder.
    const bool in_source = quoted && from.name.empty();
    if (in_source && add({name, name})) return;
    for (const fs::path folder : folders_) {
      if (add({name, folder / name})) return;
    }
    add({name, name});
  }

  bool add(Place place) {
    const std::optional<std::string> text = cache::readFile(place.path);
    if (!text) return false;
    place.name = place.name.lexically_normal();
    const auto known = std::ranges::find(unit_.headers, place.name.string(), &Header::name);
    if (known == unit_.headers.end()) {
      unit_.headers.push_back({place.name, *text});
      scan(*text, place);
    } else if (known->text != *text) {
      obstacle_ = "its program includes two different headers named " + known->name;
    }
    return true;
  }

  Unit& unit_;
  std::vector<std::string> folders_;
  Definitions definitions_;
  std::set<std::string> given_;
  std::string obstacle_;
};

std::vector<std::string_view> textsOf(const Unit& unit) {
  std::vector<std::string_view> texts{unit.source, unit.options};
  for (const Header& header : unit.headers) texts.emplace_back(header.text);
  return texts;
}

// Vendors make built-in functions macros too, which are none of the kernel's business.
bool looksPredefined(const std::string& name) {
  constexpr std::string_view kChanging[] = {"__has_", "__is_",  "__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__",
                                            "__VA_",  "_Pragma"};
  if (std::ranges::any_of(kChanging, [&](std::string_view prefix) { return name.starts_with(prefix); })) return false;
  const auto lower = [](char character) { return character >= 'a' && character <= 'z'; };
  return name.starts_with('_') || name.starts_with("cl_") || (name[0] > '9' && std::ranges::none_of(name, lower));
}

// At the top of the source, under no condition, and nowhere revoked.
bool forbidsContraction(const Unit& unit) {
  const std::vector<std::string> off{"OPENCL", "FP_CONTRACT", "OFF"};
  for (const std::string_view text : textsOf(unit)) {
    const std::vector<std::string> names = namesIn(spliced(text));
    for (size_t i = 1; i < names.size(); ++i) {
      if (names[i - 1] == "FP_CONTRACT" && names[i] != "OFF") return false;
    }
  }
  int depth = 0;
  const std::string source = spliced(unit.source);
  for (const auto& [directive, rest] : directives(source.substr(0, source.find('{')))) {
    if (directive == "include") return false;
    depth += directive.starts_with("if") - (directive == "endif");
    if (depth == 0 && directive == "pragma" && namesIn(rest) == off) return true;
  }
  return false;
}

bool isMarkedForFastMaths(const Unit& unit) {
  constexpr size_t kHeaderWords = 5;
  const uint32_t rearranging =
      spv::FPFastMathModeFastMask | spv::FPFastMathModeAllowRecipMask | spv::FPFastMathModeAllowReassocINTELMask;
  std::vector<uint32_t> words(unit.il.size() / sizeof(uint32_t));
  std::copy_n(unit.il.data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
  for (size_t at = kHeaderWords; at + 3 < words.size(); at += std::max(words[at] >> spv::WordCountShift, 1U)) {
    const bool is_mark =
        (words[at] & spv::OpCodeMask) == spv::OpDecorate && words[at + 2] == spv::DecorationFPFastMathMode;
    if (is_mark && (words[at + 3] & rearranging) != 0) return true;
  }
  return false;
}

}  // namespace

std::string addHeadersFromDisk(Unit& unit) { return HeaderSearch(unit).run(); }

std::set<std::string> macrosOfInterest(const Unit& unit) {
  std::set<std::string> names{"__OPENCL_C_VERSION__"};
  std::set<std::string> own;
  for (const std::string_view text : textsOf(unit)) {
    for (const auto& [directive, rest] : directives(text)) {
      if (directive == "define") own.insert(splitName(rest).first);
      if (!directive.starts_with("if") && !directive.starts_with("elif")) continue;
      for (const std::string& name : namesIn(rest)) {
        if (looksPredefined(name)) names.insert(name);
      }
    }
    for (const char* value : {"__OPENCL_VERSION__", "__IMAGE_SUPPORT__", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE"}) {
      if (text.find(value) != std::string_view::npos) names.insert(value);
    }
  }
  // What the source defines for itself is a setting or a guard, unless it has a name that belongs to the vendor.
  std::erase_if(names, [&](const std::string& name) {
    return own.contains(name) && !name.starts_with("__") && !name.starts_with("cl_") && !name.starts_with("FP_");
  });
  for (const auto& [name, value] : definitionsIn(unit.options)) names.erase(name);
  for (const std::string& name : optionValues(unit.options, "-U")) names.erase(name);
  return names;
}

bool maySeeGroups(const Program& program) {
  const auto mentions_groups = [](std::string_view source) {
    const std::string text = spliced(source);
    return std::ranges::any_of(std::array{"local", "group", "barrier"},
                               [&](const char* word) { return text.find(word) != std::string::npos; });
  };
  return std::ranges::any_of(program.units, [&](const Unit& unit) {
    return !unit.il.empty() || std::ranges::any_of(textsOf(unit), mentions_groups);
  });
}

bool forbidsContraction(const Program& program) {
  return std::ranges::all_of(program.units, [](const Unit& unit) { return forbidsContraction(unit); });
}

bool isMarkedForFastMaths(const Program& program) {
  return std::ranges::any_of(program.units, [](const Unit& unit) { return isMarkedForFastMaths(unit); });
}

}  // namespace plumbcl::capture
