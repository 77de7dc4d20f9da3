// Branches, loops and jumps. Every loop ends after a few trips, whatever its body does.
#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

// $0 is the counter, which stays from 0 to kMaxCount.
constexpr int kMaxCount = 8;
constexpr Rule kCountedLoops[] = {
    {5, "int $0 = 0; $0 < small; ++$0"},
    {3, "int $0 = 0; $0 < $k; ++$0"},
    {4, "int $0 = 0; $0 < ($I & 3); ++$0"},
    {2, "uint $0 = $i & 3; $0 < small; $0 += 2"},
    {2, "int $0 = (uint)$a % 5; $0 >= 0; --$0"},
    {1, "size_t $0 = small; $0 > 0; $0 >>= 1"},
    {1, "long $0 = 1; $0 <= small; $0 *= 2"},
    {1, "uchar $0 = 0; $0 != 4 && $c; ++$0"},
    {1, "int $0 = 0; $0 <= lid % 4; ++$0", kVarying},
};

// These counters have no useful bound, and some wrap.
constexpr Rule kWildLoops[] = {
    {2, "int $0 = -1; $0 <= 1; ++$0"},
    {1, "uchar $0 = 253 + ($p & 1); $0 != 2; ++$0"},
    {1, "char $0 = 125; $0 > 0; $0 += 1 + ($p & 1)"},
    {1, "int $0 = $a, $0_end = $0 + 3; $0 != $0_end; ++$0"},
    {1, "uint $0 = huge, $0_end = $0 + small; $0 != $0_end; ++$0"},
    {1, "int $0 = lid; $0 < 2 * lsize + 1; $0 += lsize", kVarying},
    {2, "int $0 = gid * small; $0 < (int)(gid + 1) * small; ++$0", kVarying},
    {2, "uint $0 = gid * small, $0_end = min($0 + small, 2u * n); $0 < $0_end; ++$0", kVarying},
    {1, "int $0 = huge - gid * $k, $0_end = $0 + small; $0 < $0_end; ++$0", kVarying},
};

// $0 is the fuel, and $1 the body.
constexpr Rule kConditionalLoops[] = {
    {2, "while ($0-- > 0 && $c) {\n$1}\n"},
    {2, "do {\n$1} while (--$0 > 0 && $c);\n"},
    {1, "while (($c || $0 > 3) && --$0 > 0) {\n$1}\n"},
    {1, "for (;;) {\nif (--$0 < 0) break;\n$1}\n"},
};

// $0 is the fuel and the labels' prefix; $1 to $3 are blocks. All but the first two are irreducible.
constexpr Rule kGotos[] = {
    {2, "if ($c) goto $0_a;\n{\n$1}\nif ($c) goto $0_b;\n$0_a: {\n$2}\n$0_b: {\n$3}\n"},
    {1, "$0_a: {\n$1}\n$0_b: {\n$2}\nif (--$0 > 0 && $c) goto $0_a;\n{\n$3}\nif (--$0 > 0 && $c) goto $0_b;\n"},
    {2, "if ($c) goto $0_b;\n$0_a: {\n$1}\n$0_b: {\n$2}\nif (--$0 > 0 && $c) goto $0_a;\n{\n$3}\n"},
    {1,
     "switch ($i & 3) { case 0: goto $0_b; case 1: goto $0_c; }\n$0_a: {\n$1}\nif ($c) goto $0_c;\n$0_b: {\n$2}\n"
     "if (--$0 > 0 && $c) goto $0_a;\n$0_c: {\n$3}\nif (--$0 > 0 && $c) goto $0_b;\n"},
};

void forget(Scope& scope, std::string_view statement) {
  std::erase_if(scope.jumps, [&](const Jump& jump) { return jump.statement == statement; });
}

}  // namespace

Scope Generator::nested(bool uniform) const {
  Scope inner = scope_;
  if (!uniform) {
    inner.convergent = false;
    std::erase_if(inner.jumps, [](const Jump& jump) { return jump.together; });
  }
  return inner;
}

// A loop that some may leave early is divergent from its first statement, so that is decided here.
Scope Generator::loopScope(bool uniform_trips, const std::string& exit_label) {
  Scope inner = nested(uniform_trips && random_.percent(has_barriers_ ? 70 : 40));
  forget(inner, "break;\n");
  forget(inner, "continue;\n");
  inner.jumps.insert(inner.jumps.end(), 2, {"break;\n", inner.convergent});
  inner.jumps.push_back({"continue;\n", inner.convergent});
  if (!exit_label.empty()) inner.jumps.push_back({"goto " + exit_label + ";\n", inner.convergent});
  ++inner.loops;
  return inner;
}

std::string Generator::branch() {
  const bool uniform = random_.percent(35);
  std::string text = fill("if $0 {\n$1}", {condition(anyWant(kInt, uniform)), block(nested(uniform))});
  if (random_.percent(15)) {
    text += removable(fill(" else if $0 {\n$1}", {condition(anyWant(kInt, uniform)), block(nested(uniform))}));
  }
  if (random_.percent(40)) text += removable(fill(" else {\n$0}", {block(nested(uniform))}));
  return text + "\n";
}

