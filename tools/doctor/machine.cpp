// The checks that need no loader: the processor, the installed files and the cache.
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cache/file.h"
#include "cache/store.h"
#include "tools/command/commands.h"
#include "tools/command/driver.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/shell.h"

namespace plumbcl::tools {
namespace {

constexpr const char* kReinstall = "Install PlumbCL again, keeping its bin and lib folders together.";
constexpr const char* kInstallLibrary = "Install the package that has the library named above.";

bool isOnNoexecMount(const std::string& path) {
  struct statvfs mount{};
  return statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0;
}

// For one of our programs or libraries, given what the system said of it.
Diagnosis explainFailureToLoad(const std::string& path, const std::string& message) {
  if (access(path.c_str(), F_OK) != 0) return {Health::Broken, "there is no " + path, kReinstall};
  if (isOnNoexecMount(path)) {
    return {Health::Broken, path + " is on a file system mounted noexec", "Install PlumbCL somewhere else."};
  }
  const bool lacks_library = message.find("cannot open shared object file: No such") != std::string::npos;
  return {Health::Broken, path + " does not work:\n" + message, lacks_library ? kInstallLibrary : kReinstall};
}

// Its standard output is dropped.
bool succeeds(const std::string& program, const char* argument) {
  const pid_t child = fork();
  if (child == 0) {
    if (std::freopen("/dev/null", "w", stdout)) execl(program.c_str(), program.c_str(), argument, nullptr);
    std::perror("cannot run it");
    _exit(EXIT_FAILURE);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child) return false;
  if (WIFSIGNALED(status)) fmt::print(stderr, "{}\n", strsignal(WTERMSIG(status)));
  return status == 0;
}

// An errno, or 0 if a file can be written there.
int errorOnWritingIn(const std::string& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) return errno;
  std::string path = folder + "/doctor-XXXXXX";
  const cache::Descriptor file(mkstemp(path.data()));
  if (!file) return errno;
  const int error = cache::writeFile(file.get(), "probe") ? 0 : errno;
  unlink(path.c_str());
  return error;
}

}  // namespace

// By the same test as the driver's, which also requires that the system saves the wider registers.
Diagnosis checkProcessor() {
  constexpr const char* kShowRealProcessor =
      "A virtual machine may be hiding what the processor has: choose its 'host' CPU model.";
  if (!__builtin_cpu_supports("sse4.2"))
    return {Health::Broken, "it lacks SSE4.2, which is required", kShowRealProcessor};
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return {Health::Impaired, "it lacks AVX2 or FMA, so kernels are slower", kShowRealProcessor};
  }
  return {Health::Fine, __builtin_cpu_supports("avx512f") ? "AVX-512" : "AVX2 and FMA"};
}

Diagnosis checkDriver() {
  const std::string path = privateFile(kDriverName);
  if (!dlopen(path.c_str(), RTLD_NOW)) return explainFailureToLoad(path, dlerror());
  return {Health::Fine, "PlumbCL " PLUMBCL_VERSION ", " + path};
}

Diagnosis checkHelper() {
  const std::string path = privateFile("plumbcl-compiler");
  if (access(path.c_str(), X_OK) != 0 && errno == EACCES && !isOnNoexecMount(path)) {
    return {Health::Broken, path + " is not executable", "chmod a+rx " + shellWord(path)};
  }
  if (!succeeds(path, "--version")) return explainFailureToLoad(path, errorOutput());
  return {Health::Fine, path};
}

Diagnosis checkCache() {
  constexpr const char* kConsequence = ", so every run compiles its kernels again";
  const std::string folder = cacheFolder();
  if (folder.empty()) {
    return {Health::Impaired, std::string("there is no home folder") + kConsequence, "Set HOME or PLUMBCL_CACHE_DIR."};
  }

  const cache::Store store(folder);
  const cache::Digest key = cache::digest("plumbcl doctor");
  if (store.put(key, "") && store.get(key)) {
    const cache::Usage usage = store.usage();
    return {Health::Fine, fmt::format("{}, {:.1f} MiB", store.folder(), static_cast<double>(usage.bytes) / (1 << 20))};
  }
  if (const int error = errorOnWritingIn(store.folder())) {
    return {Health::Impaired,
            fmt::format("cannot write to {} ({}){}", store.folder(), std::strerror(error), kConsequence),
            "Set PLUMBCL_CACHE_DIR to a folder that you can write to."};
  }
  return {Health::Impaired, "another user owns or may write to what is in " + store.folder() + kConsequence,
          "Delete it, or set PLUMBCL_CACHE_DIR to a folder of your own."};
}

}  // namespace plumbcl::tools
