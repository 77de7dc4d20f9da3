#include "tools/command/driver.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace plumbcl::tools {

std::string privateFile(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/plumbcl" / name;
}

void selectOwnDriver() {
  const std::filesystem::path library = privateFile(kDriverName);
  if (!exists(library)) throw std::runtime_error("the driver is missing: there is no " + library.string());

  // Naming the library needs no .icd file, so it works wherever the installation has been moved. ocl-icd takes it from
  // the first variable. The Khronos loader takes it from the second, and finds no folder of other drivers in the first.
  setenv("OCL_ICD_VENDORS", library.c_str(), /*overwrite=*/1);
  setenv("OCL_ICD_FILENAMES", library.c_str(), /*overwrite=*/1);
  // DPC++ would hide a CPU driver that is not Intel's.
  setenv("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", /*overwrite=*/0);
}

}  // namespace plumbcl::tools
