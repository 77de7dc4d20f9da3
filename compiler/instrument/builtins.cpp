// Decides what each call of a built-in means to the checker.
//
// One that accesses memory, or moves values between components or work-items, is inlined and checked like the user's
// code, at the line of the call. The rest stay closed: their result is uninitialised if an argument is, and the
// branches inside them are nobody's bug. The library drops fence flags and scopes, so those are read here, from the
// call.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/instrument/marks.h"
#include "compiler/instrument/passes.h"
#include "compiler/lower/mangling.h"
#include "compiler/primitives.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::SiteKind;

// The values of memory_order and memory_scope.
enum : uint64_t { kRelaxed = 0, kAcquire = 2, kRelease = 3, kSequential = 5 };
enum : uint64_t { kDeviceScope = 2, kAllDevicesScope = 3 };

uint64_t literalOr(const Value* value, uint64_t otherwise) {
  const auto* literal = dyn_cast<ConstantInt>(value);
  return literal != nullptr ? literal->getZExtValue() : otherwise;
}

// Whether the call's scope, if it has one, is wider than the group.
bool reachesOtherGroups(const CallInst& call, bool by_default) {
  if (!call.getCalledFunction()->getName().contains("memory_scope")) return by_default;
  const uint64_t scope = literalOr(call.getArgOperand(call.arg_size() - 1), kDeviceScope);
  return scope == kDeviceScope || scope == kAllDevicesScope;
}

// The others allow some of the sub-group to be absent.
bool needsWholeSubGroup(StringRef name) {
  return is_contained({"sub_group_barrier", "sub_group_all", "sub_group_any", "sub_group_broadcast"}, name) ||
         name.starts_with("sub_group_reduce_") || name.starts_with("sub_group_scan_") ||
         name.starts_with("intel_sub_group_block_");
}

// Tells apart the iterations of the loops around a call. Ask before the control flow changes.
class Iterations {
 public:
  explicit Iterations(Function& kernel) : loops_(DominatorTree(kernel)) {}

  Value* hashAt(CallInst& call) {
    constexpr uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
    IRBuilder<> builder(&call);
    Value* hash = builder.getInt64(0);
    for (const Loop* loop = loops_[call.getParent()]; loop != nullptr; loop = loop->getParentLoop()) {
      hash = builder.CreateAdd(counterOf(*loop), builder.CreateMul(hash, builder.getInt64(kOddMultiplier)));
    }
    return hash;
  }

 private:
  PHINode* counterOf(const Loop& loop) {
    PHINode*& counter = counters_[&loop];
    if (counter != nullptr) return counter;
    IRBuilder<> builder(loop.getHeader(), loop.getHeader()->getFirstNonPHIIt());
    counter = builder.CreatePHI(builder.getInt64Ty(), 2);
    Value* next = builder.CreateAdd(counter, builder.getInt64(1));
    for (BasicBlock* from : predecessors(loop.getHeader())) {
      counter->addIncoming(loop.contains(from) ? next : builder.getInt64(0), from);
    }
    return counter;
  }

  LoopInfo loops_;
  DenseMap<const Loop*, PHINode*> counters_;
};

void setItemField(IRBuilderBase& builder, size_t field, Value* value) {
  builder.CreateStore(value, builder.CreatePtrAdd(checkedItem(builder), builder.getInt64(field)));
}

class Opener {
 public:
  explicit Opener(Instrumentation& shared) : shared_(shared) {}

  void noteIterations(Function& kernel, ArrayRef<CallInst*> calls) {
    Iterations iterations(kernel);
    for (CallInst* call : calls) {
      if (!reachOf(*call->getCalledFunction()).barrier) continue;
      IRBuilder<> builder(call);
      setItemField(builder, offsetof(PlumbCheckedItem, group_iteration), iterations.hashAt(*call));
    }
  }

  void open(CallInst& call) {
    const StringRef name = unmangledName(call.getCalledFunction()->getName());
    if (shared_.checks_all) announce(call, name);
    if (!needsOpening(*call.getCalledFunction())) return;

    const bool is_async = name.starts_with("async_work_group");
    // Such a copy moves the padding of vectors of three.
    const bool moves_padding = is_async && call.getCalledFunction()->getName().contains("Dv3_");
    const Note note{.builtin = name,
                    .is_output = !moves_padding,
                    .is_async = is_async,
                    .reaches_other_groups = reachesOtherGroups(call, true),
                    .is_legacy = !call.getCalledFunction()->getName().contains("_Atomic")};

    // The inliner puts the new blocks between these two.
    BasicBlock* first = call.getParent()->splitBasicBlock(&call);
    BasicBlock* after = first->splitBasicBlock(call.getNextNode());
    for (SmallVector<CallBase*, 8> calls{&call}; !calls.empty();) {
      CallBase& next = *calls.pop_back_val();
      if (next.getCalledFunction() != nullptr && needsOpening(*next.getCalledFunction()))
        calls.append(inlineCall(next));
    }
    for (BasicBlock& block : make_range(first->getIterator(), after->getIterator())) {
      for (Instruction& instruction : block) {
        instruction.dropPoisonGeneratingAnnotations();
        if (instruction.isTerminator() || instruction.mayReadOrWriteMemory()) setNote(instruction, note);
      }
    }
  }

 private:
  struct Reach {
    bool barrier = false;
    bool sub_group = false;
  };

