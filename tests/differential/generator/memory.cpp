// The kernel's arguments and shared arrays, and who owns which part of them.
#include <algorithm>

#include "tests/differential/generator/generator.h"

namespace plumbcl::differential {
namespace {

using Kind = Argument::Kind;

// One-to-one maps from a work-item to its slots. $0 is the number of slots each, and $1 the number of elements.
constexpr Rule kLayouts[] = {
    {6, "gid * $0 + $[$0]"},
    {3, "$[$0] * total + gid"},
    {4, "$[$0] * total + turned"},
    {3, "$1 - (total - gid) * $0 + $[$0]"},
    {2, "$1 - 1 - gid * $0 - $[$0]"},
    {1, "gid * max(small, $0) + $[$0]"},
    {1, "gid * 521 % total * $0 + $[$0]"},
    {1, "(gid ^ 1) * $0 + $[$0]"},
    {1, "(gid + n) % total + $[$0] * total"},
    {1, "(ushort)(gid + huge) % 512 * $0 + $[$0]"},
};

// Reads whose index is out of bounds in the lanes that do not make them. $0 is the buffer, and $1 its size.
constexpr Rule kGuardedReads[] = {
    {2, "($A >= 0 && $A < $1 ? $0[$A] : $l)"},   {2, "((uint)$A < $1 ? $0[(uint)$A] : $l)"},
    {1, "((uint)$I < $1 ? $0[$I] : $l)"},        {2, "(gid < n ? $0[$1 - n + gid] : $l)"},
    {2, "(gid >= $K ? $0[(int)gid - $K] : $l)"}, {1, "(gid < total - 1 ? $0[$1 + 1 - total + gid] : $l)"},
    {1, "(lid > 0 ? $0[(uint)lid - 1] : $l)"},   {1, "(gid < n ? $0[($1 - 1) - (n - 1 - (int)gid) * $k] : $l)"},
    {1, "(gid >= total ? $0[huge] : $l)"},       {1, "$0[gid == n ? 0 : gid]"},
    {1, "$0[gid > $K ? gid - $K : 0]"},          {1, "$0[abs((int)gid - n)]"},
    {1, "$0[gid >= n ? 2 * total - gid : gid]"}, {1, "$0[(int)gid / n + (int)gid % n]"},
};

constexpr size_t bufferBytes(size_t element_bytes) { return element_bytes * kBufferElements; }

}  // namespace

// The fourth lane of a stored 3-vector is undefined, and very long elements only make the buffers slow to fill.
Type Generator::storableType() {
  const Type type = anyType();
  return type.lanes == 3 || type.bytes() > 64 ? type.element() : type;
}

void Generator::addArgument(const std::string& declared_type, const Argument& argument) {
  kernel_.arguments.push_back(argument);
  const std::string parameter = fill("$0 $1, ", {declared_type, argument.name});
  kernel_parameters_ += parameter;
  helper_parameters_ += parameter;
  helper_arguments_ += argument.name + ", ";
}

void Generator::addValues() {
  addArgument("int", {Kind::Bound, "n", kInt, 4});
  addArgument("int", {Kind::Small, "small", kInt, 4});
  addArgument("int", {Kind::Huge, "huge", kInt, 4});
  scope_.places.push_back({.type = kInt, .pattern = "n", .uniform = true, .everywhere = true});
  for (int count = random_.between(1, 3); count > 0; --count) {
    const Type type = anyType();
    const std::string name = fresh("value");
    addArgument(type.name(), {Kind::Value, name, type, static_cast<size_t>(type.bytes())});
    scope_.places.push_back({.type = type, .pattern = name, .uniform = true, .everywhere = true});
  }
  if (random_.percent(25)) {
    const Type type = anyType();
    const std::string name = fresh("table");
    definitions_ += removable(expand(fill("constant $T $0[5] = {$l, $l, $l, $l, $l};\n", {name}), {type}));
    scope_.places.push_back({.type = type, .pattern = name + "[$[5]]", .uniform = true, .everywhere = true});
  }
}

void Generator::addInput() {
  const Type type = random_.percent(80) ? storableType() : anyType();
  const std::string name = fresh("in");
  const std::string space = type.bytes() <= 16 && random_.percent(12) ? "constant" : "global const";
  addArgument(fill("$0 $1*", {space, type.name()}), {Kind::Input, name, type, bufferBytes(type.bytes())});
  strided_buffers_.push_back({.type = type, .pattern = name, .space = space});

  const auto add = [&](Type read_type, const std::string& pattern, const std::string& address_space, bool uniform) {
    scope_.places.push_back(
        {.type = read_type, .pattern = pattern, .space = address_space, .uniform = uniform, .everywhere = true});
  };
  for (int copies = 0; copies < 2; ++copies) add(type, fill("$0[$[$1]]", {name, kBufferElements}), space, true);
  add(type, "(($T)" + fill(choose(kGuardedReads), {name, kBufferElements}) + ")", "", false);
  if (!type.isVector() && random_.percent(40)) {
    const int lanes = random_.pick({2, 3, 4, 4, 8, 16});
    add({type.scalar, lanes},
        random_.percent(50) ? fill("vload$0($[$2], $1)", {lanes, name, kBufferElements / lanes})
                            : fill("vload$0(0, $1 + $[$2])", {lanes, name, kBufferElements - lanes + 1}),
        "", true);
  }
}

std::string Generator::ownedSlot(int slots) { return fill(choose(kLayouts), {slots, kBufferElements}); }

void Generator::addOutput() {
  const Type type = storableType();
  const int slots = random_.pick({1, 1, 1, 2, 3, 4, 8});
  const bool is_strided = random_.percent(25);
  const bool has_vector_store = !is_strided && !type.isVector() && slots > 1 && random_.percent(50);
  const std::string slot = is_strided         ? fill("$[$0] * total + gid", {slots})
                           : has_vector_store ? fill("gid * $0 + $[$0]", {slots})
                                              : ownedSlot(slots);
  const auto add = [&](const char* declared_type, bool writable, std::optional<size_t> twin) {
    const std::string name = fresh("out");
    addArgument(fill(declared_type, {type.name()}), {Kind::Output, name, type, bufferBytes(type.bytes()), twin});
    scope_.places.push_back({.type = type,
                             .pattern = fill("$0[$1]", {name, slot}),
                             .space = writable ? "global" : "global const",
                             .writable = writable,
                             .everywhere = true});
    return name;
  };

  const bool has_twin = random_.percent(30);
  const std::string name = add(!has_twin && random_.percent(20) ? "global $0* restrict" : "global $0*", true, {});
  if (is_strided) strided_buffers_.push_back({.type = type, .pattern = name, .space = "global", .writable = true});
  if (has_vector_store) {
    vector_stores_.push_back(
        {.type = {type.scalar, slots}, .pattern = fill("vstore$0($e, gid, $1);\n", {slots, name})});
  }
  if (has_twin) {
    const bool writable = random_.percent(50);
    add(writable ? "global $0*" : "global const $0*", writable, kernel_.arguments.size() - 1);
  }
}

// Padding is spelt out as fields, since a copy need not preserve the other kind. Returns the definition.
std::string Generator::defineRecord() {
  std::string members;
  int size = 0;
  int alignment = 1;
  const auto pad_to = [&](int multiple) {
    if (const int gap = -size & (multiple - 1)) members += fill("uchar $0[$1]; ", {fresh("pad"), gap});
    size += -size & (multiple - 1);
  };
  const Type usual = storableType();
  for (int count = random_.between(2, 5); count > 0; --count) {
    Type type = random_.percent(50) ? usual : storableType();
    if (type.bytes() > 16) type = type.element();
    const int length = !type.isVector() && random_.percent(25) ? 3 : 1;
    const std::string name = fresh("f");
    pad_to(type.bytes());
    members += fill(length > 1 ? "$0 $1[$2]; " : "$0 $1; ", {type.name(), name, length});
    fields_.push_back({type, length > 1 ? name + "[$[3]]" : name});
    size += type.bytes() * length;
    alignment = std::max(alignment, type.bytes());
  }
  pad_to(alignment);
  record_bytes_ = size;
  return fill("typedef struct { $0} Record;\n", {members});
}

void Generator::addRecordPlaces(const Place& record) {
  scope_.records.push_back(record);
  for (const Field& field : fields_) {
    Place& place = scope_.places.emplace_back(record);
    place.type = field.type;
    place.pattern += "." + field.pattern;
    place.punned = true;
  }
}

void Generator::addRecords() {
  definitions_ += defineRecord();
  if (random_.percent(60)) {
    addArgument("Record", {Kind::Value, "by_value", kUChar, record_bytes_});
    addRecordPlaces({.pattern = "by_value", .uniform = true, .everywhere = true});
  }
  addArgument("global const Record*", {Kind::Input, "records_in", kUChar, bufferBytes(record_bytes_)});
  addRecordPlaces({.pattern = fill("records_in[$[$0]]", {kBufferElements}), .uniform = true, .everywhere = true});
  if (random_.percent(60)) {
    addArgument("global Record*", {Kind::Output, "records_out", kUChar, bufferBytes(record_bytes_)});
    addRecordPlaces({.pattern = "records_out[" + ownedSlot(1) + "]", .writable = true, .everywhere = true});
  }
}

// A tile is a local array, a local argument or the group's part of a buffer. Each work-item fills its own slot.
std::string Generator::declareTile() {
  const Type type = storableType();
  const std::string name = fresh("tile");
  const std::string memory = name + "_memory";
  constexpr int kElements = 2 * kMaxGroupItems + 1;
  std::string space = "local";
  std::string declaration;
  if (random_.percent(55)) {
    declaration = fill("local $T $0[$1];\n", {name, kElements});
  } else if (random_.percent(55)) {
    addArgument(fill("local $0*", {type.name()}), {Kind::Local, memory, type, size_t{kElements} * type.bytes()});
    declaration = fill("local $T* $0 = $1;\n", {name, memory});
  } else {
    space = "global";
    addArgument(fill("global $0*", {type.name()}), {Kind::Output, memory, type, bufferBytes(type.bytes())});
    declaration = fill("global $T* $0 = $1 + group * (2 * $2 + 1);\n", {name, memory, enqueuedGroupItems()});
  }
  helper_parameters_ += fill("$0 $1* $2, ", {space, type.name(), name});
  helper_arguments_ += name + ", ";

  const std::string slot = name + random_.pick({"[$0]", "[$0]", "[$0]", "[$0 + 1]", "[2 * $0]", "[lsize - 1 - $0]"});
  const std::string own = fill(slot, {"lid"});
  declaration = expand(declaration + own + " = $e;\n", anyWant(type, false));
  scope_.places.push_back({.type = type,
                           .pattern = own,
                           .space = space,
                           .writable = true,
                           .everywhere = true,
                           .tile = static_cast<int>(tiles_.size())});
  tiles_.push_back({type, slot});
  return removable(declaration);
}

// Local counters, which only atomics touch until the kernel's last barrier.
std::string Generator::declareBins() {
  helper_parameters_ += "local uint* bins, ";
  helper_arguments_ += "bins, ";
  return removable(fill("local uint bins[$0];\nfor (int i = lid; i < $0; i += lsize) bins[i] = i * 0x01010101;\n$1",
                        {kCounters, barrier()}));
}

}  // namespace plumbcl::differential
