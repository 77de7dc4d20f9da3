// plumbcl build: compiles a file as a program would, and says how well each kernel vectorised.
#include <CL/opencl.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "icd/cl_plumbcl_tools.h"
#include "tools/command/commands.h"
#include "tools/command/driver.h"

namespace plumbcl::tools {
namespace {

using Json = nlohmann::json;

std::string readSource(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return {std::istreambuf_iterator<char>(file), {}};
}

// As one word of the build options.
std::string quoted(const std::string& text) {
  std::string word = "\"";
  for (const char c : text) word += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return word + '"';
}

std::string buildOptions(const BuildRequest& request) {
  std::string options = request.options;
  for (const std::string& macro : request.macros) options += " -D " + quoted(macro);
  const std::string own_folder = std::filesystem::path(request.file).parent_path();
  if (!own_folder.empty()) options += " -I " + quoted(own_folder);
  for (const std::string& folder : request.include_folders) options += " -I " + quoted(folder);
  return options;
}

// The driver has only the text, which its log calls program.cl.
void printLog(const std::string& log, const std::string& file) {
  constexpr std::string_view kDriversName = "program.cl:";
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    for (const std::string prefix : {"", "In file included from "}) {
      if (line.starts_with(prefix + std::string(kDriversName)))
        line.replace(prefix.size(), kDriversName.size() - 1, file);
    }
    fmt::print(stderr, "{}\n", line);
  }
}

bool compile(const cl::Program& program, const cl::Device& device, const BuildRequest& request) {
  const cl_int code = clBuildProgram(program(), 0, nullptr, buildOptions(request).c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS && code != CL_BUILD_PROGRAM_FAILURE) throw cl::Error(code, "clBuildProgram");
  printLog(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device), request.file);
  return code == CL_SUCCESS;
}

std::vector<cl::Kernel> chosenKernels(cl::Program& program, const std::vector<std::string>& names) {
  std::vector<cl::Kernel> kernels;
  if (names.empty() && program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
  for (const std::string& name : names) kernels.emplace_back(program, name.c_str());
  return kernels;
}

Json reportOn(const cl::Kernel& kernel, const std::vector<size_t>& local_size) {
  const auto query = reinterpret_cast<clGetKernelReportPLUMBCL_fn>(
      clGetExtensionFunctionAddressForPlatform(cl::Platform::getDefault()(), "clGetKernelReportPLUMBCL"));
  if (query == nullptr) throw std::runtime_error("the OpenCL loader chose another driver than PlumbCL");
  const auto ask = [&](size_t size, char* text, size_t* needed) {
    const cl_int code = query(kernel(), nullptr, std::max<size_t>(local_size.size(), 1),
                              local_size.empty() ? nullptr : local_size.data(), size, text, needed);
    if (code != CL_SUCCESS) throw cl::Error(code, "clGetKernelReportPLUMBCL");
  };
  size_t size = 0;
  ask(0, nullptr, &size);
  std::string text(size, '\0');
  ask(size, text.data(), nullptr);
  return Json::parse(text.c_str());
}

std::string summary(const Json& report) {
  if (report["fell_back"]) {
    return "the optimiser failed, so it runs on the reference executor: " +
           report["fallback_reason"].get<std::string>();
  }
  if (report["executor"] == "reference") return "runs on the reference executor, as the options ask";
  std::vector<size_t> local_size = report["local_size"];
  while (local_size.size() > 1 && local_size.back() <= 1) local_size.pop_back();
  return fmt::format("width {}, for groups of {}", report["width"].get<unsigned>(),
                     local_size.front() == 0 ? "any size" : fmt::format("{}", fmt::join(local_size, "x")));
}

// In the order of the source. A remark may have been made once for each copy of the code.
void printRemarks(const Json& report, const BuildRequest& request) {
  std::set<std::pair<unsigned, std::string>> remarks;
  for (const Json& remark : report["remarks"]) {
    if (remark["applied"] && !request.verbose) continue;
    remarks.emplace(remark["line"],
                    fmt::format("{}: {} [{}]", remark["applied"] ? "applied" : "missed",
                                remark["message"].get<std::string>(), remark["pass"].get<std::string>()));
  }
  for (const auto& [line, text] : remarks) {
    fmt::print("  {}{}: {}\n", request.file, line == 0 ? "" : fmt::format(":{}", line), text);
  }
}

void writeBinary(const cl::Program& program, const std::string& path) {
  const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(binary.data()), static_cast<std::streamsize>(binary.size()));
  if (!file.flush()) throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

void CL_CALLBACK keepReason(const char* reason, const void* /*data*/, size_t /*size*/, void* kept) {
  *static_cast<std::string*>(kept) = reason;
}

cl::Program loadProgram(const cl::Context& context, const std::string& path) {
  const std::string contents = readSource(path);
  const bool is_spirv = contents.starts_with("\x03\x02\x23\x07") || contents.starts_with("\x07\x23\x02\x03");
  if (!is_spirv) return {context, contents};
  return {context, std::vector<char>(contents.begin(), contents.end())};
}

int buildIn(const cl::Context& context, const BuildRequest& request) {
  cl::Program program = loadProgram(context, request.file);
  if (!compile(program, context.getInfo<CL_CONTEXT_DEVICES>().front(), request)) return kProblemFound;

  const std::vector<cl::Kernel> kernels = chosenKernels(program, request.kernels);
  if (kernels.empty()) fmt::print("{} has no kernels\n", request.file);
  for (const cl::Kernel& kernel : kernels) {
    const Json report = reportOn(kernel, request.local_size);
    fmt::print("{}: {}\n", report["kernel"].get<std::string>(), summary(report));
    printRemarks(report, request);
  }
  if (!request.binary_file.empty()) writeBinary(program, request.binary_file);
  return EXIT_SUCCESS;
}

}  // namespace

int build(const BuildRequest& request) {
  if (std::error_code absent; std::filesystem::equivalent(request.file, request.binary_file, absent)) {
    throw std::runtime_error("the output would overwrite the source, " + request.file);
  }
  selectOwnDriver();
  std::string reason;
  try {
    return buildIn(cl::Context(cl::Device::getDefault(), nullptr, keepReason, &reason), request);
  } catch (const cl::Error& error) {
    throw std::runtime_error(reason.empty() ? fmt::format("{} failed with {}", error.what(), error.err()) : reason);
  }
}

}  // namespace plumbcl::tools
