// The model as CBOR with named fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/capture/model.h"
#include "tools/capture/selection.h"

namespace plumbcl::capture {

// The device and program are stored as contents are, and so only once.
struct LaunchRecord {
  Launch launch;
  Contents device;
  Contents program;
};

struct EndingRecord {
  // The place of the launch's record.
  uint64_t launch = 0;
  bool withdrawn = false;
  Launch::Outcome outcome = Launch::Outcome::kFinished;
  std::string unchecked;
  // For each memory, if it finished.
  std::vector<Contents> after;
};

// For Device, Program, Selection and the two records above.
template <typename Record>
std::string encode(const Record& record);
template <typename Record>
bool decode(std::string_view bytes, Record& record);

}  // namespace plumbcl::capture
