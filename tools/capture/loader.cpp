#include "tools/capture/loader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "cache/file.h"

namespace plumbcl::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoaderName = "libOpenCL.so.1";
constexpr const char* kDynamicLinker = "/lib64/ld-linux-x86-64.so.2";
constexpr const char* kSystemFolders[] = {"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib"};

// A loader has no query for this, but cannot read the variable without holding its name.
bool honoursLayers(const std::string& library) {
  const std::optional<std::string> bytes = cache::readFile(library);
  return bytes && bytes->find("OPENCL_LAYERS") != std::string::npos;
}

std::string findOnPath(const std::string& program) {
  if (program.find('/') != std::string::npos) return program;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string file = fs::path(".") / folder / program;
    if (access(file.c_str(), X_OK) == 0) return file;
  }
  return "";
}

// The dynamic linker's account of the file's libraries, as ldd prints it. This does not run the file.
std::string listLibraries(const std::string& file) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return "";
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execl(kDynamicLinker, kDynamicLinker, "--list", file.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  const cache::Descriptor output(ends[0]);
  std::string text;
  char block[4096];
  for (ssize_t count = 0; (count = read(output.get(), block, sizeof block)) > 0;) text.append(block, count);
  if (child > 0) waitpid(child, nullptr, 0);
  return text;
}

// Empty if it is not linked with one, as an interpreter is not.
std::string linkedLoader(const std::string& program) {
  std::error_code error;
  const fs::path file = fs::canonical(findOnPath(program), error);
  std::istringstream lines(error ? "" : listLibraries(file));
  for (std::string line; std::getline(lines, line);) {
    const size_t arrow = line.find(" => ");
    const size_t address = line.rfind(" (0x");
    if (line.starts_with("\tlibOpenCL") && arrow != std::string::npos && address != std::string::npos) {
      return line.substr(arrow + 4, address - arrow - 4);
    }
  }
  return "";
}

std::string loaderNamed(const char* name) {
  void* library = dlopen(name, RTLD_LAZY);
  const link_map* map = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return "";
  std::string path = map->l_name;
  dlclose(library);
  return path;
}

std::string findUnfit(const std::string& program) {
  std::vector<std::string> loaders{linkedLoader(program)};
  if (loaders[0].empty()) loaders = {loaderNamed(kLoaderName), loaderNamed("libOpenCL.so")};
  for (const std::string& loader : loaders) {
    if (!loader.empty() && !honoursLayers(loader)) return loader;
  }
  return "";
}

std::string findFit(const fs::path& own_folder) {
  if (honoursLayers(own_folder / kLoaderName)) return own_folder / kLoaderName;
  for (const fs::path folder : kSystemFolders) {
    if (honoursLayers(folder / kLoaderName)) return folder / kLoaderName;
  }
  return "";
}

void prepend(const char* variable, const std::string& entry) {
  const char* rest = std::getenv(variable);
  setenv(variable, (rest && *rest ? entry + ":" + rest : entry).c_str(), /*overwrite=*/1);
}

}  // namespace

LoaderChoice::LoaderChoice(const std::string& program, const std::string& own_folder)
    : own_folder_(own_folder), unfit_(findUnfit(program)), fit_(findFit(own_folder)) {
  if (unfit_.empty() || fit_.empty()) return;
  links_ = fs::absolute(fs::temp_directory_path() / "plumbcl-loader-XXXXXX");
  if (mkdtemp(links_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + links_);
  }
  for (const char* name : {kLoaderName, "libOpenCL.so"}) fs::create_symlink(fit_, fs::path(links_) / name);
}

LoaderChoice::~LoaderChoice() {
  std::error_code ignored;
  if (!links_.empty()) fs::remove_all(links_, ignored);
}

void LoaderChoice::apply() const {
  if (links_.empty()) return;
  prepend("LD_LIBRARY_PATH", links_);
  // LD_PRELOAD cannot hold a space.
  prepend("LD_PRELOAD", fit_.find(' ') == std::string::npos ? fit_ : links_ + "/" + kLoaderName);
}

std::string LoaderChoice::notice() const {
  return links_.empty() ? "" : unfit_ + " ignores OpenCL layers, so the program gets " + fit_ + " instead";
}

std::string LoaderChoice::diagnosis() const {
  if (!unfit_.empty() && fit_.empty()) {
    return unfit_ +
           " ignores OPENCL_LAYERS, and no loader here honours it. Install ocl-icd 2.3 or later, or copy its " +
           kLoaderName + " into " + own_folder_;
  }
  std::string causes =
      "A program escapes the layer if it is linked statically or straight to a driver, opens an old loader by its "
      "path, clears its environment, or is set-user-ID";
  if (fit_.empty() || !links_.empty()) return causes;
  return causes + ". If it brings an old loader of its own, set LD_PRELOAD=" + fit_;
}

}  // namespace plumbcl::capture
