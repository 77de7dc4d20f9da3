#include "compiler/protocol/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>

namespace plumbcl::protocol {
namespace {

// A larger length can only be garbage, from a job that died while it wrote.
constexpr uint64_t kMaxFrameBytes = uint64_t{1} << 32;
// Memory is set aside for this much of a frame at first, and for more only as it arrives.
constexpr uint64_t kFirstPartBytes = uint64_t{1} << 20;

// The limits as data, and room for the channel beside them.
struct OfferMessage {
  OfferMessage() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = rights;
    header.msg_controllen = sizeof rights;
  }
  OfferMessage(const OfferMessage&) = delete;
  OfferMessage& operator=(const OfferMessage&) = delete;

  JobLimits limits;
  iovec data{&limits, sizeof limits};
  alignas(cmsghdr) char rights[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{};
};

// By the clock, since the host's signals may come more often than any time-out.
void await(pollfd event, const WhileStuck& while_stuck) {
  using namespace std::chrono;
  for (;;) {
    const auto end = steady_clock::now() + 1s;
    for (milliseconds left = 1s; left > 0s; left = ceil<milliseconds>(end - steady_clock::now())) {
      if (poll(&event, 1, left.count()) > 0) return;
    }
    if (while_stuck) while_stuck();
  }
}

// `step` moves some bytes, from an offset on, without blocking.
template <typename Step>
bool transfer(pollfd ready, size_t size, const WhileStuck& while_stuck, const Step& step) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(step(done));
    if (count > 0) {
      done += count;
    } else if (count < 0 && errno == EAGAIN) {
      await(ready, while_stuck);
    } else {
      return false;
    }
  }
  return true;
}

bool sendAll(int socket, const void* data, size_t size, const WhileStuck& while_stuck) {
  return transfer({.fd = socket, .events = POLLOUT}, size, while_stuck, [&](size_t done) {
    return send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
  });
}

bool receiveAll(int socket, void* data, size_t size, const WhileStuck& while_stuck) {
  return transfer({.fd = socket, .events = POLLIN}, size, while_stuck, [&](size_t done) {
    return recv(socket, static_cast<char*>(data) + done, size - done, MSG_DONTWAIT);
  });
}

}  // namespace

bool sendOffer(int control, int channel, JobLimits limits) {
  OfferMessage message;
  message.limits = limits;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof channel);
  std::memcpy(CMSG_DATA(rights), &channel, sizeof channel);
  return TEMP_FAILURE_RETRY(sendmsg(control, &message.header, MSG_NOSIGNAL)) > 0;
}

std::optional<Offer> receiveOffer(int control) {
  OfferMessage message;
  if (TEMP_FAILURE_RETRY(recvmsg(control, &message.header, MSG_CMSG_CLOEXEC)) != sizeof(JobLimits)) return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr || rights->cmsg_type != SCM_RIGHTS) return std::nullopt;
  int channel = -1;
  std::memcpy(&channel, CMSG_DATA(rights), sizeof channel);
  return Offer{cache::Descriptor(channel), message.limits};
}

bool sendFrame(int channel, std::string_view payload, const WhileStuck& while_stuck) {
  const uint64_t size = payload.size();
  return sendAll(channel, &size, sizeof size, while_stuck) && sendAll(channel, payload.data(), size, while_stuck);
}

std::optional<std::string> receiveFrame(int channel, const WhileStuck& while_stuck) {
  uint64_t size = 0;
  if (!receiveAll(channel, &size, sizeof size, while_stuck) || size > kMaxFrameBytes) return std::nullopt;
  std::string payload;
  for (size_t done = 0; done < size; done = payload.size()) {
    payload.resize(std::min(size, std::max(2 * done, kFirstPartBytes)));
    if (!receiveAll(channel, &payload[done], payload.size() - done, while_stuck)) return std::nullopt;
  }
  return payload;
}

}  // namespace plumbcl::protocol
