#include "runtime/launch/launch.h"

#include <algorithm>
#include <bit>

#include "runtime/checker/footprint.h"
#include "runtime/checker/kernel/executor.h"
#include "runtime/launch/execution.h"
#include "runtime/launch/facts.h"
#include "runtime/launch/family.h"
#include "runtime/launch/printf.h"
#include "runtime/platform.h"
#include "runtime/profile.h"
#include "scheduler/thread.h"

namespace plumbcl::runtime {
namespace {

// What a kernel may use of a waiting thread's stack.
constexpr uint64_t kBorrowedStackBytes = uint64_t{128} << 10;

// Counted before optimisation, so a microsecond or two.
constexpr uint64_t kInstantInstructions = 100'000;

// Fibers are for workers too: on an application's thread, a signal's handler could land on one's small stack.
bool suitsAnyThread(const Variant& variant) {
  return variant.isReady() && variant.code().executor == protocol::Executor::Optimised &&
         variant.code().info.stack_bytes <= kBorrowedStackBytes;
}

// Enough groups for every core to have several, and otherwise as long as they can be.
Sizes longGroups(const NDRange& range, uint32_t along) {
  static const uint64_t units = Platform::instance().devices().front()->computeUnits();
  if (along == 0) {
    const uint64_t share = std::bit_floor(range.global[0] / (4 * units));
    return {std::clamp<uint64_t>(share, kPlumbItemGranule, kPlumbMaxWorkGroupSize), 1, 1};
  }
  // The other dimensions make the groups many. A few rows in each let them share loads.
  return along == 1 ? Sizes{4, 128, 1} : Sizes{1, 4, 128};
}

// Runs the code that suits the values of its hinges, and counts the time towards making some.
void runSpecialised(const KernelCode& code, Variant& variant, const Execution& general) {
  KnownArguments values = hingeValues(general.kernel, general.code.info.hinges, general.arguments);
  const auto run = general.code.checks ? runChecked : runOptimised;
  if (values.empty()) return run(general);
  const MachineCode* special = variant.specialisations().find(values);
  if (special != nullptr) code.noteUsed(*special);
  const uint64_t start = scheduler::nanoseconds();
  run({general.kernel, special != nullptr ? *special : general.code, general.launch, general.arguments, general.pace});
  if (auto* wanted = variant.specialisations().note(std::move(values), scheduler::nanoseconds() - start)) {
    code.specialise(variant, *wanted, std::max(general.code.info.stack_bytes, kBorrowedStackBytes));
  }
}

void execute(const KernelCode& code, Variant& variant, const NDRange& range, std::span<const BoundArgument> arguments,
             std::byte* variables, PlumbFamily* family = nullptr) {
  PlumbLaunch launch{.work_dim = range.dimensions,
                     .program_variables = reinterpret_cast<plumb_u8*>(variables),
                     .print = kernelPrintf,
                     .services = &kServices,
                     .family = family};
  launch.seed = code.options().seed;
  std::ranges::copy(range.global, launch.global_size);
  std::ranges::copy(range.offset, launch.global_offset);
  NDRange grouped = range;
  // A report must name the groups that the application asked for.
  const protocol::VariantInfo& info = variant.code().info;
  if (info.wants_long_groups && !variant.code().checks) grouped.local = longGroups(range, info.row_dimension);
  std::ranges::copy(grouped.local, launch.enqueued_local_size);
  std::ranges::copy(grouped.groups(), launch.num_groups);

  const Execution execution{code.info(), variant.code(), launch, arguments, variant.pace()};
  if (variant.code().executor == protocol::Executor::Checked) return runChecked(execution);
  const bool is_reference = variant.code().executor == protocol::Executor::Reference;
  if (is_reference) return code.options().freedoms.order ? runShuffled(execution) : runReference(execution);
  require(info.stack_bytes <= scheduler::kThreadStackBytes / 2, CL_OUT_OF_RESOURCES,
          "the kernel needs more stack than a worker has");
  runSpecialised(code, variant, execution);
}

// A launch on a stand-in counts towards compiling the variant that it would rather have had.
void executeChosen(const KernelCode& code, const KernelCode::Choice& choice, Variant& variant, const NDRange& range,
                   std::span<const BoundArgument> arguments, std::byte* variables, PlumbFamily* family) {
  const bool is_stand_in = choice.exact != nullptr && choice.exact != &variant;
  const uint64_t start = is_stand_in ? scheduler::nanoseconds() : 0;
  execute(code, variant, range, arguments, variables, family);
  if (is_stand_in) choice.exact->noteMissed(scheduler::nanoseconds() - start);
  if (code.info().uses_printf) flushPrintf();
}

void checkResources(const Kernel& kernel, const Kernel::Instance& instance, const NDRange& range) {
  const protocol::KernelInfo& info = instance.code->info();
  if (const uint64_t bytes = kernel.localBytes(instance); bytes > profile().local_memory_bytes) {
    fail(CL_OUT_OF_RESOURCES, "kernel " + info.name + " needs " + std::to_string(bytes) +
                                  " bytes of local memory, and the device has " +
                                  std::to_string(profile().local_memory_bytes));
  }
  ScratchLayout().add(info.private_bytes, info.has_barrier ? product(range.local) : 1);
}

}  // namespace

void launchNow(KernelCode& code, const NDRange& range, std::span<const BoundArgument> arguments, std::byte* variables,
               PlumbFamily* family) {
  const KernelCode::Choice choice = code.choose(launchFacts(code.info(), range, arguments));
  if (!choice.usable->isReady()) choice.usable->compilation()->wait();
  executeChosen(code, choice, code.use(choice), range, arguments, variables, family);
}

Launch::Launch(cl_command_type type, const Queue& queue, const Kernel& kernel, const Kernel::Instance& instance,
               const NDRange& range, WaitList& waits)
    : type_(type),
      executable_(instance.executable),
      code_(*instance.code),
      range_(range),
      arguments_(kernel.arguments().bind(kernel.context(), storage_)) {
  checkResources(kernel, instance, range);
  if (range.empty()) return;

  protocol::Facts facts = launchFacts(code_.info(), range, arguments_);
  if (code_.specialisesAtOnce()) facts.arguments = allValues(code_.info(), arguments_);
  choice_ = code_.choose(facts);
  needs_worker_stack_ = !suitsAnyThread(*choice_.usable);
  if (!choice_.usable->isReady()) waits.push_back(choice_.usable->compilation());
  if (code_.info().uses_device_queue) {
    needs_worker_stack_ = true;
    device_queues_ = std::make_unique<DeviceQueues>(queue, code_.info(), arguments_);
  }
  if (KernelCode* initialiser = executable_->pendingInitialiser()) {
    needs_worker_stack_ = true;
    initialiser_ = initialiser->choose({}).usable;
    waits.push_back(initialiser_->compilation());
  }
}

Launch::~Launch() = default;

bool Launch::isInstant() const {
  return code_.info().longest_run <= kInstantInstructions / std::max<uint64_t>(product(range_.global), 1);
}

void Launch::describe(Footprint& footprint) const {
  footprint.role = Footprint::Role::Launch;
  footprint.kernel = code_.info().name;
  for (size_t index = 0; index < arguments_.size() && !range_.empty(); ++index) {
    using enum protocol::ArgumentKind;
    const protocol::ArgumentInfo& parameter = code_.info().arguments[index];
    // Any number of launches may share one, in no order.
    if (parameter.kind == Pipe) continue;
    const Footprint::Use use = parameter.may_write ? Footprint::kUpdate : Footprint::kRead;
    if (const Ref<Memory>& memory = arguments_[index].memory) {
      footprint.add(*memory, use, parameter.name);
    } else if (parameter.kind == Global || parameter.kind == Constant) {
      footprint.add(reinterpret_cast<const void*>(arguments_[index].word), use, parameter.name);
    }
  }
}

void Launch::run() {
  if (range_.empty()) return;
  std::byte* variables = executable_->variables([this](KernelCode& initialiser, std::byte* memory) {
    execute(initialiser, initialiser.use({.usable = initialiser_, .exact = initialiser_}), NDRange{}, {}, memory);
    if (executable_->program().has_constructors) flushPrintf();
  });
  if (!device_queues_) return runItself(variables, nullptr);

  Family family(*executable_, *device_queues_);
  runItself(variables, &family);
  own_end_time_ = scheduler::nanoseconds();
  family.runChildren(code_.info(),
                     [&](KernelCode& block, const NDRange& range, std::span<const BoundArgument> arguments) {
                       launchNow(block, range, arguments, variables, &family);
                     });
}

void Launch::runItself(std::byte* variables, PlumbFamily* family) {
  // A better variant may have come since the enqueue, but the choice of thread was made for this one.
  Variant& best = code_.use(choice_);
  Variant& variant = needs_worker_stack_ || suitsAnyThread(best) ? best : *choice_.usable;
  executeChosen(code_, choice_, variant, range_, arguments_, variables, family);
}

}  // namespace plumbcl::runtime
