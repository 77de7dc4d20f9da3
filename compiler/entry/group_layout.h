#pragma once

#include "compiler/protocol/program.h"
#include "compiler/regions/split.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

GroupLayout chooseGroupLayout(const Regions& regions, const Signature& signature, const protocol::KernelInfo& info,
                              const protocol::Facts& facts, Remarks& remarks);

}  // namespace plumbcl::compiler
