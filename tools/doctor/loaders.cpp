// The checks of the way from a program to the driver: which libOpenCL it loads, and whether that one is told of us.
#include <CL/cl.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vector>

#include "cache/file.h"
#include "tools/command/driver.h"
#include "tools/command/late_loader.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/shell.h"

namespace plumbcl::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInstallLoader =
    "Install ocl-icd: the package is ocl-icd-libopencl1 on Debian and Ubuntu, and ocl-icd on most others and in Conda.";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool isSameFile(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

bool isPresent(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

struct Platform {
  std::string name;
  // Of a PlumbCL platform only.
  std::string library;

  bool isOurs() const { return isSameFile(library, privateFile(kDriverName)); }
};

class Loader {
 public:
  explicit Loader(void* handle) : handle_(handle) {}

  fs::path path() const {
    link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, &map);
    return fs::absolute(map->l_name).lexically_normal();
  }

  // Loaders say nothing of what they support, but one that reads a variable holds its name.
  bool knows(std::string_view variable_name) const {
    return cache::readFile(path()).value_or("").find(variable_name) != std::string::npos;
  }

  // Conda's loader has its environment's folder compiled in.
  fs::path defaultVendorsFolder() const {
    const fs::path prefix = path().parent_path().parent_path();
    return (isPresent(prefix / "conda-meta") ? prefix : "/") / "etc/OpenCL/vendors";
  }

  std::vector<Platform> platforms() const {
    const auto list = function<decltype(clGetPlatformIDs)>("clGetPlatformIDs");
    cl_uint count = 0;
    if (!list || list(0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_platform_id> handles(count);
    list(count, handles.data(), nullptr);
    std::vector<Platform> platforms(count);
    std::ranges::transform(handles, platforms.begin(), [&](cl_platform_id handle) { return describe(handle); });
    return platforms;
  }

 private:
  template <typename Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(dlsym(handle_, name));
  }

  Platform describe(cl_platform_id handle) const {
    char name[256] = {};
    function<decltype(clGetPlatformInfo)>("clGetPlatformInfo")(handle, CL_PLATFORM_NAME, sizeof name - 1, name,
                                                               nullptr);
    const auto find =
        function<decltype(clGetExtensionFunctionAddressForPlatform)>("clGetExtensionFunctionAddressForPlatform");
    Dl_info owner{};
    const bool is_plumbcl = find && dladdr(find(handle, "clGetKernelReportPLUMBCL"), &owner) != 0;
    return {name, is_plumbcl ? owner.dli_fname : ""};
  }

  void* handle_;
};

std::optional<fs::path> systemLoader() {
  for (const fs::path folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    if (isPresent(folder / "libOpenCL.so.1")) return folder / "libOpenCL.so.1";
  }
  return std::nullopt;
}

Diagnosis explainOldLoader(const fs::path& path, Health health, const std::string& fault) {
  const std::optional<fs::path> system = systemLoader();
  if (!system || isSameFile(path, *system)) return {health, fmt::format("{} {}", path.string(), fault), kInstallLoader};
  const bool is_cudas =
      isPresent(path.parent_path() / "libcudart.so") || path.string().find("/cuda") != std::string::npos;
  return {health,
          fmt::format("{}{} hides the system's loader, and {}", path.string(), is_cudas ? ", the CUDA toolkit's," : "",
                      fault),
          fmt::format("export LD_PRELOAD={}\nor take {} out of LD_LIBRARY_PATH and /etc/ld.so.conf.d",
                      shellWord(*system), shellWord(path.parent_path()))};
}

std::string commandToRegister(const fs::path& file) {
  // The nearest that exists decides whether the rest can be made.
  fs::path existing = fs::absolute(file);
  while (!isPresent(existing)) existing = existing.parent_path();
  const char* as_root = access(existing.c_str(), W_OK) == 0 ? "" : "sudo ";
  const std::string make_folder =
      isPresent(file.parent_path()) ? "" : fmt::format("{}mkdir -p {} && ", as_root, shellWord(file.parent_path()));
  return fmt::format("{}echo {} | {}tee {}", make_folder, shellWord(privateFile(kDriverName)), as_root,
                     shellWord(file));
}

// Loaders take every byte of the file, but for a last line feed, as the library's name.
std::string faultOfRegistration(const fs::path& file) {
  if (!isPresent(file)) return "there is no " + file.string();
  std::optional<std::string> text = cache::readFile(file);
  if (!text) return file.string() + " cannot be read";
  if (text->ends_with('\n')) text->pop_back();
  if (text->empty()) return file.string() + " is empty";
  if (text->starts_with("\xEF\xBB\xBF") || text->find('\0') != std::string::npos) {
    return file.string() + " has a byte-order mark or is UTF-16";
  }
  if (text->find_first_of("\r\n") != std::string::npos || text->starts_with(' ') || text->ends_with(' ')) {
    return file.string() + " has a Windows line end, a blank or a second line beside the path";
  }
  return fmt::format("{} names {}, which {}", file.string(), *text,
                     isPresent(*text) ? "is not loaded" : "does not exist");
}

Diagnosis explainAbsence(const Loader& loader) {
  for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    const fs::path chosen = variable(name);
    if (chosen.empty() || !loader.knows(name)) continue;
    const std::string finding =
        fmt::format("programs do not see PlumbCL, since {}={} decides which drivers they get", name, chosen.string());
    const std::string unset = fmt::format("unset {}", name);
    if (std::error_code absent; !fs::is_directory(chosen, absent)) return {Health::Broken, finding, unset};
    const fs::path file = chosen / "plumbcl.icd";
    return {Health::Broken, fmt::format("{}, and\n{}", finding, faultOfRegistration(file)),
            fmt::format("{}\nor: {}", commandToRegister(file), unset)};
  }
  const fs::path file = loader.defaultVendorsFolder() / "plumbcl.icd";
  return {Health::Broken, "programs do not see PlumbCL, since " + faultOfRegistration(file),
          commandToRegister(file) + "\nor start each program with: plumbcl run -- PROGRAM"};
}

Diagnosis judgeRegistration(const Loader& loader) {
  const std::vector<Platform> platforms = loader.platforms();
  for (const Platform& platform : platforms) {
    if (platform.library.empty() || platform.isOurs()) continue;
    return {Health::Impaired, "programs see another copy of PlumbCL, " + platform.library,
            "Use that copy's command, or remove the .icd file that names it."};
  }
  if (std::ranges::none_of(platforms, &Platform::isOurs)) return explainAbsence(loader);
  std::vector<std::string> names(platforms.size());
  std::ranges::transform(platforms, names.begin(), &Platform::name);
  return {Health::Fine, fmt::format("programs see {}", fmt::join(names, ", then "))};
}

}  // namespace

