// A set of lines, as a bit for each in words of neighbours.
#pragma once
#include "sim/base/map.h"
#include "sim/engine/memory/dram.h"

typedef struct {
  Arena *arena;
  Map words;
  uint64_t count;
} Footprint;

// Adds the aligned run of so many lines that holds this one. `run` is a small power of two.
static inline void footprint_add(Footprint *footprint, Line line, uint32_t run) {
  uint64_t *word = map_slot(footprint->arena, &footprint->words, line / 64);
  uint64_t added = ((1ULL << run) - 1) << (line % 64 / run * run) & ~*word;
  footprint->count += added ? count_bits(added) : 0;
  *word |= added;
}

// In DRAM, reads gain from others in the same row, and so a read counts for all of it.
static inline uint32_t footprint_dram_run(bool is_read) { return is_read ? DRAM_ROW_LINES : 1; }
