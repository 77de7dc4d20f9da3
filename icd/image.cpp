// Creating and querying images.
#include "runtime/image.h"

#include <algorithm>
#include <string>

#include "icd/dispatch.h"
#include "icd/info.h"
#include "icd/memory.h"

namespace plumbcl::icd {
namespace {

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

PixelFormat pixelFormat(const cl_image_format* format, cl_mem_object_type type) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
  require(PixelFormat::isValid(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the channel order and channel data type do not make an image format");
  const std::optional<PixelFormat> found = PixelFormat::find(*format, type);
  require(found.has_value(), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "clGetSupportedImageFormats does not list this format for this type of image");
  return *found;
}

size_t dimension(const char* name, size_t value, size_t limit) {
  if (value >= 1 && value <= limit) return value;
  fail(CL_INVALID_IMAGE_SIZE, name + (" is " + std::to_string(value) + ", not between 1 and " + std::to_string(limit)));
}

Pixels sizeOf(const cl_image_desc& description) {
  const auto width = [&](size_t limit) { return dimension("image_width", description.image_width, limit); };
  const auto height = [&](size_t limit) { return dimension("image_height", description.image_height, limit); };
  const auto layers = [&] {
    return dimension("image_array_size", description.image_array_size, Device::kMaxImageArraySize);
  };
  constexpr size_t kFlat = Device::kMaxImage2dSize;
  constexpr size_t kSolid = Device::kMaxImage3dSize;
  switch (description.image_type) {
    case CL_MEM_OBJECT_IMAGE1D: return {width(kFlat), 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {width(Device::kMaxImageBufferPixels), 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {width(kFlat), layers(), 1};
    case CL_MEM_OBJECT_IMAGE2D: return {width(kFlat), height(kFlat), 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {width(kFlat), height(kFlat), layers()};
    default: return {width(kSolid), height(kSolid), dimension("image_depth", description.image_depth, kSolid)};
  }
}

// What the four ways to create an image have in common.
struct Request {
  cl_context context;
  const cl_mem_properties* properties;
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* description;
  void* host_pointer;
  // The calls of OpenCL 1.0 have no descriptor to blame.
  cl_int bad_pitch = CL_INVALID_IMAGE_DESCRIPTOR;
};

// A pitch is whole `unit`s, at least `count` of them, and is limited so that the image's size cannot overflow.
size_t pitch(const Request& request, size_t given, size_t unit, size_t count, const char* complaint) {
  require(given == 0 || request.host_pointer || request.description->mem_object, request.bad_pitch,
          "a pitch is given, but no host_ptr or buffer");
  const size_t bytes = given ? given : unit * count;
  require(bytes % unit == 0 && bytes / unit >= count, request.bad_pitch, complaint);
  require(bytes <= Device::maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "a row or slice exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  return bytes;
}

ImageShape shapeOf(const Request& request, const PixelFormat& format) {
  const cl_image_desc& description = *request.description;
  require(description.num_mip_levels == 0 && description.num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels and num_samples must be 0");
  ImageShape shape{description.image_type, sizeOf(description)};
  shape.row_pitch = pitch(request, description.image_row_pitch, format.pixelBytes(), shape.size[0],
                          "image_row_pitch is shorter than a row, or not a whole number of pixels");
  if (shape.hasSlices()) {
    shape.slice_pitch =
        pitch(request, description.image_slice_pitch, shape.row_pitch, shape.hasPlanes() ? shape.size[1] : 1,
              "image_slice_pitch is shorter than a slice, or not a whole number of rows");
  }
  return shape;
}

void requireViewable(const Image& image, const PixelFormat& format, const ImageShape& shape, size_t given_row_pitch) {
  require(shape.type == CL_MEM_OBJECT_IMAGE2D && image.type() == shape.type, CL_INVALID_IMAGE_DESCRIPTOR,
          "only a 2D image can be made from another, which must be 2D too");
  require(format.canView(image.format()), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the format is not compatible with that of mem_object");
  require(shape.size == image.shape().size && (given_row_pitch == 0 || given_row_pitch == image.shape().row_pitch),
          CL_INVALID_IMAGE_DESCRIPTOR, "the size or the pitch differs from that of mem_object");
}

Ref<Image> newView(const Context& context, const Request& request, std::vector<cl_mem_properties> properties,
                   const PixelFormat& format, ImageShape shape) {
  const Ref<Memory> parent = lookup<Memory>(request.description->mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
  require(&parent->context() == &context, CL_INVALID_IMAGE_DESCRIPTOR, "mem_object belongs to another context");
  const cl_mem_flags flags = inheritFlags(*parent, request.flags);
  validateHostPointer(request.flags, request.host_pointer);
  if (const auto* image = dynamic_cast<const Image*>(parent.get())) {
    requireViewable(*image, format, shape, request.description->image_row_pitch);
    shape = image->shape();
  } else {
    require(shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || shape.type == CL_MEM_OBJECT_IMAGE2D,
            CL_INVALID_IMAGE_DESCRIPTOR, "only 1D image buffers and 2D images can be made from a buffer");
    require(shape.bytes() <= parent->size(), CL_INVALID_IMAGE_SIZE, "the image is larger than its buffer");
  }
  return make<Image>(parent, flags, std::move(properties), format, shape);
}

cl_mem newImage(const Request& request) {
  const Ref<Context> context = lookup<Context>(request.context);
  auto properties = memoryProperties(request.properties);
  validateMemoryFlags(request.flags);
  const cl_image_desc* description = request.description;
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
  require(isImageType(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR, "unknown image_type");
  const PixelFormat format = pixelFormat(request.format, description->image_type);
  if (!description->mem_object) validateHostPointer(request.flags, request.host_pointer);
  const ImageShape shape = shapeOf(request, format);
  if (description->mem_object) return publish(newView(*context, request, std::move(properties), format, shape));

  require(shape.type != CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR, "a 1D image buffer needs a buffer");
  require(shape.bytes() <= Device::maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image exceeds CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  return publish(make<Image>(context, request.flags, std::move(properties), format, shape, request.host_pointer));
}

cl_mem createImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                 const cl_image_format* format, const cl_image_desc* description, void* host_pointer,
                                 cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return newImage({context, properties, flags, format, description, host_pointer}); });
}

cl_mem createImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                   const cl_image_desc* description, void* host_pointer, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] { return newImage({context, nullptr, flags, format, description, host_pointer}); });
}

cl_mem createImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width, size_t height,
                     size_t row_pitch, void* host_pointer, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
    return newImage({context, nullptr, flags, format, &description, host_pointer, CL_INVALID_IMAGE_SIZE});
  });
}

cl_mem createImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width, size_t height,
                     size_t depth, size_t row_pitch, size_t slice_pitch, void* host_pointer, cl_int* errcode_ret) {
  return entry(errcode_ret, [&] {
    lookup<Context>(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth must be more than 1");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return newImage({context, nullptr, flags, format, &description, host_pointer, CL_INVALID_IMAGE_SIZE});
  });
}

cl_int getSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                cl_image_format* formats, cl_uint* count_ret) {
  return entry([&] {
    lookup<Context>(context);
    validateMemoryFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    require(isImageType(type), CL_INVALID_VALUE, "unknown image_type");
    require(capacity > 0 || !formats, CL_INVALID_VALUE, "image_formats is given, but num_entries is 0");
    const std::vector<cl_image_format> supported = PixelFormat::supported(type);
    if (formats) std::copy_n(supported.begin(), std::min<size_t>(capacity, supported.size()), formats);
    if (count_ret) *count_ret = supported.size();
  });
}

cl_mem bufferOf(const Image& image) {
  const Memory* parent = image.parent();
  return parent && parent->type() == CL_MEM_OBJECT_BUFFER ? parent->handle() : nullptr;
}

void query(const Image& image, cl_image_info name, InfoWriter& out) {
  const ImageShape& shape = image.shape();
  switch (name) {
    case CL_IMAGE_FORMAT: return out.write<cl_image_format>({image.format().order(), image.format().type()});
    case CL_IMAGE_ELEMENT_SIZE: return out.write<size_t>(image.format().pixelBytes());
    case CL_IMAGE_ROW_PITCH: return out.write<size_t>(shape.row_pitch);
    case CL_IMAGE_SLICE_PITCH: return out.write<size_t>(shape.slice_pitch);
    case CL_IMAGE_WIDTH: return out.write<size_t>(shape.size[0]);
    case CL_IMAGE_HEIGHT: return out.write<size_t>(shape.hasRows() ? shape.size[1] : 0);
    case CL_IMAGE_DEPTH: return out.write<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return out.write<size_t>(shape.layers());
    case CL_IMAGE_BUFFER: return out.write<cl_mem>(bufferOf(image));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return out.write<cl_uint>(0);
    default: fail(CL_INVALID_VALUE, "unknown image query");
  }
}

cl_int getImageInfo(cl_mem image, cl_image_info name, size_t size, void* value, size_t* size_ret) {
  return infoEntry<Image>(query, image, name, {size, value, size_ret});
}

const EntryPoints kEntryPoints([](cl_icd_dispatch& table) {
  table.clCreateImage = createImage;
  table.clCreateImageWithProperties = createImageWithProperties;
  table.clCreateImage2D = createImage2D;
  table.clCreateImage3D = createImage3D;
  table.clGetSupportedImageFormats = getSupportedImageFormats;
  table.clGetImageInfo = getImageInfo;
});

}  // namespace
}  // namespace plumbcl::icd
