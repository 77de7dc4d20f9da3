#include "tools/judge/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <tuple>

#include "tools/judge/evidence.h"
#include "tools/judge/trials.h"
#include "tools/judge/worker.h"

namespace plumbcl::judge {
namespace {

using Outcome = capture::Launch::Outcome;

// Whether any of the program's text has this in it.
bool mentions(const capture::Program& program, std::string_view word) {
  const auto has = [&](const std::string& text) { return text.find(word) != std::string::npos; };
  return std::ranges::any_of(program.units, [&](const capture::Unit& unit) {
    return has(unit.source) || std::ranges::any_of(unit.headers, has, &capture::Header::text);
  });
}

bool mayUseSubGroups(const capture::Program& program) {
  return mentions(program, "sub_group") || !std::ranges::all_of(program.units, &std::string::empty, &capture::Unit::il);
}

std::string sourceLine(const capture::Program& program, const Place& place) {
  std::vector<std::string_view> texts;
  for (const capture::Unit& unit : program.units) {
    if (place.file == "program.cl") texts.push_back(unit.source);
    for (const auto& [name, text] : unit.headers) {
      if (place.file == name || place.file.ends_with('/' + name)) texts.push_back(text);
    }
  }
  // Linked units all have one name, and #line renumbers.
  if (texts.size() != 1 || place.line == 0 || texts[0].find("#line") != std::string_view::npos) return "";
  std::string_view rest = texts[0];
  for (uint32_t line = 1; line < place.line; ++line) rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return std::string(rest.substr(0, rest.find_first_of(std::string_view("\r\n\0", 3))));
}

class Hearing {
 public:
  Hearing(Subject subject, const Settings& settings, Judgement& judgement)
      : subject_(std::move(subject)),
        launch_(subject_.launch),
        settings_(settings),
        judgement_(judgement),
        reference_(subject_, {settings.reference}) {}

  // Throws NoAnswer when the launch cannot be checked.
  void hold() {
    signature_ = reference_.signature(settings_.limit);
    checkArguments();
    for (const std::string& option : signature_.dropped_options) note("PlumbCL ignored the option " + option);
    if (!settings_.other_device.empty()) runOnOtherDevice();
    runReference();
    if (has_results_ && launch_.outcome == Outcome::kFinished) compare();

    const bool is_clean = judgement_.findings.empty();
    const TrialRecord record = is_clean ? holdTrials(subject_, ours_, disputes_, settings_.limit) : TrialRecord();
    gatherEvidence();
    decide(record);
  }

  Snapshot expected() const {
    if (!has_results_ || launch_.outcome != Outcome::kFinished) return ours_;
    Snapshot bytes = subject_.after;
    for (const Dispute& dispute : disputes_) {
      const Column& column = dispute.column();
      for (const Suspect& suspect : dispute.unexplained()) {
        const uint64_t bits = column.type().bits(suspect.ours);
        std::memcpy(&bytes[column.output().memory][column.offsetOf(suspect.index)], &bits, column.type().size);
      }
    }
    return bytes;
  }

 private:
  void note(std::string text) { judgement_.notes.push_back(std::move(text)); }

  void complete(Place& place) const {
    if (place.source.empty()) place.source = sourceLine(*launch_.program, place);
    if (!place.global_id.empty()) place.global_id.resize(launch_.global_size.size());
  }

  void checkArguments() const {
    if (signature_.parameters.size() != launch_.arguments.size()) {
      throw NoAnswer(fmt::format("the kernel takes {} arguments here, and the vendor's took {}",
                                 signature_.parameters.size(), launch_.arguments.size()));
    }
    for (size_t index = 0; index < launch_.arguments.size(); ++index) {
      const Parameter& parameter = signature_.parameters[index];
      const bool is_null = launch_.arguments[index].bytes.find_first_not_of('\0') == std::string::npos;
      if (parameter.is_memory && !is_null) {
        throw NoAnswer(fmt::format("argument '{}' is an object that could not be captured", parameter.name));
      }
    }
  }

