#include "compiler/protocol/client.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "compiler/protocol/spawn.h"

namespace plumbcl::protocol {
namespace {

// What the helper gets, beyond a job's elapsed time, to start and to report the job's end.
constexpr uint64_t kGraceSeconds = 10;

std::pair<cache::Descriptor, cache::Descriptor> socketPair(int type) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends);
  std::pair pair{cache::Descriptor(ends[0]), cache::Descriptor(ends[1])};
  if (!pair.first || !pair.second) throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  return pair;
}

ino_t socketInode(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// As process 1 of a container does, which seldom thinks of waiting for them.
bool adoptsOrphans() {
  int is_subreaper = 0;
  return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper != 0);
}

}  // namespace

Channel HelperProcess::openChannel(JobLimits limits) {
  // First, since a new socket could take the number of one that the host has closed.
  const bool connected = isConnected();
  auto [ours, theirs] = socketPair(SOCK_STREAM);
  if (!connected || !sendOffer(control_.get(), theirs.get(), limits)) {
    start();
    // If even this fails, exchange() finds the channel closed.
    sendOffer(control_.get(), theirs.get(), limits);
  }
  return {std::move(ours), process_, limits};
}

// Daemons close every descriptor, after which the number may be somebody else's.
bool HelperProcess::isConnected() {
  if (control_ && socketInode(control_.get()) != control_inode_) control_.release();
  return static_cast<bool>(control_);
}

void HelperProcess::start() {
  // Or a host that builds now and then would collect a zombie each time.
  while (process_ > 0 && adoptsOrphans() && waitpid(-process_, nullptr, WNOHANG) > 0) {
  }
  auto [ours, theirs] = socketPair(SOCK_SEQPACKET);
  process_ = spawnUnnoticed(path_, theirs.get(), kControlDescriptor);
  control_ = std::move(ours);
  control_inode_ = socketInode(control_.get());
}

std::optional<std::string> exchange(const Channel& channel, std::string_view request) {
  // The number is still the helper's, or the channel would have closed.
  const auto signalHelper = [&](int signal) {
    if (channel.helper > 0) kill(-channel.helper, signal);
  };
  // Counted rather than read from a clock, so that a host that is suspended with its helper loses no build.
  uint64_t seconds = 0;
  const WhileStuck nudge = [&] {
    if (++seconds > channel.limits.elapsedMilliseconds() / 1000 + kGraceSeconds) {
      signalHelper(SIGKILL);
      throw std::system_error(ETIMEDOUT, std::generic_category(), "the compiler does not answer");
    }
    signalHelper(SIGCONT);
  };
  // A job that dies before it has read everything is still answered for.
  sendFrame(channel.socket.get(), request, nudge);
  return receiveFrame(channel.socket.get(), nudge);
}

}  // namespace plumbcl::protocol
