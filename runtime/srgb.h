// The sRGB transfer curve for 8-bit codes. Kernels and fills share its tables, and so agree to the bit.
#pragma once

#include <cstdint>

#include "kernel-lib/abi/image.h"

namespace plumbcl::runtime {

const PlumbSrgbTables& srgbTables();

// Saturates; NaN gives zero.
uint8_t encodeSrgb(float linear);

}  // namespace plumbcl::runtime
