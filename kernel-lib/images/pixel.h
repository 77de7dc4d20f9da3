// Loads and stores one pixel that is known to lie inside its image.
//
// A colour travels as four words: the bits of floats, or integers. Which of the two is the caller's constant. A caller
// that picks the wrong one for the image gets a meaningless colour, but touches the right bytes.
#pragma once

#include "kernel-lib/images/general.h"
#include "kernel-lib/images/types.h"

typedef enum { kReal, kSigned, kUnsigned } Content;

HELPER uint one(Content content) { return content == kReal ? AS(uint, 1.0f) : 1; }

HELPER uint4 toWords(float4 colour) { return AS(uint4, colour); }
HELPER uint4 toWords(half4 colour) { return toWords(__builtin_convertvector(colour, float4)); }
HELPER uint4 toWords(int4 colour) { return AS(uint4, colour); }
HELPER uint4 toWords(uint4 colour) { return colour; }

#define FROM_WORDS_float(words) AS(float4, words)
#define FROM_WORDS_half(words) __builtin_convertvector(AS(float4, words), half4)
#define FROM_WORDS_int(words) AS(int4, words)
#define FROM_WORDS_uint(words) (words)

// SPIR-V has one instruction for both kinds of integer, which arrives as the signed function.
HELPER bool isSigned(Image image, Content content) {
  return (content == kSigned) & (image->channel_type == CLK_SIGNED_INT8);
}

HELPER uint decodeByte(Image image, uint byte, Content content) {
  // Equal to byte / 255.0f for every byte, which a single multiplication is not.
  if (content == kReal) return AS(uint, (float)(int)byte * 3.0f * (1.0f / (255 * 3)));
  return isSigned(image, content) ? (char)byte : byte;
}

HELPER uint encodeByte(Image image, uint word, Content content) {
  if (content == kReal) return toNormalized(AS(float, word), 0, UCHAR_MAX);
  const uint as_signed = (uchar)clampInteger(word, CHAR_MIN, CHAR_MAX);
  return isSigned(image, content) ? as_signed : __builtin_elementwise_min(word, (uint)UCHAR_MAX);
}

HELPER __global uchar* pixelInLine(Image image, int3 at, int pixel_bytes) {
  return image->pixels + (at.z * (int)image->pitch[2] + at.y * (int)image->pitch[1] + at.x * pixel_bytes);
}

HELPER uint shiftOf(Image image, int component) { return 8 * image->channel_of[component]; }

HELPER uint4 loadPixel(Image image, int3 at, Content content) {
  switch (image->layout) {
    case kPlumbLayoutFourBytes: {
      const uint bytes = *(__global Word*)pixelInLine(image, at, 4);
#define COMPONENT(index) decodeByte(image, (bytes >> shiftOf(image, index)) & 0xff, content)
      return (uint4)(COMPONENT(0), COMPONENT(1), COMPONENT(2), COMPONENT(3));
#undef COMPONENT
    }
    case kPlumbLayoutRedByte:
      return (uint4)(decodeByte(image, *pixelInLine(image, at, 1), content), 0, 0, one(content));
    case kPlumbLayoutRgbaWords: return *(__global FourWords*)pixelInLine(image, at, 16);
    case kPlumbLayoutRedWord: return (uint4)(*(__global Word*)pixelInLine(image, at, 4), 0, 0, one(content));
    default: return loadGeneral(image, at.x, at.y, at.z, one(content));
  }
}

HELPER void storePixel(Image image, int3 at, uint4 colour, Content content) {
  switch (image->layout) {
    case kPlumbLayoutFourBytes:
#define COMPONENT(index) (encodeByte(image, colour[index], content) << shiftOf(image, index))
      *(__global Word*)pixelInLine(image, at, 4) = COMPONENT(0) | COMPONENT(1) | COMPONENT(2) | COMPONENT(3);
#undef COMPONENT
      break;
    case kPlumbLayoutRedByte: *pixelInLine(image, at, 1) = encodeByte(image, colour.x, content); break;
    case kPlumbLayoutRgbaWords: *(__global FourWords*)pixelInLine(image, at, 16) = colour; break;
    case kPlumbLayoutRedWord: *(__global Word*)pixelInLine(image, at, 4) = colour.x; break;
    default: storeGeneral(image, at.x, at.y, at.z, colour);
  }
}
