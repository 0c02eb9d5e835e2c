// Local memory: each thread fills `words` of a private array, then walks them, eight accesses a trip.
// Lane n starts 8 * n * `spread` words in, so a spread of 0 is a spill and any other a divergent index.
#pragma once
#include "access.cuh"

constexpr int LOCAL_WORDS = 512;

template <Op OP, bool DEPENDENT> KERNEL local(char *memory, int trips, unsigned words, unsigned spread) {
  unsigned array[LOCAL_WORDS];
  unsigned base = __cvta_generic_to_local(array) + 4 * hidden_zero(), index = threadIdx.x % 32 * 8 * spread, sum = 0;
  unsigned value = DEPENDENT ? 0 : thread_noise();
#pragma unroll 1
  for (unsigned word = 0; word < words; word += 8)
    for (int i = 0; i < 8; i++) access<LOCAL_STORE, 4>(base + 4 * (word + i), value);
#pragma unroll 1
  for (int t = 0; t < trips; t++, index += 8) {
    unsigned at = base + 4 * (index & (words - 1));
    for (int i = 0; i < 8; i++)
      if (DEPENDENT)
        sum = access<OP, 4>(at + sum + 4 * i, 0);
      else
        sum ^= access<OP, 4>(at + 4 * i, value);
  }
  keep(memory, sum ^ access<LOCAL_LOAD, 4>(base + 4 * (index & (words - 1)), 0));
}

template <Op OP, bool DEPENDENT> Launch local_of(const Case &c) {
  return c.launch(local<OP, DEPENDENT>, 0, c.get("words", 32), c.get("spread", 0));
}

const Kernels local_kernels = {
    {"private op=read", local_of<LOCAL_LOAD, false>},
    {"private op=write", local_of<LOCAL_STORE, false>},
    {"private op=chase", local_of<LOCAL_LOAD, true>},
};
