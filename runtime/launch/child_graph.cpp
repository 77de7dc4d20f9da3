#include "runtime/launch/child_graph.h"

#include <cstring>
#include <utility>

#include "scheduler/thread.h"

namespace plumbcl::runtime {

ChildGraph::ChildGraph() : nodes_(1) {}

ChildGraph::Index ChildGraph::allocate() {
  if (unused_.empty()) {
    nodes_.emplace_back();
    return nodes_.size() - 1;
  }
  const Index index = unused_.back();
  unused_.pop_back();
  return index;
}

ChildGraph::Event ChildGraph::publish(Index index) {
  nodes_[index].references = 1;
  ++event_count_;
  return Event{nodes_[index].generation} << 32 | index;
}

void ChildGraph::recycleIfUnused(Index index) {
  Node& node = nodes_[index];
  if (index == kRoot || node.references != 0 || node.unfinished != 0) return;
  // An event must not look negative, as errors do.
  node = {.generation = node.generation % INT32_MAX + 1};
  unused_.push_back(index);
}

ChildGraph::Event ChildGraph::addCommand(ChildLaunch launch, std::span<const Event> waits, Charge charge,
                                         bool wants_event) {
  const Index index = allocate();
  Node& node = nodes_[index];
  node.launch = std::move(launch);
  node.charge = charge;
  *charge.used_bytes += charge.bytes;
  node.parent = adopter_;
  ++nodes_[adopter_].unfinished;
  for (const Event event : waits) {
    Node& awaited = nodes_[indexOf(event)];
    if (awaited.unfinished != 0) {
      awaited.dependents.push_back(index);
      ++node.unmet_waits;
    } else if (node.status == 0) {
      node.status = awaited.status;
    }
  }
  if (node.unmet_waits == 0) ready_.push_back(index);
  return wants_event ? publish(index) : 0;
}

ChildGraph::Event ChildGraph::addUserEvent() { return publish(allocate()); }

bool ChildGraph::isValid(Event event) const {
  const Index index = indexOf(event);
  if (index >= nodes_.size() || nodes_[index].generation != event >> 32) return false;
  // A user event can still be set while something waits for it.
  return nodes_[index].references != 0 || (nodes_[index].parent == kNone && !nodes_[index].dependents.empty());
}

void ChildGraph::retain(Event event) {
  if (nodes_[indexOf(event)].references++ == 0) ++event_count_;
}

void ChildGraph::release(Event event) {
  Node& node = nodes_[indexOf(event)];
  if (node.references == 0) return;
  if (--node.references != 0) return;
  --event_count_;
  if (node.parent == kNone && node.dependents.empty()) node.unfinished = 0;
  recycleIfUnused(indexOf(event));
}

bool ChildGraph::setStatus(Event event, int status) {
  Node& node = nodes_[indexOf(event)];
  if (node.parent != kNone || node.unfinished == 0) return false;
  node.status = status;
  finishPart(indexOf(event));
  return true;
}

void ChildGraph::writeTimes(const Node& node) {
  if (node.times == nullptr || node.started == 0) return;
  const uint64_t times[] = {node.ended - node.started, node.completed - node.started};
  std::memcpy(node.times, times, sizeof times);
}

void ChildGraph::captureTimes(Event event, uint64_t* times) {
  Node& node = nodes_[indexOf(event)];
  node.times = times;
  if (node.unfinished == 0) writeTimes(node);
}

// When that was the last part of the node, it was also a part of its parent.
void ChildGraph::finishPart(Index index) {
  const auto inherit = [](Node& heir, const Node& from) { heir.status = heir.status != 0 ? heir.status : from.status; };
  while (index != kNone && --nodes_[index].unfinished == 0) {
    Node& node = nodes_[index];
    node.completed = scheduler::nanoseconds();
    writeTimes(node);
    if (node.charge.used_bytes != nullptr) *node.charge.used_bytes -= node.charge.bytes;
    for (const Index dependent : std::exchange(node.dependents, {})) {
      inherit(nodes_[dependent], node);
      if (--nodes_[dependent].unmet_waits == 0) ready_.push_back(dependent);
    }
    if (node.parent != kNone) inherit(nodes_[node.parent], node);
    recycleIfUnused(std::exchange(index, node.parent));
  }
}

std::optional<ChildLaunch> ChildGraph::advance() {
  while (true) {
    nodes_[running_].ended = scheduler::nanoseconds();
    finishPart(running_);
    if (ready_.empty()) return std::nullopt;
    running_ = ready_.front();
    ready_.pop_front();

    Node& node = nodes_[running_];
    node.started = scheduler::nanoseconds();
    // If nobody can tell when it completes, its parent adopts its children, so that a chain of any length takes no
    // room.
    const bool is_watched = node.references != 0 || !node.dependents.empty() || node.times != nullptr;
    adopter_ = is_watched ? running_ : node.parent;
    ChildLaunch launch = std::exchange(node.launch, {});
    if (launch.code != nullptr && node.status == 0) return launch;
  }
}

}  // namespace plumbcl::runtime
