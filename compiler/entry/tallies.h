// Takes the locks out of histograms and counters.
//
//   atomic_inc(&bins[i]);   =>   if (i < 4096) ++tally[i]; else atomic_inc(&bins[i]);
//
// Each worker accumulates in a table of its own, and merges it into the buffer after its range of groups. That cannot
// be observed when the kernel does nothing else with the buffer, uses no result and waits for nobody.
#pragma once

#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"
#include "compiler/remarks.h"
#include "compiler/signature.h"

namespace plumbcl::compiler {

// Runs on rooted addresses, and adds the tables to the signature's frame.
void tallyAtomics(llvm::Function& item, Signature& signature, const protocol::KernelInfo& info,
                  const protocol::Facts& facts, Remarks& remarks);

void emitClearTally(llvm::IRBuilderBase& builder, const Tally& tally, llvm::Value* frame);
void emitMergeTally(llvm::IRBuilderBase& builder, const Tally& tally, llvm::Value* frame, llvm::Value* buffer);

}  // namespace plumbcl::compiler
