// The maths functions in float.
#define REAL float
#include "kernel-lib/math/every_function.h"
#include "kernel-lib/math/native.h"

// These run lane by lane, where double costs no more.
BUILTIN float tgamma(float x) { return (float)tgamma((double)x); }
BUILTIN float lgamma(float x) { return (float)lgamma((double)x); }
BUILTIN float lgamma_r(float x, int* sign) { return (float)lgamma_r((double)x, sign); }
