// Typed buffers in the shared session, plain or between guard pages.
#pragma once

#include <memory>
#include <vector>

#include "tests/support/session.h"

namespace plumbcl::test {

// Which end of a buffer touches an inaccessible page, so that a stray access there kills the test. The other end has
// one too, beyond the rest of its page.
enum class Guard { None, After, Before };

class RawBuffer {
 public:
  // Zeroed when `contents` is null.
  RawBuffer(size_t bytes, const void* contents, Guard guard = Guard::None);

  cl_mem get() const { return memory_; }
  size_t bytes() const { return bytes_; }
  void readInto(void* destination) const;
  void writeFrom(const void* source) const;

 private:
  size_t bytes_;
  // Declared first, so that the pages outlive the buffer.
  std::shared_ptr<void> pages_;
  OwnedMemory memory_;
};

template <typename T>
class Buffer : public RawBuffer {
 public:
  // `count` zeroed elements.
  explicit Buffer(size_t count, Guard guard = Guard::None) : RawBuffer(count * sizeof(T), nullptr, guard) {}
  explicit Buffer(const std::vector<T>& values, Guard guard = Guard::None)
      : RawBuffer(values.size() * sizeof(T), values.data(), guard) {}

  size_t size() const { return bytes() / sizeof(T); }

  std::vector<T> read() const {
    std::vector<T> values(size());
    readInto(values.data());
    return values;
  }

  void write(const std::vector<T>& values) const {
    if (values.size() != size()) throw Error(CL_INVALID_VALUE, "the values do not fill the buffer");
    writeFrom(values.data());
  }
};

}  // namespace plumbcl::test
