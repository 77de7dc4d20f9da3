#include "tests/builtins/collective.h"

#include <algorithm>
#include <random>

namespace plumbcl::test {
namespace {

constexpr size_t kGroups = 3;

// Zero is rare, so that products are not all zero, and some teams have one value throughout.
Column smallValues(const Scalar& type, size_t count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  Column values(count);
  for (size_t i = 0; i < count; ++i) {
    constexpr Number kChoices[] = {1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, 2, -2, 0};
    const Number value = i < 16 ? 1 : kChoices[random() % std::size(kChoices)];
    values[i] = type.isFloat() ? type.encode(value) : type.encode(value * Number(i < 16 ? 1 : 1 + random() % 50));
  }
  return values;
}

std::string kernelSource(const Arrangement& arrangement, const std::vector<Collective>& collectives) {
  std::string source;
  if (arrangement.sub_group_size != 0) {
    source = "__attribute__((intel_reqd_sub_group_size(" + std::to_string(arrangement.sub_group_size) + ")))";
  }
  source += R"(
    kernel void k(global T* out, global const T* in, global const uchar* active, uint count) {
      const uint i = get_group_id(0) * (count / get_num_groups(0)) + get_local_linear_id();
      const T x = in[i];
      const uint id = )";
  source += arrangement.sub_group_size != 0 ? "get_sub_group_local_id();\n" : "get_local_linear_id();\n";
  source += arrangement.divergent ? "if (active[i]) {\n" : "{\n";
  for (size_t c = 0; c < collectives.size(); ++c) {
    source += "out[count * " + std::to_string(c) + " + i] = " + collectives[c].text + ";\n";
  }
  return source + "}}";
}

// The team of each work-item.
std::vector<Team> teamsOf(const Scalar& type, const Arrangement& arrangement, const Column& values,
                          const std::vector<uint8_t>& active) {
  const size_t group_size = arrangement.local.product();
  const size_t team_size = arrangement.sub_group_size != 0 ? arrangement.sub_group_size : group_size;
  std::vector<Team> teams;
  for (size_t i = 0; i < values.size(); ++i) {
    Team team{.self = i % group_size % team_size};
    const size_t first = i - team.self, group_end = (i / group_size + 1) * group_size;
    for (size_t member = first; member < std::min(first + team_size, group_end); ++member) {
      team.values.push_back(active[member] != 0 ? std::optional(type.decode(values[member])) : std::nullopt);
    }
    teams.push_back(team);
  }
  return teams;
}

}  // namespace

Number Operation::over(const Team& team, size_t first, size_t end) const {
  Number total = identity;
  for (size_t member = first; member < end; ++member) {
    if (const std::optional<Number> value = team.at(member)) total = combine(total, *value);
  }
  return total;
}

std::vector<Operation> operationsOn(const Scalar& type, bool extended) {
  const auto arithmetic = [=](auto operation) {
    return [=](Number a, Number b) {
      using Unsigned = unsigned __int128;
      return type.isFloat() ? operation(a, b)
                            : type.wrap(Integer(operation(Unsigned(Integer(a)), Unsigned(Integer(b)))));
    };
  };
  const auto bitwise = [](auto operation) {
    return [=](Number a, Number b) { return Number(operation(Integer(a), Integer(b))); };
  };
  std::vector<Operation> operations = {{"add", 0, arithmetic(std::plus())},
                                       {"min", type.highest(), [](Number a, Number b) { return std::min(a, b); }},
                                       {"max", type.lowest(), [](Number a, Number b) { return std::max(a, b); }}};
  if (extended) operations.push_back({"mul", 1, arithmetic(std::multiplies())});
  if (extended && !type.isFloat()) {
    operations.insert(operations.end(), {{"and", type.wrap(-1), bitwise(std::bit_and())},
                                         {"or", 0, bitwise(std::bit_or())},
                                         {"xor", 0, bitwise(std::bit_xor())}});
  }
  return operations;
}

std::vector<Collective> reductionsAndScans(const std::string& prefix, const std::vector<Operation>& operations) {
  std::vector<Collective> collectives;
  for (const Operation& operation : operations) {
    const auto call = [&](const char* kind) { return prefix + kind + operation.name + "(x)"; };
    collectives.insert(
        collectives.end(),
        {
            {call("reduce_"), [=](const Team& team) { return operation.over(team, 0, team.values.size()); }},
            {call("scan_inclusive_"), [=](const Team& team) { return operation.over(team, 0, team.self + 1); }},
            {call("scan_exclusive_"), [=](const Team& team) { return operation.over(team, 0, team.self); }},
        });
  }
  return collectives;
}

void expectCollectives(const Scalar& type, const Arrangement& arrangement, const std::vector<Collective>& collectives) {
  Shape shape{.global = arrangement.local, .local = arrangement.local};
  shape.global[0] *= kGroups;
  const size_t count = shape.global.product();
  const Column values = smallValues(type, count);
  std::vector<uint8_t> active(count, 1);
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  if (arrangement.divergent) std::ranges::generate(active, [&] { return random() % 3 != 0; });
  const std::vector<Team> teams = teamsOf(type, arrangement, values, active);

  for (const std::string& executor : kExecutors) {
    const Buffer<uint8_t> out(collectives.size() * count * type.bytes()), in(type.pack(values)), reaches(active);
    buildFor(type, kernelSource(arrangement, collectives), arrangement.options + executor)
        .kernel()
        .run(shape, out, in, reaches, static_cast<cl_uint>(count));
    const Column results = type.read(out);
    for (size_t c = 0; c < collectives.size(); ++c) {
      for (size_t i = 0; i < count; ++i) {
        const std::optional<Number> expected = active[i] != 0 ? collectives[c].model(teams[i]) : 0;
        const Number actual = type.decode(results[c * count + i]);
        if (!expected || actual == *expected) continue;
        ADD_FAILURE() << collectives[c].text << " gave work-item " << i << " " << actual << ", not " << *expected
                      << executor;
        break;
      }
    }
  }
}

}  // namespace plumbcl::test
