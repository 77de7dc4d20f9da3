// Reference counting for everything that has a handle.
//
// The application's references are counted apart from the driver's, so one release too many is an error and cannot
// free an object that is in use, and a handle stays usable for as long as its object lives.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "runtime/handle.h"

namespace plumbcl::runtime {

class Counted {
 public:
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

  // clRetain*, clRelease* and CL_*_REFERENCE_COUNT. The caller holds a Ref.
  void retainForApplication();
  void releaseForApplication();
  cl_uint referenceCount() const { return slot_.application_references.load(std::memory_order_relaxed); }
  // With the handle, it names this object for ever, although the handle is reused in the end.
  uint64_t generation() const { return slot_.generation; }

 protected:
  explicit Counted(Kind kind) : slot_(allocateSlot(kind, *this)), kind_(kind) {}
  virtual ~Counted() { retireSlot(kind_, slot_); }

  Slot& slot() const { return slot_; }
  // If so, and a command lets go of it last, it dies only once the application can see that the command has finished.
  virtual bool callsBackAtDeath() const { return false; }

 private:
  template <typename>
  friend class Ref;

  void retain() const { slot_.references.fetch_add(1, std::memory_order_relaxed); }
  void release() const {
    if (slot_.references.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  void destroy() const noexcept;

  Slot& slot_;
  Kind kind_;
};

// The base of each kind of object. Those that belong to a context derive from ContextObject instead.
template <typename HandleType, Kind kind>
class Object : public Counted {
 public:
  using Handle = HandleType;
  static constexpr Kind kKind = kind;

  Handle handle() const { return reinterpret_cast<Handle>(&slot()); }

 protected:
  Object() : Counted(kind) {}
};

// One of the driver's references. It may be null.
template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) : object_(object) {
    if (object_) object_->retain();
  }
  explicit Ref(T& object) : Ref(&object) {}
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <typename Derived>
    requires std::convertible_to<Derived*, T*>
  Ref(Ref<Derived> other) : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  // Takes over, or gives up, a reference that is already counted.
  static Ref adopt(T* object) {
    Ref result;
    result.object_ = object;
    return result;
  }
  T* leak() { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

// Gives the application a reference, as every clCreate* does.
template <typename T>
typename T::Handle publish(const Ref<T>& object) {
  object->retainForApplication();
  return object->handle();
}

// The slot's object with a new reference, or null if it has died.
Counted* acquire(Slot& slot);

// The live T behind a handle, or null. Any bits are safe to pass.
template <typename T>
Ref<T> tryLookup(typename T::Handle handle) {
  Slot* slot = findSlot(T::kKind, handle);
  Ref<Counted> object = Ref<Counted>::adopt(slot ? acquire(*slot) : nullptr);
  // Memory objects alone have several classes to a kind.
  if constexpr (T::kKind == Kind::Memory) {
    if (!dynamic_cast<T*>(object.get())) return nullptr;
  }
  return Ref<T>::adopt(static_cast<T*>(object.leak()));
}

}  // namespace plumbcl::runtime
