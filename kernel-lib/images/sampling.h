// Addressing and filtering, by the formulas of the specification.
//
// Whatever the sampler and the coordinates, a pixel is loaded only from a position that has been clamped to the image,
// as integers and as the last step. `axes` is a constant, and so is `flat`: the number of axes that are not layers.
#pragma once

#include "kernel-lib/images/pixel.h"

HELPER bool hasBorder(uint sampler) { return (sampler & kPlumbAddressMask) == kPlumbAddressClamp; }

// The two repeating modes are defined only for normalized coordinates. Otherwise they clamp to the edge.
HELPER bool repeats(uint sampler, uint mode) {
  return (sampler & (kPlumbAddressMask | kPlumbNormalizedCoordinates)) == (mode | kPlumbNormalizedCoordinates);
}

HELPER int clampToAxis(Image image, int at, int axis, int axes) {
  return axis < axes ? clampInteger(at, 0, image->size[axis] - 1) : 0;
}

HELPER int3 clampToImage(Image image, int3 at, int axes) {
  return (int3)(clampToAxis(image, at.x, 0, axes), clampToAxis(image, at.y, 1, axes),
                clampToAxis(image, at.z, 2, axes));
}

HELPER bool isOutside(Image image, int3 at, int axes) {
  return ((uint)at.x >= (uint)image->size[0]) | (axes > 1 && (uint)at.y >= (uint)image->size[1]) |
         (axes > 2 && (uint)at.z >= (uint)image->size[2]);
}

// The pixel at whole coordinates. Outside the image it is the nearest one, or else the border.
HELPER uint4 fetch(Image image, uint sampler, int3 at, int axes, int flat, Content content) {
  const uint4 colour = loadPixel(image, clampToImage(image, at, axes), content);
  const uint4 border = (uint4)(0, 0, 0, image->channel_of[3] == kPlumbNoChannel ? one(content) : 0);
  const bool takes_border = hasBorder(sampler) && isOutside(image, at, flat);
  return takes_border ? border : colour;
}

// In pixels, and within a little of the image even for NaN.
HELPER float unnormalize(float s, float size, uint sampler) {
  if (repeats(sampler, kPlumbAddressRepeat)) s -= __builtin_elementwise_floor(s);
  if (repeats(sampler, kPlumbAddressMirroredRepeat)) {
    s = __builtin_elementwise_abs(s - 2.0f * __builtin_elementwise_roundeven(0.5f * s));
  }
  const float u = sampler & kPlumbNormalizedCoordinates ? s * size : s;
  const float raised = u > -1.0f ? u : -1.0f;
  return raised < size + 1 ? raised : size + 1;
}

HELPER int wrap(int at, int size, uint sampler) {
  if (!repeats(sampler, kPlumbAddressRepeat)) return at;
  return at + (at < 0 ? size : 0) - (at >= size ? size : 0);
}

HELPER int nearestAlong(Image image, uint sampler, float s, int axis, int axes, int flat) {
  if (axis >= axes) return 0;
  const int size = image->size[axis];
  if (axis >= flat) return (int)__builtin_elementwise_roundeven(unnormalize(s, size, kPlumbAddressClampToEdge));
  return wrap((int)__builtin_elementwise_floor(unnormalize(s, size, sampler)), size, sampler);
}

// The two pixels between which a coordinate falls, and the weight of the second.
typedef struct {
  int first;
  int second;
  float fraction;
} Between;

HELPER Between betweenAlong(Image image, uint sampler, float s, int axis, int axes, int flat) {
  if (axis >= flat) return (Between){.first = nearestAlong(image, sampler, s, axis, axes, flat)};
  const int size = image->size[axis];
  const float u = unnormalize(s, size, sampler) - 0.5f;
  const float whole = __builtin_elementwise_floor(u);
  return (Between){wrap((int)whole, size, sampler), wrap((int)whole + 1, size, sampler), u - whole};
}

HELPER int indexOf(Between between, bool second) { return second ? between.second : between.first; }
HELPER float weightOf(Between between, bool second) { return second ? between.fraction : 1.0f - between.fraction; }

HELPER float4 interpolate(Image image, uint sampler, float3 at, int axes, int flat) {
  const Between x = betweenAlong(image, sampler, at.x, 0, axes, flat);
  const Between y = betweenAlong(image, sampler, at.y, 1, axes, flat);
  const Between z = betweenAlong(image, sampler, at.z, 2, axes, flat);
  float4 sum = 0;
  // A loop, so that the layouts are inlined once and not for every corner.
  for (int corner = 0; corner < 1 << flat; ++corner) {
    const bool right = corner & 1;
    const bool below = flat > 1 && (corner & 2);
    const bool behind = flat > 2 && (corner & 4);
    const int3 pixel = (int3)(indexOf(x, right), indexOf(y, below), indexOf(z, behind));
    const float weight = weightOf(x, right) * weightOf(y, below) * weightOf(z, behind);
    sum += weight * AS(float4, fetch(image, sampler, pixel, axes, flat, kReal));
  }
  return sum;
}

HELPER uint4 sample(Image image, uint sampler, float3 at, int axes, int flat, Content content) {
  if (content == kReal && (sampler & kPlumbFilterLinear)) return toWords(interpolate(image, sampler, at, axes, flat));
  const int3 pixel =
      (int3)(nearestAlong(image, sampler, at.x, 0, axes, flat), nearestAlong(image, sampler, at.y, 1, axes, flat),
             nearestAlong(image, sampler, at.z, 2, axes, flat));
  return fetch(image, sampler, pixel, axes, flat, content);
}

// Whole coordinates are defined only for samplers that neither scale, filter nor repeat.
HELPER uint4 sample(Image image, uint sampler, int3 at, int axes, int flat, Content content) {
  return fetch(image, sampler, at, axes, flat, content);
}
