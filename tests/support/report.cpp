#include "tests/support/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ostream>

#include "icd/cl_plumbcl_tools.h"
#include "tests/support/session.h"

namespace plumbcl::test {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, pass, applied, line, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, executor, width, fell_back, fallback_reason, local_size, assumes, remarks)

namespace {

template <typename Function>
Function extension(const char* name) {
  void* address = clGetExtensionFunctionAddressForPlatform(session().platform, name);
  if (address == nullptr) throw Error(CL_INVALID_OPERATION, std::string("the platform has no ") + name);
  return reinterpret_cast<Function>(address);
}

}  // namespace

bool Report::applied(std::string_view pass) const {
  return std::ranges::any_of(remarks, [&](const Remark& remark) { return remark.applied && remark.pass == pass; });
}

std::string Report::messages(std::string_view pass) const {
  std::string text;
  for (const Remark& remark : remarks) {
    if (remark.pass == pass) text += remark.message + '\n';
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const Report& report) { return out << nlohmann::json(report).dump(1); }

Report kernelReport(cl_kernel kernel, const std::vector<size_t>& local_size) {
  const auto query = extension<clGetKernelReportPLUMBCL_fn>("clGetKernelReportPLUMBCL");
  const auto dimensions = static_cast<cl_uint>(std::max<size_t>(local_size.size(), 1));
  const size_t* sizes = local_size.empty() ? nullptr : local_size.data();
  return nlohmann::json::parse(infoText(query, kernel, session().device, dimensions, sizes));
}

Report lastLaunchReport(cl_kernel kernel) {
  const auto query = extension<clGetLastLaunchReportPLUMBCL_fn>("clGetLastLaunchReportPLUMBCL");
  return nlohmann::json::parse(infoText(query, kernel));
}

}  // namespace plumbcl::test
