// Zeroed memory for what the checker knows about other memory. Only the pages that are written cost anything.
#pragma once

#include <cstddef>

namespace plumbcl::runtime {

class ShadowMemory {
 public:
  // Throws std::bad_alloc.
  explicit ShadowMemory(size_t bytes);
  ShadowMemory(const ShadowMemory&) = delete;
  ShadowMemory& operator=(const ShadowMemory&) = delete;
  ~ShadowMemory();

  template <typename T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  size_t bytes_;
  void* data_;
};

}  // namespace plumbcl::runtime