Diagnosis checkLoader() {
  // Again, for the reason.
  if (!usualLoader() && !dlopen("libOpenCL.so.1", RTLD_LAZY)) return {Health::Broken, dlerror(), kInstallLoader};
  const Loader loader(usualLoader());
  selectOwnDriver();
  const bool reaches_us = std::ranges::any_of(loader.platforms(), &Platform::isOurs);
  if (!loader.knows("OCL_ICD_VENDORS")) {
    if (reaches_us) return explainOldLoader(loader.path(), Health::Impaired, "cannot be told which driver to use");
    return explainOldLoader(loader.path(), Health::Broken,
                            "ignores OCL_ICD_VENDORS, so it finds only the drivers in /etc/OpenCL/vendors");
  }
  if (!reaches_us) return explainOldLoader(loader.path(), Health::Broken, "does not load the driver when told to");
  if (!loader.knows("OPENCL_LAYERS")) {
    return explainOldLoader(loader.path(), Health::Impaired, "has no layers, which recording a program needs");
  }
  return {Health::Fine, loader.path()};
}

Diagnosis checkRegistration() { return judgeRegistration(Loader(usualLoader())); }

// Conda's programs find their environment's loader by a path that they carry, whichever this command has found.
Diagnosis checkConda() {
  const std::string prefix = variable("CONDA_PREFIX");
  const std::string path = prefix + "/lib/libOpenCL.so.1";
  if (prefix.empty() || !isPresent(path)) return {Health::NotApplicable};
  void* const handle = dlopen(path.c_str(), RTLD_LAZY);
  if (!handle) return {Health::Broken, dlerror(), "conda install --force-reinstall ocl-icd"};
  Diagnosis diagnosis = judgeRegistration(Loader(handle));
  diagnosis.finding.insert(0, "this environment has a loader of its own, with which\n");
  return diagnosis;
}

}  // namespace plumbcl::tools
