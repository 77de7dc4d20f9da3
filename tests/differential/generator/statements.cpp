// Blocks, declarations and assignments.
#include <utility>

#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

constexpr int kMaxNesting = 5;
constexpr int kMaxLoops = 3;

// $0 is the place. Those that read it keep more of the kernel's history alive.
constexpr Rule kAssignments[] = {
    {4, "$0 = $e;\n"},
    {6, "$0 += $e;\n"},
    {1, "$0 -= $e;\n"},
    {1, "$0 *= $o;\n"},
    {3, "$0 ^= $e;\n", kInteger},
    {1, "$0 = $l;\n"},
    {1, "++$0;\n", kInteger},
    {1, "$0.s1 = $e.s0;\n", kVector},
    {1, "$0.s10 += $e.s01;\n", kVector},
};

}  // namespace

std::string Generator::statement() {
  const bool nests = scope_.nesting < kMaxNesting && statements_left_ > 0;
  const bool loops = nests && scope_.loops < kMaxLoops;
  const bool meets = has_barriers_ && scope_.convergent;
  const bool effects = !scope_.pure;
  const bool declares = !tiny_;
  struct Entry {
    std::string (Generator::*generate)();
    int weight;
    bool possible;
  };
  const Entry menu[] = {
      {&Generator::assignment, 14, true},
      {&Generator::store, 10, effects},
      {&Generator::update, 5, !scope_.updates.empty()},
      {&Generator::declareVariable, 6, declares},
      {&Generator::declareInduction, 2, declares},
      {&Generator::declareArray, 2, declares},
      {&Generator::declareUnion, 1, declares},
      {&Generator::declareRecord, 2, declares && !fields_.empty()},
      {&Generator::declarePointer, 3, declares},
      {&Generator::copyRecord, 2, !fields_.empty()},
      {&Generator::call, 2, loops && effects && declares},
      {&Generator::branch, 9, nests},
      {&Generator::boundsGuard, 2, nests},
      {&Generator::switchStatement, 2, nests},
      {&Generator::countedLoop, 7, loops},
      {&Generator::conditionalLoop, 3, loops},
      {&Generator::strideLoop, 2, loops},
      {&Generator::registerTile, 1, loops && declares},
      {&Generator::gridSum, tiny_ ? 20 : 3, scope_.nesting == 0},
      {&Generator::vectorStream, tiny_ ? 15 : 2, scope_.nesting == 0},
      {&Generator::matrixProduct, tiny_ ? 60 : 2, scope_.nesting == 0 && kernel_.dimensions > 1},
      {&Generator::gotos, 1, loops},
      {&Generator::jump, scope_.loops > 0 ? 9 : 2, !scope_.jumps.empty()},
      {&Generator::barrier, 8, meets},
      {&Generator::guardedRegion, 2, meets && nests},
      {&Generator::exchange, 12, meets && nests},
      {&Generator::tileAlgorithm, 4, meets && loops},
      {&Generator::unevenBarrierLoop, 1, meets && loops},
      {&Generator::collective, 8, has_collectives_ && scope_.convergent},
      {&Generator::atomic, 5, has_atomics_ && effects},
      {&Generator::leaderStore, 2, effects},
  };
  std::vector<int> weights;
  for (const Entry& entry : menu) weights.push_back(entry.possible ? entry.weight : 0);
  --statements_left_;
  return removable((this->*menu[chooseWeighted(&kMaxNesting, weights)].generate)());
}

std::string Generator::statements(int count) {
  std::string text = statement();
  while (--count > 0 && statements_left_ > 0) text += statement();
  return text;
}

// The inside of a pair of braces.
std::string Generator::block(Scope inner) {
  ++inner.nesting;
  Scope outer = std::exchange(scope_, std::move(inner));
  const size_t first_declared = scope_.places.size();
  std::string text = statements(random_.pick({1, 1, 2, 2, 3, 4, 6}));
  text += observe(first_declared);
  scope_ = std::move(outer);
  return text;
}

