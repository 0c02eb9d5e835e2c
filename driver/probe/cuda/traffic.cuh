// Regular global traffic: the queues of one SM, L2 and DRAM bandwidth, and atomics on chosen addresses.
// In a trip a warp makes `ilp` accesses, `spacing` bytes apart, in a piece of ilp * `step` bytes, and waits for them.
// The grid's warps take pieces in turn, wrapping at the footprint; with `same=1` every block takes those of block 0.
#pragma once
#include "access.cuh"

struct Walk {
  unsigned step, spacing, mask, same;

  explicit Walk(const Case &c)
      : step(c.get("step", 128)), spacing(c.get("spacing", step)), mask(c.get("footprint_kib", 1 << 20) * 1024u - 1),
        same(c.get("same", 0)) {}

  __device__ unsigned first(int ilp) const {
    return ((same ? 0 : blockIdx.x * blockDim.x) + threadIdx.x) / 32 * ilp * step;
  }
  __device__ unsigned advance(int ilp) const { return (same ? 1 : gridDim.x) * blockDim.x / 32 * ilp * step; }
};

template <Op OP, int WIDTH, int ILP> KERNEL traffic(char *memory, int trips, Lanes lanes, Walk walk) {
  size_t base = origin<OP>(memory) + lanes.bytes();
  unsigned piece = walk.first(ILP), advance = walk.advance(ILP), value = thread_noise(), sum = 0;
  if (!lanes.on()) return;
#pragma unroll 1
  for (int t = 0; t < trips; t++, piece += advance)
    for (unsigned i = 0; i < ILP; i++)
      sum ^= access<OP, WIDTH>(base + (piece & walk.mask) + size_t(i) * walk.spacing, value);
  keep(memory, sum);
}

// Reads one array (a copy) or two (a triad) and writes another, 16 bytes a lane and one access of each a trip.
template <int READS> KERNEL copy(char *memory, int trips) {
  constexpr size_t APART = ARRAY_BYTES / sizeof(float4);
  float4 *at = (float4 *)memory + blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (int t = 0; t < trips; t++, at += gridDim.x * blockDim.x) {
    float4 a = at[APART];
    if (READS == 2) {
      float4 b = at[2 * APART];
      a = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    }
    *at = a;
  }
}

template <Op OP, int WIDTH, int... ILPS> Launch traffic_with(const Case &c) {
  return c.choose<ILPS...>("ilp", [&](auto n) { return c.launch(traffic<OP, WIDTH, n()>, 0, Lanes(c), Walk(c)); });
}

template <Op OP, int... ILPS> Launch traffic_of(const Case &c) {
  return c.choose<4, 16>("width", [&](auto w) { return traffic_with<OP, w(), ILPS...>(c); });
}

inline Launch copy_of(const Case &c) {
  return c.choose<1, 2>("reads", [&](auto reads) { return c.launch(copy<reads()>, 0); });
}

const Kernels traffic_kernels = {
    {"traffic op=read", traffic_of<LOAD, 4, 1, 8, 16>},
    {"traffic op=read_l2", traffic_of<LOAD_L2, 4, 1>},
    {"traffic op=write", traffic_of<STORE, 4>},
    {"traffic op=red", traffic_with<RED, 4, 4>},
    {"traffic op=red_float", traffic_with<RED_FLOAT, 4, 4>},
    {"traffic op=atom", traffic_with<ATOM, 4, 4, 1>},
    {"copy", copy_of},
};
