// The thread that calls the application back.
//
// A callback may take the application's locks, enqueue, or be slow, so it runs neither on a worker nor on a thread that
// happens to be waiting. Callbacks run one at a time, in the order in which they fell due.
#pragma once

#include <functional>
#include <list>

namespace plumbcl::scheduler {

using Notifications = std::list<std::function<void()>>;

// Starts the thread unless it exists. False if the system refuses.
bool startNotifier();

// Takes the notifications. The caller holds graph_mutex.
void post(Notifications& notifications);

// Programs expect a callback to have run when the wait for its event returns, though nothing promises it. This gives
// those already due a moment to finish; no more, since one may be waiting for a lock that the caller holds.
void letNotificationsFinish();

void forgetNotifierThread();

}  // namespace plumbcl::scheduler
