// Integer arithmetic. -x is ~x + 1 inside the wide sum, so -RZ carries.
#pragma once
#include "sim/workload/emulator/execute/rows.h"

static inline uint32_t carries_of(const Op *op) {
  return (uint32_t)op->sources[0].carry + op->sources[1].carry + op->sources[2].carry;
}

// The predicates say that the carry is at least 1, and at least 2.
static void add_three(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  const Source *signs = op->sources;
  uint32_t carry0 = predicate(warp, op, 0), carry1 = predicate(warp, op, 1), once = 0, twice = 0;
  Row d;
  if (!has(op, HAS_X) && !has_predicate_result(op)) {
    EACH_LANE(l) d[l] = (a[l] ^ signs[0].flip) + (b[l] ^ signs[1].flip) + (c[l] ^ signs[2].flip) + carries_of(op);
    put(warp, op, d, mask);
    return;
  }
  EACH_LANE(l) {
    uint32_t x = a[l] ^ signs[0].flip, two = x + (b[l] ^ signs[1].flip), three = two + (c[l] ^ signs[2].flip);
    d[l] = three + carries_of(op) + has_lane(carry0, l) + has_lane(carry1, l);
    int32_t carry = (two < x) + (three < two) + (d[l] < three);
    once |= lane_if(carry >= 1, l);
    twice |= lane_if(carry >= 2, l);
  }
  put(warp, op, d, mask);
  put_predicate(warp, op, 0, once, mask);
  put_predicate(warp, op, 1, twice, mask);
}

static inline uint32_t sum_of_halves(uint32_t a, uint32_t b) {
  return ((a + b) & 0xffff) + (a & ~0xffffU) + (b & ~0xffffU);
}

// Of the first two sources, as words or as pairs of halves.
INLINED void sum_two(const Warp *warp, const Op *op, Row sum) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1);
  const Source *signs = op->sources;
  if (op->types[0].count == 2) EACH_LANE(l)
  sum[l] = sum_of_halves(sum_of_halves(a[l] ^ signs[0].flip, b[l] ^ signs[1].flip), carries_of(op) * 0x10001);
  else EACH_LANE(l) sum[l] = (a[l] ^ signs[0].flip) + (b[l] ^ signs[1].flip) + carries_of(op);
}

static void add_two(Warp *warp, Op *op, uint32_t mask) {
  Row d;
  sum_two(warp, op, d);
  put(warp, op, d, mask);
}

static void add_three_pairs(Warp *warp, Op *op, uint32_t mask) {
  PairRow d;
  EACH_LANE(l) d[l] = carries_of(op);
  for (uint32_t i = 0; i < 3; i++)
    EACH_LANE(l) d[l] += pair_at(source(warp, op, i), l) ^ (op->sources[i].flip ? UINT64_MAX : 0);
  put_pair(warp, op, 0, d, mask);
}

static void multiply_add(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t carry = predicate(warp, op, 0);
  Row d;
  EACH_LANE(l) d[l] = a[l] * b[l] + (c[l] ^ op->sources[2].flip) + op->sources[2].carry + has_lane(carry, l);
  put(warp, op, d, mask);
}

// .HI adds a pair as well, and keeps the high word. A signed product is the unsigned one, less each factor in the high
// word if the other is negative.
static void multiply_wide(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t flip = op->sources[2].flip, signs = ones_if(is_signed(op)), carry_in = predicate(warp, op, 0), carry = 0;
  Row low, high;
  EACH_LANE(l) {
    uint32_t product_low = a[l] * b[l], product_high = (uint32_t)((uint64_t)a[l] * b[l] >> 32);
    product_high -= signs & ((ones_if((int32_t)a[l] < 0) & b[l]) + (ones_if((int32_t)b[l] < 0) & a[l]));
    uint32_t low_sum = product_low + (c[l] ^ flip), high_sum = product_high + (c[WARP_LANES + l] ^ flip);
    low[l] = low_sum + op->sources[2].carry + has_lane(carry_in, l);
    high[l] = high_sum + (low_sum < product_low) + (low[l] < low_sum);
    carry |= lane_if((high_sum < product_high) | (high[l] < high_sum), l);
  }
  put(warp, op, has(op, HAS_HI) ? high : low, mask);
  if (!has(op, HAS_HI)) put_word(warp, op, 1, high, mask);
  put_predicate(warp, op, 0, carry, mask);
}

// Adds b to a word of high:a << shift. A negation of a comes after the shift.
INLINED void add_shifted(Warp *warp, const Op *op, const uint32_t *high, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1);
  uint32_t shift = op->numbers[0] % 32, takes_high = ones_if(has(op, HAS_HI));
  uint32_t carry_in = predicate(warp, op, 0), carry = 0;
  Row d;
  EACH_LANE(l) {
    uint32_t x = blend(takes_high, high[l] << shift | a[l] >> 1 >> (31 - shift), a[l] << shift) ^ op->sources[0].flip;
    uint32_t sum = x + (b[l] ^ op->sources[1].flip);
    d[l] = sum + carries_of(op) + has_lane(carry_in, l);
    carry |= lane_if((sum < x) | (d[l] < sum), l);
  }
  put(warp, op, d, mask);
  put_predicate(warp, op, 0, carry, mask);
}

