// Which variants of a kernel run, on which ranges and with which arguments.
#include <climits>

#include "tests/differential/generator/random.h"
#include "tests/differential/generator/text.h"
#include "tests/differential/trial.h"

namespace plumbcl::differential {
namespace {

using test::Sizes;

Sizes chooseLocalSize(int dimensions, Random& random) {
  static const std::vector<Sizes> kByDimensions[] = {
      {1, 2, 7, 8, 9, 16, 20, 31, 32, 33, 64, 100, 128},
      {{16, 4}, {1, 9}, {8, 8}, {4, 4}, {2, 16}, {7, 3}, {33, 2}, {32, 4}},
      {{3, 5, 2}, {4, 4, 4}, {8, 2, 2}, {1, 1, 7}, {9, 1, 3}, {16, 2, 3}}};
  return random.pick(kByDimensions[random.percent(75) ? dimensions - 1 : random.below(dimensions)]);
}

test::Shape chooseShape(const GeneratedKernel& kernel, const Sizes& local, Random& random) {
  test::Shape shape{.global = local, .local = local};
  size_t room = kMaxItems / local.product();
  const bool has_offset = kernel.allows_offset && random.percent(60);
  const bool is_ragged = kernel.allows_non_uniform_groups && random.percent(50);
  for (size_t& size : shape.global) {
    const size_t groups = std::min<size_t>(room, random.pick({1, 2, 3, 3, 4, 5, 9, 19}));
    room /= groups;
    size = size * groups - (is_ragged ? random.below(size) : 0);
    // The last two make ids cross 2^31 and 2^32.
    if (has_offset) shape.offset.push_back(random.pick<size_t>({0, 1, 3, 64, 1000, 0x7ffffff5, 0xfffffffd}));
  }
  return shape;
}

Trial chooseTrial(const GeneratedKernel& kernel, const std::string& tuning, const Sizes& local, Random& random) {
  Trial trial{.tuning = tuning, .shape = chooseShape(kernel, local, random)};
  const int items = static_cast<int>(trial.shape.global.product());
  trial.bound = random.pick({items, std::max(items - random.between(1, 9), 1), random.between(1, items)});
  trial.small = random.between(1, kMaxSmall);
  trial.huge = random.pick({INT_MAX, INT_MAX, -1, SHRT_MAX, USHRT_MAX}) - random.below(20);
  trial.alias = random.percent(35);
  trial.data_seed = random.bits();
  return trial;
}

std::string anyWidth(Random& random) {
  return random.percent(40) ? "" : test::atWidth(random.pick({1, 2, 4, 8, 16, 32}));
}

std::string someSwitchedOff(Random& random) {
  std::string names = random.pick(kTransformations);
  for (const std::string& name : kTransformations) {
    if (name != "vectorize" && random.percent(25)) names += "," + name;
  }
  return test::without(names);
}

std::string spell(const Sizes& sizes) {
  std::string text;
  for (const size_t size : sizes) text += " " + std::to_string(size);
  return text;
}

}  // namespace

std::vector<Trial> planTrials(const GeneratedKernel& kernel, uint64_t seed) {
  Random random(~seed);
  std::vector<std::string> tunings = {"", test::kCheckShapes + anyWidth(random), test::kMimicAvx512 + anyWidth(random),
                                      someSwitchedOff(random), " -plumbcl-specialise"};
  for (const unsigned width : {1, 4, 8, 16, 32}) tunings.push_back(test::atWidth(width));

  // Compiling costs far more than running, so each variant gets several launches.
  std::vector<Trial> trials;
  for (const std::string& tuning : tunings) {
    const Sizes local = chooseLocalSize(kernel.dimensions, random);
    trials.push_back(chooseTrial(kernel, tuning, local, random));
    Trial again = chooseTrial(kernel, tuning, local, random);
    again.alias = trials.back().alias;
    again.shape = trials.back().shape;
    again.bound = random.between(1, static_cast<int>(again.shape.global.product()));
    if (tuning.find("specialise") == std::string::npos) trials.push_back(again);
  }
  const std::string generic = test::kGeneric + anyWidth(random);
  for (int count = 0; count < 6; ++count) {
    trials.push_back(chooseTrial(kernel, generic, chooseLocalSize(kernel.dimensions, random), random));
  }
  return trials;
}

std::string describe(const GeneratedKernel& kernel, const Trial& trial) {
  std::string text = fill("// options: $0$1\n// global:$2\n// local:$3\n",
                          {kernel.options, trial.tuning, spell(trial.shape.global), spell(trial.shape.local)});
  if (!trial.shape.offset.empty()) text += "// offset:" + spell(trial.shape.offset) + "\n";
  text += fill("// n = $0, small = $1, huge = $2; buffers hold $3 random elements\n",
               {trial.bound, trial.small, trial.huge, kBufferElements});
  for (const Argument& argument : kernel.arguments) {
    if (!trial.alias || !argument.twin) continue;
    text += fill("// $0 and $1 are one buffer\n", {kernel.arguments[*argument.twin].name, argument.name});
  }
  return text;
}

}  // namespace plumbcl::differential
