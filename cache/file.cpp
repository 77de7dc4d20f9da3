#include "cache/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

namespace plumbcl::cache {

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0 || number > STDERR_FILENO) return;
  number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(number);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool readExactly(int descriptor, void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, static_cast<char*>(data) + done, size - done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

bool writeFile(int descriptor, std::string_view bytes) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

std::optional<std::string> readFile(const std::string& path) {
  // Opening a pipe must not block.
  const Descriptor file(TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string contents(status.st_size, '\0');
  if (!readExactly(file.get(), contents.data(), contents.size())) return std::nullopt;
  return contents;
}

std::string workingDirectory() {
  const std::unique_ptr<char, decltype(&std::free)> path(getcwd(nullptr, 0), &std::free);
  return path ? path.get() : "";
}

}  // namespace plumbcl::cache
