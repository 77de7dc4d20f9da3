#include "tests/math/evaluate.h"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/kernel.h"

namespace plumbcl::test {
namespace {

std::string kernelSource(const Format& format, const std::vector<Evaluation>& evaluations,
                         const std::string& declarations) {
  std::ostringstream source;
  source << "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
         << "typedef " << format.name << " T;\n"
         << "typedef " << (format == kDouble ? "double" : "float") << " Wide;\n"
         << declarations << "\nkernel void k(global double* out, global const double* in) {\n"
         << "  size_t at = get_global_id(0);\n";
  for (const Evaluation& evaluation : evaluations) {
    source << "  {\n    T x = (Wide)in[4 * at], y = (Wide)in[4 * at + 1], z = (Wide)in[4 * at + 2], t;\n"
           << "    int n = in[4 * at + 3], i;\n"
           << "    out[at] = (" << evaluation.expression << ");\n"
           << "    at += get_global_size(0);\n  }\n";
  }
  source << "}\n";
  return source.str();
}

}  // namespace

Results evaluate(const Format& format, const std::vector<Evaluation>& evaluations, const std::string& options,
                 const std::string& declarations) {
  std::vector<Arguments> arguments;
  for (const Evaluation& evaluation : evaluations) {
    arguments.insert(arguments.end(), evaluation.arguments.begin(), evaluation.arguments.end());
  }
  const size_t count = evaluations.front().arguments.size();
  const Buffer<Arguments> in(arguments);
  const Buffer<double> out(arguments.size());
  Program(kernelSource(format, evaluations, declarations), options).kernel().run({.global = count}, out, in);

  const std::vector<double> flat = out.read();
  Results results;
  for (size_t first = 0; first < flat.size(); first += count) {
    results.emplace_back(flat.data() + first, flat.data() + first + count);
  }
  return results;
}

void expectIdentical(const std::vector<Evaluation>& evaluations, const Results& actual, const Results& expected) {
  for (size_t i = 0; i < evaluations.size(); ++i) {
    const auto [got, wanted] = std::ranges::mismatch(actual[i], expected[i], identical);
    if (got == actual[i].end()) continue;
    ADD_FAILURE() << evaluations[i].expression << " with " << evaluations[i].arguments[got - actual[i].begin()]
                  << " is " << std::hexfloat << *got << ", not " << *wanted;
  }
}

}  // namespace plumbcl::test
