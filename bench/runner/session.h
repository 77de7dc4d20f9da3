// The little OpenCL that the benchmark needs, on the one driver that the process sees. A failed call throws.
// Nothing is released: each process measures one thing and ends.
#pragma once

#include <CL/cl.h>

#include <array>
#include <string>

namespace plumbcl::bench {

void check(cl_int status, const char* call);

cl_platform_id onlyPlatform();

class Session {
 public:
  Session();

  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }

  cl_kernel build(const std::string& source, const std::string& name, bool as_spirv = false) const;

  cl_mem createBuffer(size_t bytes) const;
  void write(cl_mem buffer, size_t bytes, const void* from) const;
  void read(cl_mem buffer, size_t bytes, void* to) const;

  using Region = std::array<size_t, 3>;
  cl_mem createRgbaImage(cl_channel_type type, const Region& size) const;
  void write(cl_mem image, const Region& size, const void* from) const;
  void read(cl_mem image, const Region& size, void* to) const;

  void enqueue(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local) const;
  void finish() const;

 private:
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

}  // namespace plumbcl::bench
