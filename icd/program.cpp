// Creating, building and querying programs. Builds finish before the call returns, callback or not.

#include "runtime/program.h"

#include <algorithm>
#include <cstring>

#include "compiler/protocol/binary.h"
#include "icd/context.h"
#include "icd/dispatch.h"
#include "icd/entry.h"
#include "icd/info.h"
#include "runtime/spirv/translator.h"

namespace plumbcl::icd {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

Devices lookupDevices(const Context& context, cl_uint count, const cl_device_id* handles) {
  Devices devices;
  for (cl_device_id handle : std::span(handles, count)) devices.push_back(lookupDeviceOf(context, handle));
  return devices;
}

Devices devicesOrAll(const Context& context, std::span<const Ref<Device>> all, cl_uint count,
                     const cl_device_id* handles) {
  require((count == 0) == (handles == nullptr), CL_INVALID_VALUE, "num_devices and device_list disagree");
  return count == 0 ? Devices(all.begin(), all.end()) : lookupDevices(context, count, handles);
}

std::vector<Build> notBuilt(std::span<const Ref<Device>> devices) {
  std::vector<Build> builds;
  for (const Ref<Device>& device : devices) builds.push_back({.device = device});
  return builds;
}

void checkCallback(BuildCallback callback, const void* user_data) {
  require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE, "user_data is given without pfn_notify");
}

// Calls back, and makes the log of a failure its reason.
void conclude(const Program& program, bool success, cl_int failure_code, BuildCallback callback, void* user_data) {
  std::string log;
  if (!success) {
    for (const Build& build : program.builds()) {
      if (build.status == CL_BUILD_ERROR) log = build.log;
    }
  }
  if (callback) {
    callApplication(&program.context(), "a build's callback", [&] { callback(program.handle(), user_data); });
  }
  if (!success) fail(failure_code, log);
}

cl_program createProgramWithSource(cl_context context_handle, cl_uint count, const char** strings,
                                   const size_t* lengths, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    Ref<Context> context = lookup<Context>(context_handle);
    require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there are no strings");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE, "a string is null");
      source.append(strings[i], lengths && lengths[i] != 0 ? lengths[i] : std::strlen(strings[i]));
    }
    return publish(make<Program>(context, Program::Origin::Source, notBuilt(context->devices()), std::move(source)));
  });
}

void requireSpirv() {
  require(hasSpirv(), CL_INVALID_OPERATION, "SPIR-V needs llvm-spirv, which was not found; see `plumbcl doctor`");
}

// Damage past the header is left to the build, which has a log to explain it in.
cl_program createProgramWithIL(cl_context context_handle, const void* il, size_t length, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    Ref<Context> context = lookup<Context>(context_handle);
    requireSpirv();
    require(il != nullptr && length != 0, CL_INVALID_VALUE, "il is null or empty");
    const std::string_view module(static_cast<const char*>(il), length);
    require(protocol::isSpirv(module), CL_INVALID_VALUE, "il does not start with a SPIR-V header");
    return publish(make<Program>(context, Program::Origin::Il, notBuilt(context->devices()), std::string(module)));
  });
}

cl_int setProgramSpecializationConstant(cl_program handle, cl_uint spec_id, size_t size, const void* value) {
  return entry([&] {
    const Ref<Program> program = lookup<Program>(handle);
    requireSpirv();
    require(program->origin() == Program::Origin::Il, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    const std::optional<size_t> expected = protocol::specialisationSize(program->il(), spec_id);
    require(expected.has_value(), CL_INVALID_SPEC_ID, "the module has no specialisation constant with this id");
    require(value != nullptr && size == expected, CL_INVALID_VALUE,
            "spec_value is null, or not of the constant's size");
    uint64_t bits = 0;
    std::memcpy(&bits, value, size);
    program->specialise(spec_id, bits);
  });
}

std::shared_ptr<const protocol::Program> loadBinary(const unsigned char* bytes, size_t length) {
  require(bytes != nullptr && length != 0, CL_INVALID_VALUE, "a binary is null or empty");
  try {
    return std::make_shared<protocol::Program>(protocol::readBinary({reinterpret_cast<const char*>(bytes), length}));
  } catch (const protocol::InvalidBinary& error) {
    fail(CL_INVALID_BINARY, std::string("a binary is refused: ") + error.what());
  }
}

cl_program createProgramWithBinary(cl_context context_handle, cl_uint num_devices, const cl_device_id* device_list,
                                   const size_t* lengths, const unsigned char** binaries, cl_int* binary_status,
                                   cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    Ref<Context> context = lookup<Context>(context_handle);
    require(num_devices > 0 && device_list != nullptr, CL_INVALID_VALUE, "there are no devices");
    std::vector<Build> builds = notBuilt(lookupDevices(*context, num_devices, device_list));
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "lengths or binaries is null");
    std::optional<Error> first_error;
    for (cl_uint i = 0; i < num_devices; ++i) {
      cl_int status = CL_SUCCESS;
      try {
        builds[i].binary = loadBinary(binaries[i], lengths[i]);
      } catch (const Error& error) {
        status = error.code();
        if (!first_error) first_error = error;
      }
      if (binary_status) binary_status[i] = status;
    }
    if (first_error) fail(first_error->code(), first_error->what());
    return publish(make<Program>(context, Program::Origin::Binary, std::move(builds)));
  });
}

