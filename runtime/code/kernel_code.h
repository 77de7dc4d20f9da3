// One kernel's variants, and the policy for making more.
//
// The first launch waits for a variant that relies on every fact that holds for it. A launch with other facts takes
// its own variant if the cache has it, and otherwise the best that is valid for it, waiting at most for the generic
// one. Once such launches have run long enough to repay a compile, theirs is made in the background.
//
// Variants are only ever added, so a launch finds its own without a lock. One whose compile failed for a passing reason
// gives up its place to a new try at the next launch, but lives on for the launches that chose it.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "runtime/code/code_source.h"
#include "runtime/code/specialisations.h"
#include "scheduler/parallel.h"
#include "scheduler/task.h"

namespace plumbcl::runtime {

// The code for one set of facts, which may not exist yet.
class Variant {
 public:
  explicit Variant(const protocol::Facts& facts) : facts_(facts) {}

  const protocol::Facts& facts() const { return facts_; }
  bool isReady() const { return state_.load(std::memory_order_acquire) == kReady; }
  // Only when it is ready.
  const MachineCode& code() const { return code_; }
  scheduler::Pace& pace() { return pace_; }
  Specialisations& specialisations() { return specialisations_; }
  // A launch with these facts has run on another variant.
  void noteMissed(uint64_t nanoseconds) { nanoseconds_elsewhere_.fetch_add(nanoseconds, std::memory_order_relaxed); }
  // Finishes when it becomes ready.
  const std::shared_ptr<scheduler::Task>& compilation() const { return compilation_; }

 private:
  friend class KernelCode;

  enum State : uint32_t { kWanted, kCompiling, kReady };

  void publish(MachineCode code);
  bool deservesRetry() const;

  protocol::Facts facts_;
  std::atomic<uint32_t> state_{kWanted};
  std::atomic<uint64_t> nanoseconds_elsewhere_{0};
  std::shared_ptr<scheduler::Task> compilation_ = std::make_shared<scheduler::Task>();
  MachineCode code_;
  Specialisations specialisations_;
  scheduler::Pace pace_;
  // The failed try that this one replaces, which the kernel owns, and how many went before.
  Variant* replaced_ = nullptr;
  unsigned earlier_tries_ = 0;
};

class KernelCode : public std::enable_shared_from_this<KernelCode> {
 public:
  // `info` must live as long as `source`.
  KernelCode(std::shared_ptr<const CodeSource> source, const protocol::KernelInfo& info)
      : source_(std::move(source)), info_(info) {}
  ~KernelCode();

  const protocol::KernelInfo& info() const { return info_; }
  const protocol::RunOptions& options() const { return source_->options(); }

  // What a launch settles when it is enqueued.
  struct Choice {
    protocol::Facts facts;
    // Valid for the facts, and ready or being compiled.
    Variant* usable;
    // Made, or to be made, for exactly these facts. Null when the kernel has too many variants.
    Variant* exact;
  };
  // Never waits for the compiler.
  Choice choose(const protocol::Facts& launch_facts);

  // The best variant that there is by the time the launch runs, which is after Choice::usable is ready. Fails with
  // CL_OUT_OF_RESOURCES if the kernel could not be compiled.
  Variant& use(const Choice& choice);
  // Null before the first launch.
  const MachineCode* lastUsed() const { return last_used_.load(std::memory_order_acquire); }
  void noteUsed(const MachineCode& code) const {
    if (last_used_.load(std::memory_order_relaxed) != &code) last_used_.store(&code, std::memory_order_release);
  }

  // Has the version's code made in the background. It is dropped if it would need more than `stack_bytes`.
  void specialise(const Variant& variant, Specialisations::Version& version, uint64_t stack_bytes) const;
  // Whether launches are to state the values of all their arguments as facts.
  bool specialisesAtOnce() const { return source_->options().specialise_at_once; }

  // What a first launch with these facts would get. It changes nothing for launches, apart from warming the cache.
  MachineCode inspect(const protocol::Facts& launch_facts) const;

 private:
  // Tuners sweep local sizes. Variants that are merely wanted, or came from the cache, count only against the first.
  static constexpr size_t kMaxVariants = 24;
  static constexpr unsigned kMaxBackgroundCompiles = 4;
  // For the generic variant: with the required local size, and without.
  static constexpr size_t kReservedVariants = 2;

  protocol::Facts genericFacts(const protocol::Facts& facts) const;
  protocol::Facts usefulFacts(const protocol::Facts& facts) const;
  Variant* findOrAdd(const protocol::Facts& facts, size_t limit);
  Variant* best(const protocol::Facts& facts, Variant::State least) const;
  Variant* retry(Variant& failed);
  void startCompiling(Variant& variant);
  void compile(Variant& variant) const;

  std::shared_ptr<const CodeSource> source_;
  const protocol::KernelInfo& info_;
  // Owned, and filled from the front.
  std::array<std::atomic<Variant*>, kMaxVariants + kReservedVariants> variants_{};
  std::atomic<unsigned> background_compiles_{0};
  mutable std::atomic<const MachineCode*> last_used_{nullptr};
};

}  // namespace plumbcl::runtime
