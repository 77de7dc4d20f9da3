// The limits are those of "Relative Error as ULPs" in the OpenCL C specification, where it gives any.
#include "compiler/freedoms/accuracy.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace plumbcl::compiler {
namespace {

struct Row {
  // Separated by spaces.
  StringLiteral names;
  Accuracy accuracy;
};

// The limits are distances from the true value, and we move our own result. So each figure is the limit plus our own
// error, from docs/maths.md.
constexpr Row kFull[] = {
    {"degrees radians", {.ulps = 2 + 1}},
    {"cbrt log1p rsqrt", {.ulps = 2 + 1}},
    {"expm1 log log2 log10", {.ulps = 3 + 2}},
    {"exp exp2 exp10", {.ulps = 3 + 2, .underflows = true}},
    {"hypot", {.ulps = 4 + 1}},
    {"acos asin acosh asinh cos cosh cospi sin sincos sinh sinpi", {.ulps = 4 + 2}},
    {"atanh tanh", {.ulps = 5 + 2}},
    {"atan", {.ulps = 5 + 3}},
    {"acospi asinpi atanpi tan", {.ulps = 5 + 4}},
    {"atan2 atan2pi tanpi", {.ulps = 6 + 4}},
    {"erf rootn", {.ulps = 16 + 6}},
    {"erfc pow pown powr tgamma", {.ulps = 16 + 6, .underflows = true}},
    {"length normalize", {.ulps = 6 + 2}},
    {"distance", {.ulps = 11 + 2}},
    // These have absolute limits or none. The figures hold for any way of evaluating the formula.
    {"dot cross mix smoothstep", {.ulps = 2, .argument_ulps = 2}},
    {"lgamma lgamma_r", {.ulps = 32, .argument_ulps = 4}},
    // Any order of a sum gives the exact sum of slightly different terms.
    {"sub_group_reduce_add sub_group_scan_inclusive_add sub_group_scan_exclusive_add "
     "sub_group_non_uniform_reduce_add sub_group_non_uniform_scan_inclusive_add "
     "sub_group_non_uniform_scan_exclusive_add sub_group_clustered_reduce_add sub_group_non_uniform_reduce_mul "
     "sub_group_non_uniform_scan_inclusive_mul sub_group_non_uniform_scan_exclusive_mul sub_group_clustered_reduce_mul",
     {.ulps = 2, .argument_ulps = 4}},
    {"work_group_reduce_add work_group_scan_inclusive_add work_group_scan_exclusive_add",
     {.ulps = 4, .argument_ulps = 32}},
    {"half_cos half_sin half_tan half_log half_log2 half_log10", {.ulps = 8192, .absolute = 0x1p-21}},
    {"half_divide half_recip half_rsqrt half_sqrt fast_distance fast_length fast_normalize", {.ulps = 8192}},
    {"half_exp half_exp2 half_exp10 half_powr native_powr", {.ulps = 8192, .underflows = true}},
    // Implementation-defined. The roughest in use are x86's 11-bit estimates.
    {"native_divide native_recip native_rsqrt native_sqrt", {.ulps = 8192}},
    {"native_exp native_exp2 native_exp10", {.ulps = 8192, .underflows = true}},
    {"native_log native_log2 native_log10", {.ulps = 8192, .absolute = 0x1p-16}},
    {"native_cos native_sin", {.absolute = 0x1p-11, .argument_ulps = 4}},
    {"native_tan", {.ulps = 8192, .absolute = 0x1p-11, .argument_ulps = 4}},
};

constexpr Row kRelaxed[] = {
    {"acos asin atan", {.ulps = 4096}},
    {"acospi asinpi atanpi atan2 atan2pi cbrt cosh rootn", {.ulps = 8192}},
    {"exp10 pow pown powr", {.ulps = 8192, .underflows = true}},
    // These may be derived from exp and log, and then cancel near zero.
    {"acosh asinh atanh expm1 log1p sinh tanh", {.ulps = 8192, .absolute = 0x1p-21}},
    {"cos cospi sin sincos sinpi", {.absolute = 0x1p-11, .argument_ulps = 4}},
    {"tan tanpi", {.ulps = 8192, .absolute = 0x1p-11, .argument_ulps = 4}},
    {"exp exp2", {.ulps = 3 + 2, .argument_ulps = 3, .underflows = true}},
    {"log log2 log10", {.ulps = 3 + 2, .absolute = 0x1p-21}},
};

std::optional<Accuracy> lookUp(ArrayRef<Row> table, StringRef builtin) {
  for (const Row& row : table) {
    if (is_contained(split(row.names, ' '), builtin)) return row.accuracy;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Accuracy> accuracyOf(StringRef builtin, bool relaxed) {
  const std::optional<Accuracy> rough = relaxed ? lookUp(kRelaxed, builtin) : std::nullopt;
  return rough ? rough : lookUp(kFull, builtin);
}

}  // namespace plumbcl::compiler
