#include "compiler/backend/vector_features.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace plumbcl::compiler {

VectorUnit vectorUnitOf(const TargetMachine& machine, bool mimic_avx512) {
  const auto has = [&](StringRef features) { return machine.getMCSubtargetInfo()->checkFeatures(features); };
  if (mimic_avx512 || has("+avx512f,+avx512vl,+avx512bw,+avx512dq")) {
    return {.bits = 512,
            .registers = 32,
            .masked_element_bits = 8,
            .has_mask_registers = true,
            .has_gather = true,
            .has_scatter = true,
            .permute_bits = mimic_avx512 ? vectorUnitOf(machine).permute_bits : 512};
  }
  if (has("+avx2")) return {.bits = 256, .masked_element_bits = 32, .has_gather = true, .permute_bits = 256};
  return {};
}

void useWholeVectorUnit(Function& function, const TargetMachine& machine) {
  const VectorUnit unit = vectorUnitOf(machine);
  function.addFnAttr("prefer-vector-width", std::to_string(unit.bits));
  function.addFnAttr("min-legal-vector-width", std::to_string(unit.bits));
  // Without this LLVM expands a masked gather into a branch for each lane.
  if (unit.has_gather)
    function.addFnAttr("target-features", (machine.getTargetFeatureString() + ",+fast-gather").str());
}

}  // namespace plumbcl::compiler