  void runOnOtherDevice() {
    Worker other(subject_, {settings_.other_device, /*is_own=*/false});
    try {
      launch_.sub_group_size = other.run("", settings_.limit).sub_group_size;
      subject_.after = other.snapshot();
      launch_.outcome = Outcome::kFinished;
    } catch (const NoAnswer& failure) {
      launch_.outcome = Outcome::kUnfinished;
      launch_.unchecked = fmt::format("on {}, {}", settings_.other_device, failure.what());
    }
  }

  // What the debug device found before it crashed or was stopped still stands.
  void runReference() {
    std::string failure;
    try {
      reference_.run("", settings_.limit);
      ours_ = reference_.snapshot();
      has_results_ = knows_writers_ = true;
    } catch (const NoAnswer& error) {
      failure = fmt::format("on PlumbCL's {} device, {}", settings_.reference, error.what());
    }
    Journal journal = reference_.journal();
    judgement_.findings = std::move(journal.findings);
    for (Finding& finding : judgement_.findings) {
      for (Remark& remark : finding.remarks) complete(remark.place);
    }
    for (const std::string& gap : journal.gaps) note("the debug device says: " + gap);
    if (has_results_) return;
    if (!judgement_.findings.empty()) return note("the results were not compared: " + failure);
    if (settings_.reference == "cpu" || launch_.outcome != Outcome::kFinished) throw NoAnswer(failure);
    runWithoutChecks(failure);
  }

  // The launch may only be too long for the debug device.
  void runWithoutChecks(const std::string& failure) {
    Worker plain(subject_, {"cpu"});
    try {
      plain.run("", settings_.limit / 4);
    } catch (const NoAnswer&) {
      throw NoAnswer(failure);
    }
    ours_ = plain.snapshot();
    has_results_ = true;
    unsought_ = "bugs in the kernel were not sought: " + failure;
  }

  void compare() {
    outputs_ = outputsOf(launch_, signature_);
    allowances_ = {settings_.tolerance, hasOption(*launch_.program, "-cl-finite-math-only") ||
                                            hasOption(*launch_.program, "-cl-fast-relaxed-math")};
    for (const Output& output : outputs_) {
      const auto [offset, size] = output.range;
      if (ours_[output.memory].compare(offset, size, subject_.after[output.memory], offset, size) == 0) continue;
      for (const Field& field : output.layout.fields) {
        disputes_.emplace_back(Column(output, field), ours_, subject_.after, allowances_);
        if (!disputes_.back().differs()) disputes_.pop_back();
      }
    }
  }

  void gatherEvidence() {
    for (const Output& output : outputs_) {
      std::vector<const Dispute*> own;
      for (const Dispute& dispute : disputes_) {
        if (&dispute.column().output() == &output) own.push_back(&dispute);
      }
      if (own.empty()) continue;
      auto [divergence, offset] = evidenceFrom(own, subject_, ours_);
      // In a permutation, whoever wrote that place for us need not have written it for the vendor.
      const bool is_moved = std::ranges::any_of(own, [](const Dispute* dispute) { return dispute->order().moves(); });
      divergence.writer = writerOf(output.memory, offset);
      if (is_moved && divergence.writer) divergence.writer->global_id.clear();
      if (std::ranges::any_of(own, [](const Dispute* dispute) { return dispute->order().isArbitrary(); })) {
        note(fmt::format("'{}' records who came first or last, so only the range of those values was checked",
                         output.name));
      }
      judgement_.divergences.push_back(std::move(divergence));
    }
    std::ranges::sort(judgement_.divergences, {}, [](const Divergence& d) {
      return std::tuple(d.unexplained == 0, !d.argument, d.argument, d.name);
    });
  }

  std::optional<Place> writerOf(uint32_t memory, uint64_t offset) {
    try {
      std::optional<Place> place =
          knows_writers_ ? reference_.lastWriter(memory, offset, settings_.limit) : std::nullopt;
      if (place) complete(*place);
      return place;
    } catch (const NoAnswer&) {
      knows_writers_ = false;
      return std::nullopt;
    }
  }

