#include <algorithm>
#include <bit>

#include "tests/builtins/collective.h"

namespace plumbcl::test {
namespace {

// Every arrangement ends in a partial sub-group.
Arrangement arrangement(size_t sub_group_size, bool divergent) { return {{15, 3}, sub_group_size, divergent}; }

// One size, which differs between types. A full run has them all.
std::vector<size_t> sizesFor(const Scalar& type) {
  if (fullRun()) return {8, 16, 32};
  return {type.isFloat() ? 16U : type.is_signed ? 8U : 32U};
}

// The active members whose value passes `test`, as bits.
template <typename Test>
uint32_t ballot(const Team& team, Test test) {
  uint32_t bits = 0;
  for (size_t member = 0; member < team.values.size(); ++member) {
    if (const std::optional<Number> value = team.values[member]; value && test(*value)) bits |= 1U << member;
  }
  return bits;
}

size_t firstActive(const Team& team) {
  return std::countr_zero(ballot(team, [](Number) { return true; }));
}

Collective clustered(const Operation& operation, size_t size) {
  return {"sub_group_clustered_reduce_" + operation.name + "(x, " + std::to_string(size) + ")", [=](const Team& team) {
            const size_t first = team.self / size * size;
            return operation.over(team, first, first + size);
          }};
}

std::vector<Collective> exchanges(size_t size) {
  return {
      {"sub_group_non_uniform_broadcast(x, 3)", [](const Team& team) { return team.at(3); }},
      {"sub_group_broadcast_first(x)", [](const Team& team) { return team.at(firstActive(team)); }},
      {"sub_group_shuffle(x, id * 3 % 8)", [](const Team& team) { return team.at(team.self * 3 % 8); }},
      {"sub_group_shuffle_xor(x, 5)", [](const Team& team) { return team.at(team.self ^ 5); }},
      {"sub_group_shuffle_up(x, 2)", [](const Team& team) { return team.at(team.self - 2); }},
      {"sub_group_shuffle_down(x, id % 3)", [](const Team& team) { return team.at(team.self + team.self % 3); }},
      {"sub_group_rotate(x, -3)", [=](const Team& team) { return team.at((team.self - 3) % size); }},
      {"sub_group_clustered_rotate(x, 7, 4)",
       [](const Team& team) { return team.at(team.self / 4 * 4 + (team.self + 7) % 4); }},
      {"sub_group_non_uniform_all_equal(x)",
       [](const Team& team) { return ballot(team, [&](Number x) { return x != team.own(); }) == 0; }},
  };
}

std::vector<Scalar> typesToTest() {
  if (fullRun()) return {std::begin(kScalars), std::end(kScalars)};
  return {kChar, kUint, kLong, kHalf, kFloat};
}

class SubGroups : public TypeTest {};
PLUMBCL_INSTANTIATE(SubGroups, typesToTest());

TEST_P(SubGroups, CombineAllTheirValues) {
  const Scalar t = GetParam();
  std::vector<Collective> collectives = reductionsAndScans("sub_group_", operationsOn(t, false));
  collectives.push_back(
      {"sub_group_broadcast((" + t.vector(2) + ")(0, x), 4).y", [](const Team& team) { return team.at(4); }});
  for (size_t size : sizesFor(t)) expectCollectives(t, arrangement(size, false), collectives);
}

TEST_P(SubGroups, CombineAndExchangeAmongTheActive) {
  const Scalar t = GetParam();
  for (size_t size : sizesFor(t)) {
    std::vector<Collective> collectives = exchanges(size);
    const std::vector<Operation> operations = operationsOn(t, true);
    const std::vector<Collective> arithmetic = reductionsAndScans("sub_group_non_uniform_", operations);
    collectives.insert(collectives.end(), arithmetic.begin(), arithmetic.end());
    for (size_t i = 0; i < operations.size(); ++i) collectives.push_back(clustered(operations[i], 8 >> i % 4));
    expectCollectives(t, arrangement(size, true), collectives);
  }
}

TEST(SubGroupShuffles, CrossRegistersOfAnyWidth) {
  for (const std::string& isa : {kSse4, std::string(" -plumbcl-isa=avx2")}) {
    std::vector<Collective> collectives = exchanges(32);
    collectives.push_back({"sub_group_shuffle(x, (x + 7 * id) % 32)", [](const Team& team) {
                             return team.at((static_cast<size_t>(team.own()) + 7 * team.self) % 32);
                           }});
    expectCollectives(kUint, {{45}, 32, true, isa}, collectives);
  }
}

std::vector<Collective> votes(size_t size) {
  const auto odd = [](const Team& team) { return ballot(team, [](Number x) { return Integer(x) % 2 != 0; }); };
  const auto zero = [](const Team& team) { return ballot(team, [](Number x) { return x == 0; }); };
  const auto before = [](const Team& team) { return (1U << team.self) - 1; };
  const auto through = [](const Team& team) { return (2U << team.self) - 1; };
  const uint32_t all = ~0U >> (32 - size);
  constexpr uint32_t kPattern = 0x40a0346c;
  const std::string pattern = "((uint4)(" + std::to_string(kPattern) + ", 1, 1, 1))";
  return {
      {"sub_group_elect()", [](const Team& team) { return team.self == firstActive(team); }},
      {"sub_group_non_uniform_any(x == 0)", [=](const Team& team) { return zero(team) != 0; }},
      {"sub_group_non_uniform_all(x)", [=](const Team& team) { return zero(team) == 0; }},
      {"sub_group_ballot(x & 1).x + sub_group_ballot(1).y", odd},
      {"sub_group_inverse_ballot(sub_group_ballot(x & 1))",
       [=](const Team& team) { return odd(team) >> team.self & 1; }},
      {"sub_group_ballot_bit_extract(" + pattern + ", id ^ 1)",
       [](const Team& team) { return kPattern >> (team.self ^ 1) & 1; }},
      {"sub_group_ballot_bit_count" + pattern, [=](const Team&) { return std::popcount(kPattern & all); }},
      {"sub_group_ballot_inclusive_scan" + pattern,
       [=](const Team& team) { return std::popcount(kPattern & through(team)); }},
      {"sub_group_ballot_exclusive_scan" + pattern,
       [=](const Team& team) { return std::popcount(kPattern & before(team)); }},
      {"sub_group_ballot_find_lsb" + pattern, [](const Team&) { return std::countr_zero(kPattern); }},
      {"sub_group_ballot_find_msb" + pattern, [=](const Team&) { return std::bit_width(kPattern & all) - 1; }},
      {"get_sub_group_eq_mask().x", [](const Team& team) { return 1U << team.self; }},
      {"get_sub_group_lt_mask().x", before},
      {"get_sub_group_le_mask().x", through},
      {"get_sub_group_gt_mask().x", [=](const Team& team) { return all & ~through(team); }},
      {"get_sub_group_ge_mask().x", [=](const Team& team) { return all & ~before(team); }},
  };
}

TEST(SubGroupVotes, CountOnlyTheActive) {
  const std::vector<Operation> logical = {{"logical_and", 1, std::logical_and()},
                                          {"logical_or", 0, std::logical_or()},
                                          {"logical_xor", 0, [](Number a, Number b) { return (a != 0) != (b != 0); }}};
  for (size_t size : {8, 16, 32}) {
    std::vector<Collective> collectives = votes(size);
    const std::vector<Collective> scans = reductionsAndScans("sub_group_non_uniform_", logical);
    collectives.insert(collectives.end(), scans.begin(), scans.end());
    for (const Operation& operation : logical) collectives.push_back(clustered(operation, 4));
    expectCollectives(kUint, arrangement(size, true), collectives);
  }
}

TEST(IntelSubGroups, ShuffleAcrossTwoValues) {
  for (size_t size : {8, 16, 32}) {
    const auto joined = [=](const Team& team, size_t index) {
      return *team.at(index % size) + (index < size ? 0 : 1000);
    };
    expectCollectives(
        kUint, {{2 * size}, size},
        {
            {"intel_sub_group_shuffle((uint4)(x), id / 2).z", [](const Team& team) { return team.at(team.self / 2); }},
            {"intel_sub_group_shuffle_xor(x, 3)", [](const Team& team) { return team.at(team.self ^ 3); }},
            {"intel_sub_group_shuffle_down(x, x + 1000, id)",
             [=](const Team& team) { return kUint.wrap(Integer(joined(team, 2 * team.self))); }},
            {"intel_sub_group_shuffle_up(x, x + 1000, 5)",
             [=](const Team& team) { return kUint.wrap(Integer(joined(team, size + team.self - 5))); }},
        });
  }
}

TEST(IntelSubGroups, BlocksHaveARowForEachComponent) {
  const std::string source = R"(
    __attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uint* out, global const uint* in) {
      const uint first = get_sub_group_id() * 8 * 16;
      const uint8 rows = intel_sub_group_block_read8(in + first);
      intel_sub_group_block_write8(out + first, rows.s76543210 + 1000 * get_sub_group_local_id());
    })";
  std::vector<cl_uint> values(256), expected(256);
  for (cl_uint i = 0; i < values.size(); ++i) {
    values[i] = i;
    expected[i] = (i ^ 7 * 16) + 1000 * (i % 16);
  }
  for (const std::string& executor : kExecutors) {
    const Buffer<cl_uint> out(values.size(), Guard::After), in(values, Guard::After);
    Program(source, executor).kernel().run({.global = 32, .local = 32}, out, in);
    EXPECT_EQ(out.read(), expected) << executor;
  }
}

