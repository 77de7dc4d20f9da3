// Statements in which work-items meet: barriers, exchanges through tiles, atomics and collectives.
#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

struct Neighbour {
  const char* id;
  bool uniform;
};
constexpr Neighbour kNeighbours[] = {
    {"(lsize - 1 - lid)", false},
    {"((lid + $k) % lsize)", false},
    {"max((int)lid - $k, 0)", false},
    {"min((int)lid + small, (int)lsize - 1)", false},
    {"(lid / 2)", false},
    {"(lid & ~3)", false},
    {"((uint)$i % lsize)", true},
    {"((uint)$a % lsize)", true},
    {"0", true},
    {"(lsize - 1)", true},
};

// Each begins and ends with the slots in their owners' hands. $0 is a barrier, $1 the slot of `at`, $2 that of `from`.
constexpr Rule kTileAlgorithms[] = {
    {3, "for (uint s = lsize / 2; s > 0; s >>= 1) {\n$0uint at = lid, from = lid + s;\nif (lid < s) $1 += $2;\n}\n$0"},
    {2,
     "$0for (int s = 64; s > 0; s /= 2) {\nint at = lid, from = at + s;\n"
     "if (at < s && from < lsize) $1 = max($1, $2);\n$0}\n"},
    {1,
     "for (size_t s = 1; s < lsize; s *= 2) {\n$0size_t at = lid, from = at + s;\n"
     "if (at % (2 * s) == 0 && from < lsize) $1 -= $2;\n}\n$0"},
    {1,
     "for (int s = 1; s < lsize; s <<= 1) {\n$0int at = 2 * s * lid, from = at + s;\nif (from < lsize) $1 += "
     "$2;\n}\n$0"},
    {2,
     "for (int s = 1; s < lsize; s <<= 1) {\n$0int at = lid, from = at - s;\n"
     "$T t = at >= s ? $2 : ($T)0;\n$0$1 += t;\n}\n"},
    {1, "$0if (lid == 0) {\nfor (int at = 1, from = 0; at < lsize; from = at++) $1 += $2;\n}\n$0"},
    {1,
     "for (uint s = 1; s < 8; s <<= 1) {\n$0uint at = lid, from = at ^ s;\n"
     "if (from > at && from < lsize && $c) { $T t = $1; $1 = $2; $2 = t; }\n}\n$0"},
};

// Operations commute within each run of 16 counters. $0 is the array.
constexpr Rule kAtomics[] = {
    {4, "atomic_add(&$0[$[16]], $o);\n"},
    {3, "atomic_inc(&$0[$[16]]);\n"},
    {1, "atomic_sub(&$0[$[16]], $e);\n"},
    {1, "atomic_dec(&$0[$[16]]);\n"},
    {1, "atomic_min(&$0[16 + $[16]], $e);\n"},
    {1, "atomic_max(&$0[32 + $[16]], $e);\n"},
    {1, "atomic_xor(&$0[48 + $[16]], $e);\n"},
    {1, "atomic_or(&$0[64 + $[16]], 1u << $i);\n"},
    // Whoever draws which ticket, the sum of their squares is the same.
    {2, "{ uint ticket = atomic_inc(&$0[80]); atomic_add(&$0[81], ticket * ticket); }\n"},
    {1,
     "{ uint step = $e, at = $[16], old; do old = atomic_or(&$0[at], 0);\n"
     "while (atomic_cmpxchg(&$0[at], old, old + step) != old); }\n"},
};

// No one else touches this counter, so the old value is defined.
constexpr Rule kPrivateAtomics[] = {
    {1, "hash += atomic_add(&counters[$0 + gid], $e);\n"},
    {1, "hash ^= atomic_xchg(&counters[$0 + gid], $e);\n"},
    {1, "hash += atomic_cmpxchg(&counters[$0 + gid], $e & 1, $e);\n"},
};

// Each column has one writer in a group or in the range, or else one value.
constexpr Rule kLeaderStores[] = {
    {3, "if (lid == 0) leaders[group] += $e;\n"},
    {1, "if (lid == lsize - 1) leaders[512 + group] = $e;\n"},
    {1, "if (lid == small) leaders[1024 + group] ^= $e;\n"},
    {1, "if (gid == n - 1) leaders[1536 + $[8]] = $e;\n"},
    {1, "if ($c) leaders[1544 + $K] = $K;\n"},
};

