// The maths functions in double.
#define REAL double
#include "kernel-lib/math/every_function.h"
#include "kernel-lib/math/gamma.h"
