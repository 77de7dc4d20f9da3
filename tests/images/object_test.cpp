// Creating and querying images and samplers.
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/images/model.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;

const Format kBytes(CL_RGBA, CL_UNORM_INT8);
constexpr Triple kSize = {5, 4, 3};

cl_int create(const cl_image_desc& description, cl_mem_flags flags = 0, void* host = nullptr, Format format = kBytes) {
  cl_int code = CL_SUCCESS;
  const OwnedMemory image(clCreateImage(session().context, flags, &format, &description, host, &code));
  EXPECT_EQ(image.get() != nullptr, code == CL_SUCCESS);
  return code;
}

cl_image_desc pitched(const ImageType& type, size_t row_pitch, size_t slice_pitch, cl_mem parent = nullptr) {
  cl_image_desc description = type.describe(kSize);
  description.image_row_pitch = row_pitch;
  description.image_slice_pitch = slice_pitch;
  description.mem_object = parent;
  return description;
}

// Width, height, depth, layers, row pitch, slice pitch and bytes.
std::vector<size_t> geometry(cl_mem image) {
  std::vector<size_t> values;
  for (const cl_image_info name : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE,
                                   CL_IMAGE_ROW_PITCH, CL_IMAGE_SLICE_PITCH}) {
    values.push_back(info<size_t>(clGetImageInfo, image, name));
  }
  values.push_back(info<size_t>(clGetMemObjectInfo, image, CL_MEM_SIZE));
  return values;
}

TEST(ImageObjects, ReportTheirGeometryAndIgnoreFieldsThatTheirTypeLacks) {
  const auto of = [](const ImageType& type) {
    const OwnedMemory image = createImage(0, kBytes, {type.type, 5, 4, 3, 2});
    EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE), type.type);
    EXPECT_EQ(info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE), 4);
    return geometry(image);
  };
  EXPECT_THAT(of(kLine), ElementsAre(5, 0, 0, 0, 20, 0, 20));
  EXPECT_THAT(of(kLines), ElementsAre(5, 0, 0, 2, 20, 20, 40));
  EXPECT_THAT(of(kPlane), ElementsAre(5, 4, 0, 0, 20, 0, 80));
  EXPECT_THAT(of(kPlanes), ElementsAre(5, 4, 0, 2, 20, 80, 160));
  EXPECT_THAT(of(kVolume), ElementsAre(5, 4, 3, 0, 20, 80, 240));
  EXPECT_THAT(geometry(HostImage(kVolume, kBytes, kSize, 1).get()), ElementsAre(5, 4, 3, 0, 24, 120, 360));
}

