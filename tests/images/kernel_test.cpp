// Images as kernel arguments: updates in place, queries, block accesses, and what clSetKernelArg refuses.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "tests/images/model.h"

namespace plumbcl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Format kBytes(CL_RGBA, CL_UNSIGNED_INT8);

class ImageKernels : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(BothExecutors, ImageKernels, testing::ValuesIn(kExecutors));

// The range is larger than the image on every side, and the stray writes must go nowhere.
TEST_P(ImageKernels, UpdateEveryTypeInPlace) {
  for (const ImageType& type : kColourTypes) {
    const Program program(R"(
      kernel void k(read_write IMAGE image) {
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 1) - 1;
        write_imageui(image, AT(at), read_imageui(image, AT(at)).wzyx);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
        write_imageui(image, AT(at), read_imageui(image, AT(at)) ^ 1);
      })",
                          optionsFor(type) + GetParam());
    for (const Format& format : {kBytes, Format(CL_ABGR, CL_UNSIGNED_INT16)}) {
      const HostImage image(type, format, {21, 5, 3}, 1);
      std::vector<uint8_t> expected = image.snapshot();
      forEachPixel(image.size(), [&](Triple at) {
        Colour colour = image.colour(at);
        std::ranges::reverse(colour);
        for (double& component : colour) component = static_cast<int>(component) ^ 1;
        std::ranges::copy(format.encode(colour), &expected[image.offsetOf(at)]);
      });
      const Triple range = type.restrict({24, 8, 6});
      program.kernel().run({.global = {range[0], range[1], range[2]}}, image.get());
      EXPECT_EQ(image.snapshot(), expected) << type.name << ' ' << format.name();
    }
  }
}

TEST_P(ImageKernels, AnswerQueries) {
  const Program program(R"(
    kernel void k(read_only image1d_buffer_t line, write_only image1d_array_t lines, read_write image2d_t plane,
                  read_only image2d_array_depth_t planes, write_only image3d_t volume, global int* out) {
      *out++ = get_image_width(line);
      *out++ = get_image_array_size(lines);
      *out++ = get_image_height(plane);
      *out++ = get_image_array_size(planes);
      *out++ = get_image_depth(volume);
      *out++ = get_image_channel_order(planes) == CLK_DEPTH && get_image_channel_data_type(planes) == CLK_FLOAT;
      vstore2(get_image_dim(planes), 0, out);
      vstore4(get_image_dim(volume), 0, out + 2);
    })",
                        "-cl-std=CL3.0" + GetParam());
  const Buffer<int> out(12);
  program.kernel().run({.global = 1}, HostImage(kLineBuffer, kBytes, {2}).get(),
                       HostImage(kLines, kBytes, {3, 4}).get(), HostImage(kPlane, kBytes, {5, 6}).get(),
                       HostImage(kPlanes, {CL_DEPTH, CL_FLOAT}, {7, 8, 9}).get(),
                       HostImage(kVolume, kBytes, {10, 11, 12}).get(), out);
  EXPECT_THAT(out.read(), ElementsAre(2, 4, 6, 9, 12, 1, 7, 8, 10, 11, 12, 0));
}

// Only the pages that are touched take memory.
TEST_P(ImageKernels, ReachPixelsPastTwoGibibytes) {
  const Triple size = {16384, 8200, 1};
  if (info<cl_ulong>(clGetDeviceInfo, session().device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < size[0] * size[1] * 16) {
    GTEST_SKIP() << "the machine has too little memory";
  }
  const OwnedMemory image = createImage(0, {CL_RGBA, CL_SIGNED_INT32}, kPlane.describe(size));
  Program(
      "kernel void k(write_only image2d_t image) { write_imagei(image, get_image_dim(image) - 1, (int4)(1, 2, 3, 4)); "
      "}",
      GetParam())
      .kernel()
      .run({.global = 1}, image.get());
  int last[4] = {};
  check(clEnqueueReadImage(session().queue, image, CL_TRUE, Triple{size[0] - 1, size[1] - 1}.data(),
                           Triple{1, 1, 1}.data(), 0, 0, last, 0, nullptr, nullptr),
        "clEnqueueReadImage");
  EXPECT_THAT(last, ElementsAre(1, 2, 3, 4));
}

TEST_P(ImageKernels, MoveBlocksOfWordsBySubGroup) {
  const Program program(R"(
    __attribute__((intel_reqd_sub_group_size(8))) kernel void k(read_only image2d_t from, write_only image2d_t to) {
      intel_sub_group_block_write4(to, (int2)(12, 0), intel_sub_group_block_read4(from, (int2)(-4, 1)));
    })",
                        GetParam());
  const HostImage from(kPlane, kBytes, {5, 3}, 1);
  const HostImage to(kPlane, kBytes, {10, 3}, 1);
  std::vector<uint8_t> expected = to.snapshot();
  forEachPixel({7, 3, 1}, [&](Triple at) {
    const Triple source = {std::clamp<size_t>(at[0], 1, 5) - 1, std::min<size_t>(at[1] + 1, 2)};
    std::ranges::copy(from.pixel(source), &expected[to.offsetOf({at[0] + 3, at[1]})]);
  });
  program.kernel().run({.global = 8, .local = 8}, from.get(), to.get());
  EXPECT_EQ(to.snapshot(), expected);
}

class ImageArguments : public testing::Test {
 protected:
  const Program program_{
      "kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t s, global int* p) {}"};
  const Kernel kernel_ = program_.kernel();

  template <typename Handle>
  cl_int set(cl_uint index, Handle handle) const {
    return clSetKernelArg(kernel_.get(), index, sizeof handle, &handle);
  }
  static OwnedMemory image(cl_mem_flags flags, const ImageType& type = kPlane) {
    return createImage(flags, kBytes, type.describe({2, 2, 2}));
  }
};

TEST_F(ImageArguments, MustBeImagesOfTheRightTypeAndAccess) {
  EXPECT_EQ(set(0, image(CL_MEM_WRITE_ONLY).get()), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, image(CL_MEM_READ_ONLY).get()), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(0, image(0, kVolume).get()), CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(lastReason(), HasSubstr("image3d_t"));
  EXPECT_EQ(set(0, Buffer<int>(4).get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, cl_mem{}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(3, image(0).get()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(2, image(0).get()), CL_INVALID_SAMPLER);
  EXPECT_EQ(set(2, 0), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel_.get(), 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
}

TEST_F(ImageArguments, AReleasedImageFailsTheLaunchButAReleasedSamplerDoesNot) {
  const OwnedMemory in = image(CL_MEM_READ_ONLY);
  OwnedMemory out = image(CL_MEM_WRITE_ONLY);
  kernel_.set(2, createSampler(false, CL_ADDRESS_NONE, CL_FILTER_NEAREST).get());
  kernel_.set(3, cl_mem{});
  kernel_.run({.global = 1}, in.get(), out.get());
  out = {};
  EXPECT_EQ(kernel_.enqueue({.global = 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_THAT(lastReason(), HasSubstr("released"));
}

}  // namespace
}  // namespace plumbcl::test
