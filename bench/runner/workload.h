// How a benchmark is declared: its buffers, its launches, and the answer that the host expects.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace plumbcl::bench {

// A buffer's initial contents, which the host model reads, and its place in the workload.
template <class T>
struct Buffer : std::span<T> {
  size_t index;
};

// A local memory argument.
struct Local {
  size_t bytes;
};

// An empty local range leaves the choice to the driver.
using Range = std::vector<size_t>;

// An element is right when it is within `error * max(1, |expected|) + absolute`.
struct Tolerance {
  double error = 0;
  double absolute = 0;
  // The share of elements that may be anything, where one rounding can send a work-item down another branch.
  double outliers = 0;
};

// The most that `count` roundings of values no larger than `magnitude` can add up to. One ULP is two roundings.
template <class Real = float>
constexpr Tolerance roundings(double count, double magnitude = 1) {
  return {count * magnitude * std::numeric_limits<Real>::epsilon() / 2};
}

// For Workload::performs(): a division or root, and an elementary function in single precision.
inline constexpr double kDivision = 8;
inline constexpr double kFunction = 16;

constexpr size_t roundUp(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

class Workload {
 public:
  struct Memory {
    std::vector<std::byte> initial;
    bool updated = false;
    // Of an image; zero for a buffer.
    size_t image_width = 0;
    size_t channel_bytes = 0;
    // Given the contents after a run, says what is wrong with them, or nothing.
    std::function<std::string(std::span<std::byte>)> check;
  };

  struct Argument {
    enum class Kind { kValue, kMemory, kLocal };

    template <class T>
    Argument(const T& scalar) : kind(Kind::kValue), number(sizeof(T)), value(sizeof(T)) {
      static_assert(std::is_trivially_copyable_v<T>);
      std::memcpy(value.data(), &scalar, sizeof(T));
    }
    template <class T>
    Argument(const Buffer<T>& buffer) : kind(Kind::kMemory), number(buffer.index) {}
    Argument(Local local) : kind(Kind::kLocal), number(local.bytes) {}

    Kind kind;
    size_t number;  // An index into memories(), or a size in bytes.
    std::vector<std::byte> value;
  };

  struct Launch {
    Range global;
    Range local;
    std::vector<Argument> arguments;
  };

  // `source` defines the kernel `name`. A small workload is for checking answers only.
  Workload(std::string name, std::string source, bool small);

  int size(int full, int small) const { return small_ ? small : full; }

  // Uniform in [low, high), and the same in every run.
  double random(double low, double high);

  template <class T>
  Buffer<T> filled(size_t count, T value) {
    const std::span<T> elements = as<T>(allocate(count * sizeof(T)));
    std::fill(elements.begin(), elements.end(), value);
    return {elements, memories_.size() - 1};
  }

  // Random values in [low, high).
  template <class T>
  Buffer<T> input(size_t count, double low, double high) {
    const Buffer<T> buffer = filled<T>(count, 0);
    for (T& element : buffer) element = static_cast<T>(random(low, high));
    return buffer;
  }

  // Starts out as a value that is no likely answer.
  template <class T>
  Buffer<T> output(size_t count) {
    return filled<T>(count, static_cast<T>(-77777));
  }

  // Marks a buffer that the kernel both reads and writes. It is restored before each run, off the clock.
  template <class T>
  Buffer<T> updated(Buffer<T> buffer) {
    memories_[buffer.index].updated = true;
    return buffer;
  }

  // Makes it a 2D image of normalized bytes or of floats, four to a pixel.
  template <class T>
    requires std::is_same_v<T, uint8_t> || std::is_same_v<T, float>
  Buffer<T> rgbaImage(size_t width, Buffer<T> buffer) {
    memories_[buffer.index].image_width = width;
    memories_[buffer.index].channel_bytes = sizeof(T);
    return buffer;
  }

  // A run is all the launches, in order.
  void launch(Range global, Range local, std::initializer_list<Argument> arguments);

  // The arithmetic that a run cannot do without, in lanes of 32 bits. README.md says how to count it.
  void performs(double operations) { operations_ += operations; }

  // These return what `buffer` must hold after a run, for the host model to write. It starts as the initial contents.
  template <class T>
  std::span<T> expect(Buffer<T> buffer) {
    return expect<T>(buffer, [](std::span<T> actual, std::span<T> expected) { return compare(actual, expected); });
  }
  template <class T>
  std::span<T> expectInAnyOrder(Buffer<T> buffer) {
    return expect<T>(buffer, [](std::span<T> actual, std::span<T> expected) {
      std::sort(actual.begin(), actual.end());
      std::sort(expected.begin(), expected.end());
      return compare(actual, expected);
    });
  }
  template <class T>
  std::span<double> expect(Buffer<T> buffer, Tolerance tolerance) {
    return expect<double>(buffer, [tolerance](std::span<T> actual, std::span<double> expected) {
      return compare(actual, expected, tolerance.outliers, [&](double got, double want) {
        return std::abs(got - want) <= tolerance.error * std::max(1.0, std::abs(want)) + tolerance.absolute;
      });
    });
  }

  const std::string& name() const { return name_; }
  const std::string& source() const { return source_; }
  const std::vector<Memory>& memories() const { return memories_; }
  const std::vector<Launch>& launches() const { return launches_; }
  double operations() const { return operations_; }

 private:
  template <class T>
  static std::span<T> as(std::span<std::byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  template <class Expected, class T, class Comparison>
  std::span<Expected> expect(Buffer<T> buffer, Comparison comparison) {
    const auto expected = std::make_shared<std::vector<Expected>>(buffer.begin(), buffer.end());
    memories_[buffer.index].check = [=](std::span<std::byte> actual) { return comparison(as<T>(actual), *expected); };
    return *expected;
  }

  template <class T, class Expected, class Equal = std::equal_to<>>
  static std::string compare(std::span<T> actual, std::span<Expected> expected, double outliers = 0, Equal equal = {}) {
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < actual.size(); ++i) {
      if (!equal(actual[i], expected[i]) && wrong++ == 0) first = i;
    }
    if (wrong <= outliers * actual.size()) return {};
    return describeMismatch(wrong, actual.size(), first, actual[first], expected[first]);
  }

  static std::string describeMismatch(size_t wrong, size_t total, size_t first, long double got, long double want);
  std::span<std::byte> allocate(size_t bytes);

  std::string name_;
  std::string source_;
  bool small_;
  double operations_ = 0;
  uint64_t random_state_ = 1;
  std::vector<Memory> memories_;
  std::vector<Launch> launches_;
};

struct Benchmark {
  const char* family;
  const char* name;
  void (*declare)(Workload&);
};

// Everything declared with BENCHMARK.
std::vector<Benchmark>& benchmarks();

// Declares the benchmark whose kernel is `name` in kernels/name.cl. The body describes it to the Workload `w`.
#define BENCHMARK(family, name)                                                                   \
  void declare_##name(Workload&);                                                                 \
  const bool name##_is_listed = (benchmarks().push_back({#family, #name, declare_##name}), true); \
  void declare_##name(Workload& w)

}  // namespace plumbcl::bench
