// How the driver and the helper talk.
//
// They share one control socket. For each request the driver makes a channel, a socket pair of its own, and passes
// one end over the control socket; then one frame goes each way on the channel. So threads, and even processes forked
// from the host, need no turn-taking.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cache/file.h"

namespace plumbcl::protocol {

// The control socket's number in the helper.
inline constexpr int kControlDescriptor = 3;

struct JobLimits {
  // Of processor time, so that a busy machine fails no build.
  uint64_t milliseconds = 0;
  uint64_t megabytes = 0;

  // A job that is blocked, say on a file server, uses no processor time.
  uint64_t elapsedMilliseconds() const { return 30 * milliseconds; }
};

struct Offer {
  cache::Descriptor channel;
  JobLimits limits;
};

// Called about once a second while a frame makes no progress. It may throw, to give up.
using WhileStuck = std::function<void()>;

// All of these give up when the other end has closed, and none raises SIGPIPE.
bool sendOffer(int control, int channel, JobLimits limits);
std::optional<Offer> receiveOffer(int control);
bool sendFrame(int channel, std::string_view payload, const WhileStuck& while_stuck = {});
std::optional<std::string> receiveFrame(int channel, const WhileStuck& while_stuck = {});

}  // namespace plumbcl::protocol
