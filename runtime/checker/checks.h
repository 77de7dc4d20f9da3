// Which checks the user wants: PLUMBCL_CHECKS, PLUMBCL_CHECK_KERNELS and PLUMBCL_SUPPRESS.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "runtime/checker/finding.h"

namespace plumbcl::runtime {

class CheckSet {
 public:
  constexpr CheckSet() = default;
  constexpr CheckSet(std::initializer_list<FindingKind> kinds) {
    for (const FindingKind kind : kinds) set(kind, true);
  }

  constexpr bool has(FindingKind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr bool hasAny(CheckSet others) const { return (bits_ & others.bits_) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void set(FindingKind kind, bool on) { bits_ = on ? bits_ | bit(kind) : bits_ & ~bit(kind); }

 private:
  static constexpr uint32_t bit(FindingKind kind) { return uint32_t{1} << static_cast<unsigned>(kind); }

  uint32_t bits_ = 0;
};

// The kinds that are on. They are the same for the whole of a run.
CheckSet enabledChecks();
// Those, or none if the kernel is left out.
CheckSet checksFor(const std::string& kernel);

// By PLUMBCL_SUPPRESS, or by a comment in `line_text`.
bool isSuppressed(FindingKind kind, const SourceLocation& location, std::string_view line_text);

}  // namespace plumbcl::runtime
