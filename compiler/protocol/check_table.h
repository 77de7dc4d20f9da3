// What the runtime must know about the debug device's code: the places that it checks, and the objects that it
// accesses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbcl::protocol {

struct CodePlace {
  std::string file;
  std::string function;
  // 0 when unknown.
  uint32_t line = 0;
  uint32_t column = 0;
};

enum class SiteKind : uint8_t {
  Read,
  Write,
  AtomicRead,
  // A store or an exchange.
  AtomicWrite,
  AtomicUpdate,
  // Where a value must be defined.
  Branch,
  Address,
  Print,
  Member,
  Packet,
  // A built-in that synchronises.
  Builtin,
  // Faults in arithmetic.
  Add,
  Subtract,
  Multiply,
  DivideOverflow,
  DivideByZero,
  ConvertToSigned,
  ConvertToUnsigned,
  // An index past a vector's components, and past the work-items of a broadcast.
  Component,
  Broadcast,
};

struct CheckSite {
  SiteKind kind = SiteKind::Read;
  // The place itself, and then its callers. Empty without line tables.
  std::vector<CodePlace> chain;
  // The built-in that it is part of, if any.
  std::string builtin;
  // Of the numbers that it writes, as OpenCL C names the signed type. Empty for a copy.
  std::string written_type;
  // Of the access, when that is constant, or of the integer type.
  uint32_t bytes = 0;
  uint32_t alignment = 1;
  // A write of a value, rather than part of the copy of a struct, which may have padding and unused members.
  bool is_output = false;
  // Part of an asynchronous copy.
  bool is_async = false;
  // Of an atomic operation or a fence.
  bool acquires = false;
  bool releases = false;
  bool reaches_other_groups = true;
  // An atomic function of OpenCL C 1.x.
  bool is_legacy = false;
};

enum class ObjectKind : uint8_t {
  // kPlumbNullObject, kPlumbSystemObject and kPlumbRefusedObject.
  Unknown,
  Argument,
  Private,
  // A private variable of a function that has returned.
  Expired,
  Local,
  // The built-ins' own local memory.
  Collective,
  Constant,
  Global,
};

// How a kernel's code may access an object.
struct Usage {
  // By plain accesses.
  bool reads = false;
  bool writes = false;
  // By atomic operations, and by ones whose scope is no more than the group.
  bool updates = false;
  bool updates_within_group = false;
  // It may store uninitialised bytes there without a finding.
  bool copies = false;
  // Its address may be stored, or made an integer.
  bool escapes = false;
  // Divides the offset and size of every aligned access.
  uint32_t granule = 16;

  void include(const Usage& other) {
    reads |= other.reads;
    writes |= other.writes;
    updates |= other.updates;
    updates_within_group |= other.updates_within_group;
    copies |= other.copies;
    escapes |= other.escapes;
    granule = std::min(granule, other.granule);
  }
};

struct CheckedObject {
  ObjectKind kind = ObjectKind::Unknown;
  uint32_t argument = 0;
  // These three are of a variable. A private one has a name only with -g.
  uint64_t bytes = 0;
  std::string name;
  CodePlace declared;
  // That of kPlumbSystemObject applies to every object: it is of the pointers that are loaded from memory.
  Usage usage;
};

struct CheckTable {
  std::vector<CheckSite> sites;
  std::vector<CheckedObject> objects;
  bool has_barriers = false;
  bool has_sub_group_operations = false;
};

std::string encode(const CheckTable& table);
std::optional<CheckTable> decodeCheckTable(std::string_view bytes);

}  // namespace plumbcl::protocol
