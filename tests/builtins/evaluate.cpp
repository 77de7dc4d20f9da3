#include "tests/builtins/evaluate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace plumbcl::test {
namespace {

// A three-component vector takes the room of four.
size_t stepOf(unsigned width) { return width == 3 ? 4 : width; }

std::string textOf(const Expression& expression) {
  return substitute(expression.text, expression.width == 1 ? "" : std::to_string(expression.width));
}

// Where each expression's results start in the output, and then its size.
std::vector<size_t> layOut(const std::vector<Expression>& expressions, size_t work_items) {
  std::vector<size_t> offsets = {0};
  for (const Expression& expression : expressions) {
    offsets.push_back(offsets.back() + work_items * stepOf(expression.result_width) * expression.result.bytes());
  }
  return offsets;
}

std::string kernelSource(const Scalar& type, const std::vector<Expression>& expressions,
                         const std::vector<size_t>& offsets) {
  std::map<unsigned, std::ostringstream> stores;
  for (size_t e = 0; e < expressions.size(); ++e) {
    const Expression& expression = expressions[e];
    stores[expression.width] << "((global " << expression.result.vector(expression.result_width) << "*)(out + "
                             << offsets[e] << "))[i] = " << textOf(expression) << ";\n";
  }
  std::ostringstream source;
  source << "kernel void k(global uchar* out, global const T* xs, global const T* ys, global const T* zs) {\n"
         << "const size_t i = get_global_id(0);\n";
  for (const auto& [width, statements] : stores) {
    source << "{\n";
    for (const char* name : {"x", "y", "z"}) {
      source << "const " << type.vector(width) << " " << name << " = {";
      for (unsigned c = 0; c < width; ++c) source << name << "s[i + " << c << "], ";
      source << "};\n";
    }
    source << statements.str() << "}\n";
  }
  return source.str() + "}\n";
}

Column components(const Expression& expression, const uint8_t* data, size_t work_items) {
  Column values = expression.result.unpack(data, work_items * stepOf(expression.result_width));
  if (expression.result_width != 3) return values;
  for (size_t i = 0; i < work_items * 3; ++i) values[i] = values[i / 3 * 4 + i % 3];
  values.resize(work_items * 3);
  return values;
}

std::string describe(const Operands& operands, size_t index) {
  std::ostringstream text;
  text << std::hexfloat << " with x = " << operands.at(0, index) << ", y = " << operands.at(1, index)
       << ", z = " << operands.at(2, index);
  return text.str();
}

void expectModel(const Operands& operands, const Check& check, const Column& scalars) {
  for (size_t i = 0; i < scalars.size(); ++i) {
    const std::optional<Number> exact = check.model(operands.at(0, i), operands.at(1, i), operands.at(2, i));
    if (!exact || isClose(check.result, scalars[i], *exact, check.ulps)) continue;
    FAIL() << check.text << describe(operands, i) << " gave " << std::hexfloat << check.result.decode(scalars[i])
           << ", not " << *exact;
  }
}

void expectSameAsScalars(const Operands& operands, const Expression& expression, const Column& vectors,
                         const Column& scalars) {
  for (size_t i = 0; i < vectors.size(); ++i) {
    const size_t index = i / expression.width + i % expression.width;
    if (index >= scalars.size() || expression.result.same(vectors[i], scalars[index])) continue;
    FAIL() << textOf(expression) << describe(operands, index) << " differs at width " << expression.width;
  }
}

}  // namespace

Program buildFor(const Scalar& type, const std::string& source, const std::string& options) {
  return Program("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source,
                 std::string("-cl-std=CL3.0 -DT=") + type.name + options);
}

std::string substitute(std::string text, const std::string& replacement) {
  for (size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at + replacement.size())) {
    text.replace(at, 1, replacement);
  }
  return text;
}

Operands::Operands(const Scalar& type) : type(type) {
  const size_t count = (fullRun() ? 16384 : 1536) + kWidest;
  for (unsigned operand = 0; operand < columns.size(); ++operand) columns.at(operand) = type.sample(count, operand);
  const Column edges = type.edges();
  for (size_t i = 0; i < edges.size() * edges.size(); ++i) {
    columns[0][i] = edges[i % edges.size()];
    columns[1][i] = edges[i / edges.size()];
    columns[2][i] = edges[(i + 7 * (i / edges.size())) % edges.size()];
  }
}

std::vector<Column> evaluate(const Operands& operands, const std::vector<Expression>& expressions) {
  const Scalar& type = operands.type;
  const std::vector<size_t> offsets = layOut(expressions, operands.workItems());
  const Buffer<uint8_t> xs(type.pack(operands.columns[0])), ys(type.pack(operands.columns[1])),
      zs(type.pack(operands.columns[2]));
  const auto run = [&](const std::string& executor) {
    const Buffer<uint8_t> out(offsets.back());
    buildFor(type, kernelSource(type, expressions, offsets), executor)
        .kernel()
        .run({.global = operands.workItems(), .local = 64}, out, xs, ys, zs);
    return out.read();
  };
  const std::vector<uint8_t> reference = run(kReference), optimized = run(operands.tuning);

  std::vector<Column> results;
  for (size_t e = 0; e < expressions.size(); ++e) {
    const Expression& expression = expressions[e];
    results.push_back(components(expression, &reference[offsets[e]], operands.workItems()));
    const Column other = components(expression, &optimized[offsets[e]], operands.workItems());
    const auto same = [&](uint64_t a, uint64_t b) { return expression.result.same(a, b); };
    const size_t first = std::ranges::mismatch(other, results.back(), same).in1 - other.begin();
    EXPECT_EQ(first, other.size()) << "the executors differ on " << textOf(expression) << " at width "
                                   << expression.width
                                   << describe(operands,
                                               first / expression.result_width + first % expression.result_width);
  }
  return results;
}

bool isClose(const Scalar& type, uint64_t actual, Number exact, Number ulps) {
  if (type.same(actual, type.encode(exact))) return true;
  if (ulps == 0 || !std::isfinite(exact)) return false;
  const Number margin = ulps * type.ulp(exact);
  const Number value = type.decode(actual);
  if (std::isinf(value)) return actual == type.encode(exact + std::copysign(margin, exact));
  return std::fabs(value - exact) <= margin;
}

std::vector<unsigned> widthsFor(const Scalar& type) {
  if (fullRun()) return {1, 2, 3, 4, 8, 16};
  return {1, type.isFloat() ? 4U : type.is_signed ? 3U : 2U};
}

void expectElementwise(const Operands& operands, const std::vector<Check>& checks,
                       const std::vector<unsigned>& widths) {
  ASSERT_EQ(widths.front(), 1);
  std::vector<Expression> expressions;
  for (const Check& check : checks) {
    for (unsigned width : widths) expressions.push_back({check.text, width, check.result, width});
  }
  const std::vector<Column> results = evaluate(operands, expressions);
  for (size_t e = 0; e < expressions.size(); ++e) {
    if (e % widths.size() == 0) {
      expectModel(operands, checks[e / widths.size()], results[e]);
    } else {
      expectSameAsScalars(operands, expressions[e], results[e], results[e - e % widths.size()]);
    }
  }
}

void expectElementwise(const Scalar& type, const std::vector<Check>& checks) {
  expectElementwise(Operands(type), checks, widthsFor(type));
}

}  // namespace plumbcl::test
