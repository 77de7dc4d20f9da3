// Builds `plumb_entry`, which reads the launch and takes each group of its range through the regions.
#pragma once

#include "compiler/protocol/program.h"
#include "compiler/regions/split.h"
#include "compiler/vectorize/region_code.h"

namespace plumbcl::compiler {

struct KernelCode {
  const protocol::KernelInfo& info;
  const protocol::Facts& facts;
  const Signature& signature;
  const GroupLayout& layout;
  const Regions& regions;
  // One for each region.
  llvm::ArrayRef<RegionCode> code;

  unsigned width() const;
  // Fills in how large a frame the entry needs.
  void sizeFrame(protocol::VariantInfo& variant) const;
};

llvm::Function& buildEntry(const KernelCode& kernel);

}  // namespace plumbcl::compiler
