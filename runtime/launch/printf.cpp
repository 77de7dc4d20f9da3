#include "runtime/launch/printf.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>

#include "kernel-lib/abi/assertion.h"
#include "kernel-lib/abi/printf.h"
#include "runtime/checker/sink.h"
#include "runtime/device.h"
#include "runtime/log.h"

namespace plumbcl::runtime {
namespace {

constexpr std::string_view kDigits = "0123456789";

template <typename T>
T load(const std::byte* bytes, size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, bytes, std::min(size, sizeof value));
  return value;
}

struct Argument : PlumbPrintArgument {
  const std::byte* data;

  uint64_t bits(unsigned index) const { return load<uint64_t>(data + index * element_bytes, element_bytes); }

  double real(unsigned index) const {
    const std::byte* element = data + index * element_bytes;
    if (element_bytes == sizeof(cl_half)) return cl_half_to_float(load<cl_half>(element));
    return element_bytes == sizeof(float) ? load<float>(element) : load<double>(element);
  }
};

// Why a conversion cannot be made.
struct Mismatch {
  const char* reason;
};

void expect(bool condition, const char* reason) {
  if (!condition) throw Mismatch{reason};
}

// %[flags][width][.precision][vN][length]letter
struct Conversion {
  std::string flags;
  int width = 0;
  // Negative when there is none.
  int precision = -1;
  unsigned elements = 1;
  // Of an integer, by the length modifier.
  unsigned bytes = sizeof(int);
  char letter = 0;
};

// The host's locale may have a decimal comma.
class ClassicLocale {
 public:
  ClassicLocale() : before_(uselocale(classic())) {}
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale() { uselocale(before_); }

 private:
  static locale_t classic() {
    static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t before_;
};

class Formatter {
 public:
  Formatter(std::string_view format, const void* arguments)
      : rest_(format), next_(static_cast<const std::byte*>(arguments)) {}

  Printed run() {
    const ClassicLocale locale;
    while (!rest_.empty()) {
      out_.text += take(rest_.find('%'));
      const std::string_view start = rest_;
      if (skip("%%")) {
        out_.text += '%';
      } else if (skip("%")) {
        try {
          convert(parseConversion());
        } catch (const Mismatch& mismatch) {
          const std::string_view written = start.substr(0, start.size() - rest_.size());
          out_.text += written;
          if (out_.problem.empty()) out_.problem = "'" + std::string(written) + "' " + mismatch.reason;
        }
      }
    }
    return std::move(out_);
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }

  Argument nextArgument() {
    const Argument argument{load<PlumbPrintArgument>(next_), next_ + sizeof(PlumbPrintArgument)};
    expect(argument.kind != kPlumbPrintEnd, "has no argument");
    next_ = argument.data + (argument.element_bytes * argument.elements + 7) / 8 * 8;
    return argument;
  }

  // It saturates, and is 0 when there are no digits.
  int parseNumber() {
    if (skip("*")) {
      const Argument argument = nextArgument();
      expect(argument.kind == kPlumbPrintInteger && argument.elements == 1, "needs an int for its *");
      return std::max(static_cast<int>(argument.bits(0)), -INT32_MAX);
    }
    const std::string_view digits = take(rest_.find_first_not_of(kDigits));
    int number = digits.empty() ? 0 : INT32_MAX;
    std::from_chars(digits.begin(), digits.end(), number);
    return number;
  }

  Conversion parseConversion() {
    // The last two are from OpenCL 3.1, and `ll` from C: GPUs take them.
    constexpr std::pair<std::string_view, unsigned> kLengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8},
                                                                  {"l", 8},  {"z", 8},  {"t", 8}};
    Conversion conversion{.flags = std::string(take(rest_.find_first_not_of("-+ #0")))};
    conversion.width = parseNumber();
    if (skip(".")) conversion.precision = parseNumber();
    if (skip("v")) conversion.elements = parseNumber();
    const auto* length = std::ranges::find_if(kLengths, [&](const auto& entry) { return skip(entry.first); });
    if (length != std::end(kLengths)) conversion.bytes = length->second;
    expect(!rest_.empty(), "is incomplete");
    conversion.letter = take(1)[0];
    return conversion;
  }

