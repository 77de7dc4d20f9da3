// What is found out about a launch. docs/comparing.md says what each part means to the user.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/capture/model.h"

namespace plumbcl::judge {

enum class Verdict : uint8_t { Identical, WithinRounding, DependsOnOrder, KernelBug, VendorDiffers, Unchecked };

// In the same order.
inline constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"identical", "within rounding", "depends on order", "kernel bug", "the vendor differs", "unchecked"});

inline std::string_view nameOf(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }
inline bool diverges(Verdict verdict) { return verdict == Verdict::KernelBug || verdict == Verdict::VendorDiffers; }

// A line of the kernel, and the work-item that was there.
struct Place {
  std::string file;
  // 0 when unknown.
  uint32_t line = 0;
  std::string source;
  // Empty when unknown.
  std::vector<uint64_t> global_id;
};

struct Remark {
  std::string message;
  Place place;
};

// One of the debug device's.
struct Finding {
  std::string kind;
  // What happened, and then the other places that have a part in it.
  std::vector<Remark> remarks;
  // As the device wrote it.
  std::string json;
};

struct Difference {
  uint64_t element = 0;
  std::string field;
  std::string vendor;
  std::string expected;
  // For reals that are not NaN.
  std::optional<uint64_t> ulps;
};

// Where the differences lie. Each cell stands for some elements, and shows the worst of them.
struct Picture {
  enum class Cell : uint8_t { Same, Explained, Unexplained };

  uint32_t columns = 0;
  std::vector<Cell> cells;
  std::string caption;
};

// An argument in which the vendor's bits are not ours.
struct Divergence {
  std::optional<uint32_t> argument;
  std::string name;
  std::string type_name;
  uint64_t elements = 0;
  uint64_t differing = 0;
  // Of those. When there are any, the rest is about them alone.
  uint64_t unexplained = 0;
  std::optional<uint64_t> most_ulps;
  std::vector<Difference> first;
  // Of the first, as we ran it.
  std::optional<Place> writer;
  std::vector<std::string> patterns;
  Picture picture;
};

struct Judgement {
  uint64_t number = 0;
  std::string kernel;
  std::string device;
  std::vector<uint64_t> global_size;
  std::vector<uint64_t> local_size;
  // Null when it is not kept.
  std::shared_ptr<const capture::Program> program;

  Verdict verdict = Verdict::Unchecked;
  // Why it is unchecked.
  std::string reason;
  std::vector<std::string> notes;
  // Those that the kernel has and that were tried, such as "contraction" and "sin"; and in how many runs.
  std::vector<std::string> freedoms;
  uint32_t trials = 0;
  std::vector<Finding> findings;
  std::vector<Divergence> divergences;
};

}  // namespace plumbcl::judge
