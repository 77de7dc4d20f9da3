// A C cast that also works on vectors.
#pragma once

// `value`, of width N, converted component by component to T.
#define CAST(T, N, value) CAST_##N(T, value)

#define CAST_(T, value) ((T)(value))
#define CAST_2(T, value) __builtin_convertvector(value, T##2)
#define CAST_3(T, value) __builtin_convertvector(value, T##3)
#define CAST_4(T, value) __builtin_convertvector(value, T##4)
#define CAST_8(T, value) __builtin_convertvector(value, T##8)
#define CAST_16(T, value) __builtin_convertvector(value, T##16)
