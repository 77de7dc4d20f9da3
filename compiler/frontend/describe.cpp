#include "compiler/frontend/describe.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/build_error.h"
#include "compiler/frontend/check.h"
#include "compiler/frontend/element_layout.h"
#include "compiler/lower/modules.h"
#include "compiler/lower/passes.h"
#include "compiler/primitives.h"
#include "compiler/protocol/features.h"
#include "kernel-lib/abi/launch.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

using protocol::ArgumentKind;
using protocol::ImageAccess;
using protocol::Passing;

bool seesGroups(Primitive primitive) {
  using enum Primitive;
  return !is_contained({GlobalId, GlobalSize, GlobalOffset, WorkDim, Launch, Stop, IsLocal, IsPrivate}, primitive);
}

// Variables that can live in registers do not count.
uint64_t privateBytesOf(const Function& function) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : function.getEntryBlock()) {
    const auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable == nullptr || isAllocaPromotable(variable)) continue;
    bytes = SaturatingAdd<uint64_t>(bytes, function.getDataLayout().getTypeAllocSize(variable->getAllocatedType()));
  }
  return bytes;
}

// One of the lists with an entry for each argument.
StringRef textOf(const Argument& parameter, StringRef list) {
  const MDNode* node = parameter.getParent()->getMetadata(list);
  return node != nullptr ? cast<MDString>(node->getOperand(parameter.getArgNo()))->getString() : "";
}

SmallVector<uint32_t, 3> numbersOf(const Function& kernel, StringRef attribute) {
  const MDNode* node = kernel.getMetadata(attribute);
  if (node == nullptr) return {};
  return map_to_vector<3>(node->operands(), [](const MDOperand& operand) {
    return static_cast<uint32_t>(mdconst::extract<ConstantInt>(operand)->getZExtValue());
  });
}

ArgumentKind kindOf(const Argument& parameter) {
  const Type* type = parameter.getType();
  if (type->isTargetExtTy()) {
    return StringSwitch<ArgumentKind>(type->getTargetExtName())
        .Case("spirv.Sampler", ArgumentKind::Sampler)
        .Case("spirv.Pipe", ArgumentKind::Pipe)
        .Case("spirv.Queue", ArgumentKind::Queue)
        .Default(ArgumentKind::Image);
  }
  if (!type->isPointerTy() || parameter.hasByValAttr()) return ArgumentKind::Value;
  if (type->getPointerAddressSpace() == kLocal) return ArgumentKind::Local;
  return type->getPointerAddressSpace() == kConstant ? ArgumentKind::Constant : ArgumentKind::Global;
}

Passing passingOf(const Argument& parameter, ArgumentKind kind) {
  const Type* type = parameter.getType();
  const bool is_handle = is_contained({ArgumentKind::Sampler, ArgumentKind::Pipe, ArgumentKind::Queue}, kind);
  if (is_handle || type->isIntegerTy(64)) return Passing::Int64;
  if (kind != ArgumentKind::Value) return Passing::Pointer;
  if (type->isIntegerTy(8)) return Passing::Int8;
  if (type->isIntegerTy(16)) return Passing::Int16;
  if (type->isIntegerTy(32)) return Passing::Int32;
  if (type->isFloatTy()) return Passing::Float;
  return type->isDoubleTy() ? Passing::Double : Passing::Bytes;
}

bool mayWrite(const Argument& parameter, const protocol::ArgumentInfo& info) {
  if (info.kind == ArgumentKind::Image) return info.access != ImageAccess::ReadOnly;
  return (info.kind == ArgumentKind::Global || info.kind == ArgumentKind::Local) && mayWriteThrough(parameter);
}

protocol::ArgumentInfo describeArgument(const Argument& parameter, Layout& block) {
  protocol::ArgumentInfo info;
  info.kind = kindOf(parameter);
  info.passing = passingOf(parameter, info.kind);
  info.access = StringSwitch<ImageAccess>(textOf(parameter, "kernel_arg_access_qual"))
                    .Case("read_only", ImageAccess::ReadOnly)
                    .Case("write_only", ImageAccess::WriteOnly)
                    .Case("read_write", ImageAccess::ReadWrite)
                    .Default(ImageAccess::None);
  info.name = textOf(parameter, "kernel_arg_name");
  info.type_name = textOf(parameter, "kernel_arg_type");
  const StringRef qualifiers = textOf(parameter, "kernel_arg_type_qual");
  info.is_const = qualifiers.contains("const");
  info.is_restrict = qualifiers.contains("restrict");
  info.is_volatile = qualifiers.contains("volatile");
  info.may_write = mayWrite(parameter, info);
  info.layout = elementLayoutOf(parameter);

  const DataLayout& data = parameter.getParent()->getDataLayout();
  const bool is_struct = parameter.hasByValAttr();
  Type* type = is_struct ? parameter.getParamByValType() : parameter.getType();
  info.size = std::min<uint64_t>(data.getTypeAllocSize(type), UINT32_MAX);
  info.offset =
      block.add(info.size, data.getValueOrABITypeAlignment(is_struct ? parameter.getParamAlign() : MaybeAlign(), type));
  return info;
}