constexpr Rule kCollectives[] = {
    {3, "sub_group_reduce_add($e)"},
    {1, "sub_group_reduce_max($e)"},
    {1, "sub_group_scan_inclusive_add($e)"},
    {1, "sub_group_scan_exclusive_min($e)"},
    {2, "sub_group_broadcast($e, (uint)$u % get_sub_group_size())"},
    {1, "sub_group_any($c) != 0"},
    {1, "sub_group_all($c) != 0"},
    {2, "sub_group_shuffle($e, (uint)$i % get_sub_group_size())"},
    {1, "sub_group_ballot($c).x"},
    {1, "get_sub_group_id() * 100 + get_sub_group_local_id()"},
    {1, "$c ? sub_group_non_uniform_reduce_add($e) : $o"},
    {1, "$c ? sub_group_non_uniform_scan_inclusive_add($e) : sub_group_broadcast_first($e)"},
    {1, "$c ? sub_group_ballot($c).x + (sub_group_elect() != 0) : 0"},
    {2, "work_group_reduce_add($e)"},
    {1, "work_group_reduce_min($e)"},
    {1, "work_group_scan_exclusive_add($e)"},
    {1, "work_group_scan_inclusive_max($e)"},
    {1, "work_group_broadcast($e, 0, 0, 0)"},
    {1, "work_group_any($c) != 0"},
};

}  // namespace

std::string Generator::barrier() { return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"; }

// A region that is nothing but one test of the ids.
std::string Generator::guardedRegion() {
  return fill("$0if $1 {\n$2}\n$0", {barrier(), condition(anyWant(kInt, false)), block(nested(false))});
}

// Or -1.
int Generator::unsharedTile() {
  const int tile = random_.below(tiles_.size());
  return scope_.shared_tiles.contains(tile) ? -1 : tile;
}

std::string Generator::exchange() {
  const int number = unsharedTile();
  if (number < 0) return barrier();
  const Tile tile = tiles_[number];
  Scope inner = scope_;
  inner.shared_tiles.insert(number);
  // Only a work-item that leaves for good may miss the closing barrier.
  std::erase_if(inner.jumps, [](const Jump& jump) { return jump.together; });
  for (int count = 0; count < 4; ++count) {
    const Neighbour neighbour = random_.pick(kNeighbours);
    inner.places.push_back({.type = tile.type,
                            .pattern = fill(tile.slot, {neighbour.id}),
                            .uniform = neighbour.uniform,
                            .everywhere = true});
  }
  const std::string publish = expand(fill(tile.slot, {"lid"}) + " += $e;\n", anyWant(tile.type, false));
  const std::string fetch = "hash += " + read(inner.places.back(), {kUInt, false, 0}) + ";\n";
  return fill("$0$1{\n$2$3}\n$1", {removable(publish), barrier(), removable(fetch), block(inner)});
}

std::string Generator::tileAlgorithm() {
  const int number = unsharedTile();
  if (number < 0) return barrier();
  const Tile tile = tiles_[number];
  const std::string text =
      fill(choose(kTileAlgorithms), {barrier(), fill(tile.slot, {"at"}), fill(tile.slot, {"from"})});
  // Slots are out of their owners' hands meanwhile, so a condition may read none.
  Scope outer = scope_;
  std::erase_if(scope_.places, [&](const Place& place) { return place.tile == number; });
  const std::string result = expand(text, {tile.type, false, -1});
  scope_ = std::move(outer);
  return result;
}

// Work-items make different numbers of trips, yet all pass the barrier on the same ones.
std::string Generator::unevenBarrierLoop() {
  Scope inner = nested(false);
  ++inner.loops;
  return fill("for (int $0 = 0; $0 < 2 + lid % 3; ++$0) {\n{\n$1}\nif ($0 < 2) $2$3}\n",
              {fresh("i"), block(inner), barrier(), block(inner)});
}

std::string Generator::atomic() {
  const Want want = anyWant(kUInt, random_.percent(20));
  if (random_.percent(15)) return expand(fill(choose(kPrivateAtomics), {kCounters}), want);
  return expand(fill(choose(kAtomics), {has_bins_ && random_.percent(60) ? "bins" : "counters"}), want);
}

std::string Generator::leaderStore() { return expand(choose(kLeaderStores), anyWant(kInt, false)); }

std::string Generator::collective() {
  const Type type{random_.pick({Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::Float, Scalar::Double})};
  const std::string name = fresh("v");
  const std::string text = expand(fill("$T $0 = $1;\n", {name, choose(kCollectives)}), anyWant(type, false));
  scope_.places.push_back({.type = type, .pattern = name, .space = "private", .writable = true});
  return text;
}

}  // namespace plumbcl::differential
