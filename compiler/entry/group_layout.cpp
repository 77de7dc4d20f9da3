#include "compiler/entry/group_layout.h"

using namespace llvm;

namespace plumbcl::compiler {
namespace {

bool seesGroups(Function& region, const Signature& signature, const protocol::KernelInfo& info) {
  return usesSubGroups(region) || any_of(region.args(), [&](const Argument& parameter) {
           const Input& input = signature.inputs[parameter.getArgNo()];
           const bool is_local_argument =
               input.kind == Input::Kind::Argument && info.arguments[input.index].kind == protocol::ArgumentKind::Local;
           return !parameter.use_empty() &&
                  (input.asks(Primitive::LocalId) || input.asks(Primitive::GroupId) ||
                   input.asks(Primitive::LocalSize) || input.kind == Input::Kind::LocalVariable || is_local_argument);
         });
}

}  // namespace

GroupLayout chooseGroupLayout(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                              const protocol::Facts& facts, Remarks& remarks) {
  constexpr StringLiteral kPass = "fuse-groups";
  if (!regions.hasBarriers() && remarks.enabled(kPass) &&
      !seesGroups(*regions.list.front().function, signature, info)) {
    remarks.applied(kPass, nullptr, "the kernel cannot tell groups apart, so neighbouring groups run as one");
    return {.fused = true};
  }
  const auto& size = facts.local_size;
  GroupLayout layout{
      .has_barriers = regions.hasBarriers(), .has_gaps = !regions.in_step, .items = size[0] * size[1] * size[2]};
  while (layout.items > 1 && size[layout.dimension] == 1) ++layout.dimension;
  layout.row_length = size[layout.dimension];
  return layout;
}

}  // namespace plumbcl::compiler
