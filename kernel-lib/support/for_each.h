// Repeats a macro for each type or width. Further arguments are passed on, so the loops nest:
//
//   #define DEFINE_TWICE(N, T) BUILTIN T##N twice(T##N x) { return x + x; }
//   #define DEFINE_EVERY_TWICE(T) EACH_WIDTH(DEFINE_TWICE, T)
//   EACH_FLOAT(DEFINE_EVERY_TWICE)
#pragma once

#define EACH_SIGNED(DO, ...) \
  DO(char, ##__VA_ARGS__) DO(short, ##__VA_ARGS__) DO(int, ##__VA_ARGS__) DO(long, ##__VA_ARGS__)
#define EACH_UNSIGNED(DO, ...) \
  DO(uchar, ##__VA_ARGS__) DO(ushort, ##__VA_ARGS__) DO(uint, ##__VA_ARGS__) DO(ulong, ##__VA_ARGS__)
#define EACH_FLOAT(DO, ...) DO(half, ##__VA_ARGS__) DO(float, ##__VA_ARGS__) DO(double, ##__VA_ARGS__)
#define EACH_INTEGER(DO, ...) EACH_SIGNED(DO, ##__VA_ARGS__) EACH_UNSIGNED(DO, ##__VA_ARGS__)
#define EACH_TYPE(DO, ...) EACH_INTEGER(DO, ##__VA_ARGS__) EACH_FLOAT(DO, ##__VA_ARGS__)

#define EACH_VECTOR_WIDTH(DO, ...) \
  DO(2, ##__VA_ARGS__) DO(3, ##__VA_ARGS__) DO(4, ##__VA_ARGS__) DO(8, ##__VA_ARGS__) DO(16, ##__VA_ARGS__)
// The scalar's width is empty, so that T##N names it too.
#define EACH_WIDTH(DO, ...) DO(, ##__VA_ARGS__) EACH_VECTOR_WIDTH(DO, ##__VA_ARGS__)

// Pastes its arguments after expanding them: JOIN(UNSIGNED(int), 4) is uint4.
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

// The integer types as large as a scalar type.
#define SIGNED(T) SIGNED_##T
#define UNSIGNED(T) JOIN(u, SIGNED_##T)
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long
