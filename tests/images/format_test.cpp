// Every supported format, through reads, writes and fills.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "tests/images/model.h"

namespace plumbcl::test {
namespace {

constexpr const char* kSource = R"(
  #pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #define ID get_global_id(0)
  #define KERNELS(suffix, T)                                            \
    kernel void read_##suffix(read_only image2d_t image, global T* out) { \
      out[ID] = read_image##suffix(image, (int2)(ID, 0));               \
    }                                                                   \
    kernel void write_##suffix(write_only image2d_t image, global T* in) { \
      write_image##suffix(image, (int2)(ID, 0), in[ID]);                \
    }
  KERNELS(f, float4)
  KERNELS(i, int4)
  KERNELS(ui, uint4)
  kernel void read_h(read_only image2d_t image, global float4* out) {
    out[ID] = convert_float4(read_imageh(image, (int2)(ID, 0)));
  }
  kernel void write_h(write_only image2d_t image, global float4* in) {
    write_imageh(image, (int2)(ID, 0), convert_half4(in[ID]));
  }
  kernel void read_depth(read_only image2d_depth_t image, global float4* out) {
    out[ID] = (float4)(read_imagef(image, (int2)(ID, 0)), 0, 0, 1);
  }
  kernel void write_depth(write_only image2d_depth_t image, global float4* in) {
    write_imagef(image, (int2)(ID, 0), in[ID].x);
  })";

std::string kernelSuffix(const Format& format) {
  return format.image_channel_order == CL_DEPTH ? "depth" : format.suffix();
}

// Ties, the ends of every range, and beyond. Each value passes through each component.
std::vector<Colour> awkwardColours(const Format& format) {
  std::vector<double> values = {0, 1, 2, 100, 127, 128, 255, 256, 32767, 32768, 65535, 65536, INT32_MAX};
  if (format.suffix() == "ui") {
    values.insert(values.end(), {0x1p31, UINT32_MAX});
  } else {
    values.insert(values.end(), {-1, -128, -129, -32768, -32769, INT32_MIN});
  }
  if (format.suffix() == "f") {
    values.insert(values.end(), {0.5, -0.5, 0.25, 0.1F, 0.002F, 0.73F, -1.004F, 0x1p-20, 1 + 0x1p-11, 1 + 0x3p-11,
                                 1e30F, INFINITY, -INFINITY});
    if (format.image_channel_data_type != CL_HALF_FLOAT) values.push_back(NAN);
  }
  std::vector<Colour> colours(values.size());
  for (size_t i = 0; i < colours.size(); ++i) {
    for (size_t component = 0; component < 4; ++component) {
      colours[i][component] = values[(i + 5 * component) % values.size()];
    }
  }
  return colours;
}

class ImageFormats : public testing::TestWithParam<std::string> {
 protected:
  Program program_{kSource, GetParam()};

  std::vector<cl_uint4> read(const std::string& suffix, const HostImage& image) const {
    const Buffer<cl_uint4> out(image.size()[0]);
    program_.kernel("read_" + suffix).run({.global = out.size()}, image.get(), out);
    return out.read();
  }

