// How many blocks of a launch fit on an SM, which resource decides, and how much of L1 is left as cache.
#pragma once
#include "sim/machine/machine.h"

typedef enum { LIMIT_THREADS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_COUNT } Limit;
extern const char *const limit_words[]; // NULL ends the list

typedef struct {
  uint32_t blocks;                       // 0 if a block does not fit
  Limit limit;                           // the resource that decides
  uint32_t blocks_by_limit[LIMIT_COUNT]; // UINT32_MAX where the launch does not use the resource
  uint32_t cache_kib;                    // of L1, beside the shared memory of those blocks
  uint64_t needs[LIMIT_COUNT];           // what one block takes of each resource
  uint64_t room[LIMIT_COUNT];            // what an SM has of it
} Occupancy;

// If no block fits, `why` says what it needs and what the machine has.
Occupancy occupancy_compute(const Machine *machine, uint32_t warps, uint32_t registers, uint32_t shared_bytes,
                            Error *why);

// A grid's blocks, over those that so many SMs hold at once.
static inline double occupancy_waves(const Occupancy *fit, uint32_t blocks, uint64_t sms) {
  return blocks / ((double)sms * fit->blocks);
}
