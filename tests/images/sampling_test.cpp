// Addressing and filtering, against a model that works on whole pixel numbers rather than the specification's formulas.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <random>

#include "tests/images/model.h"

namespace plumbcl::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct SamplerState {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;

  bool repeats() const { return addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT; }
};

std::vector<SamplerState> allSamplers() {
  std::vector<SamplerState> samplers;
  for (cl_addressing_mode mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_MIRRORED_REPEAT; ++mode) {
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      for (const bool normalized : {false, true}) samplers.push_back({normalized, mode, filter});
    }
  }
  return samplers;
}

// The pixel that stands at `index` of the endless row, or -1 for the border. What the specification leaves undefined
// is the edge here.
long address(long index, long size, const SamplerState& sampler) {
  if (sampler.addressing == CL_ADDRESS_CLAMP) return index < 0 || index >= size ? -1 : index;
  if (!sampler.repeats() || !sampler.normalized) return std::clamp(index, 0L, size - 1);
  const long phase = (index % (2 * size) + 2 * size) % (2 * size);
  return sampler.addressing == CL_ADDRESS_REPEAT ? phase % size : std::min(phase, 2 * size - 1 - phase);
}

struct Model {
  const ImageType& type;
  Format format;
  const HostImage& image;
  SamplerState sampler;

  // Settles one axis after another.
  Colour sample(const cl_float4& coordinates, size_t axis = 0, Triple at = {}) const {
    if (axis == type.axes) return image.colour(at);
    const long size = image.size()[axis];
    const auto through = [&](long index) {
      at[axis] = index;
      return index < 0 ? format.border() : sample(coordinates, axis + 1, at);
    };
    if (axis >= type.flat) return through(std::clamp(std::lrint(coordinates.s[axis]), 0L, size - 1));
    const double u = double{coordinates.s[axis]} * (sampler.normalized ? size : 1);
    if (sampler.filter == CL_FILTER_NEAREST) return through(address(std::floor(u), size, sampler));
    const long left = std::floor(u - 0.5);
    Colour mix = through(address(left, size, sampler));
    const Colour right = through(address(left + 1, size, sampler));
    for (int i = 0; i < 4; ++i) mix[i] = std::lerp(mix[i], right[i], u - 0.5 - left);
    return mix;
  }
};

// Quarters of a pixel, up to two images away. Normalized ones keep off the seams, where a rounding would decide.
std::vector<cl_float4> coordinatesFor(const ImageType& type, Triple size, bool normalized) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): tests are seeded.
  std::vector<cl_float4> points(61);
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const double reach = i % 2 == 0 ? 1 : 2.0 * size[axis];
      const double u = random() % static_cast<size_t>(4 * (size[axis] + 2 * reach)) / 4.0 - reach;
      points[i].s[axis] = normalized && axis < type.flat ? (u + 0.125) / size[axis] : u;
    }
  }
  return points;
}

constexpr const char* kSource = R"(
  #define ID get_global_id(0)
  kernel void sample_f(IMAGE image, sampler_t sampler, global float4* at, global float4* out) {
    out[ID] = read_imagef(image, sampler, AT(at[ID]));
  }
  kernel void sample_i(IMAGE image, sampler_t sampler, global float4* at, global int4* out) {
    out[ID] = read_imagei(image, sampler, AT(at[ID]));
  }
  kernel void whole_ui(IMAGE image, sampler_t sampler, global float4* at, global uint4* out) {
    out[ID] = read_imageui(image, sampler, AT(convert_int4(at[ID])));
  })";

constexpr const char* kDepthSource = R"(
  kernel void sample_f(IMAGE image, sampler_t sampler, global float4* at, global float4* out) {
    out[get_global_id(0)] = (float4)(read_imagef(image, sampler, AT(at[get_global_id(0)])), 0, 0, 1);
  })";

void expectSamples(const Kernel& kernel, const Model& model, const std::vector<cl_float4>& points) {
  const auto [normalized, addressing, filter] = model.sampler;
  const Buffer<cl_uint4> out(points.size());
  kernel.run({.global = points.size()}, model.image.get(), createSampler(normalized, addressing, filter).get(),
             Buffer(points), out);
  const std::vector<cl_uint4> words = out.read();
  // A coordinate below 32 is rounded twice along each axis, and neighbouring pixels differ by at most 1.
  const double error = filter == CL_FILTER_LINEAR ? 6 * 32 * FLT_EPSILON / 2 : 0;
  for (size_t i = 0; i < points.size(); ++i) {
    ASSERT_THAT(model.format.fromWords(words[i]), Pointwise(DoubleNear(error), model.sample(points[i])))
        << model.type.name << ' ' << model.format.name() << " at " << testing::PrintToString(points[i].s)
        << ", normalized " << normalized << std::hex << ", addressing " << addressing << ", filter " << filter;
  }
}

void expectEverySampler(const Kernel& kernel, const ImageType& type, Format format) {
  const HostImage image(type, format, {7, 5, 3}, 2);
  for (const SamplerState& sampler : allSamplers()) {
    if (format.suffix() != "f" && sampler.filter == CL_FILTER_LINEAR) continue;
    expectSamples(kernel, {type, format, image, sampler}, coordinatesFor(type, image.size(), sampler.normalized));
  }
}