TEST(SubGroupQueries, DescribeAPartialSubGroup) {
  for (size_t size : {8, 16, 32}) {
    const size_t count = (arrangement(size, false).local.product() + size - 1) / size;
    expectCollectives(
        kUint, arrangement(size, false),
        {
            {"id", [](const Team& team) { return team.self; }},
            {"get_sub_group_size()", [](const Team& team) { return team.values.size(); }},
            {"get_max_sub_group_size()", [=](const Team&) { return size; }},
            {"get_num_sub_groups()", [=](const Team&) { return count; }},
            {"get_enqueued_num_sub_groups()", [=](const Team&) { return count; }},
            {"get_local_linear_id() - get_sub_group_id() * get_max_sub_group_size()",
             [](const Team& team) { return team.self; }},
            {"sub_group_any(x == 0)", [](const Team& team) { return std::ranges::count(team.values, 0) > 0; }},
            {"sub_group_all(x)", [](const Team& team) { return std::ranges::count(team.values, 0) == 0; }},
            {"(out[count * 8 + i] = x, sub_group_barrier(CLK_GLOBAL_MEM_FENCE), x)", &Team::own},
            {"out[count * 8 + i - id]", [](const Team& team) { return team.at(0); }},
        });
  }
}

}  // namespace
}  // namespace plumbcl::test
