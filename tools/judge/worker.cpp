#include "tools/judge/worker.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <system_error>
#include <utility>

#include "tools/judge/rebuild.h"
#include "tools/judge/stage.h"

namespace plumbcl::judge {
namespace {

// Of the parts of a signature: the program's come first, then each parameter's, then the dropped options.
enum { kHasVariables, kLacksMacros, kParameterCount, kProgramParts };
enum { kName, kTypeName, kIsMemory, kIsConst, kLayout, kParameterParts };

std::string flag(bool value) { return value ? "yes" : ""; }

std::string pathOf(const cache::Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace

// What the child holds.
class Worker::Inside {
 public:
  Inside(const Subject& subject, const DeviceChoice& device)
      : subject_(subject),
        is_debug_(device.is_own && device.name == "debug"),
        session_(device),
        rebuild_(session_, subject.launch) {}

  Message signature() {
    link("");
    const auto count = valueFrom<cl_uint>(clGetKernelInfo, kernel_, CL_KERNEL_NUM_ARGS);
    const auto variable_bytes = valueFrom<size_t>(clGetProgramBuildInfo, program_, session_.device,
                                                  CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
    Message parts{flag(variable_bytes != 0), flag(rebuild_.lacksVendorMacros()), std::to_string(count)};
    for (cl_uint index = 0; index < count; ++index) describeParameter(index, parts);
    std::ranges::copy(rebuild_.droppedOptions(), std::back_inserter(parts));
    return parts;
  }

  Message run(const std::string& options, Results results) {
    link(options);
    if (!stage_) stage_.emplace(session_, subject_, is_debug_);
    stage_->run(kernel_, results);
    if (!session_.is_own) return {"", std::to_string(subGroupSize())};
    const auto report = session_.extension<clGetLastLaunchReportPLUMBCL_fn>("clGetLastLaunchReportPLUMBCL");
    return {textFrom(report, kernel_).value_or(""), "0"};
  }

  Message report(const std::string& options) {
    link(options);
    const auto report = session_.extension<clGetKernelReportPLUMBCL_fn>("clGetKernelReportPLUMBCL");
    return {textFrom(report, kernel_, nullptr, 1, nullptr).value_or("")};
  }

  Message lastWrites(uint32_t memory, std::span<const std::string> offsets) const {
    const auto query = session_.extension<clGetLastWriterPLUMBCL_fn>("clGetLastWriterPLUMBCL");
    Message writes(offsets.size());
    if (!stage_) return writes;
    cl_mem object = stage_->objectOf(memory);
    for (size_t i = 0; i < offsets.size(); ++i)
      writes[i] = textFrom(query, object, std::stoull(offsets[i])).value_or("");
    return writes;
  }

 private:
  // Each run has an executable of its own, and so fresh program-scope variables.
  void link(const std::string& options) {
    if (kernel_ != nullptr) clReleaseKernel(std::exchange(kernel_, nullptr));
    if (program_ != nullptr) clReleaseProgram(std::exchange(program_, nullptr));
    program_ = rebuild_.link(options);
    kernel_ = made("clCreateKernel", clCreateKernel, program_, subject_.launch.kernel.c_str());
  }

  void describeParameter(cl_uint index, Message& parts) const {
    const auto space = valueFrom<cl_uint>(clGetKernelArgInfo, kernel_, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto qualifiers = valueFrom<cl_bitfield>(clGetKernelArgInfo, kernel_, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    const auto layout = session_.extension<clGetKernelArgLayoutPLUMBCL_fn>("clGetKernelArgLayoutPLUMBCL");
    parts.insert(parts.end(),
                 {textFrom(clGetKernelArgInfo, kernel_, index, CL_KERNEL_ARG_NAME).value_or(""),
                  textFrom(clGetKernelArgInfo, kernel_, index, CL_KERNEL_ARG_TYPE_NAME).value_or(""),
                  flag(space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT),
                  flag((qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0), textFrom(layout, kernel_, index).value_or("")});
  }

  // Drivers that predate the query, or lack sub-groups, may not even have the function.
  size_t subGroupSize() const {
    const std::vector<uint64_t>& local = subject_.launch.local_size;
    if (local.empty() || valueFrom<cl_uint>(clGetDeviceInfo, session_.device, CL_DEVICE_MAX_NUM_SUB_GROUPS) == 0)
      return 0;
    return valueFrom<size_t>(clGetKernelSubGroupInfo, kernel_, session_.device,
                             CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local.size() * sizeof(size_t), local.data());
  }

  const Subject& subject_;
  bool is_debug_;
  Session session_;
  Rebuild rebuild_;
  std::optional<Stage> stage_;
  cl_program program_ = nullptr;
  cl_kernel kernel_ = nullptr;
};

Worker::Worker(const Subject& subject, DeviceChoice device)
    : subject_(subject), device_(std::move(device)), journal_(memfd_create("journal", MFD_CLOEXEC)) {
  size_t size = 1;
  for (const std::string& memory : subject.before) size += memory.size();
  void* start = journal_ ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot make room for the results");
  shared_ = {static_cast<char*>(start), size};
  size_t offset = 0;
  for (const std::string& memory : subject.before) {
    results_.push_back(shared_.subspan(std::exchange(offset, offset + memory.size()), memory.size()));
  }
}

Worker::~Worker() { munmap(shared_.data(), shared_.size()); }

Message Worker::answer(const Message& question) {
  if (!inside_) {
    setenv("PLUMBCL_CHECK_JOURNAL", pathOf(journal_).c_str(), /*overwrite=*/1);
    inside_ = std::make_unique<Inside>(subject_, device_);
  }
  if (question[0] == "signature") return inside_->signature();
  if (question[0] == "run") return inside_->run(question[1], results_);
  if (question[0] == "report") return inside_->report(question[1]);
  return inside_->lastWrites(std::stoul(question[1]), std::span(question).subspan(2));
}

Signature Worker::signature(Seconds limit) {
  const Message parts = child_.ask({"signature"}, limit);
  Signature signature{.has_program_variables = !parts[kHasVariables].empty(),
                      .lacks_vendor_macros = !parts[kLacksMacros].empty()};
  auto part = parts.begin() + kProgramParts;
  for (size_t left = std::stoul(parts[kParameterCount]); left > 0; --left, part += kParameterParts) {
    signature.parameters.push_back({part[kName], part[kTypeName], !part[kIsMemory].empty(), !part[kIsConst].empty(),
                                    part[kLayout].empty() ? Layout() : parseLayout(part[kLayout])});
  }
  signature.dropped_options.assign(part, parts.end());
  return signature;
}

bool Worker::seesSubGroups(Seconds limit) {
  const std::string report = child_.ask({"report", "-plumbcl-vary=built-ins"}, limit).front();
  return report.empty() || std::ranges::count(parseFreedoms(report, /*applied=*/false), "sub-groups") != 0;
}

Worker::Run Worker::run(const std::string& options, Seconds limit) {
  // A kernel that requires a size keeps it.
  const uint32_t size = subject_.launch.sub_group_size;
  const bool can_match = std::has_single_bit(size) && size <= kMaxSubGroupSize;
  const Message reply =
      child_.ask({"run", can_match ? fmt::format("{} -plumbcl-sub-group-size={}", options, size) : options}, limit);
  return {reply[0].empty() ? std::vector<std::string>() : parseFreedoms(reply[0], /*applied=*/true),
          static_cast<uint32_t>(std::stoul(reply[1]))};
}

Snapshot Worker::snapshot() const {
  Snapshot copies;
  for (const std::span<char> result : results_) copies.emplace_back(result.data(), result.size());
  return copies;
}

Journal Worker::journal() const { return parseJournal(cache::readFile(pathOf(journal_)).value_or("")); }

std::vector<std::optional<Write>> Worker::lastWrites(uint32_t memory, std::span<const uint64_t> offsets,
                                                     Seconds limit) {
  Message question{"writes", std::to_string(memory)};
  for (const uint64_t offset : offsets) question.push_back(std::to_string(offset));
  std::vector<std::optional<Write>> writes;
  for (const std::string& reply : child_.ask(question, limit)) {
    writes.push_back(reply.empty() ? std::nullopt : std::optional(parseWrite(reply)));
  }
  return writes;
}

std::string nameOfDevice(const DeviceChoice& device, Seconds limit) {
  Child child([&](const Message&) {
    return Message{textFrom(clGetDeviceInfo, Session(device).device, CL_DEVICE_NAME).value_or("")};
  });
  return child.ask({}, limit).front();
}

}  // namespace plumbcl::judge
