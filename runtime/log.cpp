#include "runtime/log.h"

#include <sys/uio.h>
#include <unistd.h>

#include <array>

namespace plumbcl::runtime {

void log(LogLevel level, std::string_view message) noexcept {
  if (logs(level)) writeLogLine(message);
}

void writeLogLine(std::string_view message) noexcept {
  // One system call keeps the lines of different threads apart, and leaves the host's stdio alone.
  const auto part = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array line{part("plumbcl: "), part(message), part("\n")};
  TEMP_FAILURE_RETRY(writev(STDERR_FILENO, line.data(), line.size()));
}

}  // namespace plumbcl::runtime
