#include "compiler/lower/mangling.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Takes <length><characters> from the front of `text`.
std::optional<StringRef> takeName(StringRef& text) {
  size_t length = 0;
  if (text.consumeInteger(10, length) || length > text.size()) return std::nullopt;
  const StringRef name = text.take_front(length);
  text = text.drop_front(length);
  return name;
}

class TypeReader {
 public:
  explicit TypeReader(StringRef text) : text_(text) {}

  bool done() const { return text_.empty(); }

  std::optional<Parameter> read() {
    if (text_.consume_front("S")) return readSubstitution();
    if (text_.consume_front("P")) return readPointer();
    if (text_.consume_front("Dv")) return readVector();
    if (text_.consume_front("U7_Atomic")) return readAtomic();
    if (text_.consume_front("Dh")) return Parameter{"Dh"};
    if (text_.empty()) return std::nullopt;
    if (isLower(text_.front())) return Parameter{std::exchange(text_, text_.drop_front()).take_front()};
    const std::optional<StringRef> name = takeName(text_);
    if (!name) return std::nullopt;
    return remember({*name});
  }

 private:
  Parameter remember(const Parameter& type) { return substitutions_.emplace_back(type); }

  // S_ is the first type remembered, S0_ the second.
  std::optional<Parameter> readSubstitution() {
    const auto [digits, rest] = text_.split('_');
    text_ = rest;
    size_t index = 0;
    if (!digits.empty() && digits.getAsInteger(36, index)) return std::nullopt;
    if (!digits.empty()) ++index;
    if (index >= substitutions_.size()) return std::nullopt;
    return substitutions_[index];
  }

  std::optional<Parameter> readPointer() {
    unsigned address_space = 0;
    if (text_.consume_front("U3AS")) {
      if (text_.empty() || !isDigit(text_.front())) return std::nullopt;
      address_space = text_.front() - '0';
      text_ = text_.drop_front();
    }
    text_ = text_.ltrim("rVK");
    std::optional<Parameter> type = read();
    if (!type || type->is_pointer) return std::nullopt;
    // The qualified type counts even when it is private, which is written as nothing.
    remember(*type);
    type->is_pointer = true;
    type->address_space = address_space;
    return remember(*type);
  }

  std::optional<Parameter> readVector() {
    unsigned lanes = 0;
    if (text_.consumeInteger(10, lanes) || !text_.consume_front("_")) return std::nullopt;
    std::optional<Parameter> type = read();
    if (!type) return std::nullopt;
    type->lanes = lanes;
    return remember(*type);
  }

  std::optional<Parameter> readAtomic() {
    std::optional<Parameter> type = read();
    if (!type) return std::nullopt;
    type->is_atomic = true;
    return remember(*type);
  }

  StringRef text_;
  SmallVector<Parameter, 8> substitutions_;
};

}  // namespace

StringRef unmangledName(StringRef symbol) {
  StringRef rest = symbol;
  return rest.consume_front("_Z") ? takeName(rest).value_or(symbol) : symbol;
}

std::optional<Parameters> parametersOf(StringRef symbol) {
  if (!symbol.consume_front("_Z") || !takeName(symbol)) return std::nullopt;
  Parameters parameters;
  for (TypeReader reader(symbol); !reader.done();) {
    const std::optional<Parameter> parameter = reader.read();
    if (!parameter) return std::nullopt;
    parameters.push_back(*parameter);
  }
  return parameters;
}

}  // namespace plumbcl::compiler
