// Expressions, conditions and indices. None has a side effect, and no operator has only constants for operands: the
// front end folds those before PlumbCL can define them.
#include <algorithm>
#include <bit>
#include <numeric>

#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

constexpr Rule kOperations[] = {
    {12, "$e + $o"},
    {6, "$o - $e"},
    {8, "$e * $o"},
    {3, "$e * $o + $e"},
    {1, "-$e"},
    {5, "$c ? $e : $o"},
    {2, "$e / $l"},
    {2, "$o / $e"},
    {4, "convert_$T($x)"},
    {2, "$e < $o ? $e : $o"},
    {3, "($T)$a", kScalar},
    {2, "($T)($c)", kScalar},
    {1, "$E.s1 > $E.s0 ? $e : $o", kVector},
    {2, "$E + ($T)($E.s1)", kVector},

    {2, "$e % $l", kInteger},
    {2, "$o % $e", kInteger},
    {2, "$e / ($T)$u", kInteger | kScalar},
    {1, "$e % ($T)$u", kInteger | kScalar},
    {1, "$e / ($T)($i & 3)", kInteger | kScalar},
    {1, "($T)$a / ($T)small", kInteger | kScalar},
    {1, "($T)$a % ($T)n", kInteger | kScalar},
    {3, "$e & $o", kInteger},
    {2, "$e | $o", kInteger},
    {5, "$e ^ $o", kInteger},
    {1, "~$e", kInteger},
    {2, "$e << $k", kInteger},
    {3, "$e >> $k", kInteger},
    {1, "$e << $e", kInteger},
    {1, "$e >> $e", kInteger},
    {2, "min($e, $o)", kInteger},
    {2, "max($e, $o)", kInteger},
    {1, "clamp($e, ($T)$k, ($T)100)", kInteger},
    {1, "as_$T(abs($e))", kInteger},
    {1, "as_$T(abs_diff($e, $o))", kInteger},
    {1, "add_sat($e, $o)", kInteger},
    {1, "sub_sat($e, $o)", kInteger},
    {1, "rhadd($e, $o)", kInteger},
    {1, "mul_hi($e, $o)", kInteger},
    {1, "mad_sat($e, $o, $e)", kInteger},
    {1, "rotate($e, $o)", kInteger},
    {1, "clz($e)", kInteger},
    {1, "popcount($e)", kInteger},
    {1, "bitselect($e, $o, $e)", kInteger},
    {1, "select($e, $o, $e)", kInteger},
    {1, "($T)mad24($a & 0xfff, $k, $i)", kInteger | kScalar},
    {2, "convert_$T_sat($x)", kInteger},
    {1, "convert_$T_sat_rte($x)", kInteger},
    {1, "convert_$T_sat_rtn($x)", kInteger},

    {3, "fma($e, $o, $e)", kFloating},
    {2, "mad($e, $o, $e)", kFloating},
    {2, "fmin($e, $o)", kFloating},
    {2, "fmax($e, $o)", kFloating},
    {1, "clamp($e, ($T)-$k, ($T)$k)", kFloating},
    {2, "sqrt(fabs($e))", kFloating},
    {1, "rsqrt($e)", kFloating},
    {1, "floor($e)", kFloating},
    {1, "rint($e)", kFloating},
    {1, "round($e)", kFloating},
    {1, "copysign($e, $s)", kFloating},
    {1, "mix($e, $o, ($T)0.25f)", kFloating},
    {1, "step($e, $o)", kFloating},
    {1, "exp($e)", kFloating},
    {1, "log(fabs($e))", kFloating},
    {1, "sin($e)", kFloating},
    {1, "cos($e)", kFloating},
    {1, "pow(fabs($e), $o)", kFloating | kScalar},
    {1, "tanh($e)", kFloating | kScalar},
    {1, "atan2($e, $o)", kFloating | kScalar},
    {1, "fmod($e, $o)", kFloating | kScalar},
    {1, "ldexp($e, $i % 40)", kFloating},
    {1, "convert_$T_rtz($x)", kFloating},
    {1, "convert_$T_rtp($x)", kFloating},
    {1, "($T)dot($E.s01, $E.s10)", kFloating | kVector},
};

