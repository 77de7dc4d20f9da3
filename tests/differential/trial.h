// Launches of a generated kernel, each compared with the same launch on the reference executor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/differential/generator/kernel.h"
#include "tests/support/kernel.h"

namespace plumbcl::differential {

// Each by the name in its remarks.
inline const std::vector<std::string> kTransformations = {
    "vectorize",       "interleave",    "speculate",     "tile-rows",          "fuse-groups",
    "swap-dimensions", "walk-columns",  "global-ids",    "narrow-regions",     "separate-buffers",
    "unroll-private",  "unroll-short",  "prefetch",      "interleave-private", "bundle-accesses",
    "unroll-rows",     "local-atomics", "tally-atomics", "parallel-loop",      "interchange",
    "count-trips",     "split-loops",   "specialise",    "volatile-constants", "pack-vectors"};

struct Trial {
  // Build options that choose the variant.
  std::string tuning;
  test::Shape shape;
  int bound = 1;
  int small = 1;
  int huge = 0;
  // Pass one buffer twice where the kernel allows it.
  bool alias = false;
  uint64_t data_seed = 0;
};

struct Failure {
  enum class Kind { Difference, Crash, Timeout, Error };

  Kind kind = Kind::Error;
  size_t trial = 0;
  // The fault lies with the reference executor, the front end or the generator.
  bool on_reference = false;
  std::string message;
};

// Every tuning, at launch shapes that the kernel allows.
std::vector<Trial> planTrials(const GeneratedKernel& kernel, uint64_t seed);

// As comment lines.
std::string describe(const GeneratedKernel& kernel, const Trial& trial);

// Runs them in a child process, which a stray access or an endless loop may end. The caller must not have used OpenCL.
std::optional<Failure> firstFailure(const GeneratedKernel& kernel, const std::vector<Trial>& trials);

// In how many trials so far a transformation has done something.
unsigned timesApplied(const std::string& transformation);

}  // namespace plumbcl::differential
