// Products of matrices of F16, BF16 and TF32, with the bits of Hopper's tensor cores. They do not round each step. All
// products of an element, and the old sum, are lined up at the greatest exponent among them, cut to 25 bits after
// the point, and added. The total is cut to a float, or rounded to a half. Older GPUs keep fewer bits, and add in
// shorter runs.
#pragma once
#include "sim/workload/emulator/execute/matrices.h"

enum { FLOAT_K_LIMIT = 16, FACTOR_POINT = 10, SUM_POINT = 25, EXPONENT_OF_ZERO = -1000 };

// The numbers of a factor or of the sums.
typedef struct {
  float values[FLOAT_K_LIMIT][MATRIX_M_LIMIT];
  int32_t exponents[FLOAT_K_LIMIT][MATRIX_M_LIMIT];    // a subnormal number has the least of its format
  int32_t significands[FLOAT_K_LIMIT][MATRIX_M_LIMIT]; // with their signs
} Terms;

// `point` is the number of bits after it in a significand. Returns whether some number is not finite.
INLINED bool split_terms(uint32_t (*words)[MATRIX_M_LIMIT], uint32_t depth, uint32_t count, Type type, int32_t point,
                         Terms *terms) {
  int32_t least = type.bits == 16 && type.kind == KIND_FLOAT ? -14 : -126;
  uint32_t kept = type.kind == KIND_TF32 ? 0xffffe000 : UINT32_MAX, is_word = ones_if(type.bits == 32), odd = 0;
  for (uint32_t k = 0; k < depth; k++)
    for (uint32_t i = 0; i < count; i++) {
      uint32_t bits =
          blend(is_word, words[k][i] & kept, bits_of_float(half_value(words[k][i] & 0xffff, type.kind == KIND_BFLOAT)));
      int32_t own = (int32_t)(bits >> 23 & 0xff) - 127, exponent = own > least ? own : least;
      uint32_t fraction = (bits & 0x7fffff) | (own > -127 ? 0x800000 : 0), sign = ones_if((int32_t)bits < 0);
      uint32_t shift = min32((uint32_t)(SUM_POINT - point + exponent - (own > -126 ? own : -126)), 31);
      terms->values[k][i] = float_of(bits);
      terms->exponents[k][i] = fraction ? exponent : EXPONENT_OF_ZERO;
      terms->significands[k][i] = (int32_t)(((fraction << (SUM_POINT - 23) >> shift) ^ sign) - sign);
      odd |= own == 128;
    }
  return odd;
}

// Towards zero.
static inline int32_t lined_up(int32_t significand, int32_t shift) {
  int32_t size = (significand < 0 ? -significand : significand) >> (shift < 31 ? shift : 31);
  return significand < 0 ? -size : size;
}

// Eight products fit in a word. The loops over the rows become vector code only if they are not unrolled first.
INLINED void add_column(const Terms *a, const Terms *b, const Terms *c, uint32_t n, uint32_t depth,
                        double totals[MATRIX_M_LIMIT]) {
  int32_t top[MATRIX_M_LIMIT], parts[2][MATRIX_M_LIMIT] = {0};
  for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++) top[m] = c->exponents[n][m];
  for (uint32_t k = 0; k < depth; k++) {
#pragma GCC unroll 1
    for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++) {
      int32_t exponent = a->exponents[k][m] + b->exponents[k][n];
      top[m] = exponent > top[m] ? exponent : top[m];
    }
  }
  for (uint32_t k = 0; k < depth; k++) {
#pragma GCC unroll 1
    for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++)
      parts[k % 2][m] +=
          lined_up(a->significands[k][m] * (b->significands[k][n] * (1 << (SUM_POINT - 2 * FACTOR_POINT))),
                   top[m] - a->exponents[k][m] - b->exponents[k][n]);
  }
#pragma GCC unroll 1
  for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++) {
    int32_t old = lined_up(c->significands[n][m], top[m] - c->exponents[n][m]);
    totals[m] = ((double)(parts[0][m] + old) + parts[1][m]) * power_of_two((top[m] > -900 ? top[m] : -900) - SUM_POINT);
  }
}

// Where an infinity or a NaN takes part, the plain sum has the answer.
static void heed_infinities(const Terms *a, const Terms *b, const Terms *c, uint32_t n, uint32_t depth,
                            double totals[MATRIX_M_LIMIT]) {
  for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++) {
    double sum = c->values[n][m];
    for (uint32_t k = 0; k < depth; k++) sum += (double)a->values[k][m] * b->values[k][n];
    if (!__builtin_isfinite(sum)) totals[m] = sum;
  }
}

// Towards zero, but a number that is too great becomes infinite.
static inline uint32_t cut_to_float(double value) {
  float nearest = (float)(__builtin_fabs(value) < 0x1p128 ? clamp(value, -0x1.fffffep127, 0x1.fffffep127) : value);
  uint32_t bits = bits_of_result(nearest);
  return bits - ((__builtin_fabs(nearest) > __builtin_fabs(value)) & (__builtin_fabs(value) < 0x1p128));
}

static inline uint32_t unsigned_zero(uint32_t bits, uint32_t sign) { return bits == sign ? 0 : bits; }

INLINED void multiply_floats_of(Warp *warp, const Op *op, Type type, uint32_t mask) {
  uint32_t depth = matrix_k(op);
  bool sums_are_halves = op->types[0].bits == 16;
  Factor a_words, b_words;
  Sums sums;
  Terms a, b, c;
  read_factor(source(warp, op, 0), MATRIX_M_LIMIT, depth, type.bits, a_words);
  read_factor(source(warp, op, 1), MATRIX_N, depth, type.bits, b_words);
  read_sums(warp, op, sums_are_halves, sums);
  bool has_infinities = split_terms(a_words, depth, MATRIX_M_LIMIT, type, FACTOR_POINT, &a);
  has_infinities |= split_terms(b_words, depth, MATRIX_N, type, FACTOR_POINT, &b);
  has_infinities |= split_terms(sums, MATRIX_N, MATRIX_M_LIMIT, op->types[0], SUM_POINT, &c);
  for (uint32_t n = 0; n < MATRIX_N; n++) {
    double totals[MATRIX_M_LIMIT];
    add_column(&a, &b, &c, n, depth, totals);
    if (has_infinities) heed_infinities(&a, &b, &c, n, depth, totals);
    if (sums_are_halves)
      for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++)
        sums[n][m] = unsigned_zero(nearest_half(totals[m], false), HALF_SIGN);
    else
      for (uint32_t m = 0; m < MATRIX_M_LIMIT; m++) sums[n][m] = unsigned_zero(cut_to_float(totals[m]), FLOAT_SIGN);
  }
  put_sums(warp, op, sums_are_halves, sums, mask);
}

static void multiply_half_matrices(Warp *warp, Op *op, uint32_t mask) {
  multiply_floats_of(warp, op, (Type){op->types[1].kind == KIND_BFLOAT ? KIND_BFLOAT : KIND_FLOAT, 16, 1}, mask);
}

static void multiply_tf32_matrices(Warp *warp, Op *op, uint32_t mask) {
  multiply_floats_of(warp, op, (Type){KIND_TF32, 32, 1}, mask);
}
