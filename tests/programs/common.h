// What this suite's files share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/kernel.h"
#include "tests/support/system.h"

namespace plumbcl::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A kernel `k` that stores an expression.
inline std::string storing(const std::string& expression) {
  return "kernel void k(global int* out) { out[get_global_id(0)] = " + expression + "; }\n";
}

// What one work-item of such a kernel stores.
inline cl_int resultOf(cl_program program) {
  const Buffer<cl_int> out(1);
  Kernel(program, "k").run({.global = 1}, out);
  return out.read()[0];
}

inline cl_int build(cl_program program, const std::string& options = "") {
  return clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
}

inline OwnedProgram compiled(const std::string& source, const std::string& options = "") {
  OwnedProgram program = createProgram(source);
  check(clCompileProgram(program, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr), "compiling");
  return program;
}

struct Made {
  OwnedProgram program;
  cl_int code = CL_SUCCESS;
};

inline Made link(const std::vector<cl_program>& inputs, const std::string& options = "") {
  Made made;
  made.program = OwnedProgram(clLinkProgram(session().context, 0, nullptr, options.c_str(), inputs.size(),
                                            inputs.data(), nullptr, nullptr, &made.code));
  return made;
}

template <typename T>
T buildInfo(cl_program program, cl_program_build_info name) {
  return info<T>(clGetProgramBuildInfo, program, session().device, name);
}

// For tests that hold on both executors. The parameter is a build option.
class OnBothExecutors : public testing::TestWithParam<std::string> {};

#define PLUMBCL_ON_BOTH_EXECUTORS(Suite)                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(std::string(), kReference), \
                           [](const auto& test) { return test.param.empty() ? "optimised" : "reference"; })

}  // namespace plumbcl::test
