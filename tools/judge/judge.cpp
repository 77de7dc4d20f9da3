#include "tools/judge/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <set>
#include <tuple>

#include "tools/capture/options.h"
#include "tools/judge/doubts.h"
#include "tools/judge/evidence.h"
#include "tools/judge/rebuild.h"
#include "tools/judge/stored_types.h"
#include "tools/judge/trials.h"
#include "tools/judge/worker.h"

namespace plumbcl::judge {
namespace {

using Outcome = capture::Launch::Outcome;

std::string sourceLine(const capture::Program& program, const Place& place) {
  std::set<std::string_view> texts;
  for (size_t index = 0; const capture::Unit& unit : program.units) {
    if (place.file == nameOfUnit(program, index++)) texts.insert(unit.source);
    for (const auto& [name, text] : unit.headers) {
      if (place.file == name || place.file.ends_with('/' + name)) texts.insert(text);
    }
  }
  std::string_view rest = texts.size() == 1 ? *texts.begin() : "";
  if (rest.empty() || place.line == 0 || rest.find("#line") != std::string_view::npos) return "";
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
    // A read that comes too early also finds nothing there, but the race is the cause.
    const auto race = std::ranges::find(judgement_.findings, "race", &Finding::kind);
    if (race != judgement_.findings.end()) std::rotate(judgement_.findings.begin(), race, race + 1);
    for (Finding& finding : judgement_.findings) {
      for (Remark& remark : finding.remarks) complete(remark.place);
    }
    if (!journal.gaps.empty()) unsought_ = "not every bug in the kernel was sought: " + journal.gaps.front();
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
    allowances_ = {settings_.tolerance, promisesFiniteNumbers(*launch_.program)};
    for (Output& output : outputs_) {
      const auto [offset, size] = output.range;
      if (ours_[output.memory].compare(offset, size, subject_.after[output.memory], offset, size) == 0) continue;
      typeByStores(output, ours_, subject_.after, ask_writers_);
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
      if (std::optional<Write> write = lastWrites(output.memory, {&offset, 1}).front()) {
        complete(divergence.writer.emplace(std::move(write->place)));
        if (is_moved) divergence.writer->global_id.clear();
      }
      // They describe a vendor's mistakes.
      if (!judgement_.findings.empty()) divergence.patterns.clear();
      noteLeniencies(output, own);
      judgement_.divergences.push_back(std::move(divergence));
    }
    std::ranges::sort(judgement_.divergences, {}, [](const Divergence& d) {
      return std::tuple(d.unexplained == 0, !d.argument, d.argument, d.name);
    });
  }

  void noteLeniencies(const Output& output, const std::vector<const Dispute*>& own) {
    if (std::ranges::any_of(own, [](const Dispute* dispute) { return dispute->order().isArbitrary(); })) {
      note(fmt::format("'{}' records who came first or last, so only the range of those values was checked",
                       output.name));
    }
    if (std::ranges::any_of(own, &Dispute::differsInZeros)) {
      note(fmt::format("'{}' has zeros of the other sign, which are 0 ULPs from ours", output.name));
    }
    if (std::ranges::any_of(own, &Dispute::differsInNans))
      note(fmt::format("'{}' has other NaNs than ours", output.name));
  }

  // Nothing is known of any byte unless the debug device got through the launch.
  std::vector<std::optional<Write>> lastWrites(uint32_t memory, std::span<const uint64_t> offsets) {
    try {
      if (knows_writers_) return reference_.lastWrites(memory, offsets, settings_.limit);
    } catch (const NoAnswer&) {
      knows_writers_ = false;
    }
    return std::vector<std::optional<Write>>(offsets.size());
  }

  // Why what the trials left open cannot be held against the vendor. Empty if it can.
  std::string doubtAbout(const TrialRecord& record) {
    std::string doubt = unlikeness(subject_, signature_, settings_.limit);
    if (doubt.empty()) doubt = unsought_;
    if (doubt.empty()) doubt = excuseFor({subject_, ours_, outputs_, disputes_, ask_writers_, settings_.limit});
    return doubt.empty() ? record.doubt : doubt;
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
      if (launch_.outcome != Outcome::kFinished) {
        note(launch_.unchecked);
      } else if (has_results_ && disputes_.empty()) {
        note("the vendor's results are the same as ours this time");
      }
      return conclude(Verdict::KernelBug, unlikeness(subject_, signature_, settings_.limit));
    }
    if (launch_.outcome != Outcome::kFinished) throw NoAnswer(launch_.unchecked);
    if (std::ranges::any_of(disputes_, &Dispute::openCount)) {
      if (settings_.reference == "cpu") note("the cpu device does not look for bugs in the kernel");
      return conclude(Verdict::VendorDiffers, doubtAbout(record));
    }
    const auto is_output = [](const Parameter& parameter) { return parameter.is_memory && !parameter.is_const; };
    if (!launch_.indirect && std::ranges::none_of(signature_.parameters, is_output) && subject_.mentions("printf")) {
      throw NoAnswer("it has no memory to write, and what it prints is not captured");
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
  const AskWriters ask_writers_ = std::bind_front(&Hearing::lastWrites, this);
  // Why the debug device did not check all of the launch.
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

Judgement Precedents::judge(const capture::Reader& reader, capture::Launch launch, const Settings& settings) {
  constexpr size_t kRemembered = 512;
  const uint64_t number = std::exchange(launch.number, 0);
  launch.earlier_launches = std::min<uint64_t>(launch.earlier_launches, 1);
  auto found = std::ranges::find_if(recent_, [&](const auto& precedent) { return precedent.first == launch; });
  if (found == recent_.end()) {
    if (recent_.size() == kRemembered) recent_.pop_back();
    recent_.emplace_front(launch, judge::judge(reader, launch, settings));
    found = recent_.begin();
  }
  Judgement judgement = found->second;
  judgement.number = number;
  return judgement;
}

}  // namespace plumbcl::judge