  // Why our run may rightly have gone otherwise than the vendor's. Empty if there is no such reason.
  std::string unlikeness() const {
    const capture::Device& device = *launch_.device;
    const uint32_t lanes = launch_.sub_group_size;
    if (signature_.has_program_variables && launch_.earlier_launches != 0) {
      return "earlier launches may have changed the program-scope variables, which are not captured";
    }
    if (mentions(*launch_.program, "get_default_queue")) return "queues on the device are not replayed";
    if (signature_.lacks_vendor_macros) return "PlumbCL could build the source only without the vendor's macros";
    if (lanes != 0 && (lanes > kMaxSubGroupSize || !std::has_single_bit(lanes)) && mayUseSubGroups(*launch_.program)) {
      return fmt::format("PlumbCL has no sub-groups of {}", lanes);
    }
    if (device.address_bits != 64)
      return fmt::format("the vendor's size_t has {} bits, and ours 64", device.address_bits);
    const bool truncates = device.embedded_profile && (device.single_fp_config & CL_FP_ROUND_TO_NEAREST) == 0;
    return truncates ? "the vendor rounds towards zero" : "";
  }

  void conclude(Verdict verdict, const std::string& doubt) {
    judgement_.verdict = doubt.empty() ? verdict : Verdict::Unchecked;
    judgement_.reason = doubt;
  }

  void decide(const TrialRecord& record) {
    judgement_.trials = record.runs;
    judgement_.freedoms.assign(record.freedoms.begin(), record.freedoms.end());
    if (record.subnormals_explained && (launch_.device->single_fp_config & CL_FP_DENORM) != 0 &&
        !hasOption(*launch_.program, "-cl-denorms-are-zero")) {
      note("the vendor flushes subnormal numbers to zero, although its device reports CL_FP_DENORM");
    }

    if (!judgement_.findings.empty()) {
      if (launch_.outcome != Outcome::kFinished) note(launch_.unchecked);
      return conclude(Verdict::KernelBug, unlikeness());
    }
    if (launch_.outcome != Outcome::kFinished) throw NoAnswer(launch_.unchecked);
    if (std::ranges::any_of(disputes_, &Dispute::openCount)) {
      const std::string doubts[] = {unlikeness(), unsought_, record.doubt, ""};
      if (settings_.reference == "cpu") note("the cpu device does not look for bugs in the kernel");
      return conclude(Verdict::VendorDiffers, *std::ranges::find_if_not(doubts, doubts + 3, &std::string::empty));
    }
    if (!unsought_.empty()) note(unsought_);
    const bool by_order =
        std::ranges::any_of(disputes_, [](const Dispute& dispute) { return dispute.order().moves(); });
    conclude(disputes_.empty() ? Verdict::Identical : by_order ? Verdict::DependsOnOrder : Verdict::WithinRounding, "");
  }

  Subject subject_;
  capture::Launch& launch_;
  const Settings& settings_;
  Judgement& judgement_;
  Worker reference_;
  Signature signature_;
  bool has_results_ = false;
  bool knows_writers_ = false;
  // Why the debug device did not get through the launch.
  std::string unsought_;
  Snapshot ours_;
  std::vector<Output> outputs_;
  Allowances allowances_;
  std::deque<Dispute> disputes_;
};

}  // namespace

Judgement judge(const capture::Reader& reader, const capture::Launch& launch, const Settings& settings,
                Snapshot* expected) {
  Judgement judgement{launch.number,      launch.kernel,     launch.device->name,
                      launch.global_size, launch.local_size, launch.program};
  if (launch.outcome == Outcome::kNotCaptured) {
    judgement.reason = launch.unchecked;
    return judgement;
  }
  try {
    Subject subject{launch};
    for (const capture::Memory& memory : launch.memories) {
      subject.before.push_back(reader.read(memory.before));
      if (launch.outcome == Outcome::kFinished) subject.after.push_back(reader.read(memory.after));
    }
    // Which bytes a device leaves alone is known only of the one that was captured.
    for (capture::Memory& memory : subject.launch.memories) {
      if (!settings.other_device.empty()) memory.never_written.clear();
    }
    Hearing hearing(std::move(subject), settings, judgement);
    hearing.hold();
    if (expected != nullptr) *expected = hearing.expected();
  } catch (const NoAnswer& failure) {
    judgement.reason = failure.what();
  } catch (const std::bad_alloc&) {
    judgement.reason = "there is not enough memory to compare it";
  }
  return judgement;
}

}  // namespace plumbcl::judge
