// Eight small counts, which the host works on all at once. Each stays below 128. Two sets of them can simply be added.
#pragma once
#include "sim/base/bits.h"
#include "sim/engine/host/hints.h"

typedef int8_t ByteCounts __attribute__((vector_size(8)));

// Takes `amount` off each count, down to 0 at most.
HOT ByteCounts counts_reduce(ByteCounts counts, uint64_t amount) {
  int8_t taken = (int8_t)min64(amount, INT8_MAX);
  return (counts - taken) & (counts > taken);
}

HOT uint32_t greatest_byte(uint32_t bytes) {
  return max32(max32((uint8_t)bytes, (uint8_t)(bytes >> 8)), max32((uint8_t)(bytes >> 16), bytes >> 24));
}

HOT bool counts_exceed(ByteCounts counts, uint32_t limit) { return (uint64_t)(counts > (int8_t)limit); }
