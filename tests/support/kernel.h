// Building and running kernels in the shared session.
//
//   const Buffer<int> out(64);
//   const Report report = Program(source, kReference).kernel("k").run({.global = 64, .local = 8}, out, 3, Local{32});
//   EXPECT_EQ(out.read(), expected);
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tests/support/buffer.h"
#include "tests/support/report.h"
#include "tests/support/session.h"

namespace plumbcl::test {

// Build options. They begin with a space, so that they can be added to others.
inline const std::string kReference = " -plumbcl-reference";
inline const std::string kGeneric = " -plumbcl-generic";
inline const std::string kCheckShapes = " -plumbcl-check-shapes";
inline const std::string kSse4 = " -plumbcl-isa=sse4";
inline const std::string kMimicAvx512 = " -plumbcl-mimic-avx512";
inline std::string atWidth(unsigned width) { return " -plumbcl-width=" + std::to_string(width); }
inline std::string without(const std::string& passes) { return " -plumbcl-disable=" + passes; }

// One size for each dimension: 64, or {3, 5, 2}.
struct Sizes : std::vector<size_t> {
  Sizes() = default;
  Sizes(size_t size) : vector{size} {}
  Sizes(std::initializer_list<size_t> sizes) : vector(sizes) {}
  Sizes(std::vector<size_t> sizes) : vector(std::move(sizes)) {}

  size_t product() const;
  const size_t* dataOrNull() const { return empty() ? nullptr : data(); }
};

struct Shape {
  Sizes global;
  // Empty leaves it to the driver.
  Sizes local;
  Sizes offset;
};

// A local argument.
struct Local {
  size_t bytes;
};

class Kernel {
 public:
  Kernel(cl_program program, const std::string& name);

  cl_kernel get() const { return kernel_; }

  // Takes a Buffer, a Local, or any value by its bytes.
  template <typename T>
  void set(cl_uint index, const T& argument) const {
    if constexpr (std::is_base_of_v<RawBuffer, T>) {
      set(index, argument.get());
    } else if constexpr (std::is_same_v<T, Local>) {
      check(clSetKernelArg(kernel_, index, argument.bytes, nullptr), "clSetKernelArg");
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      check(clSetKernelArg(kernel_, index, sizeof argument, &argument), "clSetKernelArg");
    }
  }

  // Sets the first arguments, launches and waits. A fallback to the reference executor is a failure.
  template <typename... Arguments>
  Report run(const Shape& shape, const Arguments&... arguments) const {
    [[maybe_unused]] cl_uint index = 0;
    (set(index++, arguments), ...);
    return launchAndWait(shape);
  }

  // Only enqueues, with the arguments as they are, and returns the driver's code.
  cl_int enqueue(const Shape& shape, cl_event* event = nullptr) const;

  // Compiles without launching. A fallback is a failure here too.
  Report report(const Sizes& local = {}) const;

 private:
  Report launchAndWait(const Shape& shape) const;

  OwnedKernel kernel_;
};

class Program {
 public:
  // Builds it. The Error of a failed build has the log in its message.
  explicit Program(std::string_view source, const std::string& options = "");

  cl_program get() const { return program_; }
  std::string log() const;
  Kernel kernel(const std::string& name = "k") const { return {program_, name}; }

 private:
  OwnedProgram program_;
};

// Not built yet.
OwnedProgram createProgram(std::string_view source);
std::string buildLog(cl_program program);

// The log of a build that must fail with CL_BUILD_PROGRAM_FAILURE.
std::string buildFailure(std::string_view source, const std::string& options = "");

}  // namespace plumbcl::test
