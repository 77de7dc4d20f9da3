// Checks functions in which work-items combine or exchange values.
#pragma once

#include "tests/builtins/evaluate.h"

namespace plumbcl::test {

// What a model sees: the work-group or sub-group of one work-item.
struct Team {
  // Each member's x. Empty for one that does not reach the call.
  std::vector<std::optional<Number>> values;
  size_t self;

  Number own() const { return values[self].value_or(0); }
  // Empty as well past the end.
  std::optional<Number> at(size_t member) const { return member < values.size() ? values[member] : std::nullopt; }
};

struct Collective {
  // Uses x of type T, and `id`, the work-item's place in its team. The result is converted to T.
  std::string text;
  // An empty result is undefined.
  std::function<std::optional<Number>(const Team&)> model;
};

struct Operation {
  std::string name;
  Number identity;
  std::function<Number(Number, Number)> combine;

  // Of the active members in [first, end).
  Number over(const Team& team, size_t first, size_t end) const;
};

// add, min and max; `extended` adds the others that the type has.
std::vector<Operation> operationsOn(const Scalar& type, bool extended);

// The reduction and both scans, named `prefix` + "reduce_add" and so on.
std::vector<Collective> reductionsAndScans(const std::string& prefix, const std::vector<Operation>& operations);

struct Arrangement {
  Sizes local;
  // Zero when the team is the work-group.
  size_t sub_group_size = 0;
  // Whether only some work-items reach the calls.
  bool divergent = false;
  std::string options;
};

// Runs all the calls one after another in a kernel, on both executors. The values are small, so that floating-point
// results are exact in any order.
void expectCollectives(const Scalar& type, const Arrangement& arrangement, const std::vector<Collective>& collectives);

}  // namespace plumbcl::test
