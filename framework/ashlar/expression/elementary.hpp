// The elementary functions, with the same bits on every CPU and GPU.
//
// The platforms' own libraries differ in the last bit, so these use only what IEEE 754 defines exactly. Each
// has the special values of its namesake in C, but sets no errno, and may raise floating-point exceptions in
// work that it discards. The sign and payload of a NaN are the hardware's. The error is under 1 ulp, and a
// result that a double can hold is exact.
//
// Cases are chosen by selection after the arithmetic, so that a loop over any of them vectorises. The
// exceptions are sin, cos and tan, which have `sin_of_small` and its like for that.
//
// Each polynomial interpolates its function at the Chebyshev nodes of its interval. The coefficients are
// those of mpmath's `chebyfit` at 120 digits, rounded to nearest.
#pragma once

#include "ashlar/expression/error_function.hpp"
#include "ashlar/expression/exp_log.hpp"
#include "ashlar/expression/hyperbolic.hpp"
#include "ashlar/expression/inverse_trigonometry.hpp"
#include "ashlar/expression/powers.hpp"
#include "ashlar/expression/trigonometry.hpp"