std::string nameOfHintedType(const MDNode& hint) {
  const Type* type = cast<ValueAsMetadata>(hint.getOperand(0))->getType();
  const bool is_signed = !mdconst::extract<ConstantInt>(hint.getOperand(1))->isZero();
  constexpr const char* kIntegers[] = {"char", "short", "int", "long"};
  constexpr const char* kFloats[] = {"", "half", "float", "double"};
  const unsigned size = Log2_32(std::clamp(type->getScalarSizeInBits() / 8, 1U, 8U));
  std::string name = type->isFPOrFPVectorTy() ? kFloats[size] : (is_signed ? "" : "u") + std::string(kIntegers[size]);
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) name += std::to_string(vector->getNumElements());
  return name;
}

std::string attributesOf(const Function& kernel) {
  SmallVector<std::string> attributes;
  for (const StringRef name : {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
    const auto numbers = numbersOf(kernel, name);
    if (!numbers.empty())
      attributes.push_back(formatv("{0}({1:$[,]})", name, make_range(numbers.begin(), numbers.end())));
  }
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    attributes.push_back("vec_type_hint(" + nameOfHintedType(*hint) + ")");
  }
  return join(attributes, " ");
}

void describeGrouping(const Function& kernel, protocol::KernelInfo& info) {
  copy(numbersOf(kernel, "reqd_work_group_size"), info.required_local_size.begin());
  info.requires_uniform_groups = kernel.getFnAttribute("uniform-work-group-size").getValueAsBool();
  const auto sub_group_size = numbersOf(kernel, "intel_reqd_sub_group_size");
  info.requires_sub_group_size = !sub_group_size.empty();
  info.sub_group_size = sub_group_size.empty() ? uint32_t{kPlumbDefaultSubGroupSize} : sub_group_size.front();
  if (!is_contained(protocol::kSubGroupSizes, info.sub_group_size)) {
    const auto sizes = make_range(protocol::kSubGroupSizes.begin(), protocol::kSubGroupSizes.end());
    throw BuildError(errorAt(kernel, formatv("kernel '{0}' requires sub-groups of {1}; the sizes are {2}", info.name,
                                             info.sub_group_size, sizes)));
  }
}

}  // namespace

const KernelDescriber::Summary& KernelDescriber::summaryOf(Function& function) {
  const auto [entry, is_new] = summaries_.try_emplace(&function);
  Summary& summary = entry->second;
  if (!is_new) return summary;
  if (function.isDeclaration()) {
    const std::optional<Primitive> primitive = primitiveNamed(function.getName());
    summary.has_barrier = primitive == Primitive::Barrier;
    summary.sees_groups = primitive && seesGroups(*primitive);
    summary.uses_printf = function.getName() == "printf";
    summary.uses_device_queue = function.getName() == kQueueService;
    const bool calls_runtime = summary.uses_printf || summary.uses_device_queue || function.getName() == kPipeService;
    summary.longest_run = calls_runtime ? UINT32_MAX : 0;
    return summary;
  }
  uint64_t deepest_callee = 0;
  for (GlobalValue* referenced : referencesOf(function)) {
    if (auto* callee = dyn_cast<Function>(referenced)) {
      const Summary& inner = summaryOf(*callee);
      summary.local_variables.insert_range(inner.local_variables);
      summary.has_barrier |= inner.has_barrier;
      summary.uses_printf |= inner.uses_printf;
      summary.uses_device_queue |= inner.uses_device_queue;
      summary.sees_groups |= inner.sees_groups;
      deepest_callee = std::max(deepest_callee, inner.private_bytes);
    } else if (referenced->getAddressSpace() == kLocal) {
      summary.local_variables.insert(cast<GlobalVariable>(referenced));
      summary.sees_groups = true;
    }
  }
  summary.private_bytes = SaturatingAdd(privateBytesOf(function), deepest_callee);
  summary.longest_run = longestRunOf(function);
  return summary;
}

// Without a loop, no instruction runs twice.
uint32_t KernelDescriber::longestRunOf(Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  if (!back_edges.empty()) return UINT32_MAX;

  uint32_t total = function.getInstructionCount();
  for (Instruction& instruction : instructions(function)) {
    if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
      const auto* bytes = dyn_cast<ConstantInt>(transfer->getLength());
      total = SaturatingAdd<uint32_t>(total, bytes ? bytes->getLimitedValue(UINT32_MAX) : UINT32_MAX);
    } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      Function* callee = call->getCalledFunction();
      total = SaturatingAdd(total, callee ? summaryOf(*callee).longest_run : UINT32_MAX);
    }
  }
  return total;
}

protocol::KernelInfo KernelDescriber::describe(Function& kernel, const std::string& name) {
  const Summary& summary = summaryOf(kernel);
  protocol::KernelInfo info{.name = name,
                            .attributes = attributesOf(kernel),
                            .private_bytes = summary.private_bytes,
                            .has_barrier = summary.has_barrier,
                            .uses_printf = summary.uses_printf,
                            .uses_device_queue = summary.uses_device_queue,
                            .sees_groups = summary.sees_groups,
                            .longest_run = summary.longest_run};
  describeGrouping(kernel, info);
  Layout locals;
  for (const GlobalVariable* variable : summary.local_variables) locals.add(*variable);
  info.local_variable_bytes = locals.bytes();

  Layout block;
  for (const Argument& parameter : kernel.args()) {
    info.arguments.push_back(describeArgument(parameter, block));
    info.sees_groups |= info.arguments.back().kind == ArgumentKind::Local;
  }
  if (block.bytes() >= UINT32_MAX) throw BuildError(errorAt(kernel, "the arguments of '" + name + "' exceed 4 GiB"));
  info.argument_block_bytes = block.bytes();
  return info;
}

}  // namespace plumbcl::compiler
