#include "bench/runner/spirv.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace plumbcl::bench {

std::string compileToSpirv(const std::string& source) {
  using File = std::unique_ptr<FILE, int (*)(FILE*)>;
  const File in(std::tmpfile(), std::fclose);
  const File out(std::tmpfile(), std::fclose);
  if (!in || !out || pwrite(fileno(in.get()), source.data(), source.size(), 0) < 0) {
    throw std::runtime_error("cannot write a temporary file");
  }
  const pid_t clang = fork();
  if (clang == 0) {
    dup2(fileno(in.get()), STDIN_FILENO);
    dup2(fileno(out.get()), STDOUT_FILENO);
    execl(PLUMBCL_CLANG, PLUMBCL_CLANG, "--target=spirv64", "-O2", "-c", "-x", "cl", "-", "-o", "-", nullptr);
    _exit(EXIT_FAILURE);
  }
  int status = 0;
  if (waitpid(clang, &status, 0) != clang || status != 0) throw std::runtime_error("Clang cannot make SPIR-V of it");
  std::string module(lseek(fileno(out.get()), 0, SEEK_END), '\0');
  if (pread(fileno(out.get()), module.data(), module.size(), 0) < 0) throw std::runtime_error("cannot read the SPIR-V");
  return module;
}

}  // namespace plumbcl::bench
