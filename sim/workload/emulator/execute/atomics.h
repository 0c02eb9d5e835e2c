// Atomic operations. The lanes go in the order of their numbers.
#pragma once
#include "sim/workload/emulator/execute/doubles.h"
#include "sim/workload/emulator/execute/mbarriers.h"

enum { ATOMIC_WORDS = 4 };

static uint64_t atomic_integer(const Op *op, uint64_t old, uint64_t value) {
  uint64_t bias = op->types[0].kind == KIND_SIGNED ? 1ULL << (op->types[0].bits - 1) : 0;
  switch (op->operation) {
  case OPERATION_AND: return old & value;
  case OPERATION_OR: return old | value;
  case OPERATION_XOR: return old ^ value;
  case OPERATION_MIN: return min64(old ^ bias, value ^ bias) ^ bias;
  case OPERATION_MAX: return max64(old ^ bias, value ^ bias) ^ bias;
  case OPERATION_INC: return has(op, HAS_POPC) || old < value ? old + 1 : 0;
  case OPERATION_DEC: return !old || old > value ? value : old - 1;
  case OPERATION_ARRIVE: return arrived_on_sm80(old);
  default: return old + value;
  }
}

static uint32_t atomic_half(const Op *op, uint32_t old, uint32_t value) {
  bool is_bfloat = op->types[0].kind == KIND_BFLOAT;
  float a = half_value(old, is_bfloat), b = half_value(value, is_bfloat);
  if (op->operation == OPERATION_ADD) return nearest_half((double)a + b, is_bfloat);
  bool is_before = (float_order(bits_of_float(a)) < float_order(bits_of_float(b))) == (op->operation == OPERATION_MIN);
  return nearest_half(!is_nan(a) && (is_before || is_nan(b)) ? a : b, is_bfloat);
}

static uint32_t atomic_float_word(const Op *op, uint32_t old, uint32_t value) {
  if (op->types[0].bits == 16)
    return atomic_half(op, old >> 16, value >> 16) << 16 | atomic_half(op, old & 0xffff, value & 0xffff);
  return flush_float(bits_of_result(float_of(flush_float(old)) + float_of(flush_float(value))));
}

static uint64_t atomic_double(uint64_t old, uint64_t value) {
  double sum = double_of(old) + double_of(value);
  if (!is_nan(sum)) return bits_of_double(sum);
  return is_nan(double_of(value)) ? value : is_nan(double_of(old)) ? old : DOUBLE_NAN;
}

static inline uint64_t pair_of(const uint32_t words[2]) { return (uint64_t)words[1] << 32 | words[0]; }

// `words` comes with what memory holds, and leaves with what it is to hold. Returns false if a comparison fails.
static bool update_words(const Warp *warp, const Op *op, uint32_t lane, uint32_t count, uint32_t words[ATOMIC_WORDS]) {
  uint32_t a[ATOMIC_WORDS] = {0};
  for (uint32_t i = 0; i < count; i++) a[i] = source(warp, op, 0)[i * WARP_LANES + lane];
  if (op->operation == OPERATION_CAS || op->operation == OPERATION_TRY_CAS) {
    if (memcmp(words, a, sizeof a) != 0) return false;
    for (uint32_t i = 0; i < count; i++) words[i] = source(warp, op, 1)[i * WARP_LANES + lane];
  } else if (op->operation == OPERATION_EXCHANGE) {
    memcpy(words, a, sizeof a);
  } else if (type_is_float(op->types[0]) && op->types[0].bits < 64) {
    for (uint32_t i = 0; i < count; i++) words[i] = atomic_float_word(op, words[i], a[i]);
  } else {
    uint64_t result = type_is_float(op->types[0]) ? atomic_double(pair_of(words), pair_of(a))
                                                  : atomic_integer(op, pair_of(words), pair_of(a));
    memcpy(words, &result, count == 1 ? 4 : 8);
  }
  return true;
}

static void apply_atomic(Warp *warp, const Op *op, const Access *access, uint32_t mask) {
  uint32_t count = access_width(op) / 4;
  Row d[ATOMIC_WORDS] = {0};
  EACH_LANE_OF(l, mask) {
    uint32_t old[ATOMIC_WORDS] = {0}, words[ATOMIC_WORDS];
    for (uint32_t i = 0; i < count; i++) old[i] = word_at(access->bytes[l] + 4 * i);
    memcpy(words, old, sizeof words);
    bool succeeds = update_words(warp, op, l, count, words);
    if (memcmp(words, old, sizeof words) != 0) warp_note_write(warp);
    for (uint32_t i = 0; i < count; i++) {
      memcpy(access->bytes[l] + 4 * i, &words[i], 4);
      d[i][l] = op->operation == OPERATION_TRY_CAS ? succeeds && !i : old[i];
    }
  }
  for (uint32_t i = 0; i < count; i++) put_word(warp, op, i, d[i], mask);
}

// The predicate says that the operation was done. At a generic address that is not global, a float's is left to code
// that the compiler adds.
static void atomic(Warp *warp, Op *op, Space space, uint32_t mask) {
  uint32_t done = mask;
  Access access;
  locate(warp, op, 0, space, access_width(op), true, mask, &access);
  if (space == SPACE_GENERIC && has_predicate_result(op)) EACH_LANE_OF(l, mask) {
      Space true_space = spaces_of(access.first + access.offsets[l]);
      done &= ~lane_if(true_space == SPACE_LOCAL || (true_space == SPACE_SHARED && type_is_float(op->types[0])), l);
    }
  if (space != SPACE_SHARED && op->result != ROW_SINK) warp_note_poll(warp, access.first);
  apply_atomic(warp, op, &access, done);
  put_predicate(warp, op, 0, done, mask);
  record_access(warp, &access, mask);
}

static void atomic_global(Warp *warp, Op *op, uint32_t mask) { atomic(warp, op, SPACE_GLOBAL, mask); }
static void atomic_generic(Warp *warp, Op *op, uint32_t mask) { atomic(warp, op, SPACE_GENERIC, mask); }
static void atomic_shared(Warp *warp, Op *op, uint32_t mask) { atomic(warp, op, SPACE_SHARED, mask); }
