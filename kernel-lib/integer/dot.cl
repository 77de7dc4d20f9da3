// Dot products of four bytes. The products and their sum always fit in 32 bits, so only the accumulation saturates.
#include "kernel-lib/support/builtin.h"

#define DEFINE_DOT(Result, A, B, signs)                                                            \
  BUILTIN Result dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }           \
  BUILTIN Result dot_acc_sat(A a, B b, Result total) { return add_sat(dot(a, b), total); }         \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) { return dot(AS(A, a), AS(B, b)); } \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result total) {          \
    return dot_acc_sat(AS(A, a), AS(B, b), total);                                                 \
  }
DEFINE_DOT(uint, uchar4, uchar4, uu)
DEFINE_DOT(int, char4, char4, ss)
DEFINE_DOT(int, uchar4, char4, us)
DEFINE_DOT(int, char4, uchar4, su)

// The SPIR-V translator keeps the instructions' names, and gives every operand a signed type.
#define DEFINE_INSTRUCTIONS(Result, A, B, Signs)                                                           \
  BUILTIN Result __spirv_##Signs##DotKHR_R##Result(char4 a, char4 b) { return dot(AS(A, a), AS(B, b)); }   \
  BUILTIN Result __spirv_##Signs##DotKHR_R##Result(int a, int b, int format) {                             \
    return dot(AS(A, a), AS(B, b));                                                                        \
  }                                                                                                        \
  BUILTIN Result __spirv_##Signs##DotAccSatKHR_R##Result(char4 a, char4 b, int total) {                    \
    return dot_acc_sat(AS(A, a), AS(B, b), (Result)total);                                                 \
  }                                                                                                        \
  BUILTIN Result __spirv_##Signs##DotAccSatKHR_R##Result(int a, int b, int total, int format) {            \
    return dot_acc_sat(AS(A, a), AS(B, b), (Result)total);                                                 \
  }
DEFINE_INSTRUCTIONS(uint, uchar4, uchar4, U)
DEFINE_INSTRUCTIONS(int, char4, char4, S)
DEFINE_INSTRUCTIONS(int, char4, uchar4, SU)
