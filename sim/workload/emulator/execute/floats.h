// Arithmetic on floats. The host's gives the same bits, but for NaN, .FTZ and .SAT.
#pragma once
#include "sim/workload/emulator/execute/rows.h"
#include "sim/workload/emulator/numbers/functions.h"

typedef float FloatRow[WARP_LANES];

INLINED void read_floats(const Warp *warp, const Op *op, uint32_t i, FloatRow values) {
  const uint32_t *words = source(warp, op, i);
  if (has(op, HAS_FTZ))
    EACH_LANE(l) values[l] = float_of(flush_float(with_signs(&op->sources[i], words[l])));
  else
    EACH_LANE(l) values[l] = float_of(with_signs(&op->sources[i], words[l]));
}

static inline uint32_t bits_of_result(float value) { return __builtin_isnan(value) ? FLOAT_NAN : bits_of_float(value); }

// NaN and -0 become +0.
static inline uint32_t saturate_float(uint32_t bits) { return bits > FLOAT_INFINITY ? 0 : min32(bits, FLOAT_ONE); }

INLINED void put_floats(Warp *warp, const Op *op, const FloatRow values, uint32_t mask) {
  Row d;
  EACH_LANE(l) d[l] = bits_of_result(values[l]);
  if (has(op, HAS_FTZ)) EACH_LANE(l) d[l] = flush_float(d[l]);
  if (has(op, HAS_SAT)) EACH_LANE(l) d[l] = saturate_float(d[l]);
  put(warp, op, d, mask);
}

// .FTZ also flushes a result that reaches the least normal number only because subnormal ones are coarser. `doubled`
// is twice the true result, rounded.
static inline float flush_tiny(float result, float doubled) {
  bool is_tiny = (__builtin_fabsf(result) == 0x1p-126F) & (__builtin_fabsf(doubled) < 0x1p-125F);
  return is_tiny ? float_of(bits_of_float(result) & FLOAT_SIGN) : result;
}

static void add_floats(Warp *warp, Op *op, uint32_t mask) {
  FloatRow a, b;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  EACH_LANE(l) a[l] += b[l];
  put_floats(warp, op, a, mask);
}

// A double holds the scaled product exactly, so it is rounded once.
static void multiply_floats(Warp *warp, Op *op, uint32_t mask) {
  FloatRow a, b;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  double scale = power_of_two((int16_t)op->variant);
  if (has(op, HAS_FTZ))
    EACH_LANE(l) a[l] = flush_tiny((float)(scale * a[l] * b[l]), (float)(2 * scale * a[l] * b[l]));
  else if (op->variant)
    EACH_LANE(l) a[l] = (float)(scale * a[l] * b[l]);
  else
    EACH_LANE(l) a[l] *= b[l];
  put_floats(warp, op, a, mask);
}

static void fuse_floats(Warp *warp, Op *op, uint32_t mask) {
  FloatRow a, b, c;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  read_floats(warp, op, 2, c);
  if (has(op, HAS_FTZ))
    EACH_LANE(l) a[l] = flush_tiny(__builtin_fmaf(a[l], b[l], c[l]), __builtin_fmaf(2 * a[l], b[l], 2 * c[l]));
  else
    EACH_LANE(l) a[l] = __builtin_fmaf(a[l], b[l], c[l]);
  put_floats(warp, op, a, mask);
}

// As integers, these are in the order of their floats, with -0 below +0.
static inline int32_t float_order(uint32_t bits) { return (int32_t)(bits ^ (ones_if((int32_t)bits < 0) >> 1)); }

// Leaves in `a` the lesser, in the lanes whose predicate is true, and else the greater. A number wins against a NaN,
// unless the op has .NAN, which is read as a comparison.
INLINED void choose_floats(const Warp *warp, const Op *op, FloatRow a, const FloatRow b) {
  uint32_t takes_least = predicate(warp, op, 0), nan_wins = ones_if(op->comparison & IS_UNORDERED);
  EACH_LANE(l) {
    uint32_t x = bits_of_float(a[l]), y = bits_of_float(b[l]);
    uint32_t x_is_nan = ones_if(float_is_nan(x)), y_is_nan = ones_if(float_is_nan(y));
    uint32_t takes_x = ones_if(float_order(x) < float_order(y)) ^ ones_if(!has_lane(takes_least, l));
    a[l] = float_of(blend((takes_x | y_is_nan) & ~x_is_nan, x, y) | ((x_is_nan | y_is_nan) & nan_wins));
  }
}

// With .XORSIGN, the result has the sign that the product of the two registers would have.
static void float_extreme(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *raw_a = source(warp, op, 0), *raw_b = source(warp, op, 1);
  FloatRow a, b;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  choose_floats(warp, op, a, b);
  if (has(op, HAS_XORSIGN)) EACH_LANE(l) a[l] = float_of(blend(FLOAT_SIGN, raw_a[l] ^ raw_b[l], bits_of_float(a[l])));
  put_floats(warp, op, a, mask);
}

