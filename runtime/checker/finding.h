// A bug that the debug device has found, and where to hand it in. docs/debugging.md shows what becomes of it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::protocol {
struct Program;
}

namespace plumbcl::runtime {

enum class FindingKind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  Race,
  // Racing writes of one value. It is chosen apart, and reported as a race.
  SameValueRace,
  BarrierDivergence,
  Uninitialized,
  Misaligned,
  ReadOnly,
  DivisionByZero,
  SignedOverflow,
  InvalidConversion,
  HostPointer,
  Api,
  Leak,
};

// In the same order.
inline constexpr auto kFindingKindNames = std::to_array<std::string_view>(
    {"out-of-bounds", "use-after-free", "race", "same-value-race", "barrier-divergence", "uninitialized", "misaligned",
     "read-only", "division-by-zero", "signed-overflow", "invalid-conversion", "host-pointer", "api", "leak"});

struct SourceLocation {
  // As the debug information has it. For host code without any, the module and an offset.
  std::string file;
  // 0 when unknown.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string function;
};

// A place, and then the calls that led to it, innermost first.
using CallChain = std::vector<SourceLocation>;

struct WorkItemIds {
  std::array<uint64_t, 3> global{};
  std::array<uint64_t, 3> local{};
  std::array<uint64_t, 3> group{};
  // How many of the three are worth showing.
  uint32_t dimensions = 3;
};

// Another place that has a part in a finding: the other access of a race, or where a value came from.
struct FindingNote {
  std::string message;
  CallChain where;
  std::optional<WorkItemIds> work_item;
};

struct Finding {
  FindingKind kind = FindingKind::Api;
  // Empty when no kernel is involved.
  std::string kernel;
  CallChain where;
  // Complete in itself, and worded as a compiler would: "write of 4 bytes at offset 64 of 'out', which has 64".
  std::string message;
  std::optional<WorkItemIds> work_item;
  // The argument or variable that was accessed, where in it, how many bytes, and how many it has.
  std::string argument;
  std::optional<int64_t> offset;
  std::optional<uint64_t> size;
  std::optional<uint64_t> object_size;
  std::vector<FindingNote> notes;
  // How often it happened since the site was last handed in.
  uint64_t count = 1;
  // Has the text of the kernel's lines.
  const protocol::Program* program = nullptr;
};

// Prints the finding and appends it to PLUMBCL_REPORT before returning, unless it is switched off or suppressed, or its
// site (kind, kernel, argument and places) has been reported before, which only adds to that site's count. It takes
// microseconds even then, so count repeats within a launch yourself. The caller holds no GlobalMutex.
void report(const Finding& finding) noexcept;

// Says, once for each reason, that something could not be checked. `plumbcl check` then does not call the run clean.
void reportUnchecked(const std::string& reason) noexcept;

}  // namespace plumbcl::runtime
