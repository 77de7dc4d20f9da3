// The functions that are written once for float and double.
#pragma once

#include "kernel-lib/math/basic.h"
#include "kernel-lib/math/erf.h"
#include "kernel-lib/math/exp.h"
#include "kernel-lib/math/hyperbolic.h"
#include "kernel-lib/math/inverse_trig.h"
#include "kernel-lib/math/log.h"
#include "kernel-lib/math/parts.h"
#include "kernel-lib/math/pow.h"
#include "kernel-lib/math/remainder.h"
#include "kernel-lib/math/roots.h"
#include "kernel-lib/math/trig.h"
