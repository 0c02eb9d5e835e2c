// The hashes that deal lines out to sets, banks, slices and channels. NVIDIA does not publish its own; these only have
// the same aim, which is that no usual stride crowds one place.
#pragma once
#include "sim/engine/memory/request.h"

// Multiplying by the golden ratio spreads a run of numbers, and most strides, almost evenly over 0 .. count - 1.
static inline uint32_t place_by_golden_ratio(uint64_t number, uint32_t count) {
  return scale32((uint32_t)number * 0x9e3779b1U, count);
}

// Any of 0 .. count - 1, as if at random.
static inline uint32_t place_by_hash(uint64_t number, uint32_t count) {
  return scale32(mix32((uint32_t)number), count);
}

// Each aligned run of numbers, as long as the largest power of two that fits, goes to different places among
// 0 .. count - 1. Where a run starts is hashed.
static inline uint32_t place_evenly(uint64_t number, uint32_t count) {
  uint32_t run_bits = highest_bit(count);
  uint32_t place = ((uint32_t)number & ((1U << run_bits) - 1)) + place_by_hash(number >> run_bits, count);
  return place - (place >= count ? count : 0);
}

// Each aligned run of `count` numbers goes to all of 0 .. count - 1. Where a run starts is hashed. Even a small array
// so loads all places alike.
static inline uint32_t place_in_turn(uint64_t number, uint32_t count) {
  uint32_t place = (uint32_t)number % count + place_by_hash((uint32_t)number / count, count);
  return place - (place >= count ? count : 0);
}

// A number's own share of a spread of latencies, from 0 to `spread`.
static inline Cycle hashed_delay(uint64_t number, Cycle spread) {
  return (Cycle)((__uint128_t)mix32((uint32_t)number) * (spread + 1) >> 32);
}