cl_program createProgramWithBuiltInKernels(cl_context context_handle, cl_uint num_devices,
                                           const cl_device_id* device_list, const char*, cl_int* errcode_ret) {
  return entry(errcode_ret, [&]() -> cl_program {
    const Ref<Context> context = lookup<Context>(context_handle);
    require(num_devices > 0 && device_list != nullptr, CL_INVALID_VALUE, "there are no devices");
    lookupDevices(*context, num_devices, device_list);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int retainProgram(cl_program handle) {
  return entry([&] { lookup<Program>(handle)->retainForApplication(); });
}

cl_int releaseProgram(cl_program handle) {
  return entry([&] { lookup<Program>(handle)->releaseForApplication(); });
}

cl_int buildProgram(cl_program handle, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                    BuildCallback callback, void* user_data) {
  return entry([&] {
    const Ref<Program> program = lookup<Program>(handle);
    const Devices devices = devicesOrAll(program->context(), program->devices(), num_devices, device_list);
    checkCallback(callback, user_data);
    conclude(*program, program->build(devices, options ? options : ""), CL_BUILD_PROGRAM_FAILURE, callback, user_data);
  });
}

std::vector<protocol::EmbeddedHeader> embeddedHeaders(cl_uint count, const cl_program* programs, const char** names) {
  require((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr), CL_INVALID_VALUE,
          "num_input_headers disagrees with input_headers or header_include_names");
  std::vector<protocol::EmbeddedHeader> headers;
  for (cl_uint i = 0; i < count; ++i) {
    const Ref<Program> header = lookup<Program>(programs[i]);
    require(names[i] != nullptr, CL_INVALID_VALUE, "a header's name is null");
    require(header->origin() == Program::Origin::Source, CL_INVALID_OPERATION, "a header has no source");
    headers.push_back({names[i], std::string(header->source())});
  }
  return headers;
}

cl_int compileProgram(cl_program handle, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      cl_uint num_headers, const cl_program* headers, const char** header_names, BuildCallback callback,
                      void* user_data) {
  return entry([&] {
    const Ref<Program> program = lookup<Program>(handle);
    const Devices devices = devicesOrAll(program->context(), program->devices(), num_devices, device_list);
    checkCallback(callback, user_data);
    const bool success =
        program->compile(devices, options ? options : "", embeddedHeaders(num_headers, headers, header_names));
    conclude(*program, success, CL_COMPILE_PROGRAM_FAILURE, callback, user_data);
  });
}

// A link that fails still returns its program, since that is where the log is.
cl_program linkProgram(cl_context context_handle, cl_uint num_devices, const cl_device_id* device_list,
                       const char* options, cl_uint num_inputs, const cl_program* input_handles, BuildCallback callback,
                       void* user_data, cl_int* errcode_ret) {
  cl_program linked = nullptr;
  const cl_int code = entry([&] {
    Ref<Context> context = lookup<Context>(context_handle);
    const Devices devices = devicesOrAll(*context, context->devices(), num_devices, device_list);
    checkCallback(callback, user_data);
    require(num_inputs > 0 && input_handles != nullptr, CL_INVALID_VALUE, "there are no input programs");
    std::vector<Ref<Program>> inputs;
    for (cl_program input : std::span(input_handles, num_inputs)) inputs.push_back(lookup<Program>(input));

    const Ref<Program> program = make<Program>(context, Program::Origin::Link, notBuilt(devices));
    const bool success = program->link(inputs, options ? options : "");
    linked = publish(program);
    conclude(*program, success, CL_LINK_PROGRAM_FAILURE, callback, user_data);
  });
  if (errcode_ret) *errcode_ret = code;
  return linked;
}

std::string binaryOf(const Build& build) { return build.binary ? protocol::writeBinary(*build.binary) : ""; }

void writeBinarySizes(const Program& program, InfoWriter& out) {
  std::vector<size_t> sizes;
  for (const Build& build : program.builds()) sizes.push_back(binaryOf(build).size());
  out.writeArray(sizes);
}

// The application's array says where each goes, and a null entry skips its device.
void writeBinaries(const Program& program, InfoWriter& out) {
  const std::vector<Build> builds = program.builds();
  auto* const* destinations = static_cast<char* const*>(out.reserve(builds.size() * sizeof(char*)));
  for (size_t i = 0; destinations != nullptr && i < builds.size(); ++i) {
    if (destinations[i] != nullptr) std::ranges::copy(binaryOf(builds[i]), destinations[i]);
  }
}

std::shared_ptr<const protocol::Program> anyExecutable(const Program& program) {
  for (const Build& build : program.builds()) {
    if (build.executable) return build.binary;
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}

std::vector<std::string> kernelNames(const Program& program) {
  const std::shared_ptr<const protocol::Program> executable = anyExecutable(program);
  std::vector<std::string> names;
  for (const protocol::KernelInfo& kernel : executable->kernels) names.push_back(kernel.name);
  return names;
}

std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ";").append(name);
  return text;
}

void query(const Program& program, cl_program_info name, InfoWriter& out) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return out.write<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT: return out.write<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES: return out.write<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: return out.writeHandles(program.devices());
    case CL_PROGRAM_SOURCE: return out.writeString(program.source());
    case CL_PROGRAM_IL: return out.writeArray(program.il());
    case CL_PROGRAM_BINARY_SIZES: return writeBinarySizes(program, out);
    case CL_PROGRAM_BINARIES: return writeBinaries(program, out);
    case CL_PROGRAM_NUM_KERNELS: return out.write<size_t>(kernelNames(program).size());
    case CL_PROGRAM_KERNEL_NAMES: return out.writeString(joined(kernelNames(program)));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT: return out.write<cl_bool>(anyExecutable(program)->has_constructors);
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return out.write<cl_bool>(anyExecutable(program)->has_destructors);
    default: fail(CL_INVALID_VALUE, "unknown program query");
  }
}

