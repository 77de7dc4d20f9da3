// The translator is a program of its own, since it needs another LLVM than ours, and exits when it dislikes a module.
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "cache/file.h"
#include "compiler/build_error.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr size_t kMaxComplaintBytes = 2000;

cache::Descriptor fileInMemory(std::string_view contents = "") {
  cache::Descriptor file(memfd_create("spirv", MFD_CLOEXEC));
  if (!file || !cache::writeFile(file.get(), contents)) refuse("there is no memory for translating the SPIR-V module");
  return file;
}

std::string contentsOf(const cache::Descriptor& file) {
  std::string bytes(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
  lseek(file.get(), 0, SEEK_SET);
  return cache::readExactly(file.get(), bytes.data(), bytes.size()) ? bytes : "";
}

struct Outcome {
  int status = 0;
  std::string output;
  std::string complaint;
};

// The module is the program's standard input. It has what is left of the job's time, and dies with the job.
Outcome run(const std::string& program, std::initializer_list<const char*> options, std::string_view module) {
  const std::array streams{fileInMemory(module), fileInMemory(), fileInMemory()};
  SmallVector<const char*> command{program.c_str(), "/proc/self/fd/0"};
  command.append(options);
  command.push_back(nullptr);
  itimerval time_left{};
  getitimer(ITIMER_PROF, &time_left);
  const pid_t child = fork();
  if (child < 0) refuse("cannot start " + program + ": " + std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_PROF, &time_left, nullptr);
    for (const auto [number, file] : enumerate(streams)) dup2(file.get(), number);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    execv(command.front(), const_cast<char* const*>(command.data()));
    std::perror("it cannot be started");
    _exit(EXIT_FAILURE);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  const std::string errors = contentsOf(streams[STDERR_FILENO]);
  return {status, contentsOf(streams[STDOUT_FILENO]),
          StringRef(errors).split("PLEASE submit").first.take_front(kMaxComplaintBytes).trim().str()};
}

// The translator often dies without a word. The validator, which usually comes with it, has more to say.
std::string askValidator(const std::string& translator, std::string_view module) {
  SmallString<128> path;
  if (sys::fs::real_path(translator, path)) return "";
  const auto validator = sys::findProgramByName("spirv-val", {sys::path::parent_path(path), "/usr/bin"});
  const std::string complaint = validator ? run(*validator, {}, module).complaint : "";
  return complaint.empty() ? "" : "\nspirv-val: " + complaint;
}

}  // namespace

std::string runTranslator(const std::string& translator, std::string_view module) {
  Outcome outcome =
      run(translator, {"-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md", "-o", "-"}, module);
  if (outcome.status == 0) return std::move(outcome.output);
  if (WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGPROF) {
    refuse("translating the SPIR-V module ran out of time; PLUMBCL_COMPILE_SECONDS raises the limit" +
           askValidator(translator, module));
  }
  refuse(translator + " cannot read the SPIR-V module, which is invalid or uses an extension that it lacks" +
         (outcome.complaint.empty() ? "" : "\n") + outcome.complaint + askValidator(translator, module));
}

}  // namespace plumbcl::compiler
