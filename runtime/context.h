// A context, and the base of the objects that belong to one.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/destructor_callbacks.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/object.h"
#include "runtime/svm.h"

namespace plumbcl::runtime {

struct ErrorCallback {
  void(CL_CALLBACK* function)(const char* message, const void* details, size_t details_size, void* user_data) = nullptr;
  void* user_data = nullptr;
};

class Context final : public Object<cl_context, Kind::Context> {
 public:
  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, ErrorCallback on_error);
  ~Context() override;

  std::span<const Ref<Device>> devices() const { return devices_; }
  // Whether the device is one of the context's, or a sub-device of one.
  bool has(const Device& device) const;
  // Whether one of them is a debug device. The host's use of the whole context is then checked.
  bool isDebug() const { return is_debug_; }
  std::span<const cl_context_properties> properties() const { return properties_; }
  SvmRegistry& svm() { return svm_; }
  DestructorCallbacks<cl_context>& destructorCallbacks() { return destructor_callbacks_; }

  // Passes a message to the application's callback, if it gave one.
  void notify(const char* message) const;

 private:
  std::vector<Ref<Device>> devices_;
  bool is_debug_;
  std::vector<cl_context_properties> properties_;
  ErrorCallback on_error_;
  SvmRegistry svm_;
  DestructorCallbacks<cl_context> destructor_callbacks_;
};

// Sends "WHERE: CL_CODE: reason" to the log, and to the context's callback if there is a context.
void reportFailure(const Context* context, std::string_view where, Failure failure) noexcept;

template <typename Handle, Kind kind>
class ContextObject : public Object<Handle, kind> {
 public:
  Context& context() const { return *context_; }

 protected:
  explicit ContextObject(Ref<Context> context) : context_(std::move(context)) {
    this->slot().context.store(context_->handle(), std::memory_order_relaxed);
  }

 private:
  Ref<Context> context_;
};

}  // namespace plumbcl::runtime
