// A set of an SM's warp slots.
#pragma once
#include "sim/base/bits.h"

enum { WARP_LIMIT = 256, WARP_SET_WORDS = WARP_LIMIT / 64, NO_WARP = WARP_LIMIT };

typedef struct {
  uint64_t words[WARP_SET_WORDS];
} WarpSet;

static inline bool set_has(const WarpSet *set, uint32_t slot) { return set->words[slot / 64] >> slot % 64 & 1; }
static inline void set_add(WarpSet *set, uint32_t slot) { set->words[slot / 64] |= 1ULL << slot % 64; }
static inline void set_remove(WarpSet *set, uint32_t slot) { set->words[slot / 64] &= ~(1ULL << slot % 64); }

static inline bool set_is_empty(const WarpSet *set) {
  uint64_t any = 0;
  for (uint32_t i = 0; i < WARP_SET_WORDS; i++) any |= set->words[i];
  return !any;
}

static inline WarpSet set_without(WarpSet set, const WarpSet *removed) {
  for (uint32_t i = 0; i < WARP_SET_WORDS; i++) set.words[i] &= ~removed->words[i];
  return set;
}

// The lowest slot from `slot` on that is in the set, or NO_WARP.
static inline uint32_t set_next(const WarpSet *set, uint32_t slot) {
  for (; slot < WARP_LIMIT; slot = (slot | 63) + 1)
    if (set->words[slot / 64] >> slot % 64) return slot + lowest_bit(set->words[slot / 64] >> slot % 64);
  return NO_WARP;
}

#define FOR_EACH_SLOT(slot, set)                                                                                       \
  for (uint32_t slot = set_next(set, 0); (slot) != NO_WARP; (slot) = set_next(set, (slot) + 1))
