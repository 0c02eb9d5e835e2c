// Arithmetic on pairs of 16-bit floats, F16 or BF16. It is done on wider numbers, and rounded once.
#pragma once
#include "sim/workload/emulator/execute/floats.h"

typedef FloatRow HalfRows[2]; // the low halves, and the high ones

static inline bool is_bfloat(const Op *op) { return op->types[0].kind == KIND_BFLOAT; }

INLINED void widen_halves(const Row words, bool are_bfloats, HalfRows values) {
  EACH_LANE(l) {
    values[0][l] = half_value(words[l] & 0xffff, are_bfloats);
    values[1][l] = half_value(words[l] >> 16, are_bfloats);
  }
}

static inline uint32_t flush_halves(uint32_t word) { return flush_half(word >> 16) << 16 | flush_half(word & 0xffff); }

static void read_halves(const Warp *warp, const Op *op, uint32_t i, HalfRows values) {
  const uint32_t *words = source(warp, op, i);
  uint32_t part = op->sources[i].part;
  Row pairs;
  EACH_LANE(l) pairs[l] = with_signs(&op->sources[i], words[l]);
  if (part == PART_H0_H0) EACH_LANE(l) pairs[l] = (pairs[l] & 0xffff) * 0x10001;
  if (part == PART_H1_H1) EACH_LANE(l) pairs[l] = (pairs[l] >> 16) * 0x10001;
  if (part == PART_H0_H1) EACH_LANE(l) pairs[l] = pairs[l] << 16 | pairs[l] >> 16;
  if (has(op, HAS_FTZ)) EACH_LANE(l) pairs[l] = flush_halves(pairs[l]);
  widen_halves(pairs, is_bfloat(op), values);
}

static void narrow_to_halves(const DoubleRow values, bool are_bfloats, Row halves) {
  if (are_bfloats)
    EACH_LANE(l) halves[l] = nearest_half(values[l], true);
  else
    EACH_LANE(l) halves[l] = nearest_half(values[l], false);
}

static inline uint32_t clip_negative_half(uint32_t bits) { return bits & HALF_SIGN ? 0 : bits; }

static void round_halves(const Op *op, const DoubleRow values, Row halves) {
  uint32_t one = is_bfloat(op) ? 0x3f80 : 0x3c00;
  narrow_to_halves(values, is_bfloat(op), halves);
  // See flush_tiny. This bound is halfway to the number that would come before the least normal one.
  if (has(op, HAS_FTZ)) EACH_LANE(l) halves[l] &= __builtin_fabs(values[l]) < 0x1.ffep-15 ? HALF_SIGN : 0xffff;
  if (has(op, HAS_RELU)) EACH_LANE(l) halves[l] = clip_negative_half(halves[l]);
  if (has(op, HAS_SAT)) EACH_LANE(l) halves[l] = halves[l] >= HALF_NAN ? 0 : min32(halves[l], one);
}

// With .F32 the result is the low half as a float.
static void put_halves(Warp *warp, const Op *op, DoubleRow values[2], uint32_t mask) {
  Row low, high;
  round_halves(op, values[0], low);
  if (op->types[0].bits == 32) {
    EACH_LANE(l) low[l] = bits_of_result(half_value(low[l], false));
  } else {
    round_halves(op, values[1], high);
    EACH_LANE(l) low[l] |= high[l] << 16;
  }
  put(warp, op, low, mask);
}

static void add_half_pairs(Warp *warp, Op *op, uint32_t mask) {
  HalfRows a, b;
  DoubleRow d[2];
  read_halves(warp, op, 0, a);
  read_halves(warp, op, 1, b);
  for (uint32_t i = 0; i < 2; i++) EACH_LANE(l) d[i][l] = (double)a[i][l] + b[i][l];
  put_halves(warp, op, d, mask);
}

static void multiply_half_pairs(Warp *warp, Op *op, uint32_t mask) {
  HalfRows a, b;
  DoubleRow d[2];
  read_halves(warp, op, 0, a);
  read_halves(warp, op, 1, b);
  for (uint32_t i = 0; i < 2; i++) EACH_LANE(l) d[i][l] = (double)a[i][l] * b[i][l];
  put_halves(warp, op, d, mask);
}

// Only with the wide range of BF16 can a sum lose bits that decide the rounding.
static void fuse_half_pairs(Warp *warp, Op *op, uint32_t mask) {
  HalfRows a, b, c;
  DoubleRow d[2];
  read_halves(warp, op, 0, a);
  read_halves(warp, op, 1, b);
  read_halves(warp, op, 2, c);
  for (uint32_t i = 0; i < 2; i++)
    if (is_bfloat(op))
      EACH_LANE(l) d[i][l] = sticky_sum((double)a[i][l] * b[i][l], c[i][l]);
    else
      EACH_LANE(l) d[i][l] = (double)a[i][l] * b[i][l] + c[i][l];
  put_halves(warp, op, d, mask);
}

// See float_extreme.
static void half_extreme(Warp *warp, Op *op, uint32_t mask) {
  HalfRows best, other;
  DoubleRow d[2];
  read_halves(warp, op, 0, best);
  for (uint32_t next = 1; next < op->source_count; next++) {
    read_halves(warp, op, next, other);
    for (uint32_t i = 0; i < 2; i++) choose_floats(warp, op, best[i], other[i]);
  }
  for (uint32_t i = 0; i < 2; i++) EACH_LANE(l) d[i][l] = best[i][l];
  for (uint32_t i = 0; i < 2 && has(op, HAS_XORSIGN); i++) EACH_LANE(l) {
      uint32_t signs = 0;
      for (uint32_t s = 0; s < 2; s++) {
        uint32_t part = op->sources[s].part;
        signs ^= source(warp, op, s)[l] >> (part == PART_H1_H1 || (i && part != PART_H0_H0) ? 31 : 15);
      }
      d[i][l] = __builtin_copysign(d[i][l], signs % 2 ? -1 : 1);
    }
  put_halves(warp, op, d, mask);
}

static void compare_halves(const Warp *warp, const Op *op, uint32_t holds[2]) {
  HalfRows a, b;
  read_halves(warp, op, 0, a);
  read_halves(warp, op, 1, b);
  for (uint32_t i = 0; i < 2; i++) holds[i] = compared_floats(op, a[i], b[i]);
}

// There is a predicate for each half, unless .H_AND makes one comparison of the two.
static void compare_half_pairs(Warp *warp, Op *op, uint32_t mask) {
  uint32_t holds[2];
  compare_halves(warp, op, holds);
  if (has(op, HAS_H_AND)) {
    put_comparison(warp, op, holds[0] & holds[1], mask);
    return;
  }
  for (uint32_t i = 0; i < 2; i++) holds[i] = combined(warp, op, holds[i]);
  for (uint32_t i = 0; i < 2; i++) put_predicate(warp, op, i, holds[i], mask);
}

static void set_by_half_pairs(Warp *warp, Op *op, uint32_t mask) {
  uint32_t holds[2], truth = !has(op, HAS_BF) ? 0xffff : is_bfloat(op) ? 0x3f80 : 0x3c00;
  Row d;
  compare_halves(warp, op, holds);
  uint32_t low = combined(warp, op, holds[0]), high = combined(warp, op, holds[1]);
  EACH_LANE(l) d[l] = (ones_if(has_lane(low, l)) & truth) | (ones_if(has_lane(high, l)) & truth << 16);
  put(warp, op, d, mask);
}
