// Pipes, device-side enqueue and dot products, which reach the driver from SPIR-V in forms of their own.
#include "tests/api/helpers.h"
#include "tests/spirv/modules.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;

TEST_F(Spirv, HasPipesAndEnqueuesBlocks) {
  const OwnedProgram program = buildSpirv(assemble(R"(
    OpCapability Pipes
    OpCapability DeviceEnqueue
    OpEntryPoint Kernel %parent "k"
    OpEntryPoint Kernel %block "block"
    OpEntryPoint Kernel %take "take"
    %void = OpTypeVoid
    %char = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %one = OpConstant %int 1
    %three = OpConstant %int 3
    %four = OpConstant %int 4
    %none = OpConstant %int 0
    %zero = OpConstant %long 0
    %five = OpConstant %long 5
    %sizes = OpTypeArray %long %three
    %range = OpTypeStruct %int %sizes %sizes %sizes
    %queue = OpTypeQueue
    %event = OpTypeDeviceEvent
    %writer = OpTypePipe WriteOnly
    %reader = OpTypePipe ReadOnly
    %events = OpTypePointer Generic %event
    %no_events = OpConstantNull %events
    %bytes = OpTypePointer Generic %char
    %any_int = OpTypePointer Generic %int
    %global_int = OpTypePointer CrossWorkgroup %int
    %own_range = OpTypePointer Function %range
    %captures = OpTypeStruct %global_int
    %own_captures = OpTypePointer Function %captures
    %own_pointer = OpTypePointer Function %global_int
    %any_pointer = OpTypePointer Generic %global_int
    %own_bytes = OpTypePointer Function %char
    %eight = OpConstant %int 8
    %block_type = OpTypeFunction %void %bytes
    %parent_type = OpTypeFunction %void %queue %writer %global_int
    %take_type = OpTypeFunction %void %reader %global_int

    %block = OpFunction %void None %block_type
    %captured = OpFunctionParameter %bytes
    %block_start = OpLabel
    %field = OpBitcast %any_pointer %captured
    %counter = OpLoad %global_int %field
    %before = OpAtomicIAdd %int %counter %one %none %three
    OpReturn
    OpFunctionEnd

    %parent = OpFunction %void None %parent_type
    %q = OpFunctionParameter %queue
    %to = OpFunctionParameter %writer
    %out = OpFunctionParameter %global_int
    %parent_start = OpLabel
    %literal = OpVariable %own_captures Function
    %shape = OpVariable %own_range Function
    %packet = OpPtrCastToGeneric %any_int %out
    %written = OpWritePipe %int %to %packet %four %four
    %slot = OpInBoundsAccessChain %own_pointer %literal %none
    OpStore %slot %out
    %built = OpBuildNDRange %range %five %zero %zero
    OpStore %shape %built
    %raw = OpBitcast %own_bytes %literal
    %given = OpPtrCastToGeneric %bytes %raw
    %code = OpEnqueueKernel %int %q %one %shape %none %no_events %no_events %block %given %eight %eight
    OpReturn
    OpFunctionEnd

    %take = OpFunction %void None %take_type
    %from = OpFunctionParameter %reader
    %result = OpFunctionParameter %global_int
    %take_start = OpLabel
    %place = OpPtrCastToGeneric %any_int %result
    %read = OpReadPipe %int %from %place %four %four
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(infoText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k;take");

  cl_context context = session().context;
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                      0};
  const OwnedQueue queue(create(clCreateCommandQueueWithProperties, context, session().device, list));
  const OwnedMemory pipe(create(clCreatePipe, context, 0, sizeof(cl_int), 1, nullptr));
  const Buffer<cl_int> out(std::vector{100});
  Kernel(program, "k").run({.global = 1}, queue.get(), pipe.get(), out);
  EXPECT_THAT(out.read(), ElementsAre(115));
  Kernel(program, "take").run({.global = 1}, pipe.get(), out);
  EXPECT_THAT(out.read(), ElementsAre(100));
}

TEST_F(Spirv, HasDotProducts) {
  const OwnedProgram program = buildSpirv(assemble(R"(
    OpCapability DotProduct
    OpCapability DotProductInput4x8Bit
    OpCapability DotProductInput4x8BitPacked
    OpExtension "SPV_KHR_integer_dot_product"
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid
    %char = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %char4 = OpTypeVector %char 4
    %int4 = OpTypeVector %int 4
    %pointer = OpTypePointer CrossWorkgroup %int4
    %high = OpConstant %int 0xfffffffe
    %low = OpConstant %int 0x80000001
    %type = OpTypeFunction %void %pointer %int %int
    %k = OpFunction %void None %type
    %out = OpFunctionParameter %pointer
    %a = OpFunctionParameter %int
    %b = OpFunctionParameter %int
    %start = OpLabel
    %a4 = OpBitcast %char4 %a
    %b4 = OpBitcast %char4 %b
    %x = OpSUDot %int %a4 %b4
    %y = OpSDot %int %a %b PackedVectorFormat4x8Bit
    %z = OpUDotAccSat %int %a4 %b4 %high
    %w = OpSUDotAccSat %int %a %b %low PackedVectorFormat4x8Bit
    %all = OpCompositeConstruct %int4 %x %y %z %w
    OpStore %out %all
    OpReturn
    OpFunctionEnd)"));
  const Buffer<cl_int> out(4);
  Kernel(program, "k").run({.global = 1}, out, 0x02ffU, 0x03feU);
  EXPECT_THAT(out.read(), ElementsAre(-248, 8, -1, INT32_MIN));
}

}  // namespace
}  // namespace plumbcl::test
