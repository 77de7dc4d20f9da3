#include "compiler/protocol/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace plumbcl::protocol {
namespace {

// A larger length can only be garbage, from a job that died while it wrote.
constexpr uint64_t kMaxFrameBytes = uint64_t{1} << 32;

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

bool sendAll(int socket, const void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL));
    if (sent <= 0) return false;
    done += sent;
  }
  return true;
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

bool sendFrame(int channel, std::string_view payload) {
  const uint64_t size = payload.size();
  return sendAll(channel, &size, sizeof size) && sendAll(channel, payload.data(), size);
}

std::optional<std::string> receiveFrame(int channel) {
  uint64_t size = 0;
  if (!cache::readExactly(channel, &size, sizeof size) || size > kMaxFrameBytes) return std::nullopt;
  std::string payload(size, '\0');
  if (!cache::readExactly(channel, payload.data(), size)) return std::nullopt;
  return payload;
}

}  // namespace plumbcl::protocol
