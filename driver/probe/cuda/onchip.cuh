// L1 hits, shared memory and shuffles on one SM: the rate and the latency of an access with a given lane pattern.
// Every trip touches the same addresses, so only the first one misses.
#pragma once
#include "access.cuh"

constexpr int ONCHIP_SHARED_BYTES = 48 << 10;

// Eight independent accesses a trip, 4 KiB apart, taking the two operations in turn.
template <Op EVEN, Op ODD, int WIDTH> KERNEL rate(char *memory, int trips, Lanes lanes) {
  auto even = origin<EVEN>(memory) + lanes.bytes();
  auto odd = origin<ODD>(memory) + lanes.bytes();
  unsigned zero = hidden_zero(), sum = 0;
  if (!lanes.on()) return;
#pragma unroll 1
  for (int t = 0; t < trips; t++, even += zero, odd += zero)
    for (int i = 0; i < 8; i += 2)
      sum ^= access<EVEN, WIDTH>(even + i * 4096, zero) ^ access<ODD, WIDTH>(odd + (i + 1) * 4096, zero);
  keep(memory, sum);
}

// Eight dependent accesses a trip.
template <Op OP, int WIDTH> KERNEL latency(char *memory, int trips, Lanes lanes) {
  auto at = origin<OP>(memory) + lanes.bytes();
  if constexpr (OP >= SHARED_LOAD) access<SHARED_STORE, WIDTH>(at, 0);
  if (!lanes.on()) return;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int i = 0; i < 8; i++) at += access<OP, WIDTH>(at, 0);
  keep(memory, at);
}

template <Op EVEN, Op ODD, int... WIDTHS> Launch rate_of(const Case &c) {
  int shared_bytes = ODD >= SHARED_LOAD ? ONCHIP_SHARED_BYTES : 0;
  return c.choose<WIDTHS...>("width", [&](auto w) { return c.launch(rate<EVEN, ODD, w()>, shared_bytes, Lanes(c)); });
}

template <Op OP, int... WIDTHS> Launch latency_of(const Case &c) {
  int shared_bytes = OP >= SHARED_LOAD ? ONCHIP_SHARED_BYTES : 0;
  return c.choose<WIDTHS...>("width",
                             [&](auto w) { return c.on_zeros().launch(latency<OP, w()>, shared_bytes, Lanes(c)); });
}

const Kernels onchip_kernels = {
    {"rate op=l1_load", rate_of<LOAD, LOAD, 4, 8, 16>},
    {"rate op=shared_load", rate_of<SHARED_LOAD, SHARED_LOAD, 4, 8, 16>},
    {"rate op=shared_store", rate_of<SHARED_STORE, SHARED_STORE, 4, 8, 16>},
    {"rate op=shared_atom", rate_of<SHARED_ATOM, SHARED_ATOM, 4>},
    {"rate op=shared_inc", rate_of<SHARED_INC, SHARED_INC, 4>},
    {"rate op=matrix_load", rate_of<MATRIX_LOAD, MATRIX_LOAD, 16>},
    {"rate op=l1_and_shared", rate_of<LOAD, SHARED_LOAD, 4, 16>},
    {"rate op=shuffle_and_shared", rate_of<SHUFFLE, SHARED_LOAD, 4>},
    {"latency op=l1_load", latency_of<LOAD, 4, 8, 16>},
    {"latency op=shared_load", latency_of<SHARED_LOAD, 4, 8, 16>},
};
