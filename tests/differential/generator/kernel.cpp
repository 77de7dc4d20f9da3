// A kernel's character, and the frame around its statements.
#include <utility>

#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

const std::vector<Term> kTermsEverywhere = {{"gid", false, kMaxItems - 1},      {"gid", false, kMaxItems - 1},
                                            {"lid", false, kMaxGroupItems - 1}, {"group", true, kMaxItems - 1},
                                            {"small", true, kMaxSmall},         {"lsize", true, kMaxGroupItems}};

// Row-major, over the first few dimensions. Each pattern has $0 for the dimension.
std::string linearise(const std::string& id, const std::string& size, int dimensions) {
  std::string text = fill(id, {dimensions - 1});
  for (int dimension = dimensions - 2; dimension >= 0; --dimension) {
    text = fill("($0) * $1 + $2", {text, fill(size, {dimension}), fill(id, {dimension})});
  }
  return text;
}

std::string product(const std::string& size, int dimensions) {
  return dimensions == 1 ? fill(size, {0}) : product(size, dimensions - 1) + " * " + fill(size, {dimensions - 1});
}

std::string enqueuedSize(const GeneratedKernel& kernel) {
  return kernel.allows_non_uniform_groups ? "get_enqueued_local_size($0)" : "get_local_size($0)";
}

}  // namespace

void Generator::chooseCharacter() {
  tiny_ = random_.percent(30);
  statements_left_ = tiny_ ? random_.between(1, 4) : random_.pick({5, 8, 12, 12, 20, 20, 30, 30, 50, 80});
  expression_depth_ = random_.pick({0, 1, 1, 2, 2});
  has_barriers_ = !tiny_ && random_.percent(50);
  has_collectives_ = !tiny_ && random_.percent(15);
  has_early_returns_ = !has_collectives_ && random_.percent(50);
  has_atomics_ = random_.percent(25);
  has_bins_ = has_atomics_ && has_barriers_;

  kernel_.dimensions = random_.pick({1, 1, 1, 2, 2, 3});
  kernel_.allows_offset = random_.percent(35);
  kernel_.allows_non_uniform_groups = has_collectives_ || random_.percent(25);
  kernel_.options = kernel_.allows_non_uniform_groups ? "-w -cl-std=CL3.0" : "-w";

  types_ = {kInt, {random_.pick({Scalar::Int, Scalar::UInt, Scalar::Float, Scalar::Float})}};
  const bool has_vectors = random_.percent(40);
  for (int count = random_.below(5); count > 0; --count) {
    const int lanes = has_vectors ? random_.pick({1, 2, 2, 3, 4, 4, 4, 8, 16}) : 1;
    const bool is_usual = lanes > 1 && random_.percent(50);
    types_.push_back({is_usual ? random_.pick({Scalar::Float, Scalar::Float, Scalar::UChar})
                               : static_cast<Scalar>(random_.below(kScalarCount)),
                      lanes});
  }
}

std::string Generator::enqueuedGroupItems() const { return product(enqueuedSize(kernel_), kernel_.dimensions); }

std::string Generator::idDeclarations() {
  const int dimensions = kernel_.dimensions;
  std::string global_id = kernel_.allows_offset ? "(get_global_id($0) - get_global_offset($0))" : "get_global_id($0)";
  if (random_.percent(25)) global_id = "(get_group_id($0) * " + enqueuedSize(kernel_) + " + get_local_id($0))";
  // Most kernels narrow each id before they combine them.
  const std::string type = random_.pick({"int", "int", "int", "uint", "size_t", "long"});
  const std::string cast = random_.percent(70) ? "(" + type + ")" : "";
  const std::string turned =
      dimensions == 1 ? "gid"
                      : fill("($0) * $1 + $2",
                             {fill(cast + global_id, {0}), cast + "get_global_size(1)", fill(cast + global_id, {1})});
  const std::string plane =
      dimensions == 3 ? fill(" + $0 * get_global_size(0) * get_global_size(1)", {fill(global_id, {2})}) : "";
  return fill("const $0 gid = $1, total = $2, \\\nlid = $3, lsize = $4, \\\ngroup = $5, \\\nturned = $6;",
              {type, linearise(cast + global_id, cast + "get_global_size($0)", dimensions),
               product(cast + "get_global_size($0)", dimensions),
               linearise(cast + "get_local_id($0)", cast + "get_local_size($0)", dimensions),
               product(cast + "get_local_size($0)", dimensions),
               linearise(cast + "get_group_id($0)", cast + "get_num_groups($0)", dimensions), turned + plane});
}

