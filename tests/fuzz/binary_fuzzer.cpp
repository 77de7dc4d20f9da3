// A program binary is refused, or else reads back as what it is written as.
#include "cache/sealed.h"
#include "compiler/protocol/binary.h"
#include "tests/fuzz/fuzzer.h"

using namespace plumbcl::protocol;

namespace {

std::optional<Program> tryReading(std::string_view bytes) {
  try {
    return readBinary(bytes);
  } catch (const InvalidBinary&) {
    return std::nullopt;
  }
}

}  // namespace

void plumbcl::test::fuzz(std::string_view bytes) {
  tryReading(bytes);
  // No mutation gets past the checksum, so the rest is tried with a right one.
  constexpr size_t kLabelBytes = 12;
  constexpr size_t kHeaderBytes = 28;
  if (bytes.size() < kHeaderBytes) return;
  const std::optional<Program> program =
      tryReading(cache::seal(bytes.substr(0, kLabelBytes), bytes.substr(kHeaderBytes)));
  if (!program) return;
  const std::string written = writeBinary(*program);
  insist(writeBinary(readBinary(written)) == written, "a binary that is accepted stays the same");
}
