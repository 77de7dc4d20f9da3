#include "runtime/context.h"

#include <algorithm>
#include <new>
#include <string>

#include "runtime/checker/sink.h"
#include "runtime/log.h"

namespace plumbcl::runtime {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                 ErrorCallback on_error)
    : devices_(std::move(devices)),
      is_debug_(std::ranges::any_of(devices_, &Device::isDebug)),
      properties_(std::move(properties)),
      on_error_(on_error),
      svm_(is_debug_ ? Storage::Guard::Svm : Storage::Guard::None) {
  slot().context.store(handle(), std::memory_order_relaxed);
  if (is_debug_) noteMilestone(Milestone::Context);
}

Context::~Context() { destructor_callbacks_.call(*this, handle()); }

bool Context::has(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Ref<Device>& own) { return device.isPartOf(*own); });
}

void Context::notify(const char* message) const {
  // A callback that makes a bad call of its own would otherwise hear of it without end.
  thread_local bool notifying = false;
  if (!on_error_.function || std::exchange(notifying, true)) return;
  callApplication(nullptr, "the context's callback",
                  [&] { on_error_.function(message, nullptr, 0, on_error_.user_data); });
  notifying = false;
}

void reportFailure(const Context* context, std::string_view where, Failure failure) noexcept {
  std::string composed;
  const char* message = nullptr;
  try {
    composed = std::string(where) + ": " + errorName(failure.code) + ": " + failure.reason;
    message = composed.c_str();
  } catch (const std::bad_alloc&) {
    message = failure.reason;
  }
  log(LogLevel::Error, message);
  if (context) context->notify(message);
}

}  // namespace plumbcl::runtime