// Defines a function that is right for the present scope, and returns its name.
std::string Generator::helperFunction(Type result, bool pure) {
  Scope inner = nested(!pure && random_.percent(70));
  const auto is_local = [](const Place& place) { return !place.everywhere; };
  std::erase_if(inner.places, is_local);
  std::erase_if(inner.records, is_local);
  inner.terms = kTermsEverywhere;
  inner.updates.clear();
  inner.jumps = {{fill("return x + ($0)hash;\n", {result.name()}), inner.convergent}};
  inner.pure = pure;
  if (pure) {
    // Some callers run while tiles are out of their owners' hands.
    std::erase_if(inner.places, [](const Place& place) { return place.writable; });
    std::erase_if(inner.records, [](const Place& place) { return place.writable; });
    inner.loops = 2;
  } else {
    inner.places.push_back({.type = kInt, .pattern = "(*in_out)", .writable = true});
  }
  inner.places.push_back({.type = result, .pattern = "x", .space = "private", .writable = true});
  inner.places.push_back({.type = kInt, .pattern = "u", .uniform = true});

  const std::string name = fresh("helper");
  const std::string text = fill("$0$1 $2(PARAMETERS $1 x, int u$3) {\nIDS\nuint hash = 0;\n$4return x + ($1)hash;\n}\n",
                                {random_.pick({"", "static ", "inline ", "__attribute__((noinline)) "}), result.name(),
                                 name, pure ? "" : ", private int* in_out", block(inner)});
  functions_ += removable(text);
  return name;
}

std::string Generator::body() {
  std::string text;
  if (has_bins_) text += declareBins();
  for (int count = has_barriers_ ? random_.between(1, 2) : 0; count > 0; --count) text += declareTile();
  for (int count = tiny_ ? 0 : random_.pick({0, 0, 1, 2}); count > 0; --count) {
    const Type type = anyType();
    const int statements_left = std::exchange(statements_left_, 4);
    pure_calls_.push_back({.type = type, .pattern = helperFunction(type, /*pure=*/true) + "(ARGUMENTS $e, $u)"});
    statements_left_ = statements_left;
  }

  const std::string report = tiny_ ? "" : removable("hashes[gid] = hash;\n");
  if (has_early_returns_) {
    scope_.jumps.push_back({report + "return;\n"});
    if (random_.percent(35)) text += removable("if (gid >= n) return;\n");
  }
  for (int count = tiny_ ? 0 : random_.between(1, 3); count > 0; --count) text += removable(declareVariable());
  if (has_barriers_) {
    text += statements(random_.between(1, 3));
    text += removable(random_.percent(60) ? exchange() : tileAlgorithm());
  }
  text += statements(statements_left_);
  text += removable(store());
  text += observe(0);
  if (has_bins_)
    text +=
        removable(barrier() + fill("for (int i = lid; i < $0; i += lsize) hash = hash * 31 + bins[i];\n", {kCounters}));
  for (const Tile& tile : tiles_)
    text += removable("hash += " + convert(fill(tile.slot, {"lid"}), tile.type, kUInt) + ";\n");
  return text + report;
}

GeneratedKernel Generator::generate() {
  chooseCharacter();
  scope_.terms = kTermsEverywhere;
  addValues();
  for (int count = random_.between(1, 3); count > 0; --count) addInput();
  for (int count = random_.between(1, 3); count > 0; --count) addOutput();
  if (random_.percent(30)) addRecords();
  constexpr size_t kBytes = sizeof(int32_t) * kBufferElements;
  addArgument("global int*", {Argument::Kind::Output, "leaders", kInt, kBytes});
  if (has_atomics_) addArgument("global uint*", {Argument::Kind::Output, "counters", kUInt, kBytes});
  if (!tiny_) addArgument("global uint*", {Argument::Kind::Output, "hashes", kUInt, kBytes});
  const std::string statements = body();

  std::string text = random_.percent(15) ? removable("#pragma OPENCL FP_CONTRACT OFF\n") : "";
  text += "#define IDS " + idDeclarations() + "\n";
  text += removable(fill("#define PARAMETERS $0\n#define ARGUMENTS $1\n", {helper_parameters_, helper_arguments_}));
  text += removable("uint fold(ulong x) { return x ^ x >> 32; }\n");
  for (const Type type : tamed_types_) {
    text +=
        removable(fill("__attribute__((overloadable)) $0 tame($0 x) { return x == x ? x : ($0)0; }\n", {type.name()}));
  }
  kernel_parameters_.resize(kernel_parameters_.size() - 2);
  if (has_collectives_ && random_.percent(50)) {
    functions_ += fill("__attribute__((intel_reqd_sub_group_size($0)))\n", {random_.pick({8, 16, 32})});
  }
  kernel_.text = text + fill("$0$1kernel void test($2) {\nIDS\nuint hash = 0;\n$3}\n",
                             {definitions_, functions_, kernel_parameters_, statements});
  return kernel_;
}

GeneratedKernel generateKernel(uint64_t seed) { return Generator(seed).generate(); }

}  // namespace plumbcl::differential