// Folds variables into the function's hash before they go out of scope, so that a wrong value reaches the output.
std::string Generator::observe(size_t first_place) {
  std::string text;
  for (size_t at = first_place; at < scope_.places.size(); ++at) {
    const Place place = scope_.places[at];
    if (place.everywhere || random_.percent(10)) continue;
    const Type type = place.type.element();
    for (int reads = place.type.isVector() ? 2 : 1; reads > 0; --reads) {
      const char* bits = type.bytes() == 8 ? "fold(as_ulong($0))" : type.isFloat() ? "as_uint($0)" : "$0";
      text += removable("hash = hash * 31 + " + fill(bits, {tame(read(place, {type, false, -1}), type)}) + ";\n");
    }
  }
  return text;
}

bool Generator::mayWrite(const Place& place) const {
  return place.writable && (scope_.convergent || !place.pinned) && !scope_.shared_tiles.contains(place.tile);
}

std::string Generator::assign(const Place& place) {
  const Want want = anyWant(place.type, place.uniform || random_.percent(15));
  const std::string target = expand(place.pattern, {place.type, place.uniform, 0});
  const bool hides_nan = place.punned && place.type.isFloat();
  return expand(fill(hides_nan ? "$0 = $s;\n" : choose(kAssignments, want), {target}), want);
}

std::string Generator::assignment() {
  std::vector<Place> targets;
  for (const Place& place : scope_.places) {
    if (mayWrite(place)) targets.insert(targets.end(), place.everywhere ? 1 : 2, place);
  }
  return targets.empty() ? expand("hash += $i;\n") : assign(random_.pick(targets));
}

std::string Generator::store() {
  if (!vector_stores_.empty() && random_.percent(35)) {
    const Place target = random_.pick(vector_stores_);
    return expand(target.pattern, anyWant(target.type, false));
  }
  std::vector<Place> targets;
  for (const Place& place : scope_.places) {
    if (mayWrite(place) && place.everywhere) targets.push_back(place);
  }
  return assign(random_.pick(targets));
}

std::string Generator::update() { return expand(random_.pick(scope_.updates), {kInt, false, 0}); }

std::string Generator::declareVariable() {
  const Want want = anyWant(anyType(), random_.percent(30));
  const std::string name = fresh("v");
  const bool is_volatile = random_.percent(4);
  const std::string text = expand(fill("$0$T $1 = $o;\n", {is_volatile ? "volatile " : "", name}), want);
  scope_.places.push_back({.type = want.type,
                           .pattern = name,
                           .space = is_volatile ? "" : "private",
                           .writable = true,
                           .uniform = want.uniform,
                           .pinned = want.uniform && scope_.convergent});
  return text;
}

// It starts affine in the ids, and stays so unless a step is taken by some work-items only.
std::string Generator::declareInduction() {
  const Type type{random_.pick({Scalar::Int, Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::UChar, Scalar::Short})};
  const std::string name = fresh("a");
  const std::string text = expand(fill("$T $0 = $a;\n", {name}), {type});
  scope_.places.push_back({.type = type, .pattern = name});
  scope_.terms.push_back({name});
  scope_.updates.push_back(name + random_.pick({" += $k;\n", " += total;\n", " -= small;\n", " += $p;\n", " *= 2;\n"}));
  return text;
}

std::string Generator::declareArray() {
  const Want want = anyWant(anyType(), random_.percent(20));
  const int length = random_.pick({2, 3, 4, 5, 8, 16, 37});
  const std::string name = fresh("array");
  const char* pattern = random_.pick({"$T $0[$1];\nfor (int i = 0; i < $1; ++i) $0[i] = $e + ($T)i;\n",
                                      "$T $0[$1] = {$e, $o};\n", "$T $0[$1] = {$l, $l};\n"});
  const std::string text = expand(fill(pattern, {name, length}), want);
  Place place{.type = want.type,
              .pattern = fill("$0[$[$1]]", {name, length}),
              .space = "private",
              .writable = true,
              .uniform = want.uniform,
              .pinned = want.uniform && scope_.convergent};
  scope_.places.insert(scope_.places.end(), 2, place);
  // As in a register-blocked kernel.
  const char* sweep = "for (int i = 0; i < $1; ++i) $0[i] += $0[(i + 1) % $1] * ($2)($3)($i + i);\n";
  if (!want.uniform)
    scope_.updates.push_back(fill(sweep, {name, length, want.type.name(), want.type.element().name()}));
  if (!want.type.isFloat() && want.type.lanes != 3 && random_.percent(30)) {
    place.type = kUChar;
    place.pattern = fill("((private uchar*)$0)[$[$1]]", {name, length * want.type.bytes()});
    scope_.places.push_back(place);
  }
  return text;
}

