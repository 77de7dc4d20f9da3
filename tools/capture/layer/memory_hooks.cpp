// Buffers and images: what they are, and which of their bytes anybody has written.
#include <tuple>

#include "tools/capture/layer/hooks.h"
#include "tools/capture/layer/objects.h"
#include "tools/capture/layer/turnstile.h"

namespace plumbcl::capture {
namespace {

using Table = cl_icd_dispatch;

ImageLayout layoutOf(cl_mem image, cl_mem_object_type type) {
  const auto size = [&](cl_image_info name) { return info<size_t>(next.clGetImageInfo, image, name); };
  const auto format = info<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  ImageLayout layout{type,
                     format.image_channel_order,
                     format.image_channel_data_type,
                     static_cast<uint32_t>(size(CL_IMAGE_ELEMENT_SIZE)),
                     {size(CL_IMAGE_WIDTH), 1, 1}};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) layout.region[1] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D) {
    layout.region[1] = size(CL_IMAGE_HEIGHT);
  }
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) layout.region[2] = size(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) layout.region[2] = size(CL_IMAGE_DEPTH);
  return layout;
}

MemoryObject describe(cl_mem handle) {
  MemoryObject object{handle, info<cl_mem_flags>(next.clGetMemObjectInfo, handle, CL_MEM_FLAGS)};
  object.range.size = info<size_t>(next.clGetMemObjectInfo, handle, CL_MEM_SIZE);
  const auto type = info<cl_mem_object_type>(next.clGetMemObjectInfo, handle, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER) {
    object.range.offset = info<size_t>(next.clGetMemObjectInfo, handle, CL_MEM_OFFSET);
  } else if (type == CL_MEM_OBJECT_PIPE) {
    object.obstacle = "is a pipe, whose packets the host cannot read";
  } else {
    object.image = layoutOf(handle, type);
    if (info<cl_uint>(next.clGetImageInfo, handle, CL_IMAGE_NUM_MIP_LEVELS) > 1 ||
        info<cl_uint>(next.clGetImageInfo, handle, CL_IMAGE_NUM_SAMPLES) > 1) {
      object.obstacle = "is an image with several levels or samples";
    }
  }
  return object;
}

std::shared_ptr<MemoryObject> find(cl_mem handle) {
  const auto known = objects();
  const auto found = known->memories.find(handle);
  return found == known->memories.end() ? nullptr : found->second;
}

void CL_CALLBACK forget(cl_mem handle, void*) {
  const auto known = objects();
  if (const auto entry = known->memories.extract(handle)) entry.mapped()->obstacle = "has been released";
}

void note(cl_mem handle, bool starts_empty) {
  const auto object = std::make_shared<MemoryObject>(describe(handle));
  auto parent = find(info<cl_mem>(next.clGetMemObjectInfo, handle, CL_MEM_ASSOCIATED_MEMOBJECT));
  if (!parent && object->image) parent = find(info<cl_mem>(next.clGetImageInfo, handle, CL_IMAGE_BUFFER));
  if (parent) {
    object->storage = parent->storage;
    if (object->image) object->range = parent->range;
  } else {
    object->range.offset = 0;
    object->storage = std::make_shared<Storage>(Storage{handle, object->flags});
    if ((object->flags & CL_MEM_USE_HOST_PTR) != 0) {
      object->storage->host_address = info<uintptr_t>(next.clGetMemObjectInfo, handle, CL_MEM_HOST_PTR);
    } else if (starts_empty && (object->flags & CL_MEM_COPY_HOST_PTR) == 0) {
      object->storage->never_written = {object->range};
    }
  }
  next.clSetMemObjectDestructorCallback(handle, forget, nullptr);
  const auto known = objects();
  object->storage->is_exposed |=
      !starts_empty || (object->flags & CL_MEM_USE_HOST_PTR) != 0 || (parent && object->image);
  known->memories[handle] = object;
}

void noteMemory(cl_mem handle) {
  quietly([&] { note(handle, /*starts_empty=*/true); });
}

// Properties may import another API's memory.
template <auto slot>
constexpr auto kCreatesWithProperties = [](cl_context context, const cl_mem_properties* properties, auto... rest) {
  cl_mem handle = (next.*slot)(context, properties, rest...);
  if (handle != nullptr) quietly([&] { note(handle, properties == nullptr || *properties == 0); });
  return handle;
};

// Within the object. Nothing stands for all of it.
void markWritten(cl_mem handle, std::optional<ByteRange> range = {}) {
  quietly([&] {
    const std::shared_ptr<MemoryObject> object = find(handle);
    if (!object) return;
    const auto known = objects();
    std::erase_if(known->current, [&](const Reading& reading) { return reading.storage == object->storage; });
    object->storage->markWritten(range ? ByteRange{object->range.offset + range->offset, range->size} : object->range);
  });
}

// Programs write through a mapping's address at times when they should not, and many vendors let them.
void markExposed(cl_mem handle) {
  const std::shared_ptr<MemoryObject> object = find(handle);
  const std::lock_guard lock(objects_mutex);
  if (object) object->storage->is_exposed = true;
}

