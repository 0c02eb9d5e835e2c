// Moves, logic, shifts and other work on bits.
#pragma once
#include "sim/workload/emulator/execute/rows.h"

static void move(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  if (a != warp_row(warp, op->result)) put(warp, op, a, mask);
}

static void move_from_barrier(Warp *warp, Op *op, uint32_t mask) {
  uint32_t *barrier = warp_row(warp, ROW_CONVERGENCE + op->numbers[0]);
  put(warp, op, barrier, mask);
  if (has(op, HAS_CLEAR)) put_row(barrier, warp_row(warp, ROW_ZERO), mask);
}

static void move_to_barrier(Warp *warp, Op *op, uint32_t mask) {
  put_row(warp_row(warp, ROW_CONVERGENCE + op->numbers[0]), source(warp, op, 0), mask);
}

// Each kernel for sm_87 opens with these, unless an earlier warp has left a mark in UR2.
static void move_between_barriers(Warp *warp, Op *op, uint32_t mask) {
  uint32_t *barrier = warp_row(warp, ROW_CONVERGENCE + op->numbers[1]);
  put_row(warp_row(warp, ROW_CONVERGENCE + op->numbers[0]), barrier, mask);
  if (has(op, HAS_CLEAR)) put_row(barrier, warp_row(warp, ROW_ZERO), mask);
}

static void select_word(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1);
  uint32_t takes_first = predicate(warp, op, 0);
  Row d;
  EACH_LANE(l) d[l] = blend(ones_if(has_lane(takes_first, l)), a[l], b[l]);
  put(warp, op, d, mask);
}

// Each bit of the result is bit 4a + 2b + c of the table.
static inline uint32_t look_up(uint32_t table, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t if_00 = blend(c, ones_if(table & 0x2), ones_if(table & 0x1));
  uint32_t if_01 = blend(c, ones_if(table & 0x8), ones_if(table & 0x4));
  uint32_t if_10 = blend(c, ones_if(table & 0x20), ones_if(table & 0x10));
  uint32_t if_11 = blend(c, ones_if(table & 0x80), ones_if(table & 0x40));
  return blend(a, blend(b, if_11, if_10), blend(b, if_01, if_00));
}

static void logic(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t other = predicate(warp, op, 0), not_zero = 0;
  Row d;
  EACH_LANE(l) d[l] = look_up(op->numbers[0], a[l], b[l], c[l]);
  put(warp, op, d, mask);
  if (!has_predicate_result(op)) return;
  EACH_LANE(l) not_zero |= lane_if(d[l] != 0, l);
  put_predicate(warp, op, 0, has(op, HAS_PAND) ? not_zero & other : not_zero | other, mask);
}

static uint32_t negative_lanes(const uint32_t *row) {
  uint32_t lanes = 0;
  EACH_LANE(l) lanes |= lane_if((int32_t)row[l] < 0, l);
  return lanes;
}

static void predicate_logic(Warp *warp, Op *op, uint32_t mask) {
  uint32_t abc[3];
  for (uint32_t i = 0, signs = 0; i < 3; i++)
    abc[i] =
        op->predicates[i].number == PREDICATE_SINK ? negative_lanes(source(warp, op, signs++)) : predicate(warp, op, i);
  for (uint32_t i = 0; i < 2; i++) put_predicate(warp, op, i, look_up(op->numbers[i], abc[0], abc[1], abc[2]), mask);
}

// 0 for an amount above 31, and so for one that is negative.
static inline uint32_t shifted_left(uint32_t word, uint32_t amount) {
  return word << amount % 32 & ones_if(amount < 32);
}
static inline uint32_t shifted_right(uint32_t word, uint32_t amount) {
  return word >> amount % 32 & ones_if(amount < 32);
}

// Shifts high:low, and keeps one word. The amount stops at the type's width, or with .W wraps there.
static void funnel_shift(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *low = source(warp, op, 0), *amounts = source(warp, op, 1), *high = source(warp, op, 2);
  uint32_t width = op->types[0].bits, wrap = has(op, HAS_WRAP) ? width - 1 : UINT32_MAX;
  uint32_t first_kept = has(op, HAS_HI) ? 32 : 0, leftwards = ones_if(has(op, HAS_LEFT)),
           signs = ones_if(is_signed(op));
  Row d;
  EACH_LANE(l) {
    uint32_t amount = min32(amounts[l] & wrap, width), fill = ones_if((int32_t)high[l] < 0) & signs & ~leftwards;
    uint32_t first = first_kept + blend(leftwards, -amount, amount); // the bit of high:low that becomes bit 0
    d[l] = fill ^ (shifted_right(low[l] ^ fill, first) | shifted_left(low[l] ^ fill, -first) |
                   shifted_right(high[l] ^ fill, first - 32) | shifted_left(high[l] ^ fill, 32 - first));
  }
  put(warp, op, d, mask);
}