static void shift_and_add(Warp *warp, Op *op, uint32_t mask) { add_shifted(warp, op, source(warp, op, 2), mask); }

static void shift_and_add_word(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  uint32_t extends = ones_if(has(op, HAS_SX32));
  Row high;
  EACH_LANE(l) high[l] = ones_if((int32_t)a[l] < 0) & extends;
  add_shifted(warp, op, high, mask);
}

// With .EX these are high words, and where they are equal, the last predicate has the answer from the low words.
static void compare_integers(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1);
  uint32_t bias = is_signed(op) ? 0 : 1U << 31, less = 0, equal = 0;
  EACH_LANE(l) {
    less |= lane_if((int32_t)(a[l] ^ bias) < (int32_t)(b[l] ^ bias), l);
    equal |= lane_if(a[l] == b[l], l);
  }
  uint32_t holds = compared(op, less, equal, ~(less | equal));
  put_comparison(warp, op, has(op, HAS_EX) ? blend(equal, predicate(warp, op, 1), holds) : holds, mask);
}

// Of the bits of `field` in a, b and c, takes the least in the lanes whose predicate is true, and else the greatest.
// Returns the lanes in which that is a.
INLINED uint32_t choose_field(const Warp *warp, const Op *op, const uint32_t *const abc[3], uint32_t field, Row d) {
  uint32_t sign = field & ~(field >> 1), bias = (is_signed(op) ? sign : 0) ^ 1U << 31;
  uint32_t takes_least = predicate(warp, op, 0), clips = has(op, HAS_RELU) ? sign : 0, is_first = 0;
  EACH_LANE(l) {
    uint32_t order = bias ^ ones_if(!has_lane(takes_least, l));
    int32_t a = (int32_t)((abc[0][l] & field) ^ order), b = (int32_t)((abc[1][l] & field) ^ order);
    int32_t c = (int32_t)((abc[2][l] & field) ^ order), best = a < b ? a : b;
    best = best < c ? best : c;
    is_first |= lane_if(best == a, l);
    d[l] |= ((uint32_t)best ^ order) & ones_if(!(((uint32_t)best ^ order) & clips));
  }
  return is_first;
}

static void put_extreme(Warp *warp, const Op *op, const uint32_t *const abc[3], uint32_t mask) {
  bool has_halves = op->types[0].count == 2;
  Row d = {0};
  uint32_t low_is_first = choose_field(warp, op, abc, has_halves ? 0xffff : UINT32_MAX, d);
  uint32_t high_is_first = has_halves ? choose_field(warp, op, abc, 0xffff0000, d) : low_is_first;
  put(warp, op, d, mask);
  put_predicate(warp, op, 0, low_is_first, mask);
  put_predicate(warp, op, 1, high_is_first, mask);
}

static void integer_extreme(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *const abc[] = {source(warp, op, 0), source(warp, op, 1), source(warp, op, op->source_count - 1U)};
  put_extreme(warp, op, abc, mask);
}

static void add_then_extreme(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *c = source(warp, op, 2);
  Row sum;
  sum_two(warp, op, sum);
  put_extreme(warp, op, (const uint32_t *const[]){sum, c, c}, mask);
}

static void absolute_value(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Row d;
  EACH_LANE(l) d[l] = (int32_t)a[l] < 0 ? -a[l] : a[l];
  put(warp, op, d, mask);
}

static inline uint32_t distance(uint32_t a, uint32_t b) { return max32(a, b) - min32(a, b); }

static void absolute_difference(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t bias = is_signed(op) ? 1U << 31 : 0;
  Row d;
  EACH_LANE(l) d[l] = distance(a[l] ^ bias, b[l] ^ bias) + c[l];
  put(warp, op, d, mask);
}

// Of four bytes. With .ACC they are added to c.
static void absolute_differences(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t bias = is_signed(op) ? 0x80808080 : 0, adds = ones_if(has(op, HAS_ACC));
  Row d;
  EACH_LANE(l) d[l] = c[l] & adds;
  for (uint32_t shift = 0; shift < 32; shift += 8)
    EACH_LANE(l) d[l] += distance((a[l] ^ bias) >> shift & 0xff, (b[l] ^ bias) >> shift & 0xff) << (shift & ~adds);
  put(warp, op, d, mask);
}

// The four bytes or two halves of a, with as many bytes of b.
static void dot_product(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t bits = op->types[0].bits, a_mask = (1U << bits) - 1, first_of_b = has(op, HAS_HI) ? 16 : 0;
  uint32_t a_sign = is_signed(op) ? 1U << (bits - 1) : 0, b_sign = op->types[1].kind == KIND_SIGNED ? 0x80 : 0;
  Row d;
  EACH_LANE(l) d[l] = c[l];
  for (uint32_t i = 0; i < 32 / bits; i++) EACH_LANE(l) {
      uint32_t x = a[l] >> i * bits & a_mask, y = b[l] >> first_of_b >> 8 * i & 0xff;
      d[l] += ((x ^ a_sign) - a_sign) * ((y ^ b_sign) - b_sign);
    }
  put(warp, op, d, mask);
}
