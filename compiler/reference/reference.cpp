// Every function gains a last parameter, the PlumbWorkItem, and primitives become loads from it and calls through it.
#include "compiler/reference/reference.h"

#include <llvm/IR/InstIterator.h>

#include <cstddef>

#include "compiler/ir_utilities.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"
#include "compiler/reference/sub_group_sites.h"
#include "compiler/tool_support.h"
#include "kernel-lib/abi/work_item.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

Value* workItemIn(Function& function) { return function.getArg(function.arg_size() - 1); }

void addWorkItemParameter(Function& function) {
  SmallVector<Type*> types(function.getFunctionType()->params());
  types.push_back(PointerType::get(function.getContext(), kPrivate));
  Function& moved = moveToSignature(function, FunctionType::get(function.getReturnType(), types, false));
  moved.removeFnAttr(Attribute::Memory);
  // For debuggers and profilers.
  moved.addFnAttr("frame-pointer", "all");
  for (auto [before, after] : zip(function.args(), moved.args())) before.replaceAllUsesWith(&after);
  function.eraseFromParent();
  describeWorkItem(moved);
}

void passWorkItem(CallInst& call, Function& callee) {
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(workItemIn(*call.getFunction()));
  CallInst* extended = IRBuilder<>(&call).CreateCall(&callee, arguments);
  extended->setAttributes(call.getAttributes());
  replaceInstruction(call, extended);
}

void threadWorkItem(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    if (!function.isDeclaration()) addWorkItemParameter(function);
  }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    for (CallInst* call : callsTo(&function)) passWorkItem(*call, function);
  }
}

// The PlumbWorkItem, as seen from a builder's position.
class WorkItem {
 public:
  explicit WorkItem(IRBuilderBase& builder)
      : builder_(builder), item_(workItemIn(*builder.GetInsertBlock()->getParent())) {}

  Value* frame() { return pointer(scratch(), offsetof(PlumbScratch, frame)); }

  void yield() { subGroup(0, kPlumbYield, builder_.getInt32(0), builder_.getInt32(0)); }

  Value* answer(Primitive primitive, CallInst& call, const SubGroupSites& sites, uint64_t frame_bytes) {
    Value* zero = builder_.getInt32(0);
    using enum Primitive;
    switch (primitive) {
      case GlobalId: return dimension(item_, offsetof(PlumbWorkItem, global_id), call);
      case LocalId: return dimension(item_, offsetof(PlumbWorkItem, local_id), call);
      case GroupId: return dimension(item_, offsetof(PlumbWorkItem, group_id), call);
      case LocalSize: return dimension(item_, offsetof(PlumbWorkItem, local_size), call);
      case GlobalSize: return dimension(launch(), offsetof(PlumbLaunch, global_size), call);
      case EnqueuedLocalSize: return dimension(launch(), offsetof(PlumbLaunch, enqueued_local_size), call);
      case NumGroups: return dimension(launch(), offsetof(PlumbLaunch, num_groups), call);
      case GlobalOffset: return dimension(launch(), offsetof(PlumbLaunch, global_offset), call);
      case WorkDim: return loadAbiField(builder_, builder_.getInt32Ty(), launch(), offsetof(PlumbLaunch, work_dim));
      case Launch: return launch();
      case Barrier: return callBack(offsetof(PlumbWorkItem, barrier), builder_.getVoidTy(), {item_});
      case Stop: return callBack(offsetof(PlumbWorkItem, stop), builder_.getVoidTy(), {item_});
      case IsLocal: return builder_.CreateZExt(isLocal(call.getArgOperand(0), frame_bytes), call.getType());
      case IsPrivate: return builder_.CreateZExt(isPrivate(call.getArgOperand(0)), call.getType());
      case SubGroupBallot: return subGroup(sites.at(&call), kPlumbSubGroupBallot, call.getArgOperand(0), zero);
      case SubGroupShuffle:
        return subGroup(sites.at(&call), kPlumbSubGroupShuffle, call.getArgOperand(0), call.getArgOperand(1));
      case SubGroupBarrier: return subGroup(sites.at(&call), kPlumbSubGroupConverge, zero, zero);
      case MaxSubGroupSize:
      case CollectiveMemory: break;
    }
    llvm_unreachable("prepareKernel() answers these");
  }