// It also moves the words of doubles, so it keeps the bits of a NaN.
static void select_float(Warp *warp, Op *op, uint32_t mask) {
  uint32_t takes_first = predicate(warp, op, 0);
  FloatRow a, b;
  Row d;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  EACH_LANE(l) d[l] = blend(ones_if(has_lane(takes_first, l)), bits_of_float(a[l]), bits_of_float(b[l]));
  put(warp, op, d, mask);
}

INLINED uint32_t compared_floats(const Op *op, const FloatRow a, const FloatRow b) {
  uint32_t less = 0, equal = 0, greater = 0;
  EACH_LANE(l) {
    less |= lane_if(a[l] < b[l], l);
    equal |= lane_if(a[l] == b[l], l);
    greater |= lane_if(a[l] > b[l], l);
  }
  return compared(op, less, equal, greater);
}

INLINED uint32_t compared_float_sources(const Warp *warp, const Op *op) {
  FloatRow a, b;
  read_floats(warp, op, 0, a);
  read_floats(warp, op, 1, b);
  return compared_floats(op, a, b);
}

static void compare_floats(Warp *warp, Op *op, uint32_t mask) {
  put_comparison(warp, op, compared_float_sources(warp, op), mask);
}

static void set_by_floats(Warp *warp, Op *op, uint32_t mask) {
  uint32_t holds = combined(warp, op, compared_float_sources(warp, op)),
           truth = has(op, HAS_BF) ? FLOAT_ONE : UINT32_MAX;
  Row d;
  EACH_LANE(l) d[l] = ones_if(has_lane(holds, l)) & truth;
  put(warp, op, d, mask);
}

// True if a / b needs the slow path, since an operand or the quotient is near an end of the range of exponents.
// The bounds are guesses. Being true too often only costs instructions.
static void check_division(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1);
  uint32_t is_hard = 0;
  EACH_LANE(l) {
    int32_t x = (int32_t)(a[l] >> 23 & 0xff) - 127, y = (int32_t)(b[l] >> 23 & 0xff) - 127;
    is_hard |= lane_if((x <= -103) | (x >= 128) | (y <= -126) | (y >= 125) | (x - y <= -125) | (x - y >= 127), l);
  }
  put_predicate(warp, op, 0, is_hard, mask);
}

typedef double DoubleRow[WARP_LANES];

// SIN and COS count in turns.
static void apply_function(const Op *op, DoubleRow x) {
  switch (op->variant) {
  case MUFU_RCP: EACH_LANE(l) x[l] = 1 / x[l]; break;
  case MUFU_RSQ: EACH_LANE(l) x[l] = 1 / __builtin_sqrt(x[l]); break;
  case MUFU_SQRT: EACH_LANE(l) x[l] = __builtin_sqrt(x[l]); break;
  case MUFU_EX2: EACH_LANE(l) x[l] = function_exp2(x[l]); break;
  case MUFU_LG2: EACH_LANE(l) x[l] = function_log2(x[l]); break;
  case MUFU_SIN: EACH_LANE(l) x[l] = function_sine(x[l]); break;
  case MUFU_COS: EACH_LANE(l) x[l] = function_cosine(x[l]); break;
  default: EACH_LANE(l) x[l] = function_tanh(x[l]);
  }
}

// Only TANH, and the functions of halves, know subnormal numbers.
static void special_function(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  const Source *signs = &op->sources[0];
  bool is_half = op->types[0].bits == 16, is_bfloat = op->types[0].kind == KIND_BFLOAT;
  uint32_t flushes = ones_if(op->variant != MUFU_TANH);
  DoubleRow x;
  Row d;
  if (is_half) {
    EACH_LANE(l) x[l] = half_value(with_signs(signs, a[l]) >> signs->part & 0xffff, is_bfloat);
    apply_function(op, x);
    EACH_LANE(l) d[l] = nearest_half(x[l], is_bfloat);
    if (is_bfloat && flushes) EACH_LANE(l) d[l] = flush_float(d[l] << 16) >> 16;
  } else {
    EACH_LANE(l) x[l] = float_of(blend(flushes, flush_float(with_signs(signs, a[l])), with_signs(signs, a[l])));
    apply_function(op, x);
    EACH_LANE(l) d[l] = blend(flushes, flush_float(bits_of_result((float)x[l])), bits_of_result((float)x[l]));
  }
  put(warp, op, d, mask);
}

static inline uint32_t flush_high_word(uint32_t word) {
  return word & DOUBLE_INFINITY >> 32 ? word : word & FLOAT_SIGN;
}

// From the high word of a double to the high word of the result.
static void special_function_of_double(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  DoubleRow x;
  Row d;
  EACH_LANE(l) x[l] = double_of((uint64_t)flush_high_word(with_signs(&op->sources[0], a[l])) << 32);
  apply_function(op, x);
  EACH_LANE(l) d[l] = is_nan(x[l]) ? FLOAT_NAN : flush_high_word((uint32_t)(bits_of_double(x[l]) >> 32));
  put(warp, op, d, mask);
}
