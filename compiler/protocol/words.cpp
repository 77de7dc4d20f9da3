#include "compiler/protocol/words.h"

#include "compiler/protocol/options.h"

namespace plumbcl::protocol {
namespace {

constexpr std::string_view kSpace = " \t\n\r\v\f";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr size_t kNone = std::string_view::npos;

bool isSpace(char c) { return kSpace.find(c) != kNone; }

// The length of the character literal that `text` starts with, or 0.
size_t characterLiteral(std::string_view text) {
  const size_t close = text.find('\'', text.starts_with("'\\") ? 3 : 2);
  return close != kNone && (close == 2 || (text[1] == '\\' && close <= 5)) ? close + 1 : 0;
}

class Splitter {
 public:
  explicit Splitter(std::string_view text)
      : rest_(text),
        last_escaped_quote_(placeOf(text, text.rfind("\\\""))),
        last_closer_(placeOf(text, text.find_last_of(")}"))) {}

  std::vector<std::string> split() {
    std::vector<std::string> words;
    for (size_t start = 0; (start = rest_.find_first_not_of(kSpace)) != kNone;) {
      rest_.remove_prefix(start);
      in_macro_ = rest_.starts_with("-D") || (!words.empty() && words.back() == "-D");
      words.push_back(nextWord());
    }
    return words;
  }

 private:
  static const char* placeOf(std::string_view text, size_t found) { return text.data() + (found == kNone ? 0 : found); }

  std::string nextWord() {
    word_.clear();
    open_brackets_ = 0;
    in_string_ = false;
    while (!rest_.empty() && (!isSpace(rest_[0]) || holdsTogether())) {
      if (rest_[0] == '"') {
        takeDoubleQuoted();
      } else if (rest_[0] == '\'' && !in_string_) {
        takeSingleQuoted();
      } else {
        takeCharacter();
      }
    }
    return word_;
  }

  bool holdsTogether() const {
    if (in_string_) return rest_.data() < last_escaped_quote_;
    return in_macro_ && open_brackets_ > 0 && rest_.data() < last_closer_;
  }

  void skipEscape() {
    const bool escapes = rest_.size() > 1 && rest_[0] == '\\' && std::string_view("\"\\' ").find(rest_[1]) != kNone;
    if (escapes) rest_.remove_prefix(1);
  }

  void takeCharacter() {
    skipEscape();
    const char c = rest_[0];
    if (c == '"') in_string_ = !in_string_;
    if (!in_string_) open_brackets_ += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
    take(1);
  }

  void takeDoubleQuoted() {
    rest_.remove_prefix(1);
    while (!rest_.empty() && rest_[0] != '"') {
      // What is quoted opens no string or bracket that would hold the words after it together.
      skipEscape();
      take(1);
    }
    if (rest_.empty()) throw InvalidOptions("the options have a double quote that is not closed");
    rest_.remove_prefix(1);
  }

  void takeSingleQuoted() {
    if (const size_t length = in_macro_ && !word_.empty() ? characterLiteral(rest_) : 0) return take(length);
    const size_t close = rest_.find('\'', 1);
    // Elsewhere in a path it is an apostrophe.
    const bool may_open = word_.empty() || word_ == "-I" || word_ == "-D" || word_.ends_with('=');
    if (close == kNone || !may_open) return take(1);
    word_ += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
  }

  void take(size_t count) {
    word_ += rest_.substr(0, count);
    rest_.remove_prefix(count);
  }

  std::string_view rest_;
  // At the start of the text when it has none.
  const char* last_escaped_quote_;
  const char* last_closer_;
  std::string word_;
  bool in_macro_ = false;
  bool in_string_ = false;
  int open_brackets_ = 0;
};

}  // namespace

std::vector<std::string> splitWords(std::string_view text) {
  // Options are sometimes read from a file.
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return Splitter(text).split();
}

}  // namespace plumbcl::protocol