  Reach reachOf(const Function& function) {
    if (const auto known = reaches_.find(&function); known != reaches_.end()) return known->second;
    Reach reach;
    if (const std::optional<Primitive> primitive = primitiveNamed(function.getName())) {
      using enum Primitive;
      reach = {*primitive == Barrier, is_contained({SubGroupBallot, SubGroupShuffle, SubGroupBarrier}, *primitive)};
    }
    for (const Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr || call->getCalledFunction() == nullptr) continue;
      const Reach inner = reachOf(*call->getCalledFunction());
      reach = {reach.barrier || inner.barrier, reach.sub_group || inner.sub_group};
    }
    return reaches_[&function] = reach;
  }

  bool needsOpening(const Function& function) {
    if (function.isDeclaration() || function.getName().contains("ocl_image")) return false;
    if (any_of(function.args(), [](const Argument& parameter) { return parameter.getType()->isPointerTy(); }))
      return true;
    if (!shared_.checks_all) return false;
    const Reach reach = reachOf(function);
    return reach.barrier || reach.sub_group ||
           is_contained({"select", "bitselect", "shuffle", "shuffle2", "any", "all", "upsample", "cross"},
                        unmangledName(function.getName()));
  }

  void announce(CallInst& call, StringRef name) {
    IRBuilder<> builder(&call);
    const Reach reach = reachOf(*call.getCalledFunction());
    shared_.table.has_barriers |= reach.barrier;
    shared_.table.has_sub_group_operations |= reach.sub_group;
    const auto site = [&](protocol::CheckSite about = {}) {
      about.kind = SiteKind::Builtin;
      about.builtin = name;
      return shared_.addSite(call, std::move(about));
    };
    const auto word = [&](unsigned index) {
      return builder.CreateBitOrPointerCast(call.getArgOperand(index), builder.getInt64Ty());
    };
    // Only a barrier orders the user's memory.
    Value* fences = name.ends_with("barrier") && !call.arg_empty() ? call.getArgOperand(0) : builder.getInt32(0);

    if (reach.barrier) {
      setItemField(builder, offsetof(PlumbCheckedItem, group_site),
                   site({.reaches_other_groups = reachesOtherGroups(call, false)}));
      setItemField(builder, offsetof(PlumbCheckedItem, group_fences), fences);
    } else if (reach.sub_group && needsWholeSubGroup(name)) {
      Value* number = site({.reaches_other_groups = reachesOtherGroups(call, false)});
      setItemField(builder, offsetof(PlumbCheckedItem, sub_group_site), builder.CreateAdd(number, builder.getInt32(1)));
      setItemField(builder, offsetof(PlumbCheckedItem, sub_group_fences), fences);
    }

    if (is_contained({"mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"}, name)) {
      const uint64_t order = call.arg_size() > 1         ? literalOr(call.getArgOperand(1), kSequential)
                             : name == "read_mem_fence"  ? kAcquire
                             : name == "write_mem_fence" ? kRelease
                                                         : kSequential;
      Value* number = site({.acquires = order != kRelaxed && order != kRelease,
                            .releases = order != kRelaxed && order != kAcquire,
                            .reaches_other_groups = reachesOtherGroups(call, true)});
      callChecker(builder, PLUMBCL_CHECKER(fence), nullptr, {checkedItem(builder), number, call.getArgOperand(0)});
    } else if (name.starts_with("async_work_group") && call.arg_size() >= 4) {
      Value* event = callChecker(builder, PLUMBCL_CHECKER(start_copy), call.getType(),
                                 {checkedItem(builder), site(), word(0), word(1), word(2), word(call.arg_size() - 1)});
      call.replaceAllUsesWith(event);
    } else if (name == "wait_group_events") {
      callChecker(builder, PLUMBCL_CHECKER(await_copies), nullptr,
                  {checkedItem(builder), call.getArgOperand(0), call.getArgOperand(1)});
    } else if (name == "work_group_broadcast" || name == "sub_group_broadcast") {
      markBroadcast(call, reach.barrier);
    }
  }

  // With one id, that is the linear one.
  void markBroadcast(CallInst& call, bool is_of_group) const {
    IRBuilder<> builder(&call);
    const auto size = [&](unsigned dimension) {
      return callPrimitive(builder, Primitive::LocalSize, builder.getInt32(dimension));
    };
    for (const unsigned dimension : seq(call.arg_size() - 1)) {
      Value* id = builder.CreateZExt(call.getArgOperand(dimension + 1), builder.getInt64Ty());
      Value* count = builder.getInt64(shared_.kernel.sub_group_size);
      if (is_of_group) count = size(dimension);
      if (is_of_group && call.arg_size() == 2) count = builder.CreateMul(count, builder.CreateMul(size(1), size(2)));
      markFault(builder, builder.CreateICmpUGE(id, count), SiteKind::Broadcast, id, count);
    }
  }

  Instrumentation& shared_;
  DenseMap<const Function*, Reach> reaches_;
};

}  // namespace

void openBuiltins(Function& kernel, Instrumentation& shared) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction() != nullptr && !call->getCalledFunction()->isDeclaration()) {
      calls.push_back(call);
    }
  }
  Opener opener(shared);
  if (shared.checks_all && shared.is_as_written) opener.noteIterations(kernel, calls);
  // From the end, so that each split of a long block moves little.
  for (CallInst* call : reverse(calls)) opener.open(*call);
}

}  // namespace plumbcl::compiler
