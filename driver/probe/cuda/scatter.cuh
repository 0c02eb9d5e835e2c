// Gathers, scatters and histograms: four independent accesses a trip at pseudo-random places in a footprint.
// Each `group` of neighbouring lanes touches one aligned run of words. The footprint and the group are powers of two.
#pragma once
#include "access.cuh"

template <Op OP> KERNEL scatter(char *memory, int trips, unsigned group, unsigned run_bytes, unsigned shift) {
  auto base = origin<OP>(memory) + threadIdx.x % group * 4;
  unsigned state = mixed((blockIdx.x * blockDim.x + threadIdx.x) / group + 1), value = thread_noise(), sum = 0;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int i = 0; i < 4; i++) {
      state = state * 1664525 + 1013904223;
      sum ^= access<OP, 4>(base + decltype(base)(state >> shift) * run_bytes, value);
    }
  keep(memory, sum);
}

template <Op OP> Launch scatter_of(const Case &c) {
  unsigned group = c.get("group", 1), bytes = c.get("footprint_kib", 1 << 20) * 1024u;
  unsigned shift = 32 - __builtin_ctz(bytes / (4 * group));
  return c.launch(scatter<OP>, OP >= SHARED_LOAD ? bytes : 0, group, 4 * group, shift);
}

const Kernels scatter_kernels = {
    {"scatter op=read", scatter_of<LOAD>},
    {"scatter op=write", scatter_of<STORE>},
    {"scatter op=red", scatter_of<RED>},
    {"scatter op=shared_atom", scatter_of<SHARED_ATOM>},
};