// Within it, an index is valid that for the other work-items lies in a guard page.
std::string Generator::boundsGuard() {
  struct Guard {
    const char* condition;
    const char* index;
  };
  constexpr Guard kGuards[] = {{"gid < n", "$0 - n + gid"},
                               {"gid < n", "n - 1 - (int)gid"},
                               {"gid >= small", "(int)gid - small"},
                               {"lid < small", "$0 - 2 * small + 2 * lid + 1"},
                               {"gid > 0 && gid < total - 1", "gid - 1"},
                               {"gid % 4 == 1", "$0 - 1 - (int)(gid % 4 - 1) * 5000 - gid"}};
  const Guard guard = random_.pick(kGuards);
  const Place buffer = strided_buffers_.front();
  Scope inner = nested(false);
  const std::string element = fill("$0[$1]", {buffer.pattern, fill(guard.index, {kBufferElements})});
  inner.places.insert(inner.places.end(), 4, {.type = buffer.type, .pattern = element});
  return fill("if ($0) {\n$1}\n", {guard.condition, block(inner)});
}

std::string Generator::switchStatement() {
  const bool uniform = random_.percent(35);
  Scope inner = nested(uniform);
  forget(inner, "break;\n");
  const int spread = random_.pick({1, 1, 100});
  std::string text = expand(fill("switch ((uint)$i % 6 * $0) {\n", {spread}), anyWant(kInt, uniform));
  for (int label = random_.below(2); label < 7; label += random_.between(1, 3)) {
    text += removable(fill("$0: {\n$1} $2\n", {label < 5 ? fill("case $0", {label * spread}) : "default", block(inner),
                                               random_.percent(75) ? "break;" : ""}));
    if (label >= 5) break;
  }
  return text + "}\n";
}

std::string Generator::countedLoop() {
  const Want want{kInt, random_.percent(55), 0};
  const std::string counter = fresh("i");
  const std::string exit_label = random_.percent(20) ? counter + "_done" : "";
  const bool is_bounded = random_.percent(80);
  const std::string header =
      expand(fill(is_bounded ? choose(kCountedLoops, want) : choose(kWildLoops, want), {counter}), want);
  Scope inner = loopScope(want.uniform, exit_label);
  inner.terms.insert(inner.terms.end(), 3, {counter, want.uniform, is_bounded ? kMaxCount : 0});
  inner.places.push_back({.type = kInt, .pattern = "((int)" + counter + ")", .uniform = want.uniform});
  return fill("$0for ($1) {\n$2}\n$3", {random_.percent(6) ? "#pragma unroll 2\n" : "", header, block(inner),
                                        exit_label.empty() ? "" : exit_label + ":;\n"});
}

// The fuel outlives the loop: uniform on each trip, yet varying afterwards if work-items left at different times.
std::string Generator::conditionalLoop() {
  const Want want = anyWant(kInt, random_.percent(35));
  const std::string fuel = fresh("fuel");
  Scope inner = loopScope(want.uniform, "");
  inner.terms.push_back({fuel, want.uniform});
  const std::string text = expand(fill(choose(kConditionalLoops), {fuel, block(inner)}), want);
  if (!tiny_) scope_.places.push_back({.type = kInt, .pattern = fuel});
  scope_.terms.push_back({fuel});
  return fill("int $0 = $1;\n$2", {fuel, random_.pick({"small", "5"}), text});
}

// A grid-stride loop, by index or by pointer. Over an input it ends at the guard page.
std::string Generator::strideLoop() {
  Place element = random_.pick(strided_buffers_);
  const std::string buffer = element.pattern;
  const std::string start = element.writable ? buffer : fill("($0 + $1 - 3 * n)", {buffer, kBufferElements});
  const std::string name = fresh("i");
  Scope inner = loopScope(false, "");
  std::string header;
  if (random_.percent(70)) {
    header = fill("$1 $0 = gid; $0 < 3 * n; $0 += total", {name, random_.pick({"int", "uint", "size_t"})});
    element.pattern = fill("$0[$1]", {start, name});
    inner.terms.push_back({name, false, 3 * kMaxItems});
  } else {
    header =
        fill("$1 $2* $0 = $3 + gid; $0 < $3 + 3 * n; $0 += total", {name, element.space, element.type.name(), start});
    element.pattern = "(*" + name + ")";
  }
  element.writable &= !scope_.pure;
  element.space = "";
  inner.places.insert(inner.places.end(), 4, element);
  return fill("for ($0) {\n$1$2}\n", {header, element.writable ? removable(assign(element)) : "", block(inner)});
}

