// Calls every function that Clang's opencl-c.h declares for the device's extensions and features. A missing one is an
// error of clBuildProgram.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "tests/builtins/evaluate.h"
#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

struct Declaration {
  std::string name;
  std::vector<std::string> parameter_types;
};

std::set<std::string> advertised() {
  std::set<std::string> names;
  for (cl_device_info query : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES}) {
    size_t bytes = 0;
    check(clGetDeviceInfo(session().device, query, 0, nullptr, &bytes), "clGetDeviceInfo");
    std::vector<cl_name_version> entries(bytes / sizeof(cl_name_version));
    check(clGetDeviceInfo(session().device, query, bytes, entries.data(), nullptr), "clGetDeviceInfo");
    for (const cl_name_version& entry : entries) names.insert(entry.name);
  }
  return names;
}

std::string preprocessedHeader(const std::string& standard) {
  std::string extensions = "-cl-ext=-all";
  for (const std::string& name : advertised()) extensions += ",+" + name;
  Finished clang = runProcess({PLUMBCL_CLANG, "--target=spir64", standard, "-Xclang", extensions, "-cl-no-stdinc",
                               "--include=opencl-c.h", "-D__attribute__(...)=", "-E", "-P", "-xcl", "/dev/null"});
  EXPECT_EQ(clang.status, 0) << clang.err;
  std::ranges::replace(clang.out, '\n', ' ');
  return clang.out;
}

// "const __global float *p" becomes "const __global float *".
std::string typeOf(const std::string& parameter) {
  if (const size_t star = parameter.rfind('*'); star != std::string::npos) return parameter.substr(0, star + 1);
  // The constructors of ndrange_t take arrays.
  if (const size_t bracket = parameter.find('['); bracket != std::string::npos) {
    return "__private " + parameter.substr(0, bracket) + " *";
  }
  std::istringstream words(parameter);
  std::string type;
  for (std::string word; words >> word;) {
    type += word + " ";
    if (word != "const" && word != "unsigned" && !word.ends_with("_only") && !word.ends_with("read_write")) break;
  }
  return type;
}

std::vector<Declaration> declarationsIn(const std::string& header) {
  std::vector<Declaration> declarations;
  std::istringstream statements(header);
  for (std::string statement; std::getline(statements, statement, ';');) {
    const size_t open = statement.rfind('('), close = statement.rfind(')');
    if (open == std::string::npos || statement.find("typedef") != std::string::npos) continue;
    const size_t name_end = statement.find_last_not_of(' ', open - 1) + 1;
    const size_t name_start = statement.find_last_of(" *", name_end - 1) + 1;
    Declaration declaration{statement.substr(name_start, name_end - name_start)};
    std::istringstream parameters(statement.substr(open + 1, close - open - 1));
    for (std::string parameter; std::getline(parameters, parameter, ',');) {
      if (typeOf(parameter) != "void ") declaration.parameter_types.push_back(typeOf(parameter));
    }
    declarations.push_back(declaration);
  }
  return declarations;
}

bool isImage(const std::string& type) { return type.find("image") != std::string::npos; }

// The header declares images whatever the device says, and printf takes only a literal.
bool isCallable(const Declaration& declaration) {
  static const bool has_images = advertised().contains("__opencl_c_images");
  return declaration.name != "printf" && (has_images || std::ranges::none_of(declaration.parameter_types, isImage));
}

// A kernel, never run, with one variable of each type that the calls need.
std::string kernelCalling(const std::vector<Declaration>& declarations) {
  std::map<std::string, std::string> variables;
  std::string calls;
  for (const Declaration& declaration : declarations) {
    std::string arguments;
    for (const std::string& type : declaration.parameter_types) {
      arguments += arguments.empty() ? "" : ", ";
      arguments += variables.emplace(type, "v" + std::to_string(variables.size())).first->second;
    }
    calls += "(void)" + declaration.name + "(" + arguments + ");\n";
  }
  std::string parameters = "int unused", locals;
  for (const auto& [type, name] : variables) {
    if (isImage(type) || type.find("sampler_t") != std::string::npos) {
      parameters.append(", ").append(type).append(name);
    } else {
      locals.append(type).append(name).append(";\n");
    }
  }
  return "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(" + parameters + ") {\n" + locals + calls + "}";
}

class Declarations : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Declarations, testing::Values("CL1.2", "CL3.0"));

TEST_P(Declarations, AllHaveADefinition) {
  const std::string standard = std::string("-cl-std=") + GetParam();
  std::vector<Declaration> declarations = declarationsIn(preprocessedHeader(standard));
  std::erase_if(declarations, [](const Declaration& declaration) { return !isCallable(declaration); });
  EXPECT_GT(declarations.size(), 10000);
  EXPECT_EQ(Program(kernelCalling(declarations), standard).log(), "");
}

TEST(MissingDefinition, IsReportedFromSuchAKernel) {
  const std::string absent = "int __attribute__((overloadable, const)) absent(int);\n";
  EXPECT_THAT(buildFailure(absent + kernelCalling({{"absent", {"int "}}})),
              testing::HasSubstr("'absent(int)' is not defined"));
}

}  // namespace
}  // namespace plumbcl::test
