// Whether there is a SPIR-V translator, and whether it works.
#include <cstdint>
#include <cstdlib>

#include "tools/doctor/checks.h"

namespace plumbcl::tools {
namespace {

constexpr const char* kInstallTranslator =
    "Put llvm-spirv, of a version from 19 to 22, on the PATH, or give its path in PLUMBCL_SPIRV_TRANSLATOR:\n"
    "    sudo apt install llvm-spirv-19\n"
    "Debian 12 has no such package. conda-forge has:\n"
    "    micromamba create -p ~/llvm-spirv -c conda-forge llvm-spirv-19\n"
    "    sudo ln -s ~/llvm-spirv/bin/llvm-spirv-19 /usr/local/bin/";

// A module of SPIR-V 1.4 with nothing in it.
constexpr uint32_t kEmptyModule[] = {
    0x07230203, 0x00010400, 0, 1, 0,  // The header.
    0x00020011, 4,                    // OpCapability Addresses
    0x00020011, 5,                    // OpCapability Linkage
    0x00020011, 6,                    // OpCapability Kernel
    0x0003000e, 2,          2,        // OpMemoryModel Physical64 OpenCL
};

}  // namespace

Diagnosis checkSpirv() {
  // A result from the cache would say nothing of the translator.
  setenv("PLUMBCL_CACHE_DIR", "/dev/null", 1);
  cl_device_id device = ownDevice();
  std::string reason;
  const auto keep = [](const char* text, const void*, size_t, void* kept) { *static_cast<std::string*>(kept) = text; };
  cl_context context = clCreateContext(nullptr, 1, &device, keep, &reason, nullptr);
  cl_int code = CL_SUCCESS;
  cl_program program = clCreateProgramWithIL(context, kEmptyModule, sizeof kEmptyModule, &code);
  if (code == CL_INVALID_OPERATION) {
    return {Health::Impaired, "there is no translator, so no SPIR-V, SYCL or OpenCL 3.1", kInstallTranslator};
  }
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
    return {Health::Broken, "the translator does not work:\n" + reason, kInstallTranslator};
  }
  return {Health::Fine, "the translator reads SPIR-V 1.4"};
}

}  // namespace plumbcl::tools
