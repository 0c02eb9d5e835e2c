// What a load waits for, seen by a lone warp: an earlier miss, or an earlier store to its line.
#pragma once
#include "access.cuh"

// A miss, then six dependent hits, then the miss's use. A trip takes their sum if the hits wait, else the longer.
// The miss ends one trip and is used in the next, so that the compiler cannot move it behind the hits.
template <Op HIT> KERNEL behind_miss(char *memory, int trips) {
  auto hit = origin<HIT>(memory) + threadIdx.x * 4;
  size_t miss = origin<LOAD>(memory) + 4096 + threadIdx.x * 4;
  if constexpr (HIT == SHARED_LOAD) access<SHARED_STORE, 4>(hit, 0);
  unsigned late = 0, early = 0;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    for (int i = 0; i < 6; i++) early = access<HIT, 4>(hit + early, 0);
    miss += (late ^ early) + 128;
    late = access<LOAD, 4>(miss, 0);
  }
  keep(memory, late);
}

// Stores to a new line, and loads the one stored `lag` trips ago. The load hits only if the store allocated in L1.
KERNEL reload(char *memory, int trips, unsigned lag) {
  size_t at = origin<LOAD>(memory) + threadIdx.x % 32 * 4;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    access<STORE, 4>(at + lag * 128, 0);
    at += access<LOAD, 4>(at, 0) + 128;
  }
  keep(memory, at);
}

const Kernels order_kernels = {
    {"behind_miss op=l1_load", [](const Case &c) { return c.on_zeros().launch(behind_miss<LOAD>, 0); }},
    {"behind_miss op=shared_load", [](const Case &c) { return c.on_zeros().launch(behind_miss<SHARED_LOAD>, 4096); }},
    {"reload", [](const Case &c) { return c.on_zeros().launch(reload, 0, c.get("lag", 16)); }},
};
