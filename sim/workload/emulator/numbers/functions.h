// The functions of the special function unit (MUFU), to about 12 digits, so that a float made of them is nearly always
// the nearest one. A GPU is less exact. They are series, since the host's library could give other bits on another
// host, and have no branches, so that loops over lanes can use them. The host must be rounding to nearest.
#pragma once
#include "sim/workload/emulator/numbers/formats.h"

#define LN_2 0.693147180559945309417

static inline double clamp(double x, double least, double greatest) {
  x = x < least ? least : x;
  return x > greatest ? greatest : x;
}

// e^x - 1, for x from -0.35 to 0.35.
static inline double small_exp_minus_one(double x) {
  double sum = 1;
#pragma GCC unroll 16
  for (int32_t n = 11; n >= 2; n--) sum = 1 + sum * x * (1.0 / n);
  return sum * x;
}

// Adding 1.5 * 2^52 leaves the nearest integer in the low bits.
static inline double function_exp2(double x) {
  double limited = clamp(x, -300, 300), shifted = limited + 0x1.8p52;
  double scale = double_of((bits_of_double(shifted) + 1023) << 52);
  return (1 + small_exp_minus_one((limited - (shifted - 0x1.8p52)) * LN_2)) * scale;
}

// With m from 0.71 to 1.42, ln m is twice the sum of s^n / n over odd n, where s is (m - 1) / (m + 1).
static inline double function_log2(double x) {
  uint64_t exponent = (bits_of_double(x) + bits_of_double(1) - bits_of_double(0.71)) >> 52;
  double m = double_of(bits_of_double(x) - (exponent << 52) + bits_of_double(1));
  double s = (m - 1) / (m + 1), sum = 0;
#pragma GCC unroll 16
  for (int32_t n = 15; n >= 1; n -= 2) sum = sum * s * s + 1.0 / n;
  double result = double_of(bits_of_double(0x1p52) | exponent) - (0x1p52 + 1023) + sum * s * (2 / LN_2);
  result = x < __builtin_inf() ? result : x;
  result = x == 0 ? -__builtin_inf() : result;
  return x < 0 ? __builtin_nan("") : result;
}

// For at most a quarter of a turn either way.
static inline double small_sine(double turns) {
  double x = turns * 6.283185307179586476925, sum = 1;
#pragma GCC unroll 16
  for (int32_t n = 17; n >= 3; n -= 2) sum = 1 - sum * x * x * (1.0 / (n * (n - 1)));
  return sum * x;
}

static inline double function_sine(double turns) {
  double rest = __builtin_fabs(turns) - __builtin_rint(__builtin_fabs(turns)), size = __builtin_fabs(rest);
  double sine = small_sine(size > 0.25 ? 0.5 - size : size);
  return double_of(bits_of_double(sine) ^ ((bits_of_double(rest) ^ bits_of_double(turns)) & DOUBLE_SIGN));
}

static inline double function_cosine(double turns) {
  return small_sine(0.25 - __builtin_fabs(turns - __builtin_rint(turns)));
}

static inline double function_tanh(double x) {
  double twice = 2 * clamp(x, -20, 20);
  double small = small_exp_minus_one(twice), large = function_exp2(twice / LN_2) - 1;
  double growth = __builtin_fabs(twice) < 0.35 ? small : large;
  return growth / (growth + 2);
}
