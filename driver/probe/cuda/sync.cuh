// Warps and blocks working together: shuffles, votes, barriers, and the replacement of short blocks.
#pragma once
#include "case.cuh"

// One sum over the warp a trip.
KERNEL butterfly(char *memory, int trips) {
  float sum = threadIdx.x;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int distance = 16; distance; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  keep(memory, __float_as_uint(sum));
}

// Eight dependent pairs of a compare and a ballot a trip.
KERNEL vote(char *memory, int trips) {
  unsigned votes = trips;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int i = 0; i < 8; i++) votes = __ballot_sync(~0u, votes > threadIdx.x);
  keep(memory, votes);
}

KERNEL barrier(char *, int trips) {
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int i = 0; i < 8; i++) __syncthreads();
}

KERNEL empty_block(char *, int) {}

// Sixteen dependent multiply-adds a trip.
KERNEL short_block(char *memory, int trips) {
  float x = __int_as_float(trips);
#pragma unroll 1
  for (int t = 0; t < trips; t++)
    for (int i = 0; i < 16; i++) x = x * x + 0.5f;
  keep(memory, __float_as_uint(x));
}

const Kernels sync_kernels = {
    {"sync op=butterfly", [](const Case &c) { return c.launch(butterfly, 0); }},
    {"sync op=votes", [](const Case &c) { return c.launch(vote, 0); }},
    {"sync op=barriers", [](const Case &c) { return c.launch(barrier, 0); }},
    {"turnover op=empty", [](const Case &c) { return c.launch(empty_block, c.get("shared_bytes", 0)); }},
    {"turnover op=brief", [](const Case &c) { return c.launch(short_block, c.get("shared_bytes", 0)); }},
};