// More sums than there are registers, in a loop that writes nothing.
std::string Generator::registerTile() {
  const Type type = random_.pick({kInt, Type{Scalar::Float}});
  const std::string name = fresh("sums");
  const int columns = random_.pick({4, 5, 8});
  const std::string buffer = fill("($0)$1[$[$2]]$3", {type.name(), strided_buffers_.front().pattern, kBufferElements,
                                                      strided_buffers_.front().type.isVector() ? ".s0" : ""});
  scope_.terms.insert(scope_.terms.end(), 3, {name + "_k", true, kMaxSmall});
  std::string steps;
  for (int sum = 0; sum < 4 * columns; ++sum) {
    const int feeder = random_.percent(5) ? random_.below(4 * columns) : sum;
    steps += removable(fill("$0[$1] += $0[$2] * $0_a + ($3)$4;\n", {name, sum, feeder, type.name(), sum}));
  }
  const std::string loaded = expand(buffer, {type, false, 0});
  scope_.terms.resize(scope_.terms.size() - 3);
  return fill(
      "$1 $0[$2] = {gid};\nfor (int $0_k = 0; $0_k < small; ++$0_k) {\nconst $1 $0_a = $3;\n$4}\n"
      "for (int i = 0; i < $2; ++i) hash = hash * 31 + (int)$0[i];\n",
      {name, type.name(), 4 * columns, loaded, steps});
}

// A light loop over the grid that nobody leaves early, as at the start of a reduction.
std::string Generator::gridSum() {
  const Place buffer = strided_buffers_.front();
  const std::string start = random_.pick({"gid", "gid", "gid + small", "(int)gid - small"});
  // The second is the first as an optimiser leaves it.
  const char* loop = random_.pick({"for ($1 $0 = $2; $0 $3 $4; $0 += total) $5\n",
                                   "{ $1 $0 = $2; if ($0 $3 $4) do { $5 $0 += total; } while ($0 $3 $4); }\n"});
  const std::string counter = fresh("i");
  const std::string step = fill("hash = hash * 31 + (int)$0[$1 + $2]$3;",
                                {buffer.pattern, counter, kMaxSmall, buffer.type.isVector() ? ".s0" : ""});
  return fill(loop, {counter, random_.pick({"int", "long", "size_t"}), start, random_.pick({"<", "<="}),
                     random_.pick({"3 * n", "n", "5 * (int)total"}), step}) +
         "leaders[3584 + gid] ^= hash;\n";
}

// A row times a column, so that the rows of a group share loads.
std::string Generator::matrixProduct() {
  const Place buffer = strided_buffers_.front();
  const std::string part = buffer.type.isVector() ? ".s0" : "";
  const int along = random_.below(kernel_.dimensions);
  return fill(
      "{\nconst int x = get_global_id($3) - get_global_offset($3), y = get_global_id($4) - get_global_offset($4);\n"
      "uint sum = 0;\nfor (int k = 0; k < small; ++k)\n"
      "sum = 3 * sum + (uint)$0[y * small + k]$1 * (uint)$0[k * (int)get_global_size($3) + x]$1;\n"
      "$2leaders[3584 + gid] += sum;\n}\n",
      {buffer.pattern, part, random_.pick({"", "if (gid < n) ", "if (x < n && y < small) "}), along,
       along == 1 ? 0 : 1});
}

// The same arithmetic on every component of adjacent vectors.
std::string Generator::vectorStream() {
  // One length for the whole kernel, or work-items would share elements.
  const int lanes = 2 + kernel_.dimensions % 2;
  return fill(
      "{\nint$0 v = vload$0(gid, leaders + 2048);\n"
      "for (int k = 0; k < small; ++k) v = $1;\n$2vstore$0(v, gid, leaders + 2048);\n}\n",
      {lanes, random_.pick({"v * 3 + k", "max(v / 5, n) - v", "v ^ v.s0", "v + (int)lid", "v < k ? -v : v >> 1"}),
       random_.pick({"", "", "if (gid < n) ", "hash += v.s1;\n"})});
}

std::string Generator::gotos() {
  const Want want{kInt, random_.percent(30), 0};
  const std::string fuel = fresh("hops");
  Scope inner = nested(want.uniform);
  ++inner.loops;
  const std::string text = expand(fill(choose(kGotos), {fuel, block(inner), block(inner), block(inner)}), want);
  return fill("int $0 = 4;\n$1", {fuel, text});
}

std::string Generator::jump() {
  const Jump chosen = random_.pick(scope_.jumps);
  const Want want = anyWant(kInt, chosen.together || random_.percent(20));
  // If most returned, the rest of the function would go untested.
  const bool leaves = chosen.statement.find("return") != std::string::npos;
  const std::string test = expand(leaves && random_.percent(70) ? "($c && $c)" : "$c", want);
  return fill("if $0 {\n$1$2}\n", {test, random_.percent(40) ? block(nested(want.uniform)) : "",
                                   expand(chosen.statement, {kInt, false, 0})});
}

}  // namespace plumbcl::differential
