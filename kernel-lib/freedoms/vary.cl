// Results as another conforming device might give them. Only compiler/freedoms/ calls these.
#include "kernel-lib/freedoms/lean.h"
#include "kernel-lib/images/types.h"

#define DEFINE_FOR(T, Bits, suffix, exponent_mask, epsilon, least)                                                    \
  HELPER T ulpOf(T x) {                                                                                               \
    const T step = AS(T, AS(Bits, x) & exponent_mask) * epsilon;                                                      \
    return x == 0 ? 0 : step > least ? step : least;                                                                  \
  }                                                                                                                   \
  HELPER T moveBy(T x, T distance, CHOICE) {                                                                          \
    const T step = lean(wordOf(x), x < 0, seed, site) * distance;                                                     \
    return __builtin_isfinite(x) && step != 0 ? x + step : x;                                                         \
  }                                                                                                                   \
  T __plumb_vary_##suffix(T x, T ulps, T absolute, CHOICE) {                                                          \
    /* The true value may lie just past a power of two, where ULPs are twice as long. */                              \
    const T nearby = x * (1 + 4 * epsilon);                                                                           \
    return moveBy(x, ulps * ulpOf(__builtin_isfinite(nearby) ? nearby : x) + absolute, seed, site);                   \
  }                                                                                                                   \
  /* A fused addition sees the exact product, which lies between the rounded one's neighbours. */                     \
  T __plumb_vary_product_##suffix(T a, T b, CHOICE) {                                                                 \
    const T product = a * b;                                                                                          \
    return moveBy(product, __builtin_elementwise_fma(a, b, -product) != 0 ? ulpOf(product) : 0, seed, site);          \
  }                                                                                                                   \
  T __plumb_vary_multiply_add_##suffix(T a, T b, T c, CHOICE) {                                                       \
    const bool by_chance = seed >= kFirstRandomSeed && noise(wordOf(c), seed, site) % 4 == 0;                         \
    const T unfused = __plumb_vary_product_##suffix(a, b, seed, site) + c;                                            \
    return seed == kFusedSeed || by_chance ? __builtin_elementwise_fma(a, b, c) : unfused;                            \
  }                                                                                                                   \
  /* Reassociation rounds other partial sums. Numbers with few digits, such as counters, add exactly in any order. */ \
  T __plumb_vary_sum_##suffix(T a, T b, CHOICE) {                                                                     \
    const T sum = a + b;                                                                                              \
    const bool is_short = ((AS(Bits, a) | AS(Bits, b)) & 0xff) == 0 && sum - a == b && sum - b == a;                  \
    const T largest = __builtin_elementwise_abs(a) + __builtin_elementwise_abs(b);                                    \
    return moveBy(sum, is_short || a == 0 || b == 0 ? 0 : ulpOf(largest), seed, site);                                \
  }

DEFINE_FOR(float, uint, f32, 0x7f800000u, 0x1p-23f, 0x1p-149f)
DEFINE_FOR(double, ulong, f64, 0x7ff0000000000000ul, 0x1p-52, 0x1p-1074)

// The specification promises nothing of filtering or of normalised coordinates. GPUs keep 8 bits of a fraction.
float __plumb_vary_coordinate(float at, Image image, uint sampler, uint axis, CHOICE) {
  const float pixel = sampler & kPlumbNormalizedCoordinates ? 1.0f / image->size[axis] : 1.0f;
  const bool is_exact = !(sampler & (kPlumbNormalizedCoordinates | kPlumbFilterLinear));
  return moveBy(at, is_exact ? 0 : 2 * ulpOf(at) + 0x1p-7f * pixel, seed, site);
}

// A place among the pixels that a filter mixes.
float __plumb_vary_neighbour(float at, Image image, uint sampler, uint axis, CHOICE) {
  const float pixel = sampler & kPlumbNormalizedCoordinates ? 1.0f / image->size[axis] : 1.0f;
  return moveBy(at, sampler & kPlumbFilterLinear ? pixel : 0, seed, site);
}

// The distance between the values that a channel can hold. Zero unless it is normalised.
HELPER float channelStep(Image image) {
  switch (image->channel_type) {
    case CLK_UNORM_INT8: return 1.0f / 255;
    case CLK_SNORM_INT8: return 1.0f / 127;
    case CLK_UNORM_INT16: return 1.0f / 65535;
    case CLK_SNORM_INT16: return 1.0f / 32767;
    case CLK_UNORM_SHORT_565:
    case CLK_UNORM_SHORT_555: return 1.0f / 31;
    case CLK_UNORM_INT_101010: return 1.0f / 1023;
    default: return 0;
  }
}

// Normalised channels convert within 1.5 ULPs, and sRGB within half a step. GPUs round each pixel's weight too, which
// shows where the neighbours differ even if the slope is nil.
float __plumb_vary_read(float x, float neighbour, Image image, uint sampler, CHOICE) {
  const float size = __builtin_elementwise_abs(x);
  const bool is_normalised = channelStep(image) != 0;
  const float conversion = !is_normalised || size == 0 || size == 1 ? 0 : image->srgb ? 0x1p-8f : 2 * ulpOf(x);
  const float filtering = !(sampler & kPlumbFilterLinear) ? 0 : is_normalised ? 0x1p-9f : 0x1p-9f * size;
  const float contrast = __builtin_isfinite(neighbour) ? __builtin_elementwise_abs(neighbour - x) : 0;
  return moveBy(x, conversion + filtering + (sampler & kPlumbFilterLinear ? 0x1p-7f * contrast : 0), seed, site);
}

// A normalised channel may be 0.6 steps from the value, and a half may be rounded towards zero.
float __plumb_vary_write(float x, Image image, CHOICE) {
  const bool rounds_to_half = image->channel_type == CLK_HALF_FLOAT && (float)(half)x != x;
  const float to_half = 0x1p13f * ulpOf(x) + 0x1p-24f;
  return moveBy(x, rounds_to_half ? to_half : channelStep(image) * (image->srgb ? 0.3f : 0.125f), seed, site);
}
