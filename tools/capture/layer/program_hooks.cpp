// Programs: their sources, and how they were built.
#include <algorithm>
#include <cstring>
#include <span>

#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/objects.h"
#include "tools/capture/options.h"
#include "tools/capture/source_scan.h"

namespace plumbcl::capture {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);
using Devices = std::span<const cl_device_id>;

constexpr const char* kFromBinary =
    "its program was loaded from a vendor's binary, which has no source. Turn off the client's binary cache: set "
    "PYOPENCL_NO_CACHE=1 (PyOpenCL), OPENCV_OPENCL_CACHE_ENABLE=0 (OpenCV) or SYCL_CACHE_PERSISTENT=0 (SYCL), or empty "
    "the folder in which it keeps them";

Devices listed(const cl_device_id* devices, cl_uint count) { return {devices, devices ? count : 0}; }

std::shared_ptr<const Recipe> withoutSource(const std::string& why) {
  return std::make_shared<Recipe>(Recipe{.obstacle = why});
}

cl_program createWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                            cl_int* status) {
  cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, status);
  if (program == nullptr) return program;
  quietly([&] {
    Unit unit;
    for (cl_uint i = 0; i < count; ++i) {
      // Some programs count the null.
      unit.source.append(strings[i], lengths && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
      while (unit.source.ends_with('\0')) unit.source.pop_back();
    }
    objects()->programs.add(program, {std::move(unit)});
  });
  return program;
}

std::shared_ptr<const Recipe> recipeOfBinary(std::string_view binary) {
  const cache::Digest digest = cache::digest(binary);
  const auto known = objects();
  const auto found = std::ranges::find_if(known->binaries, [&](const auto& entry) { return entry.first == digest; });
  return found != known->binaries.end() ? found->second : withoutSource(kFromBinary);
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                            const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program handle = next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
  if (handle == nullptr) return handle;
  quietly([&] {
    ProgramObject program;
    for (cl_uint i = 0; i < count; ++i) {
      const std::string_view binary(reinterpret_cast<const char*>(binaries[i]), sizes[i]);
      // Some vendors take SPIR-V this way.
      if (binary.starts_with("\x03\x02\x23\x07")) program.unit = Unit{.il{binary}};
      program.recipes[nullptr] = program.recipes[devices[i]] = recipeOfBinary(binary);
    }
    objects()->programs.add(handle, std::move(program));
  });
  return handle;
}

void noteBuiltIn(cl_program program) {
  quietly(
      [&] { objects()->programs.add(program, {.recipes{{nullptr, withoutSource("it is built into the device")}}}); });
}

void noteBinaries(cl_program handle, const char* const* binaries) {
  constexpr size_t kMostBinaries = 256;
  const auto devices = infoList<cl_device_id>(next.clGetProgramInfo, handle, CL_PROGRAM_DEVICES);
  const auto sizes = infoList<size_t>(next.clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES);
  const auto known = objects();
  const ProgramObject* program = known->programs.find(handle);
  for (size_t i = 0; program != nullptr && i < std::min(devices.size(), sizes.size()); ++i) {
    const std::shared_ptr<const Recipe> recipe = program->recipeFor(devices[i]);
    if (binaries[i] == nullptr || !recipe) continue;
    if (known->binaries.size() == kMostBinaries) known->binaries.pop_back();
    known->binaries.emplace_front(cache::digest({binaries[i], sizes[i]}), recipe);
  }
}

cl_int getProgramInfo(cl_program program, cl_program_info name, size_t size, void* value, size_t* size_out) {
  const cl_int status = next.clGetProgramInfo(program, name, size, value, size_out);
  if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr) {
    quietly([&] { noteBinaries(program, static_cast<const char* const*>(value)); });
  }
  return status;
}

cl_int setSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  const cl_int status = next.clSetProgramSpecializationConstant(handle, id, size, value);
  quietly([&] {
    const auto known = objects();
    ProgramObject* program = known->programs.find(handle);
    if (status != CL_SUCCESS || program == nullptr || !program->unit) return;
    std::erase_if(program->unit->constants, [&](const SpecializationConstant& each) { return each.id == id; });
    program->unit->constants.push_back({id, {static_cast<const char*>(value), size}});
  });
  return status;
}

std::optional<Unit> unitOf(cl_program handle) {
  const auto known = objects();
  const ProgramObject* program = known->programs.find(handle);
  return program ? program->unit : std::nullopt;
}

