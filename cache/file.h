// Descriptors and whole files, as a guest must handle them: closed on exec, retried when a signal interrupts, and
// never taking the number of a standard stream that the host has closed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace plumbcl::cache {

class Descriptor {
 public:
  Descriptor() = default;
  // Takes ownership, and may renumber it. A negative number gives an empty descriptor.
  explicit Descriptor(int number);
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

bool readExactly(int descriptor, void* data, size_t size);

// False too when the file would pass RLIMIT_FSIZE, which would otherwise kill the process.
bool writeFile(int descriptor, std::string_view bytes);

// Nothing unless it is a regular file that can be read.
std::optional<std::string> readFile(const std::string& path);

// Empty when it has been deleted.
std::string workingDirectory();

}  // namespace plumbcl::cache
