#include "tests/support/test_kernel.h"

#include <random>

namespace plumbcl::test {

Outcome TestKernel::runOptimized(const Shape& shape, const std::string& tuning) const {
  Outcome outcome = run(shape, tuning);
  if (outcome.executor != "optimised") throw Error(CL_INVALID_OPERATION, "the options select the reference executor");
  return outcome;
}

Outcome TestKernel::run(const Shape& shape, const std::string& more_options) const {
  const Kernel kernel = Program(source_, options_ + " " + more_options).kernel();
  std::vector<cl_int> inputs(shape.global.product() * ints_per_item_);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): both executors need the same input.
  for (cl_int& input : inputs) input = static_cast<cl_int>(random() % 1000);
  const Buffer<cl_int> out(inputs.size(), Guard::After);
  const Buffer<cl_int> in(inputs, Guard::After);
  if (info<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS) > 1) kernel.set(1, in);
  return {kernel.run(shape, out), out.read()};
}

}  // namespace plumbcl::test