TEST(ImageObjects, RefuseBadFormatsAndFlags) {
  const cl_image_desc plane = kPlane.describe(kSize);
  char host[80];
  EXPECT_EQ(create(plane, 0, nullptr, {CL_FLOAT, CL_RGBA}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(create(plane, 0, nullptr, {CL_RGBA, CL_UNORM_SHORT_565}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(create(plane, 0, nullptr, {CL_RGB, CL_UNORM_SHORT_565}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(create(kVolume.describe(kSize), 0, nullptr, {CL_DEPTH, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(create(plane, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), CL_INVALID_VALUE);
  EXPECT_EQ(create(plane, CL_MEM_COPY_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(create(plane, 0, host), CL_INVALID_HOST_PTR);

  cl_int code = CL_SUCCESS;
  clCreateImage(session().context, 0, nullptr, &plane, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  clCreateImage(session().context, 0, &kBytes, nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_IMAGE_DESCRIPTOR);
  const cl_mem_properties unknown[] = {1, 1, 0};
  clCreateImageWithProperties(session().context, unknown, 0, &kBytes, &plane, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_PROPERTY);
}

TEST(ImageObjects, RefuseBadSizesAndPitches) {
  const auto limit = [](cl_device_info name) { return info<size_t>(clGetDeviceInfo, session().device, name); };
  EXPECT_EQ(create(kPlane.describe({limit(CL_DEVICE_IMAGE2D_MAX_WIDTH), 1})), CL_SUCCESS);
  EXPECT_EQ(create(kPlane.describe({limit(CL_DEVICE_IMAGE2D_MAX_WIDTH) + 1, 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(kVolume.describe({1, 1, limit(CL_DEVICE_IMAGE3D_MAX_DEPTH) + 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(kLines.describe({1, limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE) + 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(kPlane.describe({4, 0})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create({CL_MEM_OBJECT_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(create({.image_type = kLine.type, .image_width = 4, .num_mip_levels = 2}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(create(pitched(kPlane, 20, 0)), CL_INVALID_IMAGE_DESCRIPTOR);

  char host[1000];
  const auto withPitches = [&](size_t row, size_t slice) {
    return create(pitched(kVolume, row, slice), CL_MEM_USE_HOST_PTR, host);
  };
  EXPECT_EQ(withPitches(24, 120), CL_SUCCESS);
  EXPECT_EQ(withPitches(16, 0), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(withPitches(22, 0), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(withPitches(24, 72), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(withPitches(24, 100), CL_INVALID_IMAGE_DESCRIPTOR);
  // Products that wrap to something small.
  EXPECT_NE(withPitches(size_t{1} << 62, 0), CL_SUCCESS);
  EXPECT_NE(withPitches(32, SIZE_MAX / 3 / 32 * 32 + 64), CL_SUCCESS);
}

TEST(ImageObjects, TheOldEntryPointsWorkAndHaveTheirOwnCodes) {
  cl_context context = session().context;
  cl_int code = CL_SUCCESS;
  const OwnedMemory plane(clCreateImage2D(context, 0, &kBytes, 5, 4, 0, nullptr, nullptr));
  EXPECT_THAT(geometry(plane), ElementsAre(5, 4, 0, 0, 20, 0, 80));
  const OwnedMemory volume(clCreateImage3D(context, 0, &kBytes, 5, 4, 3, 0, 0, nullptr, nullptr));
  EXPECT_THAT(geometry(volume), ElementsAre(5, 4, 3, 0, 20, 80, 240));
  clCreateImage2D(context, 0, &kBytes, 5, 4, 20, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_IMAGE_SIZE);
  clCreateImage3D(context, 0, &kBytes, 5, 4, 1, 0, 0, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_IMAGE_SIZE);
}

TEST(ImageViews, ShareTheirBuffersBytesAndFlagsAndKeepItAlive) {
  uint8_t host[96] = {};
  host[24 + 4] = 42;
  const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
  OwnedMemory buffer(clCreateBuffer(session().context, flags, sizeof host, host, nullptr));
  EXPECT_EQ(create(pitched(kPlane, 28, 0, buffer)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(pitched(kPlane, 0, 0, buffer), CL_MEM_READ_WRITE), CL_INVALID_VALUE);
  EXPECT_EQ(create(pitched(kPlane, 0, 0, buffer), CL_MEM_ALLOC_HOST_PTR), CL_INVALID_VALUE);
  EXPECT_EQ(create(pitched(kVolume, 0, 0, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(create(pitched(kLineBuffer, 0, 0)), CL_INVALID_IMAGE_DESCRIPTOR);

  const OwnedMemory image = createImage(0, kBytes, pitched(kPlane, 24, 0, buffer));
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, image, CL_MEM_FLAGS), flags);
  EXPECT_EQ(info<cl_mem>(clGetImageInfo, image, CL_IMAGE_BUFFER), buffer.get());
  EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, image, CL_MEM_ASSOCIATED_MEMOBJECT), buffer.get());
  buffer = {};
  uint8_t pixel[4];
  check(clEnqueueReadImage(session().queue, image, CL_TRUE, Triple{1, 1}.data(), Triple{1, 1, 1}.data(), 0, 0, pixel, 0,
                           nullptr, nullptr),
        "clEnqueueReadImage");
  EXPECT_THAT(pixel, ElementsAre(42, 0, 0, 0));
}

TEST(ImageViews, OfAnImageMayChangeOnlyTheColourSpace) {
  const HostImage linear(kPlane, kBytes, kSize, 1);
  const Format srgb(CL_sRGBA, CL_UNORM_INT8);
  cl_image_desc description = pitched(kPlane, 0, 0, linear.get());
  EXPECT_THAT(geometry(createImage(0, srgb, description)), ElementsAre(5, 4, 0, 0, 24, 0, 96));
  EXPECT_EQ(create(description, 0, nullptr, {CL_sBGRA, CL_UNORM_INT8}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(create(description, 0, nullptr, {CL_RGBA, CL_SNORM_INT8}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  description.image_height = 3;
  EXPECT_EQ(create(description, 0, nullptr, srgb), CL_INVALID_IMAGE_DESCRIPTOR);
}

std::vector<cl_uint> state(cl_sampler sampler) {
  return {info<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
          info<cl_addressing_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
          info<cl_filter_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE)};
}

TEST(Samplers, HaveDefaultsAndRememberTheirProperties) {
  const OwnedSampler plain(clCreateSamplerWithProperties(session().context, nullptr, nullptr));
  EXPECT_THAT(state(plain), ElementsAre(CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
  const OwnedSampler old(clCreateSampler(session().context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR, nullptr));
  EXPECT_THAT(state(old), ElementsAre(CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR));

  using Properties = std::array<cl_sampler_properties, 3>;
  const Properties properties = {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, 0};
  const OwnedSampler given(clCreateSamplerWithProperties(session().context, properties.data(), nullptr));
  EXPECT_EQ(info<Properties>(clGetSamplerInfo, given, CL_SAMPLER_PROPERTIES), properties);
  EXPECT_EQ(info<cl_context>(clGetSamplerInfo, given, CL_SAMPLER_CONTEXT), session().context.get());
}

TEST(Samplers, RefuseBadPropertiesAndOneReleaseTooMany) {
  const auto codeFor = [](std::vector<cl_sampler_properties> properties) {
    cl_int code = CL_SUCCESS;
    properties.push_back(0);
    const OwnedSampler sampler(clCreateSamplerWithProperties(session().context, properties.data(), &code));
    return code;
  };
  EXPECT_EQ(codeFor({CL_SAMPLER_NORMALIZED_COORDS, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor({CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP}), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor({CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR}), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor({CL_SAMPLER_NORMALIZED_COORDS, 1, CL_SAMPLER_NORMALIZED_COORDS, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(codeFor({CL_SAMPLER_CONTEXT, 1}), CL_INVALID_VALUE);

  cl_sampler sampler = clCreateSamplerWithProperties(session().context, nullptr, nullptr);
  EXPECT_EQ(clRetainSampler(sampler), CL_SUCCESS);
  EXPECT_EQ(info<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT), 2);
  EXPECT_EQ(clReleaseSampler(sampler), CL_SUCCESS);
  EXPECT_EQ(clReleaseSampler(sampler), CL_SUCCESS);
  EXPECT_EQ(clReleaseSampler(sampler), CL_INVALID_SAMPLER);
}

}  // namespace
}  // namespace plumbcl::test
