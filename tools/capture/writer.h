// Appends to a capture, which other processes may be doing too. A launch is written in two steps, so that its inputs
// outlive a kernel that takes the process down. One thread at a time; failures throw std::system_error.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tools/capture/model.h"
#include "tools/capture/selection.h"

namespace plumbcl::capture {

// Tells the layer which capture to join.
inline constexpr const char* kCaptureVariable = "PLUMBCL_CAPTURE_FILE";

// Makes an empty capture, in place of any file of that name.
void createCapture(const std::string& path, const Selection& selection);

class Writer {
 public:
  // Joins a capture that exists.
  explicit Writer(const std::string& path);
  ~Writer();

  const Selection& selection() const;

  uint64_t takeNumber();
  // For a launch that the vendor refused. It leaves a gap if a later number has been taken.
  void returnNumber(uint64_t number);

  // Adds bytes to the end of `contents`, whose size so far must be a multiple of kPieceSize.
  static constexpr size_t kPieceSize = 256 << 10;
  void append(Contents& contents, std::string_view bytes);

  // Writes all but the outcome and Memory::after, and returns the launch's place. One that is not captured is
  // complete with this; any other needs one of the next two calls, or else reads as unfinished.
  uint64_t begin(const Launch& launch);
  void end(uint64_t place, const Launch& launch);
  // The vendor refused it, so it was no launch.
  void withdraw(uint64_t place);

  // Tells readers that launches are missing. Does not throw.
  void noteFailure(int error);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace plumbcl::capture