constexpr Rule kConditions[] = {
    {6, "$e < $o"},
    {3, "$e >= $e"},
    {1, "$e == $o"},
    {1, "$e != $o"},
    {4, "($i & $k) != 0"},
    {2, "$i % 3 == 0"},
    {3, "$a < $a"},
    {2, "$a > $k"},
    {1, "(uint)$a < (uint)n"},
    {1, "(char)$a < $k"},
    {1, "(long)$a < 0"},
    {2, "small > $k"},
    {1, "group % 2 == 0"},
    {1, "isnan($e)", kFloating},
    {3, "$c && $c", kDeep},
    {3, "$c || $c", kDeep},
    {1, "!$c", kDeep},
    {1, "any((int2)($i, $i) < $k)", kDeep},
    {3, "gid < n", kVarying},
    {1, "gid >= n", kVarying},
    {2, "lid == 0", kVarying},
    {1, "lid != lsize - 1", kVarying},
    {2, "lid < $k", kVarying},
    {2, "lid < $u", kVarying},
    {1, "(int)lid <= $u", kVarying},
    {1, "lid >= lsize / 2", kVarying},
    {1, "get_local_id(0) < (uint)$u", kVarying},
    {1, "(int)get_local_id(1) <= $u", kVarying},
    {1, "get_local_id(0) == 0 && get_local_id(1) == 0", kVarying},
    {1, "gid > 0 && gid < total - 1", kVarying},
    {1, "get_global_id(0) < n && get_global_id(1) < small", kVarying},
    {1, "get_local_id(0) > 0 && get_local_id(1) + 1 < get_local_size(1)", kVarying},
    {2, "$p % $k == 0", kVarying},
    {1, "$p / $k % 2 == 1", kVarying},
    // Uniform, though they do not look it.
    {1, "lid < lsize"},
    {1, "(get_global_id(0) - get_local_id(0)) % 3 != 1"},
};

constexpr Rule kAffine[] = {
    {8, "$p"},
    {4, "$p + $k"},
    {4, "$p - $k"},
    {3, "$p * $k + $p"},
    {2, "$p * small"},
    {2, "$p * n + $p"},
    {2, "$p + $p"},
    {2, "$p - $p"},
    {2, "n - $p * $k"},
    {1, "$p - n"},
    {1, "($p << $k) | 1"},
    {1, "$p * -small + 100"},
    {1, "$p + 4090"},
    {2, "$p + huge"},
    {1, "huge - $p * $k"},
    {1, "$p * huge"},
    {1, "$p * 0x20000000 + $p"},
    {1, "(uchar)($p + 250)"},
    {1, "(char)($p * $k + 120)"},
    {1, "(ushort)($p + huge)"},
    {1, "(short)($p + 32760) + 32768"},
    {1, "((long)($p + huge) - huge) >> $k"},
    {1, "(ulong)((uint)$p + (uint)huge) % 4093"},
};

// $0 is the limit, and $1 a mask below it.
constexpr Rule kIndices[] = {
    {2, "(uint)$a % $0"},           {2, "$a & $1"},
    {2, "clamp($a, 0, $0 - 1)"},    {1, "min((uint)$a, $0u - 1)"},
    {1, "min(max($a, 0), $0 - 1)"}, {4, "(uint)$i % $0", kDeep},
    {3, "$i & $1", kDeep},          {2, "(uint)$u % $0", kDeep},
};

// For whole buffers. Several touch the last element, where the guard page is.
constexpr Rule kBufferIndices[] = {
    {2, "(uchar)$a"},
    {2, "128 + (char)$a"},
    {1, "$0 - 1 - (uchar)$a"},
    {4, "gid", kVarying},
    {4, "$0 - total + gid", kVarying},
    {2, "$0 - 1 - (total - 1 - gid) * $k", kVarying},
    {2, "$0 - 1 - (total - 1 - gid) * small", kVarying},
    {1, "$0 - lsize + lid", kVarying},
    {1, "gid * small", kVarying},
    {1, "gid / small", kVarying},
    {1, "gid % n", kVarying},
    {1, "gid / $K * 7 + gid % $K", kVarying},
    {1, "gid % small * total + gid / small", kVarying},
    {2, "max((int)gid - $k, 0)", kVarying},
    {2, "$0 - n + min((int)gid + $k, n - 1)", kVarying},
    {1, "gid == 0 ? total - 1 : gid - 1", kVarying},
    {1, "gid ^ $k", kVarying},
};