// Returns the program as it was.
ProgramObject noteBuild(cl_program handle, Devices devices, const char* options, std::vector<Header> headers) {
  std::shared_ptr<Recipe> recipe;
  if (std::optional<Unit> unit = unitOf(handle)) {
    unit->options = options ? options : "";
    unit->headers = std::move(headers);
    recipe = std::make_shared<Recipe>();
    recipe->obstacle = addHeadersFromDisk(*unit);
    unit->options = portableOptions(unit->options);
    recipe->program.units.push_back(std::move(*unit));
  }
  const auto known = objects();
  ProgramObject* program = known->programs.find(handle);
  if (program == nullptr) return {};
  ProgramObject before{.recipes = program->recipes, .builds = program->builds};
  if (devices.empty()) program->builds.clear();
  for (cl_device_id device : devices) program->builds.erase(device);
  if (!recipe) return before;
  if (devices.empty()) program->recipes.clear();
  for (cl_device_id device : devices) program->recipes[device] = recipe;
  program->recipes[nullptr] = recipe;
  return before;
}

// The note comes first, since the program's callback may launch before the call returns. A call that is refused
// outright leaves the earlier build in place.
template <typename Headers, typename Call>
cl_int build(cl_program handle, Devices devices, const char* options, const Headers& headers, const Call& call) {
  ProgramObject before;
  quietly([&] { before = noteBuild(handle, devices, options, headers()); });
  const cl_int status = call();
  if (status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE) return status;
  const auto known = objects();
  if (ProgramObject* program = known->programs.find(handle)) {
    program->recipes = std::move(before.recipes);
    program->builds = std::move(before.builds);
  }
  return status;
}

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                    void* data) {
  const auto headers = [] { return std::vector<Header>(); };
  return build(program, listed(devices, count), options, headers,
               [&] { return next.clBuildProgram(program, count, devices, options, notify, data); });
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint num_headers, const cl_program* sources, const char** names, Notify notify, void* data) {
  const auto headers = [&] {
    std::vector<Header> given;
    for (cl_uint i = 0; sources != nullptr && names != nullptr && i < num_headers; ++i) {
      const std::optional<Unit> unit = unitOf(sources[i]);
      if (unit && names[i] != nullptr) given.push_back({names[i], unit->source});
    }
    return given;
  };
  return build(program, listed(devices, count), options, headers, [&] {
    return next.clCompileProgram(program, count, devices, options, num_headers, sources, names, notify, data);
  });
}

std::shared_ptr<const Recipe> link(std::span<const cl_program> inputs, cl_device_id device, const char* options) {
  const auto linked = std::make_shared<Recipe>(Recipe{{.linked = true, .link_options = options ? options : ""}});
  const auto known = objects();
  for (cl_program handle : inputs) {
    const ProgramObject* input = known->programs.find(handle);
    std::shared_ptr<const Recipe> recipe = input ? input->recipeFor(device) : nullptr;
    if (!recipe) return withoutSource("a part of its program was made by a call that the layer does not know");
    if (!recipe->obstacle.empty()) return recipe;
    std::ranges::copy(recipe->program.units, std::back_inserter(linked->program.units));
  }
  return linked;
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint num_inputs, const cl_program* inputs, Notify notify, void* data, cl_int* status) {
  cl_program handle = next.clLinkProgram(context, count, devices, options, num_inputs, inputs, notify, data, status);
  if (handle == nullptr) return handle;
  quietly([&] {
    ProgramObject program;
    for (cl_device_id device : infoList<cl_device_id>(next.clGetProgramInfo, handle, CL_PROGRAM_DEVICES)) {
      program.recipes[nullptr] = program.recipes[device] = link({inputs, num_inputs}, device, options);
    }
    objects()->programs.add(handle, std::move(program));
  });
  return handle;
}

cl_int retainProgram(cl_program program) {
  objects()->programs.retain(program);
  return next.clRetainProgram(program);
}

cl_int releaseProgram(cl_program program) {
  objects()->programs.release(program);
  return next.clReleaseProgram(program);
}

}  // namespace

cl_program createProgramWithIl(clCreateProgramWithILKHR_fn vendor, cl_context context, const void* il, size_t size,
                               cl_int* status) {
  cl_program program = vendor(context, il, size, status);
  if (program == nullptr) return program;
  quietly([&] { objects()->programs.add(program, {Unit{.il{static_cast<const char*>(il), size}}}); });
  return program;
}

void hookPrograms(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = createWithSource;
  table.clCreateProgramWithIL = [](auto... all) { return createProgramWithIl(next.clCreateProgramWithIL, all...); };
  table.clCreateProgramWithBinary = createWithBinary;
  table.clCreateProgramWithBuiltInKernels = kCreates<&cl_icd_dispatch::clCreateProgramWithBuiltInKernels, noteBuiltIn>;
  table.clGetProgramInfo = getProgramInfo;
  table.clSetProgramSpecializationConstant = setSpecializationConstant;
  table.clBuildProgram = buildProgram;
  table.clCompileProgram = compileProgram;
  table.clLinkProgram = linkProgram;
  table.clRetainProgram = retainProgram;
  table.clReleaseProgram = releaseProgram;
}

}  // namespace plumbcl::capture
