// Each file in kernels/ is a shape of kernel that an OpenCL driver has got wrong. docs/testing.md gives their format.
#include <gtest/gtest.h>

#include <climits>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <numeric>
#include <set>
#include <sstream>

#include "tests/cases/variants.h"

namespace plumbcl::test {
namespace {

constexpr size_t kInts = 4096;

std::set<std::string> caseNames() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(PLUMBCL_CASES_DIR)) names.insert(entry.path().stem());
  return names;
}

// The rest of the line that begins "// KEY:".
std::string header(const std::string& source, const std::string& key) {
  const std::string start = "\n// " + key + ":";
  const size_t line = source.find(start);
  if (line == std::string::npos) return "";
  const size_t value = line + start.size();
  return source.substr(value, source.find('\n', value) - value);
}

template <typename T>
std::vector<T> numbers(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<T>(words), {}};
}

class Case : public testing::TestWithParam<std::tuple<std::string, Variant>> {};

TEST_P(Case, GivesTheExpectedValues) {
  const auto& [name, variant] = GetParam();
  std::ifstream file(PLUMBCL_CASES_DIR "/" + name + ".cl");
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const std::vector<int> expected = numbers<int>(header(source, "expect"));
  ASSERT_FALSE(expected.empty());

  std::vector<int> counting(kInts);
  std::iota(counting.begin(), counting.end(), 0);
  const Buffer<int> in(counting, Guard::After);
  const Buffer<int> out(kInts, Guard::After);
  const Shape shape{numbers<size_t>(header(source, "global")), numbers<size_t>(header(source, "local")),
                    numbers<size_t>(header(source, "offset"))};
  const Report report = Program(source, header(source, "options") + variant.options).kernel("test").run(shape, out, in);

  std::vector<int> leading = out.read();
  leading.resize(expected.size());
  EXPECT_EQ(leading, expected);
  EXPECT_EQ(report.executor, variant.options == kReference ? "reference" : "optimised");
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::Combine(testing::ValuesIn(caseNames()), testing::ValuesIn(everyVariant())),
                         [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param).name; });

class Widening : public testing::TestWithParam<Variant> {};

TEST_P(Widening, ComesBeforeTheMultiplication) {
  const Program program(R"(
    kernel void k(global long* out, global const int* in, int x) {
      size_t i = get_global_id(0);
      out[2 * i] = (long)x * 100;
      out[2 * i + 1] = (long)in[i] * 100;
    })",
                        GetParam().options);
  constexpr size_t kItems = 37;
  const Buffer<cl_long> out(2 * kItems, Guard::After);
  const Buffer<int> in(std::vector(kItems, INT_MAX), Guard::After);
  program.kernel().run({.global = kItems, .local = kItems}, out, in, INT_MAX);
  EXPECT_EQ(out.read(), std::vector<cl_long>(2 * kItems, 214748364700));
}

INSTANTIATE_TEST_SUITE_P(, Widening, testing::ValuesIn(everyVariant()), testing::PrintToStringParamName());

}  // namespace
}  // namespace plumbcl::test
