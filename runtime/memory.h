// Memory objects. Host and device share one copy of the bytes, so mapping and migrating move nothing.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/context.h"
#include "runtime/storage.h"

namespace plumbcl::runtime {

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;

  bool fitsIn(size_t total) const { return offset <= total && size <= total - offset; }
};

class Memory : public ContextObject<cl_mem, Kind::Memory> {
 public:
  ~Memory() override;

  virtual cl_mem_object_type type() const = 0;

  cl_mem_flags flags() const { return flags_; }
  std::span<const cl_mem_properties> properties() const { return properties_; }
  std::byte* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  // Null without CL_MEM_USE_HOST_PTR.
  void* hostPointer() const { return (flags_ & CL_MEM_USE_HOST_PTR) ? data() : nullptr; }
  // The object whose bytes this one shares, if any, and where in them it starts.
  Memory* parent() const { return parent_.get(); }
  size_t offset() const { return parent_ ? data() - parent_->data() : 0; }

  bool hostMayRead() const { return !(flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)); }
  bool hostMayWrite() const { return !(flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)); }

  void addMapping(void* pointer);
  // False if `pointer` is not mapped.
  bool removeMapping(void* pointer);
  cl_uint mapCount() const;

  DestructorCallbacks<cl_mem>& destructorCallbacks() { return destructor_callbacks_; }

 protected:
  // Lives at `host_pointer` with CL_MEM_USE_HOST_PTR, however it is aligned, and in new storage otherwise.
  // CL_MEM_COPY_HOST_PTR is left to the derived class, which knows the layout.
  Memory(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, size_t size,
         void* host_pointer);
  // Shares part of `parent`.
  Memory(Ref<Memory> parent, cl_mem_flags flags, std::vector<cl_mem_properties> properties, ByteRange range);

 private:
  bool callsBackAtDeath() const override { return !destructor_callbacks_.empty(); }

  cl_mem_flags flags_;
  std::vector<cl_mem_properties> properties_;
  Ref<Memory> parent_;
  Storage storage_;
  std::span<std::byte> bytes_;
  std::vector<void*> mappings_;
  DestructorCallbacks<cl_mem> destructor_callbacks_;
};

class Buffer final : public Memory {
 public:
  Buffer(Ref<Context> context, cl_mem_flags flags, std::vector<cl_mem_properties> properties, size_t size,
         void* host_pointer);
  // A sub-buffer.
  Buffer(Ref<Buffer> parent, cl_mem_flags flags, ByteRange range);

  cl_mem_object_type type() const override { return CL_MEM_OBJECT_BUFFER; }

  bool contains(ByteRange range) const { return range.fitsIn(size()); }
  std::span<std::byte> bytes(ByteRange range) const { return {data() + range.offset, range.size}; }
};

}  // namespace plumbcl::runtime
