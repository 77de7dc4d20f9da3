#include "tools/judge/trials.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/capture/options.h"
#include "tools/capture/source_scan.h"

namespace plumbcl::judge {
namespace {

using Clock = std::chrono::steady_clock;

struct Effort {
  // A series ends after this many runs in a row that explain nothing, or this many in all.
  uint32_t patience = 0;
  uint32_t most = 0;
};

constexpr Effort kRoundingEffort{.patience = 48, .most = 512};
// These run on one thread, unoptimised.
constexpr Effort kOrderEffort{.patience = 24, .most = 96};
// A series that is cut short still counts after this many fruitless runs.
constexpr uint32_t kLeastPatience = 8;
constexpr uint32_t kMaxFailures = 16;
// Enough to meet each habit of the shuffled executor, and each steady way of rounding.
constexpr uint32_t kOrderHabits = 4;
constexpr uint32_t kSteadySeeds = 5;

// The runs of one kind.
class Series {
 public:
  Series(Effort effort, Seconds budget) : effort_(effort), left_(budget) {}

  bool goesOn() const { return fruitless_ < effort_.patience && runs_ < effort_.most && !isCutShort(); }
  uint32_t runs() const { return runs_; }
  bool hasFailed() const { return failures_ != 0; }

  // A moved result may keep a loop from ever ending, so no run gets much longer than the others took.
  Seconds limit() const { return runs_ == 0 ? left_ : std::min(left_, Seconds(5) + 20 * slowest_); }

  void countRun(Seconds took, bool explained) {
    ++runs_;
    fruitless_ = explained ? 0 : fruitless_ + 1;
    slowest_ = std::max(slowest_, took);
    left_ -= took;
  }

  void countFailure(Seconds took, const std::string& reason) {
    ++failures_;
    failure_ = reason;
    left_ -= took;
  }

  std::string doubt(std::string_view kind) const {
    if (!isCutShort() || fruitless_ >= kLeastPatience) return "";
    return fmt::format("only {} runs with other {} could be made: {}", runs_, kind,
                       failures_ >= kMaxFailures ? failure_ : "time ran out; --timeout allows more");
  }

 private:
  bool isCutShort() const { return left_.count() <= 0 || failures_ >= kMaxFailures; }

  Effort effort_;
  Seconds left_;
  Seconds slowest_{0};
  uint32_t runs_ = 0;
  uint32_t fruitless_ = 0;
  uint32_t failures_ = 0;
  std::string failure_;
};

class Court {
 public:
  Court(const Subject& subject, const Snapshot& ours, std::deque<Dispute>& disputes, Seconds limit)
      : program_(*subject.launch.program),
        is_relaxed_(asksForUnsafeMaths(program_) || capture::isMarkedForFastMaths(program_)),
        may_contract_(!capture::forbidsContraction(program_) || is_relaxed_ || hasOption(program_, "-cl-mad-enable")),
        ours_(ours),
        disputes_(disputes),
        limit_(limit),
        worker_(subject, {"cpu"}),
        order_(kOrderEffort, limit),
        rounding_(kRoundingEffort, limit) {}

  TrialRecord sit() {
    // This run moves nothing, but says which freedoms the kernel has.
    const std::vector<std::string> freedoms = worker_.run(vary(roundingFreedoms(), 0), limit_).freedoms;
    record_.freedoms.insert(freedoms.begin(), freedoms.end());
    has_order_ = record_.freedoms.contains("order");
    has_rounding_ = record_.freedoms.size() > (has_order_ ? 1 : 0);

    // Most atomics commute. If the first few orders change nothing, rounding is the likelier cause.
    while (order_.runs() < kOrderHabits && tryOrder()) {
    }
    if (any([](const Dispute& dispute) { return dispute.openCount() != 0 && dispute.order().moves(); })) tryOrders();
    tryRoundings();
    tryOrders();

    if (openCount() != 0) record_.doubt = doubt();
    record_.runs = order_.runs() + rounding_.runs();
    return std::move(record_);
  }

 private:
  template <typename Predicate>
  bool any(Predicate predicate) const {
    return std::ranges::any_of(disputes_, predicate);
  }

  size_t openCount() const {
    size_t count = 0;
    for (const Dispute& dispute : disputes_) count += dispute.openCount();
    return count;
  }

  static std::string vary(const std::string& freedoms, uint32_t seed) {
    return fmt::format("-plumbcl-vary={} -plumbcl-seed={}", freedoms, seed);
  }

