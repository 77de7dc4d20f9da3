#include "compiler/frontend/blocks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/build_error.h"
#include "compiler/frontend/check.h"
#include "compiler/lower/modules.h"
#include "compiler/primitives.h"
#include "kernel-lib/abi/services.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

// Each takes the queue, the flags and the range; perhaps a count of events, their list and the event to return; the
// block's function and its captures; and perhaps a count of local sizes and their list.
struct EnqueueForm {
  StringLiteral name;
  bool has_events;
  bool has_local_sizes;

  unsigned blockOperand() const { return has_events ? 6 : 3; }
  unsigned operands() const { return blockOperand() + (has_local_sizes ? 4 : 2); }
};

constexpr EnqueueForm kEnqueues[] = {{"__enqueue_kernel_basic", false, false},
                                     {"__enqueue_kernel_basic_events", true, false},
                                     {"__enqueue_kernel_varargs", false, true},
                                     {"__enqueue_kernel_events_varargs", true, true}};

// Each takes perhaps a range, and then the block's function and its captures.
struct QueryForm {
  StringLiteral name;
  PlumbQueueOperation operation;
  bool has_range;
};

constexpr QueryForm kQueries[] = {
    {"__get_kernel_work_group_size_impl", kPlumbBlockGroupSize, false},
    {"__get_kernel_preferred_work_group_size_multiple_impl", kPlumbBlockGroupMultiple, false},
    {"__get_kernel_max_sub_group_size_for_ndrange_impl", kPlumbBlockSubGroupSize, true},
    {"__get_kernel_sub_group_count_for_ndrange_impl", kPlumbBlockSubGroupCount, true}};

// The type and the alignment of a block's captures. Null if `captures` is not simply a variable.
std::pair<Type*, Align> storageOf(const Value& captures) {
  const Value* object = captures.stripPointerCasts();
  if (const auto* variable = dyn_cast<AllocaInst>(object)) return {variable->getAllocatedType(), variable->getAlign()};
  if (const auto* constant = dyn_cast<GlobalVariable>(object)) {
    return {constant->getValueType(), constant->getAlign().valueOrOne()};
  }
  return {};
}

// Clang's stub only calls the block, and has no source lines of its own.
Function& bodyOf(Function& stub) {
  const auto* call = dyn_cast<CallInst>(&stub.front().front());
  Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  const bool only_calls = callee != nullptr && !callee->isDeclaration() && isa<ReturnInst>(call->getNextNode()) &&
                          equal(call->args(), make_pointer_range(stub.args()));
  return only_calls ? *callee : stub;
}