// Each nibble of the selector takes a byte of c:a, and its bit 3 spreads that byte's sign. The other modes have four
// fixed selectors each.
static void permute_bytes(Warp *warp, Op *op, uint32_t mask) {
  static const uint16_t fixed[][4] = {
      [PERMUTE_F4E] = {0x3210, 0x4321, 0x5432, 0x6543}, [PERMUTE_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
      [PERMUTE_RC8] = {0x0000, 0x1111, 0x2222, 0x3333}, [PERMUTE_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
      [PERMUTE_ECR] = {0x0000, 0x1110, 0x2210, 0x3210}, [PERMUTE_RC16] = {0x1010, 0x3232, 0x1010, 0x3232}};
  const uint32_t *a = source(warp, op, 0), *selectors = source(warp, op, 1), *c = source(warp, op, 2);
  Row chosen, d = {0};
  if (op->variant != PERMUTE_IDX) {
    EACH_LANE(l) chosen[l] = fixed[op->variant][selectors[l] % 4];
    selectors = chosen;
  }
  for (uint32_t i = 0; i < 4; i++) EACH_LANE(l) {
      uint32_t nibble = selectors[l] >> 4 * i, byte = blend(ones_if(nibble & 4), c[l], a[l]) >> 8 * (nibble % 4);
      d[l] |= (blend(ones_if(nibble & 8), ones_if(byte & 0x80), byte) & 0xff) << 8 * i;
    }
  put(warp, op, d, mask);
}

static void count_ones(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Row d;
  EACH_LANE(l) d[l] = count_bits((a[l] ^ op->sources[0].flip) + op->sources[0].carry);
  put(warp, op, d, mask);
}

// In a signed number, the highest bit that differs from the sign. .SH gives the shift that would bring it to the top.
static void find_leading_one(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Row d;
  EACH_LANE(l) {
    uint32_t word = (a[l] ^ op->sources[0].flip) + op->sources[0].carry;
    word ^= ones_if(is_signed(op) && (int32_t)word < 0);
    d[l] = !word ? UINT32_MAX : has(op, HAS_SH) ? 31 - highest_bit(word) : highest_bit(word);
  }
  put(warp, op, d, mask);
}

static void reverse_bits(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Row d;
  EACH_LANE(l) {
    uint32_t word = __builtin_bswap32(a[l]);
    word = blend(0x0f0f0f0f, word >> 4, word << 4);
    word = blend(0x33333333, word >> 2, word << 2);
    d[l] = blend(0x55555555, word >> 1, word << 1);
  }
  put(warp, op, d, mask);
}

static void make_bit_mask(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *first = source(warp, op, 0), *count = source(warp, op, 1);
  uint32_t wrap = has(op, HAS_WRAP) ? 31 : UINT32_MAX;
  Row d;
  EACH_LANE(l) d[l] = shifted_left(shifted_left(1, count[l] & wrap) - 1, first[l] & wrap);
  put(warp, op, d, mask);
}

static void extend_sign(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *count = source(warp, op, 1);
  uint32_t wrap = has(op, HAS_WRAP) ? 31 : UINT32_MAX, signs = ones_if(is_signed(op));
  Row d;
  EACH_LANE(l) {
    uint32_t kept = shifted_left(1, count[l] & wrap) - 1, sign = kept & ~(kept >> 1) & signs;
    d[l] = ((a[l] & kept) ^ sign) - sign;
  }
  put(warp, op, d, mask);
}

// The chosen predicates take the place of their bits in a byte of a.
static void pack_predicates(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *chosen = source(warp, op, 1);
  Row bits = {0}, d;
  for (uint32_t i = 0; i < PREDICATE_TRUE; i++)
    EACH_LANE(l) bits[l] |= (uint32_t)has_lane(warp->predicates[op->numbers[0] + i], l) << i;
  EACH_LANE(l) d[l] = blend((chosen[l] & 0xff) << 8 * op->variant, bits[l] << 8 * op->variant, a[l]);
  put(warp, op, d, mask);
}

static void unpack_predicates(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *chosen = source(warp, op, 1);
  for (uint32_t i = 0; i < PREDICATE_TRUE; i++) {
    uint32_t lanes = 0;
    if (!(chosen[lowest_bit(mask)] >> i & 1)) continue;
    EACH_LANE(l) lanes |= lane_if(a[l] >> op->sources[0].part >> i & 1, l);
    set_predicate(warp, op->numbers[0] + i, lanes, mask);
  }
}
