#include "tools/capture/layer/probe.h"

#include <algorithm>
#include <numeric>

#include "tools/capture/layer/objects.h"
#include "tools/capture/layer/turnstile.h"
#include "tools/capture/options.h"
#include "tools/capture/source_scan.h"

namespace plumbcl::capture {
namespace {

// What has been learned of a device. The strings are options.
struct Knowledge {
  std::shared_ptr<const Device> device;
  // Nothing for a macro that is of no use.
  std::map<std::string, std::map<std::string, std::optional<Macro>>> macros;
  std::map<std::pair<std::string, Sizes>, Sizes> local_sizes;
  size_t probe_group_limit = 0;
  bool suggestions_hold = false;
};

Locked<Knowledge> knowledgeOf(cl_device_id device) {
  static auto& devices = *new std::map<cl_device_id, Knowledge>;
  std::unique_lock lock(objects_mutex);
  Knowledge& knowledge = devices[device];
  lock.unlock();
  return {objects_mutex, knowledge};
}

// A query that fails may reach the program's error callback, so these are asked first.
bool has(const Device& device, const std::string& extension) {
  return (" " + device.extensions + " ").find(" " + extension + " ") != std::string::npos;
}
bool atLeast(const Device& device, const std::string& version) { return device.version >= "OpenCL " + version; }

Device query(cl_device_id id) {
  const auto text = [&](cl_device_info name) { return infoText(next.clGetDeviceInfo, id, name); };
  const auto bits = [&](cl_device_info name) { return info<cl_bitfield>(next.clGetDeviceInfo, id, name); };
  const auto count = [&](cl_device_info name) { return info<cl_uint>(next.clGetDeviceInfo, id, name); };
  const auto platform = info<cl_platform_id>(next.clGetDeviceInfo, id, CL_DEVICE_PLATFORM);
  Device device{.name = text(CL_DEVICE_NAME),
                .vendor = text(CL_DEVICE_VENDOR),
                .platform = infoText(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                .version = text(CL_DEVICE_VERSION),
                .driver_version = text(CL_DRIVER_VERSION),
                .language_version = text(CL_DEVICE_OPENCL_C_VERSION),
                .extensions = text(CL_DEVICE_EXTENSIONS),
                .type = bits(CL_DEVICE_TYPE),
                .single_fp_config = bits(CL_DEVICE_SINGLE_FP_CONFIG),
                .address_bits = count(CL_DEVICE_ADDRESS_BITS),
                .embedded_profile = text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE"};
  if (has(device, "cl_khr_fp16")) device.half_fp_config = bits(CL_DEVICE_HALF_FP_CONFIG);
  if (has(device, "cl_khr_fp64")) device.double_fp_config = bits(CL_DEVICE_DOUBLE_FP_CONFIG);
  if (has(device, "cl_nv_device_attribute_query")) device.lockstep_width = count(CL_DEVICE_WARP_SIZE_NV);
  if (has(device, "cl_amd_device_attribute_query") && (device.type & CL_DEVICE_TYPE_GPU) != 0) {
    device.lockstep_width = count(CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  }
  if (!atLeast(device, "3.0")) return device;
  for (const auto& feature : infoList<cl_name_version>(next.clGetDeviceInfo, id, CL_DEVICE_OPENCL_C_FEATURES)) {
    device.features += (device.features.empty() ? "" : " ") + std::string(feature.name);
  }
  return device;
}

// Those that can change what the compiler predefines, or which group sizes are legal.
std::string languageOptions(const Unit& unit) {
  std::string options = "-w";
  for (const std::string& word : optionWords(unit.options)) {
    if (word.starts_with("-cl-") && word != "-cl-kernel-arg-info") options += " " + word;
  }
  return options;
}

// A kernel that answers with numbers. It writes each a second time, inverted, since the vendor is under suspicion.
class Probe {
 public:
  Probe(Target target, const std::string& declarations, const std::string& body, const std::string& options)
      : target_(target), queue_(target.ownQueue()) {
    const std::string source = "#define ANSWER(i, x) { out[2 * (i)] = (x); out[2 * (i) + 1] = ~(uint)(x); }\n" +
                               declarations + "\n__kernel void plumbcl_probe(__global uint* out) {\n" + body + "\n}\n";
    const char* text = source.c_str();
    program_ = create("make a probe", next.clCreateProgramWithSource, target.context, 1, &text, nullptr);
    check(next.clBuildProgram(program_.get(), 1, &target.device, options.c_str(), nullptr, nullptr), "build a probe");
    kernel_ = create("make a probe", next.clCreateKernel, program_.get(), "plumbcl_probe");
  }

  cl_kernel kernel() const { return kernel_.get(); }

  // The answers up to the first that is missing or wrong.
  Sizes run(const Sizes& global, size_t room) {
    std::vector<cl_uint> words(2 * room);
    const size_t bytes = words.size() * sizeof words[0];
    out_ = create("make a buffer", next.clCreateBuffer, target_.context, CL_MEM_COPY_HOST_PTR, bytes, words.data());
    cl_mem out = out_.get();
    check(next.clSetKernelArg(kernel(), 0, sizeof out, &out), "run a probe");
    check(next.clEnqueueNDRangeKernel(queue_.get(), kernel(), global.size(), nullptr, global.data(), nullptr, 0,
                                      nullptr, nullptr),
          "run a probe");
    check(next.clEnqueueReadBuffer(queue_.get(), out, CL_TRUE, 0, bytes, words.data(), 0, nullptr, nullptr),
          "run a probe");
    Sizes answers;
    for (size_t i = 0; i < room && words[2 * i] == ~words[2 * i + 1]; ++i) answers.push_back(words[2 * i]);
    return answers;
  }

 private:
  Target target_;
  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  Owned<cl_mem> out_;
};

bool isEmptyOrInteger(const std::string& value) {
  return value.empty() || (value[0] >= '0' && value[0] <= '9' &&
                           value.find_first_not_of("0123456789abcdefABCDEFxXuUlL") == std::string::npos);
}

// The probe's text has a line for each name: empty if it is undefined, or else '=' and its value.
std::map<std::string, std::optional<Macro>> askForMacros(Target target, const std::set<std::string>& names,
                                                         const std::string& options) {
  const size_t room = 256 * names.size();
  std::string table = "#define QUOTE(x) #x\n#define VALUE_OF(x) QUOTE(x)\n__constant char text[] =\n";
  for (const std::string& name : names) {
    table += "#ifdef " + name;
    table += "\n\"=\" VALUE_OF(" + name + ")\n#endif\n\"\\n\"\n";
  }
  const std::string loop = "for (uint i = 0; i < sizeof(text) && i < " + std::to_string(room) + "; ++i) ";
  const Sizes answers = Probe(target, table + ";", loop + "ANSWER(i, text[i])", options).run({1}, room);

  const std::string text(answers.begin(), answers.end());
  std::map<std::string, std::optional<Macro>> macros;
  size_t start = 0;
  for (const std::string& name : names) {
    const size_t end = text.find('\n', start);
    if (end == std::string::npos) break;
    Macro macro{name};
    if (end > start) macro.value = text.substr(start + 1, end - start - 1);
    if (!macro.value || isEmptyOrInteger(*macro.value)) macros[name] = macro;
    start = end + 1;
  }
  return macros;
}

// Empty if the vendor makes no suggestions.
Sizes suggestion(cl_command_queue queue, cl_device_id device, cl_kernel kernel, const Sizes& offset,
                 const Sizes& global) {
  if (!has(*describeDevice(device), "cl_khr_suggested_local_work_size")) return {};
  const auto suggest =
      extensionFunction<clGetKernelSuggestedLocalWorkSizeKHR_fn>(device, "clGetKernelSuggestedLocalWorkSizeKHR");
  // Some write three sizes whatever the dimensions.
  Sizes local(3);
  if (!suggest || suggest(queue, kernel, global.size(), offset.data(), global.data(), local.data()) != CL_SUCCESS) {
    return {};
  }
  local.resize(global.size());
  return local;
}

size_t groupLimit(cl_kernel kernel, cl_device_id device) {
  return info<size_t>(next.clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
}

// Also learns whether the vendor does as it suggests.
Sizes probeLocalSize(cl_command_queue queue, Target target, const Sizes& global, const std::string& options) {
  constexpr size_t kMostRanges = 4096;
  if (const auto known = knowledgeOf(target.device); known->local_sizes.contains({options, global})) {
    return known->local_sizes[{options, global}];
  }
  if (in_event_callback) throw Uncheckable("it was enqueued by a callback, where the vendor's local size is unknown");
  Probe probe(target, "",
              "if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) == 0)\n"
              "  for (uint i = 0; i < 3; ++i) ANSWER(i, get_local_size(i))",
              options);
  const Sizes local = probe.run(global, global.size());
  if (local.size() != global.size() || std::ranges::count(local, 0) != 0) {
    throw Uncheckable("the vendor does not reveal which local size it chooses");
  }
  const bool holds = suggestion(queue, target.device, probe.kernel(), Sizes(global.size()), global) == local;
  const size_t limit = groupLimit(probe.kernel(), target.device);
  const auto known = knowledgeOf(target.device);
  known->suggestions_hold = holds;
  known->probe_group_limit = limit;
  if (known->local_sizes.size() == kMostRanges) known->local_sizes.clear();
  return known->local_sizes[{options, global}] = local;
}

// Steps the longest side down through the divisors of its range.
void shrink(Sizes& local, const Sizes& global, size_t limit) {
  while (std::accumulate(local.begin(), local.end(), size_t{1}, std::multiplies()) > std::max<size_t>(limit, 1)) {
    const size_t longest = std::ranges::max_element(local) - local.begin();
    do {
      --local[longest];
    } while (global[longest] % local[longest] != 0);
  }
}

}  // namespace

std::shared_ptr<const Device> describeDevice(cl_device_id device) {
  if (auto known = knowledgeOf(device)->device) return known;
  const auto described = std::make_shared<const Device>(query(device));
  return knowledgeOf(device)->device = described;
}

std::vector<Macro> probeMacros(Target target, const Unit& unit) {
  if (!unit.il.empty()) return {};
  const std::string options = languageOptions(unit);
  const std::set<std::string> names = macrosOfInterest(unit);
  std::set<std::string> unknown = names;
  std::erase_if(unknown, [&](const auto& name) { return knowledgeOf(target.device)->macros[options].contains(name); });

  std::map<std::string, std::optional<Macro>> answers;
  try {
    if (!unknown.empty()) answers = askForMacros(target, unknown, options);
  } catch (const Uncheckable&) {
    // The device's extensions and features say most of it.
    return {};
  }
  const auto known = knowledgeOf(target.device);
  for (const std::string& name : unknown) known->macros[options][name] = answers[name];
  std::vector<Macro> macros;
  for (const std::string& name : names) {
    if (const std::optional<Macro>& macro = known->macros[options][name]) macros.push_back(*macro);
  }
  return macros;
}

LocalSize chosenLocalSize(cl_command_queue queue, Target target, cl_kernel kernel, const Sizes& offset,
                          const Sizes& global, const Program& program, bool matters) {
  const auto required = info<std::array<size_t, 3>>(next.clGetKernelWorkGroupInfo, kernel, target.device,
                                                    CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (required[0] != 0) return {Sizes(required.begin(), required.begin() + global.size())};

  const auto trusted = [&] { return knowledgeOf(target.device)->suggestions_hold; };
  const auto probe = [&] { return probeLocalSize(queue, target, global, languageOptions(program.units.front())); };
  if (matters && !trusted()) probe();
  if (!matters || trusted()) {
    Sizes suggested = suggestion(queue, target.device, kernel, offset, global);
    if (!matters || !suggested.empty()) return {std::move(suggested)};
  }
  Sizes local = probe();
  const size_t limit = groupLimit(kernel, target.device);
  if (limit < knowledgeOf(target.device)->probe_group_limit) shrink(local, global, limit);
  return {std::move(local), /*must_be_imposed=*/true};
}

uint32_t subGroupSize(cl_device_id id, cl_kernel kernel, const Sizes& local) {
  const std::shared_ptr<const Device> device = describeDevice(id);
  cl_api_clGetKernelSubGroupInfo query = nullptr;
  if (atLeast(*device, "2.1") && info<cl_uint>(next.clGetDeviceInfo, id, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0) {
    query = next.clGetKernelSubGroupInfo;
  } else if (has(*device, "cl_khr_subgroups") || has(*device, "cl_intel_subgroups")) {
    query = extensionFunction<cl_api_clGetKernelSubGroupInfo>(id, "clGetKernelSubGroupInfoKHR");
  }
  if (query == nullptr || local.empty()) return 0;
  return info<size_t>(query, kernel, id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local.size() * sizeof local[0],
                      local.data());
}

}  // namespace plumbcl::capture
