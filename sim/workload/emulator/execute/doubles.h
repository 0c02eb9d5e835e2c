// Arithmetic on doubles. The host's gives the same bits, but for the choice of a NaN.
#pragma once
#include "sim/workload/emulator/execute/floats.h"

#define DOUBLE_NAN 0xfff8000000000000U // of an operation on numbers that has no answer

INLINED void read_doubles(const Warp *warp, const Op *op, uint32_t i, uint32_t word, DoubleRow values) {
  const uint32_t *low = source(warp, op, i) + word * WARP_LANES, *high = low + WARP_LANES;
  EACH_LANE(l) values[l] = double_of((uint64_t)with_signs(&op->sources[i], high[l]) << 32 | low[l]);
}

// The first NaN among the sources, in the order in which the GPU looks at them.
static uint64_t chosen_nan(const Warp *warp, const Op *op, uint32_t lane) {
  static const uint32_t order[] = {1, 2, 0};
  for (size_t i = 0; i < LENGTH(order); i++) {
    uint64_t bits = order[i] < op->source_count ? pair_at(source(warp, op, order[i]), lane) : 0;
    if (is_nan(double_of(bits))) return bits | DOUBLE_QUIET;
  }
  return DOUBLE_NAN;
}

INLINED void put_doubles(Warp *warp, const Op *op, const DoubleRow values, uint32_t mask) {
  uint64_t nans = 0;
  PairRow d;
  EACH_LANE(l) {
    d[l] = bits_of_double(values[l]);
    nans |= DOUBLE_INFINITY - (d[l] & ~DOUBLE_SIGN);
  }
  if (nans & DOUBLE_SIGN)
    EACH_LANE_OF(l, mask | op->uniform_lanes) if (is_nan(values[l])) d[l] = chosen_nan(warp, op, l);
  put_pair(warp, op, 0, d, mask);
}

static void add_doubles(Warp *warp, Op *op, uint32_t mask) {
  DoubleRow a, b;
  read_doubles(warp, op, 0, 0, a);
  read_doubles(warp, op, 1, 0, b);
  EACH_LANE(l) a[l] += b[l];
  put_doubles(warp, op, a, mask);
}

static void multiply_doubles(Warp *warp, Op *op, uint32_t mask) {
  DoubleRow a, b;
  read_doubles(warp, op, 0, 0, a);
  read_doubles(warp, op, 1, 0, b);
  EACH_LANE(l) a[l] *= b[l];
  put_doubles(warp, op, a, mask);
}

static void fuse_doubles(Warp *warp, Op *op, uint32_t mask) {
  DoubleRow a, b, c;
  read_doubles(warp, op, 0, 0, a);
  read_doubles(warp, op, 1, 0, b);
  read_doubles(warp, op, 2, 0, c);
  EACH_LANE(l) a[l] = __builtin_fma(a[l], b[l], c[l]);
  put_doubles(warp, op, a, mask);
}

static void compare_doubles(Warp *warp, Op *op, uint32_t mask) {
  uint32_t less = 0, equal = 0, greater = 0;
  DoubleRow a, b;
  read_doubles(warp, op, 0, 0, a);
  read_doubles(warp, op, 1, 0, b);
  EACH_LANE(l) {
    less |= lane_if(a[l] < b[l], l);
    equal |= lane_if(a[l] == b[l], l);
    greater |= lane_if(a[l] > b[l], l);
  }
  put_comparison(warp, op, compared(op, less, equal, greater), mask);
}

// The first predicate says to take a, and the second that both are NaN. -0 is below +0.
static void choose_double(Warp *warp, const Op *op, bool takes_least, uint32_t mask) {
  uint32_t takes_a = 0, are_nan = 0;
  DoubleRow a, b;
  read_doubles(warp, op, 0, 0, a);
  read_doubles(warp, op, 1, 0, b);
  EACH_LANE(l) {
    double x = takes_least ? a[l] : b[l], y = takes_least ? b[l] : a[l];
    bool is_before = x < y || (x == y && bits_of_double(x) > bits_of_double(y));
    takes_a |= lane_if(is_before || (is_nan(b[l]) && !is_nan(a[l])), l);
    are_nan |= lane_if(is_nan(a[l]) && is_nan(b[l]), l);
  }
  takes_a = combined(warp, op, takes_a);
  put_predicate(warp, op, 1, combined(warp, op, are_nan), mask);
  put_predicate(warp, op, 0, takes_a, mask);
}

static void choose_lesser_double(Warp *warp, Op *op, uint32_t mask) { choose_double(warp, op, true, mask); }
static void choose_greater_double(Warp *warp, Op *op, uint32_t mask) { choose_double(warp, op, false, mask); }
