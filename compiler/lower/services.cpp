// The built-ins' calls into the runtime, which kernel-lib/abi/services.h describes.
#include "kernel-lib/abi/services.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

constexpr std::pair<StringLiteral, size_t> kServices[] = {{kPipeService, offsetof(PlumbServices, pipe)},
                                                          {kQueueService, offsetof(PlumbServices, queue)}};

// A transfer's last operands are the packet's address, its size and its alignment.
void stagePacket(CallInst& transfer, bool reads) {
  const unsigned operand = transfer.arg_size() - 3;
  Value* packet = transfer.getArgOperand(operand);
  auto* bytes = dyn_cast<ConstantInt>(transfer.getArgOperand(operand + 1));
  if (bytes == nullptr) return;

  IRBuilder<> builder(&transfer);
  const Align alignment(16);
  auto* stage = new AllocaInst(ArrayType::get(builder.getInt8Ty(), bytes->getZExtValue()), kPrivate, nullptr, alignment,
                               "", transfer.getFunction()->front().begin());
  transfer.setArgOperand(operand, builder.CreateAddrSpaceCast(stage, packet->getType()));
  if (!reads) {
    builder.CreateMemCpy(stage, alignment, packet, Align(1), bytes->getZExtValue());
    return;
  }
  builder.CreateMemSet(stage, builder.getInt8(0), bytes->getZExtValue(), alignment);
  builder.SetInsertPoint(transfer.getNextNode());
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNull(&transfer), builder.GetInsertPoint(), false));
  builder.SetCurrentDebugLocation(transfer.getDebugLoc());
  builder.CreateMemCpy(packet, Align(1), stage, alignment, bytes->getZExtValue());
}

}  // namespace

void stagePackets(Module& module) {
  for (const StringRef name : {"__read_pipe_2", "__read_pipe_4", "__write_pipe_2", "__write_pipe_4"}) {
    for (CallInst* transfer : callsTo(module.getFunction(name))) stagePacket(*transfer, name.contains("read"));
  }
}

void lowerServices(Module& module) {
  for (const auto& [name, offset] : kServices) {
    for (CallInst* call : callsTo(module.getFunction(name))) {
      IRBuilder<> builder(call);
      SmallVector<Value*> operands{callPrimitive(builder, Primitive::Launch)};
      append_range(operands, call->args());
      Value* table = loadAbiField(builder, builder.getPtrTy(), operands.front(), offsetof(PlumbLaunch, services));
      Value* service = loadAbiField(builder, builder.getPtrTy(), table, offset);
      const auto types = map_to_vector(operands, [](const Value* operand) { return operand->getType(); });
      replaceInstruction(*call,
                         builder.CreateCall(FunctionType::get(call->getType(), types, false), service, operands));
    }
  }
}

}  // namespace plumbcl::compiler
