// Versions of one variant's code for particular values of its hinges, and when to make another.
//
// A value has to stay the same over launches that last about as long as a compile. The compile runs in the background,
// and no launch ever waits for it.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "runtime/code/code_source.h"

namespace plumbcl::runtime {

using KnownArguments = std::vector<protocol::KnownArgument>;

class Specialisations {
 public:
  struct Version {
    KnownArguments values;
    MachineCode code;
    std::atomic<bool> is_ready{false};
  };

  // The ready code that relies on the most of these values; null when there is none.
  const MachineCode* find(const KnownArguments& values) const;

  // Counts a launch. Returns a version whose code the caller must now have made, or null.
  Version* note(KnownArguments values, uint64_t nanoseconds);

 private:
  // Arguments that keep changing, however slowly, cost no more compiles than this.
  static constexpr size_t kMaxVersions = 4;

  std::array<Version, kMaxVersions> versions_;
  // Guards what follows, and the values of a version until it is ready. A launch that finds it set goes uncounted.
  std::atomic_flag busy_;
  size_t started_ = 0;
  KnownArguments stable_;
  uint64_t nanoseconds_ = 0;
  unsigned launches_ = 0;
};

}  // namespace plumbcl::runtime
