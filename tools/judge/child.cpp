#include "tools/judge/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <system_error>

namespace plumbcl::judge {
namespace {

// A kernel that overruns its buffers may have spoilt what the child sends.
constexpr uint32_t kMaxSize = 1 << 28;

void appendSize(std::string& bytes, uint32_t size) { bytes.append(reinterpret_cast<const char*>(&size), sizeof size); }

// A failure shows when the answer does not come.
void sendMessage(int socket, const Message& message) {
  std::string bytes;
  appendSize(bytes, message.size());
  for (const std::string& part : message) {
    appendSize(bytes, part.size());
    bytes += part;
  }
  TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

std::optional<Message> receiveMessage(int socket) {
  const auto readSize = [socket](uint32_t& size) {
    return cache::readExactly(socket, &size, sizeof size) && size <= kMaxSize;
  };
  Message message;
  uint32_t count = 0;
  if (!readSize(count)) return std::nullopt;
  for (uint32_t size = 0; message.size() < count;) {
    if (!readSize(size) || !cache::readExactly(socket, message.emplace_back(size, '\0').data(), size))
      return std::nullopt;
  }
  return message;
}

}  // namespace

void Child::start() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  socket_ = cache::Descriptor(ends[0]);
  const cache::Descriptor theirs(ends[1]);
  std::fflush(nullptr);
  const pid_t process = fork();
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (process == 0) {
    socket_ = {};
    serve(theirs.get());
  }
  process_ = process;
}

void Child::serve(int socket) const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  // The last part of a reply is the error, or empty.
  while (const std::optional<Message> question = receiveMessage(socket)) {
    Message reply;
    try {
      reply = answer_(*question);
      reply.emplace_back();
    } catch (const std::exception& error) {
      reply = {error.what()};
    }
    sendMessage(socket, reply);
  }
  _exit(0);
}

int Child::stop() {
  if (process_ == 0) return 0;
  int status = 0;
  kill(process_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_, &status, 0));
  process_ = 0;
  return status;
}

Message Child::ask(const Message& question, Seconds limit) {
  if (process_ == 0) start();
  sendMessage(socket_.get(), question);
  pollfd reply_came{.fd = socket_.get(), .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&reply_came, 1, static_cast<int>(std::min<double>(limit.count() * 1000, INT_MAX)))) ==
      0) {
    stop();
    throw NoAnswer(fmt::format("it did not finish in {:g} s; --timeout allows more", limit.count()));
  }
  std::optional<Message> reply = receiveMessage(socket_.get());
  if (!reply || reply->empty()) {
    const int status = stop();
    throw NoAnswer(WIFSIGNALED(status) ? fmt::format("it crashed ({})", strsignal(WTERMSIG(status)))
                                       : fmt::format("its process ended with status {}", WEXITSTATUS(status)));
  }
  if (!reply->back().empty()) throw NoAnswer(reply->back());
  reply->pop_back();
  return std::move(*reply);
}

}  // namespace plumbcl::judge
