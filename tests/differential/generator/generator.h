// The state that the generator's files share.
//
// Races are ruled out by ownership: a work-item writes only slots that are its own, and reads those of others only
// between two barriers that enclose no write to them. Barriers appear only where the whole group is known to be.
//
// Code is written as patterns, which expand() completes for a wanted type:
//   $e  an expression of the type        $i     an int expression        $c  a condition
//   $o  the same, or a literal           $u     a uniform one            $k  a literal from 1 to 8
//   $l  a literal other than zero        $a     one that is affine in ids and counters
//   $s  an expression that is not NaN    $p     an id or a counter
//   $x  one of any type, as many lanes   $[N]   an index below N         $T  the type's name
// In capitals, $A, $E, $I and $K stand for the same text throughout their pattern.
//
// Every function can name the kernel's arguments, and these: gid and lid (linear ids from zero), total and lsize (their
// limits), group (linear) and turned (gid with dimensions 0 and 1 exchanged).
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tests/differential/generator/kernel.h"
#include "tests/differential/generator/random.h"
#include "tests/differential/generator/text.h"

namespace plumbcl::differential {

// How many counters atomics share, in local and in global memory.
inline constexpr int kCounters = 82;

struct Want {
  Type type = kInt;
  // The same for the whole group.
  bool uniform = false;
  int depth = 2;

  Want as(Type other) const { return {other, uniform, depth}; }
};

// What a rule asks of the Want.
enum Needs : unsigned {
  kVarying = 1 << 0,
  kScalar = 1 << 1,
  kVector = 1 << 2,
  kInteger = 1 << 3,
  kFloating = 1 << 4,
  kDeep = 1 << 5,
};

struct Rule {
  int weight;
  const char* pattern;
  unsigned needs = 0;
};

// Something to read, and perhaps to write.
struct Place {
  Type type;
  std::string pattern;
  // The address space; empty when it has no address.
  std::string space;
  bool writable = false;
  // It holds the same for the whole group, given uniform indices.
  bool uniform = false;
  // Barriers may depend on its being uniform, so only the whole group may write it.
  bool pinned = false;
  // Its bits are also seen as another type, so no NaN may enter or leave.
  bool punned = false;
  // Helper functions can name it too.
  bool everywhere = false;
  // The tile that it lies in.
  int tile = -1;
};

// An integer from which indices are built.
struct Term {
  std::string name;
  bool uniform = false;
  // It lies from 0 to this; 0 when nothing is known.
  int most = 0;
};

struct Jump {
  std::string statement;
  // It passes barriers, so the whole group takes it or nobody does.
  bool together = false;
};

struct Scope {
  std::vector<Place> places;
  // Whole structs.
  std::vector<Place> records;
  std::vector<Term> terms;
  // Statements that step or redirect a variable in scope.
  std::vector<std::string> updates;
  std::vector<Jump> jumps;
  // Every work-item of the group that has not returned is here.
  bool convergent = true;
  // In a function that expressions call, which may change nothing outside itself.
  bool pure = false;
  // The tiles in which work-items are reading each other's slots.
  std::set<int> shared_tiles;
  int nesting = 0;
  int loops = 0;
};

// An array with a slot for each work-item of the group.
struct Tile {
  Type type;
  // $0 is the owner's local id.
  std::string slot;
};

struct Field {
  Type type;
  std::string pattern;
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  GeneratedKernel generate();

 private:
  // kernel.cpp
  void chooseCharacter();
  std::string enqueuedGroupItems() const;
  std::string idDeclarations();
  std::string helperFunction(Type result, bool pure);
  std::string body();

  // memory.cpp
  void addArgument(const std::string& declared_type, const Argument& argument);
  void addValues();
  void addInput();
  void addOutput();
  void addRecords();
  std::string defineRecord();
  std::string declareTile();
  std::string declareBins();
  void addRecordPlaces(const Place& record);
  std::string ownedSlot(int slots);

  // expressions.cpp
  std::string expand(std::string_view pattern, Want want = {});
  std::string nonTerminal(char letter, Want want);
  std::string expression(Want want);
  std::string read(const Place& place, Want want);
  std::string anyRead(Want want);
  std::string literal(Type type);
  std::string convert(std::string text, Type from, Type to);
  std::string swizzle(int from_lanes, int to_lanes);
  std::string tame(const std::string& text, Type type);
  std::string condition(Want want);
  std::string term(bool uniform);
  std::string index(int limit, Want want);
  std::string boundedIndex(int limit, bool uniform);
  const char* choose(std::span<const Rule> rules, Want want = {});
  size_t chooseWeighted(const void* menu, std::vector<int> weights);

  // statements.cpp
  std::string statement();
  std::string statements(int count);
  std::string block(Scope inner);
  std::string observe(size_t first_place);
  std::string assign(const Place& place);
  std::string assignment();
  std::string store();
  std::string update();
  std::string declareVariable();
  std::string declareInduction();

  std::string declareArray();
  std::string declareUnion();
  std::string declareRecord();
  std::string declarePointer();
  std::string copyRecord();
  std::string call();
  bool mayWrite(const Place& place) const;

  // control_flow.cpp
  Scope nested(bool uniform) const;
  Scope loopScope(bool uniform_trips, const std::string& exit_label);
  std::string branch();
  std::string boundsGuard();
  std::string switchStatement();
  std::string countedLoop();
  std::string conditionalLoop();
  std::string strideLoop();
  std::string registerTile();
  std::string gridSum();
  std::string matrixProduct();
  std::string vectorStream();
  std::string gotos();
  std::string jump();

  // cooperation.cpp
  std::string barrier();
  std::string guardedRegion();
  std::string exchange();
  std::string tileAlgorithm();
  std::string unevenBarrierLoop();
  std::string atomic();
  std::string leaderStore();
  std::string collective();
  int unsharedTile();

  std::string fresh(const char* prefix) { return prefix + std::to_string(names_++); }
  Type anyType() { return random_.pick(types_); }
  Type anyScalar() { return anyType().element(); }
  Type storableType();
  Want anyWant(Type type, bool uniform) { return {type, uniform, random_.between(0, expression_depth_)}; }

  Random random_;
  GeneratedKernel kernel_;
  Scope scope_;
  int names_ = 0;
  int statements_left_ = 0;

  // The kernel's character.
  std::vector<Type> types_;
  int expression_depth_ = 2;
  bool tiny_ = false;
  bool has_barriers_ = false;
  bool has_early_returns_ = false;
  bool has_collectives_ = false;
  bool has_atomics_ = false;
  bool has_bins_ = false;
  std::map<const void*, std::vector<int>> tastes_;

  // Lists in which each item ends with a comma.
  std::string kernel_parameters_;
  std::string helper_parameters_;
  std::string helper_arguments_;
  std::string definitions_;
  std::string functions_;
  std::set<Type> tamed_types_;
  std::vector<Field> fields_;
  size_t record_bytes_ = 0;
  std::vector<Tile> tiles_;
  // Calls without side effects.
  std::vector<Place> pure_calls_;
  // Inputs, and outputs in which a work-item owns every element whose index is its gid modulo total.
  std::vector<Place> strided_buffers_;
  // Statements that write several owned slots at once.
  std::vector<Place> vector_stores_;
};

}  // namespace plumbcl::differential
