// A set of lines or of DRAM rows, as a bit for each in words of neighbours.
#pragma once
#include "sim/base/bits.h"
#include "sim/base/map.h"

typedef struct {
  Arena *arena;
  Map words;
  uint64_t count;
} Footprint;

static inline void footprint_add(Footprint *footprint, uint64_t number) {
  uint64_t *word = map_slot(footprint->arena, &footprint->words, number / 64);
  footprint->count += !(*word >> number % 64 & 1);
  *word |= 1ULL << number % 64;
}
