// The driver's side of the helper: starting it where the host cannot notice, and asking it things.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "cache/file.h"
#include "compiler/protocol/channel.h"
#include "compiler/protocol/messages.h"

namespace plumbcl::protocol {

// The way to one job.
struct Channel {
  cache::Descriptor socket;
  // The process group of the helper and its jobs; 0 if it is not known.
  pid_t helper = 0;
  JobLimits limits;
};

// Not thread-safe, though the channels that it opens are independent of it and of each other.
class HelperProcess {
 public:
  explicit HelperProcess(std::string path) : path_(std::move(path)) {}

  // The channel of a new job. Starts the helper unless it is running. Throws std::system_error.
  Channel openChannel(JobLimits limits);

 private:
  bool isConnected();
  void start();

  std::string path_;
  pid_t process_ = 0;
  cache::Descriptor control_;
  ino_t control_inode_ = 0;
};

// Sends an encoded request and waits for the encoded reply. Nothing comes if the helper itself has gone, which it may
// do at any moment once it is idle; another channel then reaches a new one.
//
// A helper or job that has been stopped is continued. One that stays silent well past the job's limit is killed, and
// then this throws std::system_error.
std::optional<std::string> exchange(const Channel& channel, std::string_view request);

}  // namespace plumbcl::protocol
