#include "tests/spirv/modules.h"

#include "tests/support/system.h"

namespace plumbcl::test {
namespace {

std::string moduleFrom(std::vector<std::string> command, const std::string& name, const std::string& text) {
  const TemporaryFolder folder;
  const std::string output = folder.path() + "/module.spv";
  command.insert(command.end(), {folder.write(name, text), "-o", output});
  const Finished tool = runProcess(command);
  if (tool.status != 0) throw std::runtime_error(command.front() + " failed: " + tool.err);
  return contentsOf(output);
}

}  // namespace

void Spirv::SetUp() {
  if (infoText(clGetDeviceInfo, session().device, CL_DEVICE_IL_VERSION).empty()) {
    GTEST_SKIP() << "there is no SPIR-V translator";
  }
}

std::string assemble(const std::string& text, const std::string& version) {
  std::string whole;
  for (const char* capability : {"Addresses", "Kernel", "Linkage", "GenericPointer", "Int8", "Int16", "Int64"}) {
    whole.append("OpCapability ").append(capability).append("\n");
  }
  whole += "OpMemoryModel Physical64 OpenCL\n" + text;
  return moduleFrom({"/usr/bin/env", "spirv-as", "--target-env", "spv" + version}, "module.spvasm", whole);
}

std::string compileToSpirv(const std::string& source, const std::string& option) {
  return moduleFrom({CLANG, "--target=spirv64", "-cl-std=CL3.0", "-c", option}, "kernel.cl", source);
}

OwnedProgram createFromSpirv(const std::string& module) {
  cl_int code = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithIL(session().context, module.data(), module.size(), &code));
  check(code, "clCreateProgramWithIL");
  return program;
}

void build(cl_program program, const std::string& options) {
  const cl_int code = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) throw Error(code, "clBuildProgram failed:\n" + buildLog(program));
}

OwnedProgram buildSpirv(const std::string& module, const std::string& options) {
  OwnedProgram program = createFromSpirv(module);
  build(program, options);
  return program;
}

}  // namespace plumbcl::test
