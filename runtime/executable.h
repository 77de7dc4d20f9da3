// A program as built for one device: its kernels' code and its program-scope variables. Launches share it with the
// program, which may be rebuilt or released while they run.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/code/kernel_code.h"
#include "runtime/storage.h"

namespace plumbcl::runtime {

class Executable {
 public:
  Executable(std::shared_ptr<const protocol::Program> program, protocol::RunOptions options, bool is_checked);
  // For another device of the same kind: the same code, with variables of its own.
  Executable(const Executable& other)
      : source_(other.source_),
        kernels_(other.kernels_),
        inner_kernels_(other.inner_kernels_),
        initialiser_(other.initialiser_) {}
  Executable& operator=(const Executable&) = delete;
  // Runs the destructors of the variables, if they were ever constructed.
  ~Executable();

  const protocol::Program& program() const { return source_->program(); }
  std::span<const std::shared_ptr<KernelCode>> kernels() const { return kernels_; }
  std::span<const std::shared_ptr<KernelCode>> innerKernels() const { return inner_kernels_; }
  // Null if there is none of that name.
  KernelCode* kernel(std::string_view name) const;

  uint64_t variableBytes() const { return source_->program().variable_bytes; }
  // Null once the variables have their values, or if there are none.
  KernelCode* pendingInitialiser() const { return variables_.load() ? nullptr : initialiser_.get(); }

  // The first call allocates the variables and has `initialise` fill them. Calls that race each make a copy and one is
  // kept, since a lock could be left held by a fork.
  template <typename Initialise>
  std::byte* variables(const Initialise& initialise) {
    if (!initialiser_) return nullptr;
    Storage* kept = variables_.load();
    if (kept == nullptr) {
      std::unique_ptr<Storage> made = allocateVariables();
      initialise(*initialiser_, made->data());
      if (variables_.compare_exchange_strong(kept, made.get())) kept = made.release();
    }
    return kept->data();
  }

 private:
  std::unique_ptr<Storage> allocateVariables() const;

  std::shared_ptr<const CodeSource> source_;
  std::vector<std::shared_ptr<KernelCode>> kernels_;
  std::vector<std::shared_ptr<KernelCode>> inner_kernels_;
  std::shared_ptr<KernelCode> initialiser_;

  // Owned. Null until they have their values.
  std::atomic<Storage*> variables_{nullptr};
};

}  // namespace plumbcl::runtime
