// The translator is a program of its own, since it needs another LLVM than ours, and exits when it dislikes a module.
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

// Returns its status. It has what is left of the job's time, and dies with the job.
int run(const std::string& translator, const std::array<cache::Descriptor, 3>& streams) {
  itimerval time_left{};
  getitimer(ITIMER_PROF, &time_left);
  const pid_t child = fork();
  if (child < 0) refuse("cannot start " + translator + ": " + std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_PROF, &time_left, nullptr);
    for (const auto [number, file] : enumerate(streams)) dup2(file.get(), number);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    execl(translator.c_str(), translator.c_str(), "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md",
          "/proc/self/fd/0", "-o", "-", nullptr);
    std::perror("it cannot be started");
    _exit(EXIT_FAILURE);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

}  // namespace

std::string runTranslator(const std::string& translator, std::string_view module) {
  const std::array streams{fileInMemory(module), fileInMemory(), fileInMemory()};
  const int status = run(translator, streams);
  if (status == 0) return contentsOf(streams[STDOUT_FILENO]);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
    refuse("translating the SPIR-V module ran out of time; PLUMBCL_COMPILE_SECONDS raises the limit");
  }
  const std::string output = contentsOf(streams[STDERR_FILENO]);
  const StringRef complaint = StringRef(output).split("PLEASE submit").first.take_front(kMaxComplaintBytes).trim();
  refuse(translator + " cannot read the SPIR-V module, which is invalid or uses an extension that it lacks" +
         (complaint.empty() ? "" : ":\n") + complaint);
}

}  // namespace plumbcl::compiler
