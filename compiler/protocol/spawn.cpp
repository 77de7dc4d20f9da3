#include "compiler/protocol/spawn.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <string_view>
#include <system_error>
#include <vector>

// glibc's other name for clone. Sanitizers intercept the first and take it for a fork, which this is not.
extern "C" int __clone(int (*main)(void*), void* stack_top, int flags, void* argument, ...);

namespace plumbcl::protocol {
namespace {

constexpr size_t kCloneStackBytes = size_t{64} << 10;

// Copied when we are loaded. Later we may be on a thread that the host knows nothing of, while it calls setenv.
std::vector<std::string>* const passed_environment = [] {
  auto* entries = new std::vector<std::string>;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("PLUMBCL_") || text.starts_with("PATH=") || text.starts_with("TMPDIR=")) {
      entries->emplace_back(text);
    }
  }
  return entries;
}();

// Everything is prepared in the host, since the clone shares its memory and must not allocate.
class Spawner {
 public:
  Spawner(const std::string& path, int descriptor, int number) : arguments_{const_cast<char*>(path.c_str()), nullptr} {
    for (std::string& entry : *passed_environment) environment_.push_back(entry.data());
    environment_.push_back(nullptr);

    posix_spawn_file_actions_init(&actions_);
    posix_spawn_file_actions_adddup2(&actions_, descriptor, number);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      posix_spawn_file_actions_addopen(&actions_, stream, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions_, number + 1);

    sigset_t signals;
    posix_spawnattr_init(&attributes_);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes_, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  }
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  // Returns an error number. Under valgrind the clone is a plain fork, so a failure shows only as a silent helper.
  int run() {
    std::vector<std::max_align_t> stack(kCloneStackBytes / sizeof(std::max_align_t));
    // The host's handlers must not run in the clone.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto start = [&](int exit_signal) {
      return __clone(cloneMain, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | exit_signal, this);
    };
    pid_t clone = start(0);
    // Emulators may refuse a clone without the signal. Being noticed is better than having no compiler.
    if (clone < 0 && errno == EINVAL) clone = start(SIGCHLD);
    if (clone < 0) error_ = errno;
    if (clone > 0) waitpid(clone, nullptr, __WALL);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error_;
  }

  pid_t process() const { return process_; }

 private:
  static int cloneMain(void* argument) {
    // Valgrind makes the clone a process of its own, and would take its stack for a leak when it ends.
    VALGRIND_CLO_CHANGE("--leak-check=no");
    auto& self = *static_cast<Spawner*>(argument);
    self.error_ = posix_spawn(&self.process_, self.arguments_[0], &self.actions_, &self.attributes_, self.arguments_,
                              self.environment_.data());
    return 0;
  }

  char* arguments_[2];
  std::vector<char*> environment_;
  posix_spawn_file_actions_t actions_;
  posix_spawnattr_t attributes_;
  pid_t process_ = 0;
  int error_ = 0;
};

}  // namespace

pid_t spawnUnnoticed(const std::string& path, int descriptor, int number) {
  Spawner spawner(path, descriptor, number);
  if (const int error = spawner.run()) {
    throw std::system_error(error, std::generic_category(), "cannot start " + path);
  }
  return spawner.process();
}

}  // namespace plumbcl::protocol
