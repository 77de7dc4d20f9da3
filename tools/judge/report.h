// The verdicts on a capture, and their three forms.
#pragma once

#include <array>
#include <ostream>
#include <string>
#include <vector>

#include "tools/judge/judgement.h"

namespace plumbcl::judge {

// How many launches have each verdict.
struct Tally {
  std::array<uint64_t, kVerdictNames.size()> counts{};

  uint64_t& operator[](Verdict verdict) { return counts[static_cast<size_t>(verdict)]; }
  uint64_t operator[](Verdict verdict) const { return counts[static_cast<size_t>(verdict)]; }
  // "3 identical, 1 kernel bug"
  std::string text() const;
};

class Report {
 public:
  // Pictures and sources are kept for only so many launches, since there may be millions.
  void add(Judgement judgement);
  // About the whole run.
  void addNote(std::string note) { notes_.push_back(std::move(note)); }
  // Launches are missing.
  void markIncomplete(std::string reason);

  const std::vector<Judgement>& launches() const { return launches_; }
  const std::vector<std::string>& notes() const { return notes_; }
  const Tally& tally() const { return tally_; }
  bool isComplete() const { return is_complete_; }
  // Null if there is none.
  const Judgement* firstDivergence() const;
  // The answer, in a sentence.
  std::string conclusion() const;

 private:
  std::vector<Judgement> launches_;
  std::vector<std::string> notes_;
  Tally tally_;
  bool is_complete_ = true;
};

void writeText(const Report& report, std::ostream& out);
void writeJson(const Report& report, std::ostream& out);
void writeHtml(const Report& report, std::ostream& out);

// The wording that the text and the page share.
std::string counted(uint64_t count, std::string_view one, std::string_view many);
std::string rangeOf(const Judgement& judgement);
std::string positionOf(const Place& place);
// "work-item (3, 1)", or empty.
std::string workItemOf(const Place& place);
std::string summaryOf(const Divergence& divergence, const Judgement& judgement);
std::string elementOf(const Divergence& divergence, const Difference& difference);
std::string writerOf(const Divergence& divergence);
// What was tried, or empty.
std::string trialsOf(const Judgement& judgement);

}  // namespace plumbcl::judge