cl_program_binary_type binaryType(const Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  if (build.binary->kind == protocol::ProgramKind::Object) return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  if (build.binary->kind == protocol::ProgramKind::Library) return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void query(const Build& build, cl_program_build_info name, InfoWriter& out) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return out.write<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return out.writeString(build.options);
    case CL_PROGRAM_BUILD_LOG: return out.writeString(build.log);
    case CL_PROGRAM_BINARY_TYPE: return out.write<cl_program_binary_type>(binaryType(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return out.write<size_t>(build.binary ? build.binary->variable_bytes : 0);
    default: fail(CL_INVALID_VALUE, "unknown build query");
  }
}

cl_int getProgramInfo(cl_program handle, cl_program_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Program>(query, handle, name, {size, value, size_ret});
}

cl_int getProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t size, void* value,
                           size_t* size_ret) {
  return entry([&] {
    const Ref<Program> program = lookup<Program>(handle);
    InfoWriter out(size, value, size_ret);
    query(program->buildFor(*lookup<Device>(device)), name, out);
  });
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = createProgramWithSource;
  table.clCreateProgramWithIL = createProgramWithIL;
  table.clSetProgramSpecializationConstant = setProgramSpecializationConstant;
  table.clCreateProgramWithBinary = createProgramWithBinary;
  table.clCreateProgramWithBuiltInKernels = createProgramWithBuiltInKernels;
  table.clRetainProgram = retainProgram;
  table.clReleaseProgram = releaseProgram;
  table.clBuildProgram = buildProgram;
  table.clCompileProgram = compileProgram;
  table.clLinkProgram = linkProgram;
  table.clGetProgramInfo = getProgramInfo;
  table.clGetProgramBuildInfo = getProgramBuildInfo;
});

const ExtensionFunction kCreateProgramWithIL("clCreateProgramWithILKHR", createProgramWithIL);

}  // namespace
}  // namespace plumbcl::icd
