// This process's end of the capture file.
#pragma once

#include <atomic>
#include <cerrno>
#include <mutex>
#include <system_error>

#include "tools/capture/writer.h"

namespace plumbcl::capture {

// Holds a lock for as long as it lives: `output->writer()->takeNumber()`, or over a block when it has a name.
template <typename Guarded>
class Locked {
 public:
  Locked(std::mutex& mutex, Guarded& guarded) : lock_(mutex), guarded_(guarded) {}
  Guarded* operator->() const { return &guarded_; }

 private:
  std::lock_guard<std::mutex> lock_;
  Guarded& guarded_;
};

class Output {
 public:
  explicit Output(const std::string& path) : writer_(path) {}

  Locked<Writer> writer() { return {mutex_, writer_}; }
  const Selection& selection() const { return writer_.selection(); }
  std::mutex& mutex() { return mutex_; }

  bool stopped() const { return stopped_; }
  void stop(int error) {
    if (!stopped_.exchange(true)) writer()->noteFailure(error);
  }

 private:
  std::mutex mutex_;
  Writer writer_;
  std::atomic<bool> stopped_ = false;
};

// Set before any hook can run. Like all of the layer's state it is never destroyed, since programs call OpenCL while
// they exit.
inline Output* output = nullptr;

// The layer's troubles are not the program's: they end the recording, and the capture says so.
template <typename Work>
void quietly(const Work& work) noexcept {
  try {
    work();
  } catch (const std::system_error& error) {
    output->stop(error.code().value());
  } catch (const std::bad_alloc&) {
    output->stop(ENOMEM);
  } catch (const std::exception&) {
    output->stop(EIO);
  }
}

}  // namespace plumbcl::capture
