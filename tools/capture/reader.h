// Reads a capture a launch at a time. Everything here throws std::runtime_error, with a message for the user that
// names the file, if it is no capture, is of a later format, or is damaged.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tools/capture/model.h"
#include "tools/capture/selection.h"

namespace plumbcl::capture {

struct Totals {
  // Those in which a loader started the layer.
  uint64_t processes = 0;
  // Selected or not.
  uint64_t launches_seen = 0;
  // How many Reader::next() gives.
  uint64_t launches_recorded = 0;
  uint64_t bytes = 0;
  // The errno that stopped a process from recording, so that launches are missing. Otherwise 0.
  int write_error = 0;
};

class Reader {
 public:
  explicit Reader(const std::string& path);
  ~Reader();

  const Totals& totals() const;
  // What was asked for when it was recorded.
  const Selection& selection() const;

  // In the order in which they started. Indices, offsets and sizes have been checked against each other.
  std::optional<Launch> next();

  // `to` has room for `contents.size` bytes. These use no file position, so a forked child may call them too.
  void read(const Contents& contents, void* to) const;
  std::string read(const Contents& contents) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Why a capture is of no use or incomplete: it has no launch, or a write failed. Empty if neither.
std::string shortcoming(const Totals& totals);

}  // namespace plumbcl::capture
