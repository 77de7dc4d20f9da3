// Conflicting accesses, at least one a write, by commands that are not ordered or to bytes that are mapped.
//
// A launch's arguments only make it a suspect. It is judged by the bytes that it really used, once it has run.
#pragma once

#include "runtime/checker/command_order.h"
#include "runtime/checker/host_finding.h"

namespace plumbcl::runtime {

// `other` is not ordered with `command`, or is the map of a mapping that is open when `command` takes its place.
void checkConflict(const std::shared_ptr<WatchedCommand>& command, const std::shared_ptr<WatchedCommand>& other,
                   bool is_open_mapping, DeferredFindings& findings);

// The launch has run, or never will.
void settleLaunch(const std::shared_ptr<WatchedCommand>& launch, Accesses used, DeferredFindings& findings);

}  // namespace plumbcl::runtime