  void expectWrites(const std::string& suffix, const Format& format, const std::vector<Colour>& colours) const {
    const HostImage image(kPlane, format, {colours.size(), 1});
    std::vector<cl_uint4> words;
    words.reserve(colours.size());
    for (const Colour& colour : colours) words.push_back(format.toWords(colour));
    program_.kernel("write_" + suffix).run({.global = words.size()}, image.get(), Buffer(words));
    for (size_t x = 0; x < colours.size(); ++x) {
      ASSERT_EQ(image.pixel({x}), format.encode(colours[x])) << format.name() << testing::PrintToString(colours[x]);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(BothExecutors, ImageFormats, testing::ValuesIn(kExecutors));

class SpecialisedFormats : public ImageFormats {};

INSTANTIATE_TEST_SUITE_P(AtOnce, SpecialisedFormats, testing::Values(" -plumbcl-specialise"));

// A new program for each, since only a kernel's first launch waits for code of its own.
TEST_P(SpecialisedFormats, ReadAndWriteAsTheOthersDo) {
  const std::vector<Format> formats = supportedFormats(kPlane.type, CL_MEM_WRITE_ONLY);
  for (size_t index = 0; index < formats.size(); index += fullRun() ? 1 : 5) {
    const Format& format = formats[index];
    program_ = Program(kSource, GetParam());
    expectWrites(kernelSuffix(format), format, awkwardColours(format));
    const HostImage image(kPlane, format, {67, 1});
    const std::vector<cl_uint4> words = read(kernelSuffix(format), image);
    for (size_t x = 0; x < words.size(); ++x) ASSERT_EQ(format.fromWords(words[x]), image.colour({x})) << format.name();
    EXPECT_TRUE(lastLaunchReport(program_.kernel("read_" + kernelSuffix(format)).get()).applied("specialise"));
  }
}

TEST_P(ImageFormats, ReadsAreCorrectlyRounded) {
  for (const Format& format : supportedFormats(kPlane.type, CL_MEM_READ_ONLY)) {
    const HostImage image(kPlane, format, {259, 1});
    // Every value of a byte, in every channel.
    for (size_t i = 0; format.channelBytes() == 1 && i < image.bytes().size(); ++i) {
      image.bytes()[i] = i / format.pixelBytes() + 50 * (i % format.pixelBytes());
    }
    const std::vector<cl_uint4> words = read(kernelSuffix(format), image);
    for (size_t x = 0; x < words.size(); ++x) ASSERT_EQ(format.fromWords(words[x]), image.colour({x})) << format.name();
  }
}

TEST_P(ImageFormats, WritesRoundAndSaturate) {
  for (const Format& format : supportedFormats(kPlane.type, CL_MEM_WRITE_ONLY)) {
    expectWrites(kernelSuffix(format), format, awkwardColours(format));
  }
}

TEST_P(ImageFormats, EverySrgbCodeIsWrittenBack) {
  const Format format(CL_sBGRA, CL_UNORM_INT8);
  std::vector<Colour> colours(256);
  for (int code = 0; code < 256; ++code) colours[code] = format.decode(std::vector<uint8_t>(4, code).data());
  expectWrites("f", format, colours);
}

TEST_P(ImageFormats, HalfFormsConvertThroughHalf) {
  const Format halves(CL_RGBA, CL_HALF_FLOAT);
  for (const Format& format : {halves, Format(CL_BGRA, CL_UNORM_INT8), Format(CL_RG, CL_SNORM_INT16)}) {
    const HostImage image(kPlane, format, {37, 1});
    const std::vector<cl_uint4> words = read("h", image);
    std::vector<Colour> colours;
    for (size_t x = 0; x < words.size(); ++x) {
      colours.push_back(halves.decode(halves.encode(image.colour({x})).data()));
      ASSERT_EQ(format.fromWords(words[x]), colours.back()) << format.name();
    }
    expectWrites("h", format, colours);
  }
}

TEST(ImageFill, ConvertsLikeAKernelAndStaysInItsRegion) {
  for (const Format& format : supportedFormats(kPlane.type)) {
    const std::vector<Colour> colours = awkwardColours(format);
    const HostImage image(kPlane, format, {4, colours.size()}, 1);
    std::vector<uint8_t> expected = image.snapshot();
    for (size_t y = 0; y < colours.size(); ++y) {
      const cl_uint4 words = format.toWords(colours[y]);
      check(clEnqueueFillImage(session().queue, image.get(), &words, Triple{1, y, 0}.data(), Triple{2, 1, 1}.data(), 0,
                               nullptr, nullptr),
            "clEnqueueFillImage");
      for (const size_t x : {1, 2}) std::ranges::copy(format.encode(colours[y]), &expected[image.offsetOf({x, y})]);
    }
    check(clFinish(session().queue), "clFinish");
    ASSERT_EQ(image.snapshot(), expected) << format.name();
  }
}

TEST(SupportedImageFormats, IncludeThoseThatOpenCl2Requires) {
  const auto names = [](cl_mem_object_type type, cl_mem_flags flags) {
    std::vector<std::string> list;
    for (const Format& format : supportedFormats(type, flags)) {
      list.push_back((format.image_channel_order == CL_DEPTH ? "depth " : "") + format.name());
    }
    return list;
  };
  std::vector<std::string> required = {"BGRA unorm8", "sRGBA unorm8"};
  for (const std::string order : {"R ", "RG ", "RGBA "}) {
    for (const char* type : {"unorm8", "unorm16", "snorm8", "snorm16", "int8", "int16", "int32", "uint8", "uint16",
                             "uint32", "half", "float"}) {
      required.push_back(order + type);
    }
  }
  for (const ImageType& type : kColourTypes) {
    for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_KERNEL_READ_AND_WRITE}) {
      EXPECT_THAT(names(type.type, flags), testing::IsSupersetOf(required));
    }
    EXPECT_EQ(std::ranges::count(names(type.type, 0), "depth R float"), type.flat == 2) << type.name;
  }
}

}  // namespace
}  // namespace plumbcl::test
