#include "tools/judge/doubts.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tools/capture/options.h"

namespace plumbcl::judge {
namespace {

// Of a column's unexplained numbers.
constexpr size_t kExamined = 256;

struct Exhibit {
  const Column& column;
  Suspect suspect;
  std::optional<Write> write;
};

std::vector<Exhibit> exhibitsOf(const Remainder& remainder) {
  std::vector<Exhibit> exhibits;
  for (const Dispute& dispute : remainder.disputes) {
    const std::vector<Suspect> all = dispute.unexplained();
    const Column& column = dispute.column();
    const size_t step = all.size() / kExamined + 1;
    std::vector<uint64_t> offsets;
    for (size_t i = 0; i < all.size(); i += step) offsets.push_back(column.offsetOf(all[i].index));
    for (size_t i = 0; std::optional<Write>& write : remainder.ask_writers(column.output().memory, offsets)) {
      exhibits.push_back({column, all[step * i++], std::move(write)});
    }
  }
  return exhibits;
}

// The debug device lets the copy of a struct pass although its arrays, unions or padding are unset.
std::string undefinedCopies(const std::vector<Exhibit>& exhibits) {
  if (!std::ranges::all_of(exhibits, [](const Exhibit& each) { return each.write && !each.write->is_defined; }))
    return "";
  return fmt::format("'{}' differs only where the kernel copies padding or members that it has not initialised",
                     exhibits.front().column.output().name);
}

std::string otherWriters(const Remainder& remainder, const std::vector<Exhibit>& exhibits) {
  const auto is_untouched = [&](const Exhibit& each) {
    return !each.write && each.suspect.ours == each.column.read(remainder.subject.before, each.suspect.index);
  };
  if (!remainder.subject.launch.overlapped || !std::ranges::all_of(exhibits, is_untouched)) return "";
  return "it differs only where the kernel does not write, and another command or thread may have done so meanwhile";
}

bool hasOnlyFiniteNumbers(const Output& output, const Snapshot& memories) {
  for (const Field& field : output.layout.fields) {
    const Column column(output, field);
    for (uint64_t index = 0; field.type.isReal() && index < column.size(); ++index) {
      if (!std::isfinite(field.type.value(column.read(memories, index)))) return false;
    }
  }
  return true;
}

// Memory that the kernel writes may start as any garbage.
std::string brokenPromise(const Remainder& remainder) {
  const Subject& subject = remainder.subject;
  if (!promisesFiniteNumbers(*subject.launch.program)) return "";
  for (const Output& output : remainder.outputs) {
    const bool is_input = subject.before[output.memory] == subject.after[output.memory];
    if (is_input && !output.is_untyped && !hasOnlyFiniteNumbers(output, subject.before)) {
      return fmt::format("'{}' holds an infinity or a NaN, although the build options promise none", output.name);
    }
  }
  return "";
}

// We multiply all 32 bits, and GPUs only 24.
std::string wideFactors(const Remainder& remainder, const std::vector<Exhibit>& exhibits) {
  if (!remainder.subject.mentions("mul24") && !remainder.subject.mentions("mad24")) return "";
  Subject narrow{remainder.subject.launch, remainder.subject.before};
  capture::Program program = *narrow.launch.program;
  for (capture::Unit& unit : program.units) {
    unit.options += " -Dmul24(a,b)=mul24((a)<<8>>8,(b)<<8>>8) -Dmad24(a,b,c)=mad24((a)<<8>>8,(b)<<8>>8,c)";
  }
  narrow.launch.program = std::make_shared<const capture::Program>(std::move(program));
  Worker worker(narrow, {"cpu"});
  try {
    worker.run("", remainder.limit);
  } catch (const NoAnswer&) {
    return "";
  }
  const auto moves = [&](const Exhibit& each) {
    return each.column.read(worker.results(), each.suspect.index) != each.suspect.ours;
  };
  if (!std::ranges::any_of(exhibits, moves)) return "";
  return "the kernel gives mul24 or mad24 a factor of more than 24 bits, which each device may treat in its own way";
}

}  // namespace

std::string unlikeness(const Subject& subject, const Signature& signature, Seconds limit) {
  const capture::Launch& launch = subject.launch;
  const capture::Device& device = *launch.device;
  if (signature.has_program_variables && launch.earlier_launches != 0) {
    return "earlier launches may have changed the program-scope variables, which are not captured";
  }
  if (subject.mentions("get_default_queue")) return "queues on the device are not replayed";
  if (signature.lacks_vendor_macros) return "PlumbCL could build the source only without the vendor's macros";
  const uint32_t lanes = launch.sub_group_size;
  if (lanes != 0 && (lanes > kMaxSubGroupSize || !std::has_single_bit(lanes)) &&
      Worker(subject, {"cpu"}).seesSubGroups(limit)) {
    return fmt::format("PlumbCL has no sub-groups of {}", lanes);
  }
  if (device.address_bits != 64)
    return fmt::format("the vendor's size_t has {} bits, and ours 64", device.address_bits);
  const bool truncates = device.embedded_profile && (device.single_fp_config & CL_FP_ROUND_TO_NEAREST) == 0;
  return truncates ? "the vendor rounds towards zero" : "";
}

std::string excuseFor(const Remainder& remainder) {
  const std::vector<Exhibit> exhibits = exhibitsOf(remainder);
  if (exhibits.empty()) return "";
  std::string excuse = undefinedCopies(exhibits);
  if (excuse.empty()) excuse = otherWriters(remainder, exhibits);
  if (excuse.empty()) excuse = brokenPromise(remainder);
  return excuse.empty() ? wideFactors(remainder, exhibits) : excuse;
}

}  // namespace plumbcl::judge
