// The size protocol of every clGet*Info call.
#pragma once

#include <cstddef>
#include <iterator>
#include <string_view>
#include <type_traits>

#include "icd/entry.h"

namespace plumbcl::icd {

class InfoWriter {
 public:
  InfoWriter(size_t capacity, void* value, size_t* size_ret)
      : capacity_(capacity), value_(value), size_ret_(size_ret) {}

  // The type is never deduced, since the specification fixes it for each query.
  template <typename T>
  void write(std::type_identity_t<T> value) {
    writeBytes(&value, sizeof value);
  }

  template <typename Contiguous>
  void writeArray(const Contiguous& values) {
    writeBytes(std::data(values), std::size(values) * sizeof *std::data(values));
  }

  // The handles of a range of Refs.
  template <typename Refs>
  void writeHandles(const Refs& objects) {
    using Handle = decltype((*std::begin(objects))->handle());
    if (auto* out = static_cast<Handle*>(reserve(std::size(objects) * sizeof(Handle)))) {
      for (const auto& object : objects) *out++ = object->handle();
    }
  }

  // Adds the terminating NUL.
  void writeString(std::string_view text);
  void writeBytes(const void* bytes, size_t size);

  // Announces an answer of this size. Returns where it goes, or null if the caller asked only for the size.
  void* reserve(size_t size);

 private:
  size_t capacity_;
  void* value_;
  size_t* size_ret_;
};

// The whole of an entry point that asks one object one question.
template <typename T>
cl_int infoEntry(void (*query)(const T&, cl_uint name, InfoWriter&), typename T::Handle handle, cl_uint name,
                 InfoWriter out, const char* function = __builtin_FUNCTION()) {
  return entry([&] { query(*lookup<T>(handle), name, out); }, function);
}

}  // namespace plumbcl::icd
