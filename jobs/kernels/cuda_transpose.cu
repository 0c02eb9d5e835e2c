// CUDA: a slow transpose of a matrix, which the tutorial mends in three steps: TILED=1, PAD=1 and WARPS=8
#include <cstdio>
#include <vector>

#ifndef TILED
#define TILED 0 // 1: go through a tile in shared memory, so that writes go along rows too
#endif
#ifndef PAD
#define PAD 0 // unused words after each row of the tile
#endif
#ifndef WARPS
#define WARPS 1 // that share a block's 32 x 32 elements
#endif

__global__ void transpose(int n, const float *__restrict__ in, float *__restrict__ out) {
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
#if TILED
  __shared__ float tile[32][32 + PAD];
  for (int y = threadIdx.y; y < 32; y += WARPS) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += WARPS) out[(left + y) * n + top + x] = tile[x][y];
#else
  for (int y = threadIdx.y; y < 32; y += WARPS) out[(left + x) * n + top + y] = in[(top + y) * n + left + x];
#endif
}

int main() {
  const int n = 896;
  std::vector<float> matrix(n * n);
  for (int i = 0; i < n * n; i++) matrix[i] = i;
  size_t bytes = matrix.size() * sizeof(float);
  float *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  transpose<<<dim3(n / 32, n / 32), dim3(32, WARPS)>>>(n, in, out);
  cudaMemcpy(matrix.data(), out, bytes, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n * n; i++)
    if (matrix[i] != i % n * n + i / n) return std::fprintf(stderr, "element %d is wrong\n", i), 1;
}
