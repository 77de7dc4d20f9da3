#include "runtime/code/kernel_code.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/code/compile_queue.h"
#include "runtime/error.h"

namespace plumbcl::runtime {
namespace {

using protocol::Facts;

// About what a compile costs divided by the gain that is usual. A program that ends sooner starts no compiler for it.
constexpr uint64_t kWorthCompilingNanoseconds = 10'000'000;

// A kernel that at least runs, on the reference executor, stops waiting for a compiler that keeps failing.
constexpr unsigned kMaxRetriesOfFallback = 3;

// Whether code that relies on `assumed` is valid where `facts` hold.
bool holds(const Facts& assumed, const Facts& facts) {
  return (assumed.local_size[0] == 0 || assumed.local_size == facts.local_size) &&
         (!assumed.no_global_offset || facts.no_global_offset) && (!assumed.small_range || facts.small_range) &&
         (!assumed.small_buffers || facts.small_buffers) && (!assumed.disjoint_buffers || facts.disjoint_buffers) &&
         std::ranges::includes(facts.arguments, assumed.arguments);
}

// Greater is faster.
auto merit(const Variant& variant) {
  const bool ready = variant.isReady();
  const Facts& facts = variant.facts();
  return std::tuple(ready, ready && variant.code().function, ready && variant.code().failure.empty(),
                    facts.local_size[0] != 0,
                    facts.no_global_offset + facts.small_range + facts.small_buffers + facts.disjoint_buffers);
}

}  // namespace

void Variant::publish(MachineCode code) {
  // Not assigned: in the child of a fork, a lost thread may have been half-way through this.
  std::construct_at(&code_, std::move(code));
  state_.store(kReady, std::memory_order_release);
  compilation_->finishByHand(0);
}

bool Variant::deservesRetry() const {
  return isReady() && code_.may_pass && (!code_.function || earlier_tries_ < kMaxRetriesOfFallback);
}

KernelCode::~KernelCode() {
  for (const std::atomic<Variant*>& entry : variants_) {
    for (Variant* variant = entry.load(); variant != nullptr;) delete std::exchange(variant, variant->replaced_);
  }
}

Facts KernelCode::genericFacts(const Facts& facts) const {
  return info_.required_local_size[0] != 0 ? Facts{.local_size = facts.local_size} : Facts{};
}

Facts KernelCode::usefulFacts(const Facts& facts) const {
  return source_->options().generic || !isFastPath(source_->executorOf(info_)) ? Facts{} : facts;
}

Variant* KernelCode::findOrAdd(const Facts& facts, size_t limit) {
  std::unique_ptr<Variant> added;
  for (size_t index = 0; index < variants_.size(); ++index) {
    Variant* variant = variants_[index].load(std::memory_order_acquire);
    if (variant == nullptr) {
      if (index >= limit) break;
      if (!added) {
        added = std::make_unique<Variant>(facts);
        if (std::optional<MachineCode> code = source_->find(info_, facts)) added->publish(std::move(*code));
      }
      if (variants_[index].compare_exchange_strong(variant, added.get())) return added.release();
    }
    if (variant->facts() == facts) return variant;
  }
  return nullptr;
}

Variant* KernelCode::best(const Facts& facts, Variant::State least) const {
  Variant* found = nullptr;
  for (const std::atomic<Variant*>& entry : variants_) {
    Variant* variant = entry.load(std::memory_order_acquire);
    if (variant == nullptr) break;
    if (variant->state_.load(std::memory_order_acquire) < least || !holds(variant->facts(), facts)) continue;
    if (found == nullptr || merit(*variant) > merit(*found)) found = variant;
  }
  return found;
}

Variant* KernelCode::retry(Variant& failed) {
  auto again = std::make_unique<Variant>(failed.facts());
  again->replaced_ = &failed;
  again->earlier_tries_ = failed.earlier_tries_ + 1;
  for (std::atomic<Variant*>& entry : variants_) {
    if (Variant* expected = &failed; entry.compare_exchange_strong(expected, again.get())) return again.release();
  }
  // Another thread was quicker.
  return findOrAdd(failed.facts(), variants_.size());
}

void KernelCode::startCompiling(Variant& variant) {
  uint32_t wanted = Variant::kWanted;
  variant.state_.compare_exchange_strong(wanted, Variant::kCompiling);
  compileInBackground(&variant, [self = shared_from_this(), &variant] { self->compile(variant); });
}

void KernelCode::compile(Variant& variant) const {
  if (variant.isReady()) {
    // An earlier job published it, though a fork may have kept that one from saying so.
    variant.compilation_->finishByHand(0);
    return;
  }
  try {
    variant.publish(source_->generate(info_, variant.facts()));
  } catch (const std::exception&) {
    variant.publish({.failure = currentFailure().reason, .may_pass = true});
  }
}

KernelCode::Choice KernelCode::choose(const Facts& launch_facts) {
  const Facts facts = usefulFacts(launch_facts);
  Variant* exact = findOrAdd(facts, kMaxVariants);
  if (exact != nullptr && exact->isReady() && !exact->deservesRetry()) return {facts, exact, exact};

  Variant* usable = exact != nullptr && exact->isReady() ? exact : best(facts, Variant::kCompiling);
  if (usable == nullptr) {
    const bool is_first = exact == variants_.front().load(std::memory_order_acquire);
    usable = is_first ? exact : findOrAdd(genericFacts(facts), variants_.size());
  }
  if (usable->deservesRetry()) {
    usable = retry(*usable);
    if (usable->facts() == facts) exact = usable;
  }
  if (!usable->isReady()) startCompiling(*usable);
  return {facts, usable, exact};
}

Variant& KernelCode::use(const Choice& choice) {
  Variant* variant = choice.usable;
  if (variant != choice.exact || !variant->code().failure.empty()) {
    Variant* exact = choice.exact;
    if (exact != nullptr && exact->state_.load() == Variant::kWanted &&
        exact->nanoseconds_elsewhere_.load() >= kWorthCompilingNanoseconds &&
        background_compiles_.load() < kMaxBackgroundCompiles) {
      ++background_compiles_;
      startCompiling(*exact);
    }
    // There is none if the chosen one has just been replaced.
    Variant* ready = best(choice.facts, Variant::kReady);
    if (ready != nullptr && merit(*ready) >= merit(*variant)) variant = ready;
  }
  if (!variant->code().function) {
    fail(CL_OUT_OF_RESOURCES, "kernel " + info_.name + " could not be compiled: " + variant->code().failure);
  }
  noteUsed(variant->code());
  return *variant;
}

void KernelCode::specialise(const Variant& variant, Specialisations::Version& version, uint64_t stack_bytes) const {
  Facts facts = variant.facts();
  facts.arguments = version.values;
  compileInBackground(&version, [self = shared_from_this(), facts, &version, stack_bytes] {
    if (version.is_ready) return;
    try {
      std::construct_at(&version.code, self->inspect(facts));
    } catch (const std::exception&) {
      return;
    }
    const MachineCode& code = version.code;
    version.is_ready = code.function && code.failure.empty() && code.info.stack_bytes <= stack_bytes;
  });
}

MachineCode KernelCode::inspect(const Facts& launch_facts) const {
  const Facts facts = usefulFacts(launch_facts);
  std::optional<MachineCode> cached = source_->find(info_, facts);
  return cached ? std::move(*cached) : source_->generate(info_, facts);
}

}  // namespace plumbcl::runtime
