#include "tools/capture/layer/footprint.h"

#include <algorithm>
#include <cstring>

namespace plumbcl::capture {
namespace {

bool overlap(ByteRange a, ByteRange b) { return a.offset < b.end() && b.offset < a.end(); }

[[noreturn]] void refuse(size_t argument, const std::string& why) {
  throw Uncheckable("argument " + std::to_string(argument) + " " + why);
}

// From the start of the first to the end of the last. Empty if there are none.
ByteRange spanOfAllocations() {
  const auto known = objects();
  if (known->allocations.empty()) return {};
  const uintptr_t first = known->allocations.begin()->first;
  return {first, known->allocations.rbegin()->second->range.end() - first};
}

}  // namespace

Footprint::Footprint(const KernelObject& kernel, Launch& launch) : launch_(launch) {
  for (size_t i = 0; i < kernel.settings.size(); ++i) {
    const std::optional<Setting>& setting = kernel.settings[i];
    if (!setting) refuse(i, "was set by a call that the layer does not know");
    const std::lock_guard lock(objects_mutex);
    if (setting->object && !setting->object->obstacle.empty()) refuse(i, setting->object->obstacle);
    launch.arguments.push_back(setting->argument);
  }
  addObjects(kernel);
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    Argument& argument = launch.arguments[i];
    followPointersIn(argument.bytes);
    if (argument.kind != Argument::Kind::kPointer) continue;
    const std::optional<uint32_t> index = addAllocationAt(kernel.settings[i]->pointer);
    if (!index) refuse(i, "points into ordinary host memory, whose extent is unknown");
    argument.memory = *index;
    argument.offset = kernel.settings[i]->pointer - launch.memories[*index].address;
  }
  for (const auto& [name, pointers] : kernel.declared_pointers) {
    for (const uintptr_t pointer : pointers) addAllocationAt(pointer);
  }
}

// Objects that overlap, directly or through others, become one memory. Memories are in the order of the arguments, so
// that equal launches are stored alike.
void Footprint::addObjects(const KernelObject& kernel) {
  std::vector<size_t> left;
  for (size_t i = 0; i < kernel.settings.size(); ++i) {
    if (kernel.settings[i]->object) left.push_back(i);
  }
  const auto object = [&](size_t argument) { return kernel.settings[argument]->object.get(); };
  while (!left.empty()) {
    const MemoryObject& first = *object(left.front());
    ByteRange range = first.range;
    std::vector<size_t> group;
    std::vector<const MemoryObject*> overlapping;
    const auto joins = [&](size_t i) {
      return object(i) == &first || (object(i)->storage == first.storage && overlap(object(i)->range, range));
    };
    for (auto found = left.begin(); found != left.end(); found = std::ranges::find_if(left, joins)) {
      const MemoryObject& other = *object(*found);
      if (&other != &first && (other.image || first.image)) refuse(*found, "shares its bytes with an image");
      const uint64_t start = std::min(range.offset, other.range.offset);
      range = {start, std::max(range.end(), other.range.end()) - start};
      group.push_back(*found);
      overlapping.push_back(&other);
      left.erase(found);
    }
    addObject(overlapping, range);
    for (const size_t i : group) {
      Argument& argument = launch_.arguments[i];
      argument.memory = sources_.size() - 1;
      argument.offset = object(i)->range.offset - range.offset;
      argument.size = first.image ? launch_.memories.back().size : object(i)->range.size;
    }
  }
}

void Footprint::addObject(const std::vector<const MemoryObject*>& overlapping, ByteRange range) {
  const MemoryObject& first = *overlapping.front();
  const auto whole = std::ranges::find(overlapping, range, &MemoryObject::range);
  const bool from_root = whole == overlapping.end();
  cl_mem handle = from_root ? first.storage->root : (*whole)->handle;
  check(next.clRetainMemObject(handle), "retain a buffer");
  sources_.push_back({.object{handle, {}},
                      .flags = first.storage->flags | (from_root ? 0 : (*whole)->flags),
                      .offset_in_object = from_root ? range.offset : 0,
                      .storage = first.storage,
                      .range_in_storage = range,
                      .may_be_written = std::ranges::any_of(overlapping, [](const MemoryObject* each) {
                        return (each->flags & CL_MEM_READ_ONLY) == 0;
                      })});
  Memory memory{.size = range.size};
  if (first.image) {
    const auto [width, height, depth] = first.image->region;
    memory = {Memory::Kind::kImage, width * height * depth * first.image->pixel_size, *first.image};
  }
  launch_.memories.push_back(std::move(memory));
}

