// What the pairs share. Each is built with -D MENDED=0 for its fault, and with -D MENDED=1 without it.
#pragma once
#include <cuda_runtime.h>

#ifndef MENDED
#define MENDED 0
#endif
#ifndef LAUNCHES
#define LAUNCHES 1
#endif

static float *zeros(size_t count) {
  float *data;
  cudaMalloc(&data, count * sizeof(float));
  cudaMemset(data, 0, count * sizeof(float));
  return data;
}