constexpr const char* kIntegerLiterals[] = {"1",  "2",   "3",    "5",     "7",          "8",          "10",
                                            "-1", "-3",  "31",   "100",   "127",        "255",        "641",
                                            "4",  "-16", "1001", "65535", "0x7fffffff", "0x9e3779b9", "0x100000001b3"};
constexpr const char* kFloatLiterals[] = {"1.0f", "0.5f", "-2.0f", "0.1f", "3.0f", "-0.7f", "100.25f", "1e-3f"};

unsigned traitsOf(Want want) {
  return (want.uniform ? 0U : kVarying) | (want.type.isVector() ? kVector : kScalar) |
         (want.type.isFloat() ? kFloating : kInteger) | (want.depth > 0 ? kDeep : 0U);
}

}  // namespace

// Each kernel has its own taste for each menu, and shuns some entries altogether: a construct that is everywhere in one
// kernel and absent from the next finds more than an even mix does. A menu's first entry is always on offer.
size_t Generator::chooseWeighted(const void* menu, std::vector<int> weights) {
  std::vector<int>& taste = tastes_[menu];
  while (taste.size() < weights.size()) taste.push_back(taste.empty() ? 1 : random_.pick({0, 0, 1, 1, 1, 4}));
  std::ranges::transform(weights, taste, weights.begin(), std::multiplies());
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return std::ranges::upper_bound(weights, random_.below(weights.back())) - weights.begin();
}

const char* Generator::choose(std::span<const Rule> rules, Want want) {
  std::vector<int> weights;
  for (const Rule& rule : rules) weights.push_back(rule.needs & ~traitsOf(want) ? 0 : rule.weight);
  return rules[chooseWeighted(rules.data(), weights)].pattern;
}

std::string Generator::expand(std::string_view pattern, Want want) {
  std::map<char, std::string> bound;
  std::string result;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      result += pattern[at];
    } else if (const char letter = pattern[++at]; letter == '[') {
      result += index(std::stoi(std::string(pattern.substr(at + 1, 8))), want);
      at = pattern.find(']', at);
    } else if (std::isupper(letter)) {
      if (!bound.contains(letter)) bound[letter] = unmarked(nonTerminal(std::tolower(letter), want));
      result += bound[letter];
    } else {
      result += nonTerminal(letter, want);
    }
  }
  return result;
}

std::string Generator::nonTerminal(char letter, Want want) {
  const Want operand{want.type, want.uniform || random_.percent(12), want.depth - 1};
  switch (letter) {
    case 'e': return expression(operand);
    case 'o': return random_.percent(35) ? literal(want.type) : expression(operand);
    case 'l': return literal(want.type);
    case 's': return tame(expression(operand), want.type);
    case 'x': return expression(operand.as({anyScalar().scalar, want.type.lanes}));
    case 'i': return expression(operand.as(kInt));
    case 'u': return expression({kInt, true, operand.depth});
    case 'a': return "(int)(" + expand(choose(kAffine), want) + ")";
    case 'p': return term(want.uniform);
    case 'c': return condition(operand);
    case 'k': return std::to_string(random_.pick({1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8}));
    case 't': return want.type.name();
    default: throw std::logic_error(std::string("no pattern is named $") + letter);
  }
}

std::string Generator::expression(Want want) {
  const std::string type = want.type.name();
  std::string text;
  if (want.depth < 0 || random_.percent(20)) {
    text = anyRead(want);
  } else if (want.type.isVector() && random_.percent(15)) {
    for (int lane = 0; lane < want.type.lanes; ++lane) {
      text += (lane ? ", " : "") + expression({want.type.element(), want.uniform, want.type.lanes > 4 ? -1 : 0});
    }
    text = fill("(($0)($1))", {type, text});
  } else {
    const bool is_promoted = want.type.bytes() < 4 && !want.type.isVector();
    text = fill(is_promoted ? "(($1)($0))" : "($0)", {expand(choose(kOperations, want), want), type});
  }
  return replaceable(text, fill("(($0)small)", {type}));
}

