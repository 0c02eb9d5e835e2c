// Instructions that look across the lanes of a warp, and those that read its special registers.
#pragma once
#include "sim/workload/emulator/execute/rows.h"

// As PTX's shfl: c has the last lane of a segment, and above bit 8 the bits that name the segment. A lane that is not
// running gives 0.
static void shuffle(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0), *b = source(warp, op, 1), *c = source(warp, op, 2);
  uint32_t is_inside = 0, mode = op->variant;
  Row present, from, d;
  EACH_LANE(l) {
    uint32_t segment = c[l] >> 8 & 31, step = b[l] & 31;
    int32_t bound = (int32_t)blend(segment, l, c[l] & 31);
    int32_t lane = (int32_t)((ones_if(mode == SHUFFLE_UP) & (l - step)) | (ones_if(mode == SHUFFLE_DOWN) & (l + step)) |
                             (ones_if(mode == SHUFFLE_BFLY) & (l ^ step)) |
                             (ones_if(mode == SHUFFLE_IDX) & blend(segment, l, step)));
    uint32_t fits = blend(ones_if(mode == SHUFFLE_UP), ones_if(lane >= bound), ones_if(lane <= bound));
    is_inside |= fits & lane_bits[l];
    from[l] = blend(fits, (uint32_t)lane, l);
    present[l] = a[l] & ones_if(has_lane(mask, l));
  }
  EACH_LANE(l) d[l] = present[from[l]];
  put(warp, op, d, mask);
  put_predicate(warp, op, 0, is_inside, mask);
}

static void vote(Warp *warp, Op *op, uint32_t mask) {
  uint32_t ayes = predicate(warp, op, 0) & mask;
  bool is_carried = has(op, HAS_ALL) ? ayes == mask : has(op, HAS_ANY) ? ayes : ayes == mask || !ayes;
  put_equal(warp, op, 0, ayes, mask);
  put_predicate(warp, op, 0, ones_if(is_carried), mask);
}

static void match(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *low = source(warp, op, 0), *high = op->types[0].bits == 64 ? low + WARP_LANES : low;
  Row d = {0};
  for (uint32_t left = mask, like; left; left &= ~like) {
    like = lanes_like(low, lowest_bit(left)) & lanes_like(high, lowest_bit(left)) & mask;
    EACH_LANE_OF(l, like) d[l] = has(op, HAS_ALL) && like != mask ? 0 : like;
  }
  put(warp, op, d, mask);
  put_predicate(warp, op, 0, ones_if(d[lowest_bit(mask)] == mask), mask);
}

static void reduce_lanes(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  uint32_t bias = op->types[0].kind == KIND_SIGNED ? 1U << 31 : 0, result = a[lowest_bit(mask)];
  EACH_LANE_OF(l, mask & (mask - 1)) {
    switch (op->operation) {
    case OPERATION_AND: result &= a[l]; break;
    case OPERATION_OR: result |= a[l]; break;
    case OPERATION_XOR: result ^= a[l]; break;
    case OPERATION_MIN: result = min32(result ^ bias, a[l] ^ bias) ^ bias; break;
    case OPERATION_MAX: result = max32(result ^ bias, a[l] ^ bias) ^ bias; break;
    default: result += a[l];
    }
  }
  put_equal(warp, op, 0, result, mask);
}

static void elect(Warp *warp, Op *op, uint32_t mask) {
  uint32_t standing = mask & predicate(warp, op, 0);
  put_equal(warp, op, 0, standing ? lowest_bit(standing) : 0, mask);
  put_predicate(warp, op, 0, standing & -standing, mask);
}

// Takes the first lane's value. The predicate is true in the lanes that have another, and with .OR where it was before.
static void make_uniform(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  uint32_t differing = ~lanes_like(a, lowest_bit(mask));
  if (op->operation == OPERATION_OR) differing |= warp->predicates[op->predicate_results[0]];
  put_equal(warp, op, 0, a[lowest_bit(mask)], mask);
  put_predicate(warp, op, 0, differing, mask);
}

// For the registers that are equal in all lanes. Blocks are dealt to the SMs in turn.
static uint32_t warp_special(const Warp *warp, Special special) {
  enum { WARPS_PER_SM = 64, WARP_FIELD = 8 };
  const Run *run = warp->run;
  const uint32_t *index = warp->block->index, *grid = run->launch->grid;
  switch (special) {
  case SPECIAL_BLOCK_X: return index[0];
  case SPECIAL_BLOCK_Y: return index[1];
  case SPECIAL_BLOCK_Z: return index[2];
  case SPECIAL_CLUSTER_SIZE: return 1;
  case SPECIAL_SHARED_WINDOW_HIGH: return SHARED_WINDOW >> 32;
  case SPECIAL_SHARED_BYTES: return run->shared_bytes;
  case SPECIAL_SM: return ((index[2] * grid[1] + index[1]) * grid[0] + index[0]) % max32(run->device->sms, 1);
  case SPECIAL_PLACE: return warp->number << WARP_FIELD;
  case SPECIAL_PLACE_COUNTS: return WARPS_PER_SM << WARP_FIELD;
  case SPECIAL_CLOCK_LOW:
  case SPECIAL_TIMER_LOW: return (uint32_t)warp_clock(warp);
  case SPECIAL_CLOCK_HIGH:
  case SPECIAL_TIMER_HIGH: return (uint32_t)(warp_clock(warp) >> 32);
  default: return 0;
  }
}

static void put_special(Warp *warp, const Op *op, uint32_t word, Special special, uint32_t mask) {
  Row d;
  switch (special) {
  case SPECIAL_THREAD_X:
  case SPECIAL_THREAD_Y:
  case SPECIAL_THREAD_Z: EACH_LANE(l) d[l] = warp->threads[special - SPECIAL_THREAD_X][l]; break;
  case SPECIAL_LANE: EACH_LANE(l) d[l] = l; break;
  case SPECIAL_LANES_EQUAL: EACH_LANE(l) d[l] = lane_bits[l]; break;
  case SPECIAL_LANES_BELOW: EACH_LANE(l) d[l] = lane_bits[l] - 1; break;
  case SPECIAL_LANES_UP_TO: EACH_LANE(l) d[l] = 2 * lane_bits[l] - 1; break;
  case SPECIAL_LANES_ABOVE: EACH_LANE(l) d[l] = ~(2 * lane_bits[l] - 1); break;
  case SPECIAL_LANES_FROM: EACH_LANE(l) d[l] = ~(lane_bits[l] - 1); break;
  default: put_equal(warp, op, word, warp_special(warp, special), mask); return;
  }
  put_word(warp, op, word, d, mask);
}

static void read_special(Warp *warp, Op *op, uint32_t mask) { put_special(warp, op, 0, op->numbers[0], mask); }

static void read_special_pair(Warp *warp, Op *op, uint32_t mask) {
  Special low = op->numbers[0];
  put_special(warp, op, 0, low, mask);
  if (op->types[0].bits == 32) return;
  put_special(warp, op, 1, low == SPECIAL_CLOCK_LOW || low == SPECIAL_TIMER_LOW ? SPECIAL_CLOCK_HIGH : SPECIAL_ZERO,
              mask);
}
