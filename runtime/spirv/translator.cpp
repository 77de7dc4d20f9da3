#include "runtime/spirv/translator.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "cache/file.h"
#include "runtime/code/compiler.h"
#include "runtime/log.h"
#include "runtime/settings.h"

namespace plumbcl::runtime {
namespace {

// Older ones cannot read what DPC++ emits, and our LLVM cannot read the bitcode of newer ones.
constexpr int kOldestVersion = 19;
constexpr int kNewestVersion = 22;

bool isProgram(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

// Without the relative ones, which would mean another folder to the helper.
std::vector<std::string> programFolders() {
  const char* variable = secure_getenv("PATH");
  const std::string path = std::string(variable ? variable : "") + ":/usr/local/bin:/usr/bin:";
  std::vector<std::string> folders;
  for (size_t start = 0, end = 0; (end = path.find(':', start)) != std::string::npos; start = end + 1) {
    std::string folder = path.substr(start, end - start);
    if (folder.starts_with('/') && std::ranges::find(folders, folder) == folders.end()) {
      folders.push_back(std::move(folder));
    }
  }
  return folders;
}

// Where the program's name has no version, as on Fedora and Arch, its library's has.
std::string findIn(const std::string& folder) {
  const std::string plain = folder + "/llvm-spirv";
  const bool has_plain = isProgram(plain);
  for (int version = kNewestVersion; version >= kOldestVersion; --version) {
    const std::string number = std::to_string(version);
    if (std::string path = std::string(plain).append("-").append(number); isProgram(path)) return path;
    if (!has_plain) continue;
    for (const char* libraries : {"/../lib", "/../lib64"}) {
      const auto library = std::string(folder).append(libraries).append("/libLLVMSPIRVLib.so.").append(number) + ".1";
      if (access(library.c_str(), F_OK) == 0) return std::string(plain);
    }
  }
  return "";
}

std::string useChosen(const std::string& chosen) {
  if (chosen == "none") return "";
  if (isProgram(chosen)) return chosen.starts_with('/') ? chosen : cache::workingDirectory() + '/' + chosen;
  writeLogLine("there is no SPIR-V, since PLUMBCL_SPIRV_TRANSLATOR=" + chosen + " is not the path of a program");
  return "";
}

std::string findTranslator() {
  if (!settings().spirv_translator.empty()) return useChosen(settings().spirv_translator);
  if (std::string beside = driverFolder() + "llvm-spirv"; isProgram(beside)) return beside;
  for (const std::string& folder : programFolders()) {
    if (std::string path = findIn(folder); !path.empty()) return path;
  }
  return "";
}

}  // namespace

const std::string& spirvTranslator() {
  static const std::string* const path = new std::string(findTranslator());
  return *path;
}

}  // namespace plumbcl::runtime