std::string Generator::anyRead(Want want) {
  if (!want.uniform && want.depth >= -1 && !pure_calls_.empty() && random_.percent(4)) {
    return read(random_.pick(pure_calls_), want);
  }
  if (random_.percent(10)) return convert(term(want.uniform), kInt, want.type);

  // Of a few that are drawn, the last declared or one of the very type wins.
  std::vector<const Place*> readable;
  for (const Place& place : scope_.places) {
    const bool recurses = place.pattern.find('$') != std::string::npos;
    if ((place.uniform || !want.uniform) && (!recurses || want.depth >= -1)) readable.push_back(&place);
  }
  const Place* chosen = random_.pick(readable);
  for (int draws = 0; draws < 2 && chosen->type != want.type; ++draws) {
    const Place* other = random_.pick(readable);
    if (other->type == want.type || other > chosen) chosen = other;
  }
  return read(*chosen, want);
}

std::string Generator::read(const Place& place, Want want) {
  const std::string text = expand(place.pattern, want.as(place.type));
  return convert(place.punned ? tame(text, place.type) : text, place.type, want.type);
}

std::string Generator::literal(Type type) {
  const char* value = type.isFloat() ? random_.pick(kFloatLiterals) : random_.pick(kIntegerLiterals);
  return fill(type.isVector() ? "(($0)(($1)$2))" : "(($0)$2)", {type.name(), type.element().name(), value});
}

std::string Generator::convert(std::string text, Type from, Type to) {
  if (from.isVector() && from.lanes != to.lanes) text = fill("($0).$1", {text, swizzle(from.lanes, to.lanes)});
  if (from.scalar != to.scalar) {
    const bool is_vector = from.isVector() && to.isVector();
    text = fill(is_vector ? "convert_$0($1)" : "(($0)$1)", {(is_vector ? to : to.element()).name(), text});
  }
  return to.isVector() && !from.isVector() ? fill("(($0)($1))", {to.name(), text}) : text;
}

std::string Generator::swizzle(int from_lanes, int to_lanes) {
  std::string result = "s";
  while (to_lanes-- > 0) result += "0123456789abcdef"[random_.below(from_lanes)];
  return result;
}

// Turns NaN into zero, before its sign or payload can show.
std::string Generator::tame(const std::string& text, Type type) {
  if (!type.isFloat()) return text;
  tamed_types_.insert(type);
  return "tame(" + text + ")";
}

std::string Generator::condition(Want want) {
  want.type = anyScalar();
  return replaceable("(" + expand(choose(kConditions, want), want) + ")", "(small > 0)");
}

std::string Generator::term(bool uniform) {
  if (!uniform && random_.percent(15)) {
    return fill("(int)get_$0_id($1)", {random_.pick({"global", "local"}), random_.below(kernel_.dimensions)});
  }
  while (true) {
    const Term candidate = random_.pick(scope_.terms);
    if (candidate.uniform ? uniform || random_.percent(50) : !uniform) return "(int)" + candidate.name;
  }
}

std::string Generator::index(int limit, Want want) {
  if (limit == 1 || random_.percent(limit < kMaxItems ? 40 : 5)) return std::to_string(random_.below(limit));
  if (random_.percent(35)) return boundedIndex(limit, want.uniform);
  const bool is_buffer = limit > 8 * (kMaxItems - 1) && random_.percent(70);
  const Want operands{kInt, want.uniform, want.depth + 1};
  const char* pattern = is_buffer ? choose(kBufferIndices, operands) : choose(kIndices, operands);
  const int mask = static_cast<int>(std::bit_floor<unsigned>(limit)) - 1;
  return "(" + expand(fill(pattern, {limit, mask}), want.as(kInt)) + ")";
}

// A sum of ids and counters that needs no check, as most indices in real kernels are.
std::string Generator::boundedIndex(int limit, bool uniform) {
  int most = random_.percent(60) ? 0 : random_.below(std::min(limit, 9));
  std::string sum = std::to_string(most);
  for (int draws = random_.between(1, 4); draws > 0; --draws) {
    const Term candidate = random_.pick(scope_.terms);
    const int stride = random_.pick({1, 1, 1, 1, 2, 3, 4, 5, 16, 64});
    if (candidate.most == 0 || (uniform && !candidate.uniform) || most + candidate.most * stride >= limit) continue;
    most += candidate.most * stride;
    sum += fill(stride == 1 ? " + $0" : " + $0 * $1", {candidate.name, stride});
  }
  return fill(random_.percent(25) ? "($1 - ($0))" : "($0)", {sum, limit - 1});
}

}  // namespace plumbcl::differential