// A hook for a command that writes. The numbers are the places of its parameters: the object and, if it has them, the
// offset and size.
template <auto slot, size_t object, size_t... offset_and_size>
constexpr auto kWrites = [](auto... arguments) {
  const std::tuple all{arguments...};
  return turnstile.pass([&] {
    if constexpr (sizeof...(offset_and_size) == 0) {
      markWritten(std::get<object>(all));
    } else {
      markWritten(std::get<object>(all), ByteRange{std::get<offset_and_size>(all)...});
    }
    return std::apply(next.*slot, all);
  });
};

template <auto slot, size_t... offset_and_size>
constexpr auto kMaps = [](cl_command_queue queue, cl_mem object, cl_bool blocking, cl_map_flags flags, auto... rest) {
  markExposed(object);
  if (flags == CL_MAP_READ) return (next.*slot)(queue, object, blocking, flags, rest...);
  return kWrites<slot, 1, offset_and_size...>(queue, object, blocking, flags, rest...);
};

cl_int enqueueMigrate(cl_command_queue queue, cl_uint count, const cl_mem* memories, cl_mem_migration_flags flags,
                      cl_uint num_waits, const cl_event* waits, cl_event* event) {
  return turnstile.pass([&] {
    if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0) objects()->current.clear();
    return next.clEnqueueMigrateMemObjects(queue, count, memories, flags, num_waits, waits, event);
  });
}

cl_int enqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK* function)(void*), void* block, size_t block_size,
                           cl_uint count, const cl_mem* memories, const void** places, cl_uint num_waits,
                           const cl_event* waits, cl_event* event) {
  // It is the program's code, and may wait for anything.
  turnstile.hold();
  for (cl_uint i = 0; memories != nullptr && i < count; ++i) markWritten(memories[i]);
  return next.clEnqueueNativeKernel(queue, function, block, block_size, count, memories, places, num_waits, waits,
                                    event);
}

}  // namespace

void noteSharedMemory(cl_mem handle) {
  quietly([&] { note(handle, /*starts_empty=*/false); });
}

void hookMemory(Table& table) {
  table.clCreateBuffer = kCreates<&Table::clCreateBuffer, noteMemory>;
  table.clCreateSubBuffer = kCreates<&Table::clCreateSubBuffer, noteMemory>;
  table.clCreateImage = kCreates<&Table::clCreateImage, noteMemory>;
  table.clCreateImage2D = kCreates<&Table::clCreateImage2D, noteMemory>;
  table.clCreateImage3D = kCreates<&Table::clCreateImage3D, noteMemory>;
  table.clCreatePipe = kCreates<&Table::clCreatePipe, noteMemory>;
  table.clCreateBufferWithProperties = kCreatesWithProperties<&Table::clCreateBufferWithProperties>;
  table.clCreateImageWithProperties = kCreatesWithProperties<&Table::clCreateImageWithProperties>;
  table.clCreateFromGLBuffer = kCreates<&Table::clCreateFromGLBuffer, noteSharedMemory>;
  table.clCreateFromGLTexture = kCreates<&Table::clCreateFromGLTexture, noteSharedMemory>;
  table.clCreateFromGLTexture2D = kCreates<&Table::clCreateFromGLTexture2D, noteSharedMemory>;
  table.clCreateFromGLTexture3D = kCreates<&Table::clCreateFromGLTexture3D, noteSharedMemory>;
  table.clCreateFromGLRenderbuffer = kCreates<&Table::clCreateFromGLRenderbuffer, noteSharedMemory>;
  table.clCreateFromEGLImageKHR = kCreates<&Table::clCreateFromEGLImageKHR, noteSharedMemory>;

  table.clEnqueueWriteBuffer = kWrites<&Table::clEnqueueWriteBuffer, 1, 3, 4>;
  table.clEnqueueFillBuffer = kWrites<&Table::clEnqueueFillBuffer, 1, 4, 5>;
  table.clEnqueueCopyBuffer = kWrites<&Table::clEnqueueCopyBuffer, 2, 4, 5>;
  table.clEnqueueWriteBufferRect = kWrites<&Table::clEnqueueWriteBufferRect, 1>;
  table.clEnqueueCopyBufferRect = kWrites<&Table::clEnqueueCopyBufferRect, 2>;
  table.clEnqueueWriteImage = kWrites<&Table::clEnqueueWriteImage, 1>;
  table.clEnqueueFillImage = kWrites<&Table::clEnqueueFillImage, 1>;
  table.clEnqueueCopyImage = kWrites<&Table::clEnqueueCopyImage, 2>;
  table.clEnqueueCopyImageToBuffer = kWrites<&Table::clEnqueueCopyImageToBuffer, 2>;
  table.clEnqueueCopyBufferToImage = kWrites<&Table::clEnqueueCopyBufferToImage, 2>;
  table.clEnqueueMapBuffer = kMaps<&Table::clEnqueueMapBuffer, 4, 5>;
  table.clEnqueueMapImage = kMaps<&Table::clEnqueueMapImage>;
  table.clEnqueueUnmapMemObject = kPasses<&Table::clEnqueueUnmapMemObject>;
  table.clEnqueueMigrateMemObjects = enqueueMigrate;
  table.clEnqueueNativeKernel = enqueueNativeKernel;
}

}  // namespace plumbcl::capture