std::string Generator::declareUnion() {
  constexpr int kBytes = 32;
  const std::string name = fresh("pun");
  std::string members;
  const std::string values = expand("{{$e, $e, $o, $o}}", {{Scalar::ULong}, false, 0});
  for (int count = 0; count < 3; ++count) {
    Type type{static_cast<Scalar>(random_.below(kScalarCount)), random_.pick({1, 1, 1, 2, 4})};
    members += fill("$0 m$1[$2]; ", {type.name(), count, kBytes / type.bytes()});
    scope_.places.push_back({.type = type,
                             .pattern = fill("$0.m$1[$[$2]]", {name, count, kBytes / type.bytes()}),
                             .writable = true,
                             .punned = true});
  }
  return fill("union { ulong all[4]; $0} $1 = $2;\n", {members, name, values});
}

std::string Generator::declareRecord() {
  const std::string name = fresh("record");
  const bool is_array = random_.percent(30);
  const std::string text =
      expand(fill(is_array ? "Record $0[2] = {$1, $2};\n" : "Record $0 = $1;\n",
                  {name, random_.pick(scope_.records).pattern, random_.pick(scope_.records).pattern}),
             {kInt, false, 0});
  addRecordPlaces({.pattern = is_array ? name + "[$[2]]" : name, .writable = true});
  return text;
}

std::string Generator::copyRecord() {
  const Place target = random_.pick(scope_.records);
  if (!mayWrite(target)) return assignment();
  return expand(fill("$0 = $1;\n", {target.pattern, random_.pick(scope_.records).pattern}), {kInt, false, 0});
}

// It moves between places of one kind, all of which outlive it.
std::string Generator::declarePointer() {
  const auto is_target = [](const Place& place) {
    return !place.space.empty() && !place.punned && !(place.uniform && place.writable);
  };
  Place pointee = random_.pick(scope_.places);
  if (!is_target(pointee)) return declareVariable();
  std::vector<std::string> targets;
  for (const Place& place : scope_.places) {
    if (is_target(place) && place.type == pointee.type && place.space == pointee.space &&
        place.writable == pointee.writable && place.tile == pointee.tile) {
      targets.push_back("&" + place.pattern);
    }
  }
  const std::string name = fresh("p");
  const std::string text = expand(fill(random_.percent(50) ? "$0 $T* $1 = $2;\n" : "$0 $T* $1 = $c ? $2 : $3;\n",
                                       {pointee.space, name, random_.pick(targets), random_.pick(targets)}),
                                  {pointee.type, random_.percent(30), 0});
  scope_.updates.push_back(fill("$0 = $1;\n", {name, random_.pick(targets)}));
  pointee.pattern = "(*" + name + ")";
  pointee.uniform = pointee.everywhere = false;
  scope_.places.insert(scope_.places.end(), 2, pointee);
  return text;
}

std::string Generator::call() {
  const Type type = anyType();
  const std::string name = fresh("v");
  const std::string function = helperFunction(type, /*pure=*/false);
  const std::string text =
      expand(fill("$T $0 = $o;\n$0 += $1(ARGUMENTS $e, $u, &$0_in_out);\n", {name, function}), anyWant(type, false));
  scope_.places.push_back({.type = type, .pattern = name, .space = "private", .writable = true});
  scope_.places.push_back({.type = kInt, .pattern = name + "_in_out", .space = "private", .writable = true});
  return fill("int $0_in_out = lid;\n$1", {name, text});
}

}  // namespace plumbcl::differential