 private:
  Value* pointer(Value* object, size_t offset) { return loadAbiField(builder_, builder_.getPtrTy(), object, offset); }
  Value* word(Value* object, size_t offset) { return loadAbiField(builder_, builder_.getInt64Ty(), object, offset); }
  Value* scratch() { return pointer(item_, offsetof(PlumbWorkItem, scratch)); }
  Value* launch() { return loadAbiField(builder_, builder_.getPtrTy(kGlobal), item_, offsetof(PlumbWorkItem, launch)); }

  Value* dimension(Value* object, size_t array, const CallInst& call) {
    return word(object, array + dimensionOf(call) * sizeof(plumb_u64));
  }

  Value* callBack(size_t offset, Type* result, ArrayRef<Value*> arguments) {
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    return builder_.CreateCall(FunctionType::get(result, types, false), pointer(item_, offset), arguments);
  }

  Value* subGroup(unsigned site, PlumbSubGroupOperation operation, Value* value, Value* source) {
    return callBack(offsetof(PlumbWorkItem, sub_group), builder_.getInt32Ty(),
                    {item_, builder_.getInt32(site), builder_.getInt32(operation), value, source});
  }

  Value* liesIn(Value* address, Value* begin, Value* bytes) {
    return builder_.CreateICmpULT(builder_.CreateSub(builder_.CreatePtrToInt(address, begin->getType()), begin), bytes);
  }

  Value* isLocal(Value* address, uint64_t frame_bytes) {
    Value* memory = scratch();
    Value* arguments = word(memory, offsetof(PlumbScratch, local_arguments));
    Value* in_arguments = liesIn(address, arguments, word(memory, offsetof(PlumbScratch, local_argument_bytes)));
    Value* in_frame = liesIn(address, word(memory, offsetof(PlumbScratch, frame)), builder_.getInt64(frame_bytes));
    return builder_.CreateOr(in_arguments, in_frame);
  }

  Value* isPrivate(Value* address) {
    Value* begin = word(item_, offsetof(PlumbWorkItem, stack_begin));
    return liesIn(address, begin, builder_.CreateSub(word(item_, offsetof(PlumbWorkItem, stack_end)), begin));
  }

  IRBuilderBase& builder_;
  Value* item_;
};

// Between barriers, only atomic and volatile accesses can tell a kernel without races what the others have done.
void addYields(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!instruction.isAtomic() && !(isa<LoadInst>(instruction) && instruction.isVolatile())) continue;
      IRBuilder<> builder(instruction.getNextNode());
      WorkItem(builder).yield();
    }
  }
}

// Returns the size of the frame.
uint64_t moveLocalVariablesToFrame(Module& module) {
  Layout frame;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != kLocal) continue;
    const uint64_t offset = frame.add(variable);
    // A variable that asks for more alignment than the frame has gets room to move up into.
    const Align alignment = variable.getAlign().valueOrOne();
    if (alignment > kPlumbAlignment) frame.add(alignment.value(), Align(1));
    replaceVariable(variable, [&](IRBuilderBase& builder) {
      return alignUp(builder, builder.CreatePtrAdd(WorkItem(builder).frame(), builder.getInt64(offset)), alignment);
    });
  }
  return frame.bytes();
}

}  // namespace

protocol::VariantInfo buildReference(Function& kernel, bool yields) {
  Module& module = *kernel.getParent();
  kernel.setName("plumb_reference");
  const SubGroupSites sites = numberSubGroupSites(kernel);
  threadWorkItem(module);
  if (yields) addYields(module);
  const uint64_t frame_bytes = moveLocalVariablesToFrame(module);
  for (Function& function : module) {
    const std::optional<Primitive> primitive = primitiveNamed(function.getName());
    if (!primitive) continue;
    for (CallInst* call : callsTo(&function)) {
      IRBuilder<> builder(call);
      replaceInstruction(*call, WorkItem(builder).answer(*primitive, *call, sites, frame_bytes));
    }
  }
  return {.frame_bytes = frame_bytes};
}

}  // namespace plumbcl::compiler
