#include "tests/api/process.h"

#include <link.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>

namespace plumbcl::test {

size_t entriesIn(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

size_t mappingCount() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator(maps), {}, '\n');
}

size_t residentBytes() {
  size_t mapped = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    static_cast<decltype(paths)*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

std::vector<uintptr_t> hostState() {
  std::vector<uintptr_t> state{_mm_getcsr(), static_cast<uintptr_t>(std::fegetround()),
                               static_cast<uintptr_t>(fegetexcept())};
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state.push_back(reinterpret_cast<uintptr_t>(action.sa_handler));
    state.push_back(sigismember(&mask, signal));
  }
  for (char** variable = environ; *variable; ++variable) state.push_back(reinterpret_cast<uintptr_t>(*variable));
  return state;
}

int inForkedChild(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace plumbcl::test
