// The formats of floating-point numbers, and conversions between them. A double holds any value of the others.
// No result here depends on the host: each is exact, or rounded as IEEE 754 prescribes.
#pragma once
#include "sim/workload/emulator/code/op.h"
#include <string.h>

#define FLOAT_SIGN 0x80000000U
#define FLOAT_INFINITY 0x7f800000U
#define FLOAT_NAN 0x7fffffffU // the only one that a GPU's arithmetic gives
#define FLOAT_ONE 0x3f800000U
#define DOUBLE_SIGN 0x8000000000000000U
#define DOUBLE_INFINITY 0x7ff0000000000000U
#define DOUBLE_QUIET 0x0008000000000000U
enum { HALF_NAN = 0x7fff, HALF_SIGN = 0x8000 };

static inline float float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static inline uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline bool is_nan(double value) { return __builtin_isnan(value); }
static inline bool float_is_nan(uint32_t bits) { return (int32_t)(bits & ~FLOAT_SIGN) > (int32_t)FLOAT_INFINITY; }
static inline double power_of_two(int32_t exponent) { return double_of((uint64_t)(int64_t)(exponent + 1023) << 52); }
// A subnormal float becomes a zero of its sign.
static inline uint32_t flush_float(uint32_t bits) { return bits & FLOAT_INFINITY ? bits : bits & FLOAT_SIGN; }
static inline uint32_t flush_half(uint32_t bits) { return bits & 0x7c00 ? bits : bits & HALF_SIGN; }

// The next three have no branches, so that loops over lanes can use them. `bits` has only 16.
static inline float half_value(uint32_t bits, bool is_bfloat) {
  uint32_t magnitude = (bits & ~(uint32_t)HALF_SIGN) << 13;
  uint32_t scaled = bits_of_float(float_of(magnitude) * 0x1p112F);
  uint32_t half = ((bits & 0x7c00) == 0x7c00 ? magnitude | FLOAT_INFINITY : scaled) | (bits & HALF_SIGN) << 16;
  uint32_t bfloat = -(uint32_t)is_bfloat;
  return float_of((bits << 16 & bfloat) | (half & ~bfloat));
}

// Adding a large number pushes the bits that do not fit out of the double, and the host rounds them to nearest even.
static inline double round_to_precision(double magnitude, double least_normal, double scale) {
  double leading = double_of(bits_of_double(magnitude) & DOUBLE_INFINITY);
  leading = leading < least_normal ? least_normal : leading;
  leading = leading > 0x1p200 ? 0x1p200 : leading;
  return magnitude + leading * scale - leading * scale;
}

// The host must be rounding to nearest.
static inline uint32_t nearest_half(double value, bool is_bfloat) {
  uint32_t sign = (uint32_t)(bits_of_double(value) >> 48) & HALF_SIGN;
  double rounded =
      round_to_precision(__builtin_fabs(value), is_bfloat ? 0x1p-126 : 0x1p-14, is_bfloat ? 0x1p45 : 0x1p42);
  uint32_t word = bits_of_float((float)(rounded * (is_bfloat ? 1 : 0x1p-112))) & ~FLOAT_SIGN;
  uint32_t bits = word >> (is_bfloat ? 16 : 13), infinity = is_bfloat ? 0x7f80 : 0x7c00;
  return word > FLOAT_INFINITY ? HALF_NAN : (bits < infinity ? bits : infinity) | sign;
}

// For any floating-point type but a double. TF32 lies in the upper bits of a word.
double format_value(Type type, uint32_t bits);
// A NaN becomes all ones but for the sign. With `stays_finite`, the greatest number takes the place of infinity.
uint32_t format_round(Type type, double value, Rounding rounding, bool stays_finite);
// a + b, with the last bit set if the sum is not exact. Rounding that to fewer bits is like rounding the true sum.
static inline double sticky_sum(double a, double b) {
  double sum = a + b, b_part = sum - a;
  double error = (a - (sum - b_part)) + (b - b_part);
  uint64_t bits = bits_of_double(sum);
  uint64_t towards_zero = (bits ^ bits_of_double(error)) >> 63;
  return __builtin_fabs(error) > 0 ? double_of((bits - towards_zero) | 1) : sum;
}
