#include "tools/capture/layer/landing.h"

#include "tools/capture/layer/objects.h"

namespace plumbcl::capture {
namespace {

// Guarded by objects_mutex.
auto& landings = *new std::map<cl_context, std::shared_ptr<Landing>>;

}  // namespace

Landing::Landing(Target target, size_t size)
    : queue_(target.ownQueue()),
      buffer_(create("make a buffer", next.clCreateBuffer, target.context, CL_MEM_ALLOC_HOST_PTR, size, nullptr)) {
  cl_int status = CL_SUCCESS;
  bytes_ = static_cast<char*>(next.clEnqueueMapBuffer(queue_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                      0, size, 0, nullptr, nullptr, &status));
  check(status, "map a buffer");
}

// This may run in a callback, and so must not wait.
Landing::~Landing() { next.clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), bytes_, 0, nullptr, nullptr); }

std::shared_ptr<Landing> landingFor(Target target, size_t size) {
  if (const std::lock_guard lock(objects_mutex); landings.contains(target.context)) return landings[target.context];
  std::shared_ptr<Landing> landing;
  try {
    landing = std::make_shared<Landing>(target, size);
  } catch (const Uncheckable&) {
    landing = nullptr;
  }
  {
    const std::lock_guard lock(objects_mutex);
    landings[target.context] = landing;
  }
  // A deferred launch may outlive the last queue.
  dropIdleLanding(target.context);
  return landing;
}

void dropIdleLanding(cl_context context) {
  // Released once the lock is.
  std::shared_ptr<Landing> idle;
  const auto known = objects();
  bool has_queue = false;
  known->queues.forEach([&](cl_command_queue, cl_context owner) { has_queue |= owner == context; });
  if (has_queue) return;
  if (auto entry = landings.extract(context)) idle = std::move(entry.mapped());
}

}  // namespace plumbcl::capture
