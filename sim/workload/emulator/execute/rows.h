// How handlers read their operands and write their results.
//
// A handler runs one op for the lanes of `mask`, which is not empty. As a rule it computes all 32 lanes into a row of
// its own, in a loop without branches that the compiler turns into vector code, and then puts the lanes of the mask.
#pragma once
#include "sim/base/bits.h"
#include "sim/workload/emulator/numbers/formats.h"
#include "sim/workload/emulator/state/warp.h"

typedef void Handler(Warp *warp, Op *op, uint32_t mask);
typedef uint32_t Row[WARP_LANES];
typedef uint64_t PairRow[WARP_LANES];

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared
#define EACH_LANE(lane) for (uint32_t lane = 0; lane < WARP_LANES; lane++)
#define EACH_LANE_OF(lane, mask)                                                                                       \
  for (uint32_t lane##s_left = (mask), lane; lane##s_left && (lane = lowest_bit(lane##s_left), true);                  \
       lane##s_left &= lane##s_left - 1)
// NOLINTEND(bugprone-macro-parentheses)
// For a loop over lanes that several handlers share, so that each gets a copy without the others' cases.
#define INLINED static inline __attribute__((always_inline))

// A table, since not every host can shift each element of a vector by an amount of its own.
static const Row lane_bits = {0x1,        0x2,        0x4,        0x8,       0x10,      0x20,      0x40,
                              0x80,       0x100,      0x200,      0x400,     0x800,     0x1000,    0x2000,
                              0x4000,     0x8000,     0x10000,    0x20000,   0x40000,   0x80000,   0x100000,
                              0x200000,   0x400000,   0x800000,   0x1000000, 0x2000000, 0x4000000, 0x8000000,
                              0x10000000, 0x20000000, 0x40000000, 0x80000000};

static inline bool has_lane(uint32_t mask, uint32_t lane) { return (mask & lane_bits[lane]) != 0; }
static inline uint32_t ones_if(bool condition) { return -(uint32_t)condition; }
static inline uint32_t blend(uint32_t mask, uint32_t ones, uint32_t zeros) { return zeros ^ ((ones ^ zeros) & mask); }
static inline uint32_t lane_if(bool condition, uint32_t lane) { return ones_if(condition) & lane_bits[lane]; }

// The lanes whose word is that of `lane`.
static inline uint32_t lanes_like(const uint32_t *row, uint32_t lane) {
  uint32_t like = 0;
  EACH_LANE(l) like |= lane_if(row[l] == row[lane], l);
  return like;
}

// Source i without its signs. The other registers of a pair or a vector follow it, WARP_LANES words apart.
static inline const uint32_t *source(const Warp *warp, const Op *op, uint32_t i) {
  return warp->files[op->sources[i].file] + (size_t)op->sources[i].row * WARP_LANES;
}

static inline uint64_t pair_at(const uint32_t *rows, uint32_t lane) {
  return (uint64_t)rows[WARP_LANES + lane] << 32 | rows[lane];
}

static inline uint32_t with_signs(const Source *signs, uint32_t word) { return (word & signs->keep) ^ signs->flip; }

static inline uint32_t lanes_of(const Warp *warp, Predicate predicate) {
  return warp->predicates[predicate.number] ^ ones_if(predicate.is_negated);
}

// Predicate source i.
static inline uint32_t predicate(const Warp *warp, const Op *op, uint32_t i) {
  return lanes_of(warp, op->predicates[i]);
}

INLINED void put_row(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask) {
  EACH_LANE(l) to[l] = blend(ones_if(has_lane(mask, l)), from[l], to[l]);
}

// To register `word` of the result.
INLINED void put_word(Warp *warp, const Op *op, uint32_t word, const Row value, uint32_t mask) {
  put_row(warp_row(warp, op->result + word), value, mask | op->uniform_lanes);
}

INLINED void put(Warp *warp, const Op *op, const Row value, uint32_t mask) { put_word(warp, op, 0, value, mask); }

INLINED void put_pair(Warp *warp, const Op *op, uint32_t word, const PairRow value, uint32_t mask) {
  Row low, high;
  EACH_LANE(l) {
    low[l] = (uint32_t)value[l];
    high[l] = (uint32_t)(value[l] >> 32);
  }
  put_word(warp, op, word, low, mask);
  put_word(warp, op, word + 1, high, mask);
}

INLINED void put_equal(Warp *warp, const Op *op, uint32_t word, uint32_t value, uint32_t mask) {
  Row row;
  EACH_LANE(l) row[l] = value;
  put_word(warp, op, word, row, mask);
}

static inline void set_predicate(Warp *warp, uint32_t number, uint32_t lanes, uint32_t mask) {
  if (number >= PREDICATE_UNIFORM)
    warp->predicates[number] = ones_if(lanes & mask);
  else
    warp->predicates[number] = blend(mask, lanes, warp->predicates[number]);
}

// To predicate result i.
static inline void put_predicate(Warp *warp, const Op *op, uint32_t i, uint32_t lanes, uint32_t mask) {
  set_predicate(warp, op->predicate_results[i], lanes, mask);
}

static inline bool has_predicate_result(const Op *op) {
  return op->predicate_results[0] != PREDICATE_SINK || op->predicate_results[1] != PREDICATE_SINK;
}

// The lanes joined with the op's first predicate by its AND, OR or XOR.
static inline uint32_t combined(const Warp *warp, const Op *op, uint32_t lanes) {
  uint32_t other = predicate(warp, op, 0);
  return op->operation == OPERATION_AND ? lanes & other : op->operation == OPERATION_OR ? lanes | other : lanes ^ other;
}

// The first result of a comparison is for the lanes in which it holds, and the second for the others.
static inline void put_comparison(Warp *warp, const Op *op, uint32_t lanes, uint32_t mask) {
  uint32_t holds = combined(warp, op, lanes), fails = combined(warp, op, ~lanes);
  put_predicate(warp, op, 0, holds, mask);
  put_predicate(warp, op, 1, fails, mask);
}

// The lanes in which the op's comparison holds. Those that are in none of the three sets have a NaN.
static inline uint32_t compared(const Op *op, uint32_t less, uint32_t equal, uint32_t greater) {
  return (less & ones_if(op->comparison & IS_LESS)) | (equal & ones_if(op->comparison & IS_EQUAL)) |
         (greater & ones_if(op->comparison & IS_GREATER)) |
         (~(less | equal | greater) & ones_if(op->comparison & IS_UNORDERED));
}

// Integer opcodes are signed unless they name an unsigned type.
static inline bool is_signed(const Op *op) { return op->types[0].kind != KIND_UNSIGNED; }

// The low `bits` of the word, 1 to 32, as a number.
static inline int64_t low_field(uint32_t word, uint32_t bits, bool has_sign) {
  uint32_t top = word << (32 - bits);
  return has_sign ? (int64_t)((int32_t)top >> (32 - bits)) : (int64_t)(top >> (32 - bits));
}

static inline uint32_t saturate_integer(int64_t value, Type type) {
  int64_t greatest = (int64_t)(UINT32_MAX >> (32 - type.bits + (type.kind == KIND_SIGNED)));
  int64_t least = type.kind == KIND_SIGNED ? -greatest - 1 : 0;
  return (uint32_t)(value < least ? least : value > greatest ? greatest : value);
}
