// Where a program's machine code comes from: the cache, the helper, or, if the optimiser fails, the reference variant.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cache/digest.h"
#include "compiler/protocol/options.h"
#include "compiler/protocol/program.h"
#include "compiler/protocol/variant.h"

namespace plumbcl::protocol {
struct CheckTable;
}

namespace plumbcl::runtime {

// The others run a work-item at a time, and rely on no fact.
inline bool isFastPath(protocol::Executor executor) {
  return executor == protocol::Executor::Optimised || executor == protocol::Executor::Guarded;
}

struct MachineCode {
  protocol::Executor executor = protocol::Executor::Optimised;
  // What it relies on.
  protocol::Facts facts;
  protocol::VariantInfo info;
  // A PlumbEntry or a reference kernel. Null when there is no code at all.
  std::shared_ptr<void> function;
  // Why the code that was asked for could not be had. Empty when it could.
  std::string failure;
  // The failure lay with the machine and not the kernel, so another try may do better.
  bool may_pass = false;
  // Of the debug device's code: what it checks, and the program whose text the reports quote.
  std::shared_ptr<const protocol::CheckTable> checks;
  std::shared_ptr<const protocol::Program> program;
};

class CodeSource {
 public:
  // `is_checked` is for the debug device.
  CodeSource(std::shared_ptr<const protocol::Program> program, protocol::RunOptions options, bool is_checked);

  const protocol::Program& program() const { return *program_; }
  const protocol::RunOptions& options() const { return options_; }
  protocol::Executor executorOf(const protocol::KernelInfo& kernel) const;

  // Quick, and starts no compiler.
  std::optional<MachineCode> find(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const;
  // Waits for the compiler.
  MachineCode generate(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const;

 private:
  protocol::VariantSpec wantedSpec(const protocol::KernelInfo& kernel, const protocol::Facts& facts) const;
  protocol::VariantSpec plainSpec(const protocol::KernelInfo& kernel, protocol::Executor executor) const;
  MachineCode generate(const protocol::KernelInfo& kernel, const protocol::VariantSpec& spec) const;
  MachineCode load(const protocol::VariantSpec& spec, protocol::Variant variant, const char* origin) const;

  std::shared_ptr<const protocol::Program> program_;
  protocol::RunOptions options_;
  bool is_checked_;
  protocol::Target target_;
  cache::Digest digest_;
};

}  // namespace plumbcl::runtime
