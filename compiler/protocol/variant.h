// Machine code for one kernel, and the facts about a launch that it may rely on.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace plumbcl::protocol {

// What the application's process sees of the CPU, which under valgrind is not what the helper sees.
struct Target {
  // In LLVM's spelling: "+avx2,+fma".
  std::string features;
  // A processor whose scheduling model suits; it adds no feature.
  std::string tune;

  auto operator<=>(const Target&) const = default;
};

struct KnownArgument {
  uint32_t index = 0;
  // An integer's bits, zero-extended; a sampler's; or those of an image's PlumbFormat.
  uint64_t bits = 0;

  auto operator<=>(const KnownArgument&) const = default;
};

// Every default holds for any launch, so Facts{} is the generic variant.
struct Facts {
  // Every group has exactly this size; zeros when unknown.
  std::array<uint32_t, 3> local_size{};
  bool no_global_offset = false;
  // Offset plus size is at most kSmallLimit in each dimension.
  bool small_range = false;
  // Every pointer argument points into an allocation of known extent that is at most kSmallLimit bytes.
  bool small_buffers = false;
  // No byte that one pointer argument may write can be reached through another.
  bool disjoint_buffers = false;
  // By ascending index.
  std::vector<KnownArgument> arguments;

  auto operator<=>(const Facts&) const = default;
};

// Short of 2^31 by enough that inactive lanes and folded constants cannot carry a 32-bit offset over it.
inline constexpr uint64_t kSmallLimit = (uint64_t{1} << 31) - (uint64_t{1} << 26);

// The last two are the debug device's. Guarded is the fast path with bounds checks; Checked has every check.
enum class Executor : uint8_t { Optimised, Reference, Guarded, Checked };

// For tests and diagnosis. None of these changes a result.
struct Tuning {
  // Work-items per vector; 0 leaves it to the cost model.
  uint32_t width = 0;
  // Transformations to leave out, by the name in their remarks.
  std::vector<std::string> disabled;
  // Trap when a value does not have the shape that the analysis claimed.
  bool check_shapes = false;
  // Vectorise as for AVX-512, whatever the target. The back end then makes do with the instructions it has.
  bool mimic_avx512 = false;

  auto operator<=>(const Tuning&) const = default;
};

// What the specification leaves to a device, and a variant therefore decides by PlumbLaunch::seed.
struct Freedoms {
  bool contraction = false;
  // Of float division and square root.
  bool division = false;
  bool builtins = false;
  // What -cl-unsafe-math-optimizations allows.
  bool relaxed = false;
  bool subnormals = false;
  bool double_subnormals = false;
  // Of work-items and groups. It needs the reference executor.
  bool order = false;

  auto operator<=>(const Freedoms&) const = default;
};

struct VariantSpec {
  std::string kernel;
  Executor executor = Executor::Optimised;
  Target target;
  Facts facts;
  Tuning tuning;
  // Keep line tables even without -g, since a debugger, valgrind or a profiler is watching.
  bool keep_lines = false;
  // Where such a tool can read each of Program::sources, by a path that ends in its name. May be empty.
  std::string source_folder;
  Freedoms freedoms;

  auto operator<=>(const VariantSpec&) const = default;
};

// What a transformation did, or what stood in its way.
struct Remark {
  std::string pass;
  bool applied = false;
  // 0 when unknown.
  uint32_t line = 0;
  std::string message;
};

// An integer argument that would make better code as a constant, provided its magnitude is at most `up_to`.
struct Hinge {
  uint32_t index = 0;
  uint64_t up_to = 0;
};

struct VariantInfo {
  // PlumbScratch::frame needs frame_bytes, and frame_bytes_per_item for each work-item of an enqueued group that is
  // rounded up to kPlumbItemGranule.
  uint64_t frame_bytes = 0;
  uint64_t frame_bytes_per_item = 0;
  // The most stack that the machine code uses, not counting the runtime's callbacks.
  uint64_t stack_bytes = 0;
  // The widest that any part of the kernel runs.
  uint32_t width = 1;
  // The kernel may wait for other work-items, so groups must be handed out singly, in ascending order.
  bool may_wait = false;
  // The kernel cannot tell how work-items are grouped, and its code runs best on long rows of them, which lie
  // along `row_dimension`.
  bool wants_long_groups = false;
  uint32_t row_dimension = 0;
  std::vector<Hinge> hinges;
  std::vector<Remark> remarks;
  // Of the debug device's code: an encoded CheckTable.
  std::string check_table;
};

struct Variant {
  VariantInfo info;
  std::string shared_object;
};

}  // namespace plumbcl::protocol