  std::string roundingFreedoms() const {
    return fmt::format("built-ins{}{}{}", may_contract_ ? ",contraction" : "", is_relaxed_ ? ",relaxed" : "",
                       hasOption(program_, "-cl-fp32-correctly-rounded-divide-sqrt") ? "" : ",division");
  }

  std::string flushingFreedoms() const {
    const bool doubles_too = asksForUnsafeMaths(program_) || hasOption(program_, "-cl-denorms-are-zero");
    return roundingFreedoms() + (doubles_too ? ",subnormals,double-subnormals" : ",subnormals");
  }

  // False if the run failed.
  bool attempt(Series& series, const std::string& options, void (Dispute::*hear)(Results)) {
    const Clock::time_point start = Clock::now();
    try {
      worker_.run(options, series.limit());
    } catch (const NoAnswer& failure) {
      series.countFailure(Clock::now() - start, failure.what());
      return false;
    }
    const size_t open = openCount();
    for (Dispute& dispute : disputes_) (dispute.*hear)(worker_.results());
    series.countRun(Clock::now() - start, openCount() < open);
    return true;
  }

  // False if there is no call for another.
  bool tryOrder() {
    if (!has_order_ || openCount() == 0 || !order_.goesOn()) return false;
    // Groups may wait for earlier ones. Every third seed starts them in order.
    do ++order_seed_;
    while (order_.hasFailed() && order_seed_ % 3 != 2);
    attempt(order_, vary("order", order_seed_), &Dispute::hearOrder);
    return true;
  }

  void tryOrders() {
    while (tryOrder()) {
    }
    for (Dispute& dispute : disputes_) dispute.concludeOrder();
  }

  bool wantsRounding() const { return rounding_.goesOn() && any(&Dispute::awaitsRounding); }

  void tryRoundings() {
    uint32_t seed = 1;
    for (; has_rounding_ && seed <= kSteadySeeds && wantsRounding(); ++seed) {
      attempt(rounding_, vary(roundingFreedoms(), seed), &Dispute::hearRounding);
    }
    const bool flushing_matters = wantsRounding() && tryFlushing();
    for (; has_rounding_ && wantsRounding(); ++seed) {
      attempt(rounding_, vary(roundingFreedoms(), seed), &Dispute::hearRounding);
      if (flushing_matters && wantsRounding()) {
        attempt(rounding_, vary(flushingFreedoms(), seed - kSteadySeeds), &Dispute::hearRounding);
      }
    }
    for (Dispute& dispute : disputes_) dispute.concludeRounding();
  }

  // False if it changes nothing.
  bool tryFlushing() {
    const size_t open = openCount();
    if (!attempt(rounding_, vary(flushingFreedoms(), 0), &Dispute::hearRounding)) return false;
    record_.subnormals_explained = openCount() < open && !has_order_ && !is_relaxed_;
    if (openCount() < open) record_.freedoms.insert("subnormals");
    return !std::ranges::equal(worker_.results(), ours_, [](std::span<char> result, const std::string& own) {
      return std::string_view(result.data(), result.size()) == own;
    });
  }

  std::string doubt() {
    std::string doubt = order_.doubt("orders");
    if (doubt.empty() && any(&Dispute::awaitsRounding)) doubt = rounding_.doubt("rounding");
    if (!doubt.empty()) return doubt;
    worker_.run("", limit_);
    const auto repeats = [&](const Dispute& dispute) {
      return dispute.openCount() != 0 && !dispute.isUnrepeatable(worker_.results());
    };
    return any(repeats) ? "" : "PlumbCL's own runs disagree there, as when a result depends on an address or a clock";
  }

  const capture::Program& program_;
  bool is_relaxed_;
  bool may_contract_;
  const Snapshot& ours_;
  std::deque<Dispute>& disputes_;
  Seconds limit_;
  Worker worker_;
  Series order_;
  Series rounding_;
  uint32_t order_seed_ = 0;
  bool has_order_ = false;
  bool has_rounding_ = false;
  TrialRecord record_;
};

}  // namespace

TrialRecord holdTrials(const Subject& subject, const Snapshot& ours, std::deque<Dispute>& disputes, Seconds limit) {
  if (std::ranges::all_of(disputes, [](const Dispute& dispute) { return dispute.openCount() == 0; })) return {};
  try {
    return Court(subject, ours, disputes, limit).sit();
  } catch (const NoAnswer& failure) {
    return {.doubt = std::string("the launch could not be run again: ") + failure.what()};
  }
}

}  // namespace plumbcl::judge