class ImageSampling : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(BothExecutors, ImageSampling, testing::ValuesIn(kExecutors));

TEST_P(ImageSampling, FollowsEverySamplerOnEveryType) {
  for (const ImageType& type : {kLine, kLines, kPlane, kPlanes, kVolume}) {
    const Program program(kSource, optionsFor(type) + GetParam());
    for (const Format& format :
         {Format(CL_BGRA, CL_UNORM_INT8), Format(CL_R, CL_FLOAT), Format(CL_RG, CL_HALF_FLOAT)}) {
      expectEverySampler(program.kernel("sample_f"), type, format);
    }
  }
}

TEST_P(ImageSampling, GivesEachOrderItsBorder) {
  const Program program(kSource, optionsFor(kPlane) + GetParam());
  const SamplerState sampler{false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
  for (const Format& format : supportedFormats(kPlane.type)) {
    if (format.image_channel_order == CL_DEPTH) continue;
    const HostImage image(kPlane, format, {2, 2});
    expectSamples(program.kernel(format.suffix() == "ui" ? "whole_ui" : "sample_" + format.suffix()),
                  {kPlane, format, image, sampler}, {{{-1, 0}}, {{1, 1}}, {{0, 2}}});
  }
}

TEST_P(ImageSampling, ReadsIntegers) {
  const Program program(kSource, optionsFor(kPlanes) + GetParam());
  expectEverySampler(program.kernel("sample_i"), kPlanes, {CL_RGBA, CL_SIGNED_INT32});

  const Format format(CL_R, CL_UNSIGNED_INT8);
  const HostImage image(kPlanes, format, {7, 5, 3}, 1);
  std::vector<cl_float4> points = coordinatesFor(kPlanes, image.size(), false);
  for (cl_float4& point : points) std::ranges::transform(point.s, point.s, floorf);
  for (const cl_addressing_mode mode : {CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE}) {
    expectSamples(program.kernel("whole_ui"), {kPlanes, format, image, {false, mode, CL_FILTER_NEAREST}}, points);
  }
}

TEST_P(ImageSampling, ReadsDepths) {
  for (const ImageType& type : {kDepthPlane, kDepthPlanes}) {
    const Program program(kDepthSource, optionsFor(type) + GetParam());
    for (const cl_channel_type channel : {CL_FLOAT, CL_UNORM_INT16}) {
      expectEverySampler(program.kernel("sample_f"), type, {CL_DEPTH, channel});
    }
  }
}

TEST_P(ImageSampling, TakesSamplersDeclaredInTheSource) {
  const Program program(R"(
    constant sampler_t outer = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
    float4 look(read_only image2d_t image, sampler_t sampler, float4 at) { return read_imagef(image, sampler, at.xy); }
    kernel void mirrored(image2d_t image, sampler_t ignored, global float4* at, global float4* out) {
      out[get_global_id(0)] = look(image, outer, at[get_global_id(0)]);
    }
    kernel void bordered(image2d_t image, sampler_t ignored, global float4* at, global float4* out) {
      const sampler_t inner = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      out[get_global_id(0)] = look(image, inner, at[get_global_id(0)]);
    })",
                        GetParam());
  const Format format(CL_RGBA, CL_FLOAT);
  const HostImage image(kPlane, format, {7, 5});
  expectSamples(program.kernel("mirrored"),
                {kPlane, format, image, {true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR}},
                coordinatesFor(kPlane, image.size(), true));
  expectSamples(program.kernel("bordered"), {kPlane, format, image, {false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}},
                coordinatesFor(kPlane, image.size(), false));
}

// The images fill whole pages, so there is a guard page on each side.
TEST_P(ImageSampling, StaysInsideTheImageWhateverTheCoordinates) {
  const std::vector<float> wild = {NAN,     -NAN,     INFINITY, -INFINITY, FLT_MAX, -FLT_MAX,
                                   0x1p31F, -0x1p31F, 1e9F,     -1e-30F,   16};
  std::vector<cl_float4> points;
  forEachPixel({wild.size(), wild.size(), wild.size()},
               [&](Triple i) { points.push_back({{wild[i[0]], wild[i[1]], wild[i[2]]}}); });
  for (const ImageType& type : {kPlanes, kVolume}) {
    const Program program(R"(
      kernel void k(IMAGE image, sampler_t sampler, global float4* at, global float4* out) {
        size_t i = get_global_id(0);
        out[i] = read_imagef(image, sampler, at[i]) + read_imagef(image, sampler, as_int4(at[i])) +
                 read_imagef(image, convert_int4_sat(at[i]));
      })",
                          optionsFor(type) + GetParam());
    for (const Format& format : {Format(CL_RGBA, CL_UNORM_INT8), Format(CL_RGBA, CL_UNORM_INT16)}) {
      const HostImage image(type, format, {16, 16, 16});
      for (const auto [normalized, addressing, filter] : allSamplers()) {
        const Buffer<float> out(4 * points.size());
        program.kernel().run({.global = points.size()}, image.get(),
                             createSampler(normalized, addressing, filter).get(), Buffer(points), out);
        const std::vector<float> sums = out.read();
        EXPECT_TRUE(std::ranges::all_of(sums, [](float sum) { return sum >= 0 && sum <= 3.001F; }));
      }
    }
  }
}

}  // namespace
}  // namespace plumbcl::test
