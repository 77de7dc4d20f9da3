#include "bench/runner/child.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace plumbcl::bench {
namespace {

// The child's standard input is its socket to the runner, which leaves the other streams to the driver.
constexpr int kRunner = STDIN_FILENO;

struct Reply {
  Figures figures{};
  char error[1000] = {};
};

[[noreturn]] void throwSystemError(const char* call) { throw std::system_error(errno, std::generic_category(), call); }

// Waits for a change of state without reaping, so that the process id stays ours until the destructor.
siginfo_t observe(pid_t pid, int states) {
  siginfo_t info{};
  if (waitid(P_PID, pid, &info, states | WNOWAIT) != 0) throwSystemError("waitid");
  return info;
}

}  // namespace

Child::Child(const Driver& driver, const std::function<void()>& body) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) throwSystemError("socketpair");
  pid_ = fork();
  if (pid_ < 0) throwSystemError("fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], kRunner);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setenv("OCL_ICD_VENDORS", driver.vendors.c_str(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    for (const std::string& variable : driver.variables) putenv(strdup(variable.c_str()));
    serve(body);
  }
  close(ends[1]);
  socket_ = ends[0];
}

Child::~Child() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  close(socket_);
}

// A dead child is noticed by await().
void Child::request(double number) { send(socket_, &number, sizeof number, MSG_NOSIGNAL); }

Figures Child::await(double timeout_seconds) {
  pollfd readable{.fd = socket_, .events = POLLIN};
  if (poll(&readable, 1, static_cast<int>(timeout_seconds * 1000)) == 0) throw ChildFailure("timed out");
  Reply reply;
  if (recv(socket_, &reply, sizeof reply, 0) != sizeof reply) {
    kill(pid_, SIGKILL);  // In case it has only closed the socket.
    const siginfo_t end = observe(pid_, WEXITED);
    throw ChildFailure(end.si_code == CLD_EXITED ? "exited with status " + std::to_string(end.si_status)
                                                 : std::string("crashed: ") + strsignal(end.si_status));
  }
  if (reply.error[0] != '\0') throw ChildFailure(reply.error);
  return reply.figures;
}

void Child::pause() {
  kill(pid_, SIGSTOP);
  observe(pid_, WSTOPPED | WEXITED);
}

void Child::resume() { kill(pid_, SIGCONT); }

double awaitRequest() {
  double number = 0;
  if (TEMP_FAILURE_RETRY(recv(kRunner, &number, sizeof number, 0)) != sizeof number) _exit(EXIT_FAILURE);
  return number;
}

void reply(const Figures& figures) {
  const Reply message{figures};
  send(kRunner, &message, sizeof message, MSG_NOSIGNAL);
}

void serve(const std::function<void()>& body) {
  try {
    body();
  } catch (const std::exception& error) {
    Reply message;
    std::strncpy(message.error, error.what(), sizeof message.error - 1);
    send(kRunner, &message, sizeof message, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace plumbcl::bench
