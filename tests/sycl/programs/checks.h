// What the SYCL programs share. Each check prints "ok NAME" or "FAILED NAME: why", for test_sycl.py to read.
#pragma once

#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <sstream>

inline sycl::queue& queue() {
  static sycl::queue instance(sycl::cpu_selector_v, sycl::property::queue::in_order());
  return instance;
}

// Zeroed shared memory.
template <typename T>
class Shared {
 public:
  explicit Shared(size_t count) : data_(sycl::malloc_shared<T>(count, queue())) { std::fill_n(data_, count, T()); }
  template <typename Generate>
  Shared(size_t count, Generate generate) : Shared(count) {
    for (size_t i = 0; i < count; ++i) data_[i] = generate(i);
  }
  Shared(const Shared&) = delete;
  ~Shared() { sycl::free(data_, queue()); }

  T* get() const { return data_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  T* data_;
};

inline void expectNear(double found, double wanted, double tolerance, const std::string& what) {
  if (std::abs(found - wanted) <= tolerance * std::max(1.0, std::abs(wanted))) return;
  std::ostringstream message;
  message.precision(12);
  message << what << " is " << found << ", not " << wanted;
  throw std::runtime_error(message.str());
}

inline void expect(double found, double wanted, const std::string& what) { expectNear(found, wanted, 0, what); }

// Waits for the queue first.
template <typename Values, typename Model>
void expectEach(const Values& values, size_t count, Model model, const std::string& what = "element") {
  queue().wait_and_throw();
  for (size_t i = 0; i < count; ++i) expect(values[i], model(i), what + " " + std::to_string(i));
}

struct Check {
  const char* name;
  void (*run)();
};

// Runs those named on the command line, or else all.
inline int runChecks(int argc, char** argv, std::initializer_list<Check> checks) {
  std::printf("platform %s\n", queue().get_device().get_platform().get_info<sycl::info::platform::name>().c_str());
  int failures = 0;
  for (const Check& check : checks) {
    if (argc > 1 && std::find(argv + 1, argv + argc, std::string(check.name)) == argv + argc) continue;
    try {
      check.run();
      std::printf("ok %s\n", check.name);
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", check.name, error.what());
      ++failures;
    }
    std::fflush(stdout);
  }
  return failures != 0;
}

#define CHECK(function) \
  Check { #function, function }