  void convert(const Conversion& conversion) {
    expect(std::string_view("diouxXfFeEgGaAcsp").find(conversion.letter) != std::string_view::npos, "is no conversion");
    const Argument argument = nextArgument();
    expect(argument.elements == conversion.elements, "and its argument have different numbers of elements");
    const size_t asked = std::max(std::abs(conversion.width), conversion.letter == 's' ? 0 : conversion.precision);
    expect(out_.text.size() + asked * conversion.elements <= Device::kPrintfBufferBytes,
           "asks for more than CL_DEVICE_PRINTF_BUFFER_SIZE");
    for (unsigned index = 0; index < argument.elements; ++index) {
      if (index > 0) out_.text += ',';
      convertElement(conversion, argument, index);
    }
  }

  void convertElement(const Conversion& conversion, const Argument& argument, unsigned index) {
    const bool is_float = argument.kind == kPlumbPrintFloat;
    const uint64_t bits = argument.bits(index);
    // What is narrower than the conversion is extended as the conversion would have it; what is wider is cut.
    const unsigned unused_bits = 64 - 8 * std::min<unsigned>(conversion.bytes, argument.element_bytes);
    switch (conversion.letter) {
      case 'd':
      case 'i':
        expect(!is_float, "needs an integer");
        return append(conversion, "l", static_cast<int64_t>(bits << unused_bits) >> unused_bits);
      case 'o':
      case 'u':
      case 'x':
      case 'X':
        expect(!is_float, "needs an integer");
        return append(conversion, "l", bits << unused_bits >> unused_bits);
      case 'c': expect(!is_float, "needs an integer"); return append(conversion, "", static_cast<int>(bits));
      case 's':
        expect(argument.kind == kPlumbPrintString || argument.kind == kPlumbPrintPointer, "needs a string");
        return append(conversion, "", bits != 0 ? reinterpret_cast<const char*>(bits) : "(null)");
      case 'p': expect(!is_float, "needs a pointer"); return append(conversion, "", reinterpret_cast<void*>(bits));
      default: {
        expect(is_float, "needs a floating-point value");
        // A NaN's sign depends on the instructions that made it.
        const double value = argument.real(index);
        return append(conversion, "", std::isnan(value) ? std::fabs(value) : value);
      }
    }
  }

  template <typename Value>
  void append(const Conversion& conversion, const char* length, Value value) {
    const std::string format = '%' + conversion.flags + "*.*" + length + conversion.letter;
    char* text = nullptr;
    const int size = asprintf(&text, format.c_str(), conversion.width, conversion.precision, value);
    expect(size >= 0, "needs more memory than there is");
    const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
    out_.text.append(text, size);
  }

  std::string_view rest_;
  const std::byte* next_;
  Printed out_;
};

}  // namespace

Printed formatPrintf(std::string_view format, const void* arguments) { return Formatter(format, arguments).run(); }

int kernelPrintf(const PlumbLaunch*, const char* format, const void* arguments) noexcept {
  try {
    std::string_view text = format != nullptr ? format : "";
    const bool is_assertion = text.starts_with(PLUMB_ASSERTION_MARK);
    if (is_assertion) text.remove_prefix(std::strlen(PLUMB_ASSERTION_MARK));
    const Printed printed = formatPrintf(text, arguments);
    const bool written =
        std::fwrite(printed.text.data(), 1, printed.text.size(), is_assertion ? stderr : stdout) == printed.text.size();
    // The kernel may never end.
    if (hasPassed(Milestone::Context)) flushPrintf();
    if (!printed.problem.empty()) log(LogLevel::Error, "in a kernel's printf, " + printed.problem);
    return written && printed.problem.empty() ? 0 : -1;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

void flushPrintf() { std::fflush(stdout); }

}  // namespace plumbcl::runtime
