#include "tools/capture/program_run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "cache/file.h"

namespace plumbcl::capture {
namespace {

// Holds back the signals that wait() takes, so that an interrupt ends the program and leaves us to report on it.
class Signals {
 public:
  Signals() {
    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&awaited_, signal);
    sigprocmask(SIG_BLOCK, &awaited_, &mask_);
    on_child_ = std::signal(SIGCHLD, SIG_DFL);
  }
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals() { restore(); }

  void restore() const {
    std::signal(SIGCHLD, on_child_);
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }

  // For a second at most. The terminal signals the program itself; what anybody else sends us is passed on.
  void wait(pid_t program) const {
    const timespec second{.tv_sec = 1};
    siginfo_t signal{};
    if (sigtimedwait(&awaited_, &signal, &second) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL) {
      kill(program, signal.si_signo);
    }
  }

 private:
  sigset_t awaited_{};
  sigset_t mask_{};
  sighandler_t on_child_;
};

template <typename Prepare>
pid_t start(char** words, const Prepare& prepare) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const cache::Descriptor failures(ends[0]);
  const pid_t program = fork();
  int error = errno;
  if (program == 0) {
    prepare();
    execvp(words[0], words);
    error = errno;
    cache::writeFile(ends[1], {reinterpret_cast<const char*>(&error), sizeof error});
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  if (program > 0 && !cache::readExactly(failures.get(), &error, sizeof error)) return program;
  if (program > 0) waitpid(program, nullptr, 0);
  throw std::system_error(error, std::generic_category(), fmt::format("cannot run {}", words[0]));
}

}  // namespace

Ending runProgram(char** words, const std::function<void()>& prepare, const std::function<void()>& meanwhile) {
  const Signals signals;
  const pid_t program = start(words, [&] {
    signals.restore();
    prepare();
  });
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    meanwhile();
    signals.wait(program);
  }
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    return {128 + signal, fmt::format("{} was ended by signal {} ({})", words[0], signal, strsignal(signal))};
  }
  const int code = WEXITSTATUS(status);
  return {code, code == 0 ? "" : fmt::format("{} exited with status {}", words[0], code)};
}

}  // namespace plumbcl::capture