Function& makeKernel(Function& stub, Type* captures, Align alignment) {
  LLVMContext& context = stub.getContext();
  ValueToValueMapTy clones;
  Function& copy = *CloneFunction(&bodyOf(stub), clones);
  SmallVector<Type*> parameters(copy.getFunctionType()->params());
  parameters.front() = PointerType::get(context, kPrivate);
  Function& kernel = moveToSignature(copy, FunctionType::get(Type::getVoidTy(context), parameters, false));
  IRBuilder<> builder(&kernel.front(), kernel.front().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  for (auto [before, after] : zip_equal(copy.args(), kernel.args())) {
    before.replaceAllUsesWith(builder.CreateAddrSpaceCast(&after, before.getType()));
  }
  copy.eraseFromParent();

  Type* bytes = ArrayType::get(builder.getInt8Ty(), stub.getDataLayout().getTypeAllocSize(captures));
  kernel.addParamAttrs(0, AttrBuilder(context).addByValAttr(bytes).addAlignmentAttr(alignment));
  kernel.addFnAttr(kKernelAttribute);
  kernel.setLinkage(GlobalValue::ExternalLinkage);
  kernel.takeName(&stub);
  // In SPIR-V the stub is an entry point, but the application does not see it.
  stub.removeFnAttr(kKernelAttribute);
  return kernel;
}

bool hasBlockSignature(const Function& stub) {
  const auto points_to = [](const Argument& parameter, unsigned space) {
    return parameter.getType() == PointerType::get(parameter.getContext(), space);
  };
  return stub.getReturnType()->isVoidTy() && !stub.arg_empty() && stub.getArg(0)->getType()->isPointerTy() &&
         all_of(drop_begin(stub.args()), [&](const Argument& parameter) { return points_to(parameter, kLocal); });
}

class BlockSeparator {
 public:
  explicit BlockSeparator(Module& module) : module_(module), builder_(module.getContext()) {}

  void rewrite(CallInst& call, const EnqueueForm& form) {
    begin(call, form.operands());
    const unsigned at = form.blockOperand();
    const auto pointer = [&](bool given, unsigned index) {
      return generic(given ? call.getArgOperand(index) : nullptr);
    };
    Value* block = numberOf(call, at);
    const Value* local_count = form.has_local_sizes ? call.getArgOperand(at + 2) : builder_.getInt32(0);
    if (local_count != builder_.getInt32(stubAt(call, at)->arg_size() - 1)) {
      throw BuildError(errorAt(call, "the block needs one size for each of its local pointers"));
    }
    finish(call, "__enqueue_block",
           {call.getArgOperand(0), pointer(true, 2), form.has_events ? call.getArgOperand(3) : builder_.getInt32(0),
            pointer(form.has_events, 4), pointer(form.has_events, 5), block, pointer(true, at + 1),
            pointer(form.has_local_sizes, at + 3)});
  }

  void rewrite(CallInst& call, const QueryForm& form) {
    const unsigned at = form.has_range ? 1 : 0;
    begin(call, at + 2);
    finish(call, "__query_block",
           {builder_.getInt32(form.operation), numberOf(call, at),
            generic(form.has_range ? call.getArgOperand(0) : nullptr)});
  }

  SmallVector<Function*> kernels() const { return to_vector(make_second_range(kernels_)); }

 private:
  static Function* stubAt(const CallInst& call, unsigned operand) {
    return dyn_cast<Function>(call.getArgOperand(operand)->stripPointerCasts());
  }

  void begin(CallInst& call, unsigned operands) {
    if (call.arg_size() != operands) throw BuildError(errorAt(call, "the call has the wrong number of arguments"));
    builder_.SetInsertPoint(&call);
  }

  void finish(CallInst& call, StringRef name, ArrayRef<Value*> operands) {
    const auto types = map_to_vector(operands, [](const Value* operand) { return operand->getType(); });
    const FunctionCallee callee = module_.getOrInsertFunction(name, FunctionType::get(call.getType(), types, false));
    replaceInstruction(call, builder_.CreateCall(callee, operands));
  }

  Value* generic(Value* pointer) {
    PointerType* type = builder_.getPtrTy(kGeneric);
    return pointer != nullptr ? builder_.CreateAddrSpaceCast(pointer, type) : ConstantPointerNull::get(type);
  }

  Value* numberOf(const CallInst& call, unsigned operand) {
    Function* stub = stubAt(call, operand);
    const auto [captures, alignment] = storageOf(*call.getArgOperand(operand + 1));
    if (stub == nullptr || stub->isDeclaration() || captures == nullptr) {
      throw BuildError(errorAt(call, "the block must be known where it is enqueued"));
    }
    if (!hasBlockSignature(*stub)) {
      throw BuildError(errorAt(call, "an enqueued block must return void and take only local pointers"));
    }
    const auto [entry, is_new] = kernels_.try_emplace(stub);
    if (is_new) entry->second = &makeKernel(*stub, captures, alignment);
    return builder_.getInt32(entry - kernels_.begin());
  }

  Module& module_;
  IRBuilder<> builder_;
  // By stub.
  MapVector<Function*, Function*> kernels_;
};

// A block holds the address of its function, which nothing reads: calls name the function itself.
void forgetAddresses(Module& module) {
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    function.replaceUsesWithIf(Constant::getNullValue(function.getType()),
                               [](const Use& use) { return !isa<CallInst>(use.getUser()); });
  }
}

}  // namespace

SmallVector<Function*> separateBlocks(Module& module) {
  BlockSeparator separator(module);
  const auto rewriteOne = [&](const auto& forms) {
    return any_of(forms, [&](const auto& form) {
      const SmallVector<CallInst*> calls = callsTo(module.getFunction(form.name));
      for (CallInst* call : reverse(calls)) separator.rewrite(*call, form);
      return !calls.empty();
    });
  };
  // The copy of a block brings copies of the calls in it.
  while (rewriteOne(kEnqueues) || rewriteOne(kQueries)) {
  }
  forgetAddresses(module);
  return separator.kernels();
}

}  // namespace plumbcl::compiler
