#include "runtime/checker/kernel/wording.h"

#include <cctype>
#include <cinttypes>
#include <cstdio>

#include "runtime/checker/allocations.h"
#include "runtime/checker/source_text.h"
#include "runtime/image.h"

namespace plumbcl::runtime {
namespace {

using protocol::ObjectKind;
using protocol::SiteKind;
using std::to_string;

SourceLocation locationOf(const protocol::CodePlace& place) {
  return {place.file, place.line, place.column, place.function};
}

std::string countOf(uint64_t count, const std::string& thing) {
  return to_string(count) + ' ' + thing + (count == 1 ? "" : "s");
}

template <typename Number>
std::string printed(const char* format, Number number) {
  char text[32];
  std::snprintf(text, sizeof text, format, number);
  return text;
}

// "0-3, 8, 10-15", cut short if it is long.
std::string listLanes(std::span<const uint32_t> lanes) {
  constexpr size_t kLongest = 40;
  std::string text;
  for (size_t first = 0, last = 0; first < lanes.size(); first = ++last) {
    if (text.size() > kLongest) return text + ", ...";
    while (last + 1 < lanes.size() && lanes[last + 1] == lanes[last] + 1) ++last;
    text += (first == 0 ? "" : ", ") + to_string(lanes[first]) + (last == first ? "" : '-' + to_string(lanes[last]));
  }
  return text;
}

std::string integerType(uint32_t bytes, bool is_signed) {
  return std::string(is_signed ? "" : "u") + (bytes == 1 ? "char" : bytes == 2 ? "short" : bytes == 4 ? "int" : "long");
}

bool isAtomic(const protocol::CheckSite& site) { return site.kind != SiteKind::Read && site.kind != SiteKind::Write; }

}  // namespace

CallChain chainOf(const protocol::CheckSite& site) {
  CallChain chain;
  for (const protocol::CodePlace& place : site.chain) chain.push_back(locationOf(place));
  return chain;
}

Finding Wording::start(FindingKind kind, uint32_t site, const WorkItemIds& who) const {
  return {.kind = kind,
          .kernel = execution_.kernel.name,
          .where = chainOf(table_.sites[site]),
          .work_item = who,
          .program = execution_.code.program.get()};
}

// Without -g a private variable's name is only in the source, where it is declared.
std::string Wording::nameOf(const CheckedMemory& memory) const {
  if (memory.about == nullptr) return "";
  const protocol::CheckedObject& object = *memory.about;
  if (object.kind == ObjectKind::Argument) return execution_.kernel.arguments[object.argument].name;
  if (!object.name.empty() || object.declared.column == 0) return object.name;
  const std::string line = sourceLine(locationOf(object.declared), execution_.code.program.get());
  const auto isLetter = [&](size_t at) {
    return at < line.size() && (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_');
  };
  const size_t first = object.declared.column - 1;
  size_t end = first;
  while (isLetter(end)) ++end;
  // Otherwise it is declared by a macro.
  return end > first && line[end] != '(' ? line.substr(first, end - first) : "";
}

std::string Wording::describe(const CheckedMemory& memory) const {
  if (memory.about == nullptr) {
    return memory.allocation != nullptr && !memory.allocation->isSvm() ? "a buffer" : "an SVM allocation";
  }
  const std::string name = nameOf(memory);
  const auto variable = [&](const std::string& space) {
    if (!name.empty()) return space + " variable '" + name + "'";
    const std::string& function = memory.about->declared.function;
    return "a " + space + " variable" + (function.empty() ? "" : " of " + function + "()");
  };
  switch (memory.about->kind) {
    case ObjectKind::Argument: {
      const std::string argument =
          name.empty() ? "argument " + to_string(memory.about->argument) : "argument '" + name + "'";
      if (memory.space == Space::Local) return "local " + argument;
      return memory.allocation != nullptr && memory.allocation->isSvm() ? argument + " (an SVM allocation)" : argument;
    }
    case ObjectKind::Private:
    case ObjectKind::Expired: return variable("private");
    case ObjectKind::Local: return variable("local");
    case ObjectKind::Constant: return name.empty() ? "a literal" : variable("constant");
    case ObjectKind::Global: return variable("global");
    case ObjectKind::Collective:
    case ObjectKind::Unknown: break;
  }
  return "memory";
}

std::string Wording::describeAccess(uint32_t number) const {
  const protocol::CheckSite& site = table_.sites[number];
  if (site.kind == SiteKind::AtomicRead && site.builtin.empty()) return "read";
  if (isAtomic(site)) return site.builtin.empty() ? "atomic operation" : site.builtin;
  return site.kind == SiteKind::Read ? "read" : "write";
}

void Wording::noteDeclaration(const CheckedMemory& memory, Finding& finding) const {
  if (memory.about == nullptr || memory.about->declared.line == 0) return;
  finding.notes.push_back({describe(memory) + " is declared here", {locationOf(memory.about->declared)}});
}

Finding Wording::about(FindingKind kind, const Attempt& attempt) const {
  const CheckedMemory memory = objects_.at(attempt.object);
  const protocol::CheckSite& site = table_.sites[attempt.site];
  Finding finding = start(kind, attempt.site, attempt.who);
  finding.argument = nameOf(memory);
  finding.offset = static_cast<int64_t>(attempt.offset);
  finding.size = attempt.bytes;
  if (memory.space <= Space::Global) finding.object_size = memory.size;
  finding.message = describeAccess(attempt.site) + " of " + countOf(attempt.bytes, "byte");
  if (!isAtomic(site) && !site.builtin.empty()) finding.message += " by " + site.builtin;
  if (memory.space == Space::System || memory.space == Space::Nowhere) {
    finding.message += " at address " + printed("0x%" PRIx64, attempt.offset);
  } else {
    finding.message += " at offset " + to_string(*finding.offset) + " of " + describe(memory);
  }
  return finding;
}

Finding Wording::stray(const Attempt& attempt) const {
  const CheckedMemory memory = objects_.at(attempt.object);
  Finding finding = about(memory.space == Space::Freed ? FindingKind::UseAfterFree : FindingKind::OutOfBounds, attempt);
  if (memory.space <= Space::Global) {
    finding.message += ", which has " + countOf(memory.size, "byte");
    noteDeclaration(memory, finding);
  } else if (memory.space == Space::Freed) {
    finding.message += ", which has been freed";
    if (const std::optional<FreedAllocation> freed = findFreed(memory.start)) {
      finding.object_size = freed->bytes.size();
      finding.notes = freed->notes();
    }
  } else if (memory.about->kind == ObjectKind::Argument) {
    const bool is_null = execution_.arguments[memory.about->argument].word == 0;
    finding.message += ", through " + describe(memory) + (is_null ? ", which is null" : ", where there is no memory");
  } else {
    finding.message += attempt.offset < 4096 ? ", through a null pointer" : ", where there is no memory";
  }
  return finding;
}

Finding Wording::outsideArray(const Attempt& attempt, int64_t index, uint64_t length) const {
  Finding finding = about(FindingKind::OutOfBounds, attempt);
  finding.message += ", by index " + to_string(index) + " of an inner array that has " + countOf(length, "element");
  noteDeclaration(objects_.at(attempt.object), finding);
  return finding;
}

Finding Wording::misaligned(const Attempt& attempt) const {
  Finding finding = about(FindingKind::Misaligned, attempt);
  finding.message += ", but its type must be aligned to " + to_string(table_.sites[attempt.site].alignment);
  return finding;
}

Finding Wording::readOnly(const Attempt& attempt) const {
  Finding finding = about(FindingKind::ReadOnly, attempt);
  const protocol::CheckedObject* object = objects_.at(attempt.object).about;
  const bool is_constant =
      object != nullptr && (object->kind != ObjectKind::Argument ||
                            execution_.kernel.arguments[object->argument].kind == protocol::ArgumentKind::Constant);
  finding.message += is_constant ? ", which is constant memory" : ", which was created with CL_MEM_READ_ONLY";
  return finding;
}

Finding Wording::outsideImage(const Attempt& attempt, std::array<int, 3> pixel) const {
  const CheckedMemory memory = objects_.at(attempt.object);
  const ImageShape& shape = memory.image->shape();
  std::string at = to_string(pixel[0]);
  std::string size = to_string(shape.size[0]);
  for (size_t axis = 1; axis < (shape.hasPlanes() ? 3U : shape.hasRows() || shape.hasSlices() ? 2U : 1U); ++axis) {
    at += ", " + to_string(pixel[axis]);
    size += " x " + to_string(shape.size[axis]);
  }
  Finding finding = start(FindingKind::OutOfBounds, attempt.site, attempt.who);
  finding.argument = nameOf(memory);
  finding.message = table_.sites[attempt.site].builtin + " at (" + at + ") of " + describe(memory) + ", which has " +
                    size + " pixels";
  return finding;
}

Finding Wording::race(Attempt now, Attempt earlier, bool same_value) const {
  // Which of the two ran first is chance, so the report is about the one that comes later in the code.
  if (earlier.site > now.site) {
    std::swap(now.site, earlier.site);
    std::swap(now.who, earlier.who);
  }
  const protocol::CheckSite& other = table_.sites[earlier.site];
  const bool in_one_group = now.who.group == earlier.who.group;
  Finding finding = about(same_value ? FindingKind::SameValueRace : FindingKind::Race, now);
  const std::string access = describeAccess(earlier.site);
  finding.message += " races with " + std::string(isAtomic(other) && access != "read" ? "an " : "a ") + access;
  if (same_value) finding.message += " of the same value";
  if (!other.chain.empty()) finding.message += " at line " + to_string(other.chain.front().line);
  finding.message += !in_one_group    ? " in another group"
                     : other.is_async ? " by " + other.builtin
                                      : " by another work-item of the group";
  finding.notes.push_back(
      {"the other " + access + " is here", chainOf(other), other.is_async ? std::nullopt : std::optional(earlier.who)});
  if (table_.sites[now.site].is_async) finding.work_item.reset();
  return finding;
}

Finding Wording::unawaitedCopy(uint32_t site, const WorkItemIds& who) const {
  Finding finding = start(FindingKind::Race, site, who);
  finding.message = "the group ends without waiting for this " + table_.sites[site].builtin;
  return finding;
}

Finding Wording::divergence(uint64_t group, std::span<const Party> parties, const char* whole) const {
  const auto first = [&](const Party& party) { return idsOf(execution_.launch, group, party.lanes.front()); };
  const auto who = [](const Party& party) {
    return countOf(party.lanes.size(), "work-item") + " (local linear id " + listLanes(party.lanes) + ")";
  };
  size_t all = 0;
  for (const Party& party : parties) all += party.lanes.size();
  const Party& arrived = parties.front();
  Finding finding = start(FindingKind::BarrierDivergence, *arrived.site, first(arrived));
  finding.message = table_.sites[*arrived.site].builtin + " is reached by only " + who(arrived) + " of the " +
                    to_string(all) + " in the " + whole;
  for (const Party& party : parties.subspan(1)) {
    if (party.site == arrived.site) {
      finding.notes.push_back({who(party) + " reached it in another iteration of a loop", {}, first(party)});
    } else if (party.site) {
      const protocol::CheckSite& site = table_.sites[*party.site];
      finding.notes.push_back({who(party) + " reached this " + site.builtin + " instead", chainOf(site), first(party)});
    } else {
      finding.notes.push_back({who(party) + " did not reach it", {}, first(party)});
    }
  }
  return finding;
}

Finding Wording::differentCopy(uint32_t site, const WorkItemIds& who) const {
  Finding finding = start(FindingKind::BarrierDivergence, site, who);
  finding.message = table_.sites[site].builtin + " must be reached by the whole group with the same arguments";
  return finding;
}

Finding Wording::uninitialised(const Attempt& attempt, uint64_t origin) const {
  const CheckedMemory source = objects_.at(static_cast<uint32_t>(origin));
  const bool has_expired = source.about != nullptr && source.about->kind == ObjectKind::Expired;
  const protocol::CheckSite& site = table_.sites[attempt.site];
  Finding finding =
      start(has_expired ? FindingKind::UseAfterFree : FindingKind::Uninitialized, attempt.site, attempt.who);
  finding.argument = nameOf(source);
  const std::string value = has_expired ? "a value read from " + describe(source) + " after its function returned"
                                        : "an uninitialised value from " + describe(source);
  if (site.kind == SiteKind::Branch) {
    finding.message = "a branch depends on " + value;
  } else if (site.kind == SiteKind::Address) {
    finding.message = "an address depends on " + value;
  } else if (site.kind == SiteKind::Print) {
    finding.message = "printf is given " + value;
  } else if (site.kind == SiteKind::Member) {
    finding.message = value + " is written to global memory, as a member of a struct";
  } else if (site.kind == SiteKind::Packet) {
    finding.message = value + " is written to a pipe";
  } else if (origin == attempt.object && isAtomic(site)) {
    finding.message = describeAccess(attempt.site) + " updates uninitialised memory at offset " +
                      to_string(attempt.offset) + " of " + describe(source);
  } else {
    finding.message = value + " is written to " + describe(objects_.at(attempt.object));
  }
  if (const uint64_t reader = origin >> 32; reader != 0) {
    finding.notes.push_back({"it was read here", chainOf(table_.sites[reader - 1])});
  }
  noteDeclaration(source, finding);
  return finding;
}

FindingKind Wording::kindOfFault(SiteKind kind) {
  switch (kind) {
    case SiteKind::DivideByZero: return FindingKind::DivisionByZero;
    case SiteKind::ConvertToSigned:
    case SiteKind::ConvertToUnsigned: return FindingKind::InvalidConversion;
    case SiteKind::Component:
    case SiteKind::Broadcast: return FindingKind::OutOfBounds;
    default: return FindingKind::SignedOverflow;
  }
}

Finding Wording::fault(uint32_t number, const WorkItemIds& who, uint64_t left, uint64_t right) const {
  const protocol::CheckSite& site = table_.sites[number];
  Finding finding = start(kindOfFault(site.kind), number, who);
  const std::string first = to_string(static_cast<int64_t>(left));
  const std::string second = to_string(static_cast<int64_t>(right));
  const std::string misfit = " does not fit in " + integerType(site.bytes, site.kind != SiteKind::ConvertToUnsigned);
  switch (site.kind) {
    case SiteKind::Add: finding.message = first + " + " + second + misfit; break;
    case SiteKind::Subtract: finding.message = first + " - " + second + misfit; break;
    case SiteKind::Multiply: finding.message = first + " * " + second + misfit; break;
    case SiteKind::DivideOverflow: finding.message = first + " / " + second + misfit; break;
    case SiteKind::DivideByZero: finding.message = "integer division by zero"; break;
    case SiteKind::Component:
      finding.message = "index " + first + " is outside a vector of " + countOf(right, "component");
      break;
    case SiteKind::Broadcast:
      finding.message = "a broadcast is from local id " + first + ", but there are only " + countOf(right, "work-item");
      break;
    default: finding.message = printed("%.9g", std::bit_cast<double>(left)) + misfit;
  }
  return finding;
}

}  // namespace plumbcl::runtime
