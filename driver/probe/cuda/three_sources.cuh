// Register bandwidth: 128 multiply-adds a trip on 16 sums, each with three different source registers.
// Vector loads pin each value to an even or odd register. With `reuse=1`, four in a row share their first source.
#pragma once
#include "case.cuh"

template <bool REUSE> KERNEL three_sources(char *memory, int trips) {
  float4 a[4], b[4], c[4], *at = (float4 *)memory + threadIdx.x;
  for (int i = 0; i < 4; i++) a[i] = at[i * 1024], b[i] = at[(i + 4) * 1024], c[i] = at[(i + 8) * 1024];
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int n = 0; n < 32; n++) {
      const float4 &first = a[n % 4], &second = b[n % 4];
      float4 &sum = c[n % 4];
      sum.x = fmaf(first.x, second.y, sum.x);
      sum.y = fmaf(REUSE ? first.x : first.y, second.x, sum.y);
      sum.z = fmaf(REUSE ? first.x : first.z, second.w, sum.z);
      sum.w = fmaf(REUSE ? first.x : first.w, second.z, sum.w);
    }
  for (int i = 0; i < 4; i++) at[i * 1024] = c[i];
}

inline Launch three_sources_of(const Case &c) {
  return c.choose<0, 1>("reuse", [&](auto reuse) { return c.launch(three_sources<reuse()>, 0); });
}

const Kernels register_kernels = {{"three_sources", three_sources_of}};
