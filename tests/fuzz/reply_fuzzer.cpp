// The helper's reply, as a frame on a socket and as the message in one. Cache entries hold the same messages.
#include <sys/socket.h>

#include "compiler/protocol/channel.h"
#include "compiler/protocol/messages.h"
#include "tests/fuzz/fuzzer.h"

using namespace plumbcl::protocol;

void plumbcl::test::fuzz(std::string_view bytes) {
  int ends[2];
  insist(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "there is a socket");
  const cache::Descriptor driver(ends[0]);
  send(cache::Descriptor(ends[1]).get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  const std::optional<std::string> frame = receiveFrame(driver.get());
  insist(!frame || bytes.substr(sizeof(uint64_t)).starts_with(*frame), "a frame is what was sent");

  if (const std::optional<Reply> reply = decodeReply(bytes)) {
    const std::string encoded = encode(*reply);
    insist(encode(decodeReply(encoded).value()) == encoded, "a reply that is accepted stays the same");
  }
}