std::optional<uint32_t> Footprint::addAllocationAt(uintptr_t address) {
  const std::shared_ptr<Allocation> allocation = objects()->allocationAt(address);
  if (!allocation) return std::nullopt;
  const auto known = std::ranges::find(sources_, allocation, &Source::allocation);
  if (known != sources_.end()) return known - sources_.begin();
  if (allocation->has_atomics) throw Uncheckable("it shares SVM atomics with the host, which may act while it runs");
  sources_.push_back({.allocation = allocation});
  launch_.memories.push_back(
      {.kind = allocation->kind, .size = allocation->range.size, .address = allocation->range.offset});
  launch_.indirect = true;
  return sources_.size() - 1;
}

// As a conservative garbage collector would. The alternative is to store every allocation with every launch.
void Footprint::followPointersIn(std::string_view bytes) {
  const ByteRange span = spanOfAllocations();
  if (span.size == 0) return;
  ByteRange last;
  for (size_t at = 0; at + sizeof(uintptr_t) <= bytes.size(); at += sizeof(uintptr_t)) {
    uintptr_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (word - span.offset > span.size || word - last.offset < last.size) continue;
    if (const std::optional<uint32_t> index = addAllocationAt(word)) last = sources_[*index].allocation->range;
  }
}

// Whether writes to one then show in the other is the vendor's choice.
void Footprint::refuseSharedHostMemory() const {
  std::vector<std::pair<ByteRange, bool>> seen;
  for (const Source& source : sources_) {
    if (!source.allocation && source.storage->host_address == 0) continue;
    const ByteRange range = source.allocation ? source.allocation->range
                                              : ByteRange{source.storage->host_address + source.range_in_storage.offset,
                                                          source.range_in_storage.size};
    const bool written = source.allocation || source.may_be_written;
    for (const auto& [other, other_written] : seen) {
      if (overlap(range, other) && (written || other_written)) {
        throw Uncheckable("two of its arguments lie in the same host memory, through CL_MEM_USE_HOST_PTR");
      }
    }
    seen.emplace_back(range, written);
  }
}

Contents Footprint::contentsBefore(size_t index, cl_command_queue queue, Target target,
                                   const std::vector<Reading>& current) {
  const Source& source = sources_[index];
  for (const auto& [storage, range, contents] : current) {
    if (storage == source.storage && range == source.range_in_storage) return contents;
  }
  Contents contents;
  // A copy, since following pointers may move the list.
  const Memory memory = launch_.memories[index];
  readMemory(queue, target, source, memory, [&](std::string_view bytes) {
    output->writer()->append(contents, bytes);
    if (memory.kind != Memory::Kind::kImage) followPointersIn(bytes);
  });
  return contents;
}

void Footprint::readBefore(cl_command_queue queue, Target target, const std::vector<Reading>& current) {
  for (size_t i = 0; i < sources_.size(); ++i) {
    Contents contents = contentsBefore(i, queue, target, current);
    Memory& memory = launch_.memories[i];
    memory.before = std::move(contents);

    const Source& source = sources_[i];
    const auto known = objects();
    if (!source.storage || known->has_unseen_writes) continue;
    std::vector<ByteRange> unwritten = source.storage->neverWrittenIn(source.range_in_storage);
    if (memory.kind == Memory::Kind::kImage) {
      // The vendor's layout of the pixels is unknown, so it is all or nothing.
      const bool all = unwritten == std::vector<ByteRange>{{0, source.range_in_storage.size}};
      unwritten.assign(all ? 1 : 0, {0, memory.size});
    }
    memory.never_written = std::move(unwritten);
  }
  refuseSharedHostMemory();
}

std::vector<Reading> Footprint::readAfter(cl_command_queue queue, Target target) {
  std::vector<Reading> readings;
  for (size_t i = 0; i < sources_.size(); ++i) {
    Memory& memory = launch_.memories[i];
    readMemory(queue, target, sources_[i], memory,
               [&](std::string_view bytes) { output->writer()->append(memory.after, bytes); });
    if (sources_[i].storage) readings.push_back({sources_[i].storage, sources_[i].range_in_storage, memory.after});
  }
  return readings;
}

}  // namespace plumbcl::capture
