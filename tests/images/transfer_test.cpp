// The commands that move an image's pixels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/images/model.h"

namespace plumbcl::test {
namespace {

using Bytes = std::vector<uint8_t>;

const Format kFormat(CL_RG, CL_UNSIGNED_INT16);
constexpr size_t kPixelBytes = 4;
constexpr Triple kSize = {9, 7, 5};

Triple plus(Triple a, Triple b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

cl_int read(cl_mem image, Triple origin, Triple region, void* to, size_t row_pitch = 0, size_t slice_pitch = 0) {
  return clEnqueueReadImage(session().queue, image, CL_TRUE, origin.data(), region.data(), row_pitch, slice_pitch, to,
                            0, nullptr, nullptr);
}

cl_int write(cl_mem image, Triple origin, Triple region, const void* from, size_t row_pitch = 0,
             size_t slice_pitch = 0) {
  return clEnqueueWriteImage(session().queue, image, CL_TRUE, origin.data(), region.data(), row_pitch, slice_pitch,
                             from, 0, nullptr, nullptr);
}

cl_int finished(cl_int code) { return code == CL_SUCCESS ? clFinish(session().queue) : code; }

cl_int copy(cl_mem from, cl_mem to, Triple from_origin, Triple to_origin, Triple region) {
  return finished(clEnqueueCopyImage(session().queue, from, to, from_origin.data(), to_origin.data(), region.data(), 0,
                                     nullptr, nullptr));
}

cl_int toBuffer(cl_mem image, cl_mem buffer, Triple origin, Triple region, size_t offset) {
  return finished(clEnqueueCopyImageToBuffer(session().queue, image, buffer, origin.data(), region.data(), offset, 0,
                                             nullptr, nullptr));
}

// What `to` holds once a box of `from` has been copied into it.
Bytes afterCopy(const HostImage& from, const HostImage& to, Triple from_origin, Triple to_origin, Triple region) {
  Bytes bytes = to.snapshot();
  forEachPixel(region, [&](Triple at) {
    std::ranges::copy(from.pixel(plus(from_origin, at)), &bytes[to.offsetOf(plus(to_origin, at))]);
  });
  return bytes;
}

// A box inside an image, and a second image of the box's size with other pitches.
class ImageTransfers : public testing::TestWithParam<ImageType> {
 protected:
  const HostImage image_{GetParam(), kFormat, kSize, 1};
  const Triple region_ = GetParam().restrict({4, 3, 2});
  const Triple origin_ = {3, GetParam().axes > 1 ? 2U : 0U, GetParam().axes > 2 ? 1U : 0U};
  const HostImage box_{GetParam(), kFormat, region_, 3};

  Bytes packedBox() const {
    Bytes bytes;
    forEachPixel(region_, [&](Triple at) { std::ranges::copy(image_.pixel(plus(origin_, at)), back_inserter(bytes)); });
    return bytes;
  }
};

INSTANTIATE_TEST_SUITE_P(EveryType, ImageTransfers, testing::ValuesIn(kColourTypes),
                         [](const auto& info) { return info.param.name; });

TEST_P(ImageTransfers, Read) {
  Bytes packed(packedBox().size());
  ASSERT_EQ(read(image_.get(), origin_, region_, packed.data()), CL_SUCCESS);
  EXPECT_EQ(packed, packedBox());

  const Bytes expected = afterCopy(image_, box_, origin_, {}, region_);
  ASSERT_EQ(read(image_.get(), origin_, region_, box_.bytes().data(), box_.rowPitch(), box_.slicePitch()), CL_SUCCESS);
  EXPECT_EQ(box_.snapshot(), expected);
}

TEST_P(ImageTransfers, Write) {
  const Bytes expected = afterCopy(box_, image_, {}, origin_, region_);
  ASSERT_EQ(write(image_.get(), origin_, region_, box_.bytes().data(), box_.rowPitch(), box_.slicePitch()), CL_SUCCESS);
  EXPECT_EQ(image_.snapshot(), expected);
}

TEST_P(ImageTransfers, CopyToAnImageOfAnotherType) {
  const HostImage volume(kVolume, kFormat, {6, 6, 6}, 2);
  const Bytes expected = afterCopy(image_, volume, origin_, {1, 2, 3}, region_);
  ASSERT_EQ(copy(image_.get(), volume.get(), origin_, {1, 2, 3}, region_), CL_SUCCESS);
  EXPECT_EQ(volume.snapshot(), expected);
}

TEST_P(ImageTransfers, CopyThroughABuffer) {
  const Buffer<uint8_t> buffer(5 + packedBox().size());
  EXPECT_EQ(toBuffer(image_.get(), buffer.get(), origin_, region_, 6), CL_INVALID_VALUE);
  ASSERT_EQ(toBuffer(image_.get(), buffer.get(), origin_, region_, 5), CL_SUCCESS);
  const Bytes bytes = buffer.read();
  EXPECT_EQ(Bytes(bytes.begin() + 5, bytes.end()), packedBox());

  const Bytes expected = afterCopy(image_, box_, origin_, {}, region_);
  ASSERT_EQ(finished(clEnqueueCopyBufferToImage(session().queue, buffer.get(), box_.get(), 5, Triple{}.data(),
                                                region_.data(), 0, nullptr, nullptr)),
            CL_SUCCESS);
  EXPECT_EQ(box_.snapshot(), expected);
}

TEST_P(ImageTransfers, MapIntoTheHostsOwnMemory) {
  size_t row_pitch = 1;
  size_t slice_pitch = 1;
  void* mapped = clEnqueueMapImage(session().queue, image_.get(), CL_TRUE, CL_MAP_READ, origin_.data(), region_.data(),
                                   &row_pitch, &slice_pitch, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(mapped, &image_.bytes()[image_.offsetOf(origin_)]);
  EXPECT_EQ(row_pitch, GetParam().type == kLineBuffer.type ? kSize[0] * kPixelBytes : image_.rowPitch());
  EXPECT_EQ(slice_pitch, image_.slicePitch());
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, image_.get(), CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(finished(clEnqueueUnmapMemObject(session().queue, image_.get(), mapped, 0, nullptr, nullptr)), CL_SUCCESS);
}

TEST_P(ImageTransfers, RefuseBoxesThatDoNotFit) {
  Bytes room(image_.bytes().size());
  for (size_t axis = 0; axis < 3; ++axis) {
    for (const size_t length : {size_t{0}, image_.size()[axis] - origin_[axis] + 1, SIZE_MAX}) {
      Triple region = region_;
      region[axis] = length;
      EXPECT_EQ(read(image_.get(), origin_, region, room.data()), CL_INVALID_VALUE) << axis << ' ' << length;
    }
  }
  EXPECT_EQ(read(image_.get(), origin_, region_, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read(image_.get(), origin_, region_, room.data(), region_[0] * kPixelBytes - 1), CL_INVALID_VALUE);
  EXPECT_EQ(read(image_.get(), origin_, region_, room.data(), 0, 1), CL_INVALID_VALUE);
}

TEST(ImageCopies, RefuseOtherFormatsAndOverlap) {
  const HostImage image(kPlane, kFormat, kSize);
  const HostImage other(kPlane, {CL_RG, CL_SIGNED_INT16}, kSize);
  EXPECT_EQ(copy(image.get(), other.get(), {}, {}, {1, 1, 1}), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy(image.get(), Buffer<int>(100).get(), {}, {}, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(copy(image.get(), image.get(), {}, {2, 2}, {3, 3, 1}), CL_MEM_COPY_OVERLAP);
  const Bytes expected = afterCopy(image, image, {}, {3, 1}, {3, 3, 1});
  ASSERT_EQ(copy(image.get(), image.get(), {}, {3, 1}, {3, 3, 1}), CL_SUCCESS);
  EXPECT_EQ(image.snapshot(), expected);

  const HostImage line(kLineBuffer, kFormat, kSize);
  EXPECT_EQ(toBuffer(line.get(), info<cl_mem>(clGetImageInfo, line.get(), CL_IMAGE_BUFFER), {}, {1, 1, 1}, 8),
            CL_INVALID_MEM_OBJECT);
}

TEST(ImageCreation, CopiesPitchedPixelsAndReadsNothingAfterTheLast) {
  const HostImage host(kPlane, kFormat, {9, 7});
  cl_image_desc description = kPlane.describe({4, 7});
  description.image_row_pitch = host.rowPitch();
  const OwnedMemory image = createImage(CL_MEM_COPY_HOST_PTR, kFormat, description, &host.bytes()[host.offsetOf({5})]);
  Bytes pixel(kPixelBytes);
  ASSERT_EQ(read(image, {3, 6}, {1, 1, 1}, pixel.data()), CL_SUCCESS);
  EXPECT_EQ(pixel, host.pixel({8, 6}));
}

TEST(ImageHostAccess, FollowsTheFlags) {
  const OwnedMemory image = createImage(CL_MEM_HOST_NO_ACCESS, kFormat, kLine.describe(kSize));
  Bytes pixel(kPixelBytes);
  EXPECT_EQ(read(image, {}, {1, 1, 1}, pixel.data()), CL_INVALID_OPERATION);
  EXPECT_EQ(write(image, {}, {1, 1, 1}, pixel.data()), CL_INVALID_OPERATION);
  size_t pitch = 0;
  cl_int code = CL_SUCCESS;
  clEnqueueMapImage(session().queue, image, CL_TRUE, CL_MAP_WRITE, Triple{}.data(), Triple{1, 1, 1}.data(), &pitch,
                    nullptr, 0, nullptr, nullptr, &code);
  EXPECT_EQ(code, CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace plumbcl::test
