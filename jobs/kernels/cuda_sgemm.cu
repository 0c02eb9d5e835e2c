// CUDA: C = A B in FP32 (arguments: n, k); a block has TILE x TILE of C, a thread PATCH x PATCH, and a step DEPTH of k
#include <cstdio>
#include <cstdlib>

#ifndef TILE
#define TILE 64
#endif
#ifndef PATCH
#define PATCH 4
#endif
#ifndef DEPTH
#define DEPTH 8
#endif

const int SIDE = TILE / PATCH, THREADS = SIDE * SIDE;
static_assert(TILE % PATCH == 0, "PATCH must divide TILE");

// A is stored transposed, so both matrices have k rows of n.
extern "C" __global__ void __launch_bounds__(THREADS) sgemm(int n, int k, const float *a, const float *b, float *c) {
  __shared__ __align__(16) float a_tile[DEPTH][TILE], b_tile[DEPTH][TILE];
  int row = threadIdx.x / SIDE * PATCH, column = threadIdx.x % SIDE * PATCH;
  float sums[PATCH][PATCH] = {};
  for (int start = 0; start < k; start += DEPTH) {
#pragma unroll
    for (int first = 0; first < DEPTH * TILE; first += THREADS) {
      int step = (first + threadIdx.x) / TILE, i = (first + threadIdx.x) % TILE;
      if (DEPTH * TILE % THREADS && step >= DEPTH) break;
      a_tile[step][i] = a[(start + step) * n + blockIdx.y * TILE + i];
      b_tile[step][i] = b[(start + step) * n + blockIdx.x * TILE + i];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < DEPTH; step++)
#pragma unroll
      for (int i = 0; i < PATCH; i++)
#pragma unroll
        for (int j = 0; j < PATCH; j++) sums[i][j] += a_tile[step][row + i] * b_tile[step][column + j];
    __syncthreads();
  }
  struct __align__(PATCH % 4 ? 4 : 16) Row { float values[PATCH]; };
  for (int i = 0; i < PATCH; i++) {
    Row whole;
    for (int j = 0; j < PATCH; j++) whole.values[j] = sums[i][j];
    *(Row *)&c[(blockIdx.y * TILE + row + i) * n + blockIdx.x * TILE + column] = whole;
  }
}

// Small whole numbers, so that every sum is exact.
static float *matrix(int rows, int columns) {
  float *values;
  if (cudaMallocManaged(&values, sizeof(float) * rows * columns)) exit(1);
  for (int i = 0; i < rows * columns; i++) values[i] = lrand48() % 7 - 3;
  return values;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 768, k = argc > 2 ? atoi(argv[2]) : 128;
  if (n < 1 || k < 1 || n % TILE || k % DEPTH) return fputs("TILE must divide n, and DEPTH k\n", stderr), 2;
  float *a = matrix(k, n), *b = matrix(k, n), *c = matrix(n, n);
  sgemm<<<dim3(n / TILE, n / TILE), THREADS>>>(n, k, a, b, c);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
  for (int at = 0; at < n * n; at += 101) {
    float sum = 0;
    for (int step = 0; step < k; step++) sum += a[step * n + at / n] * b[step * n + at % n];
    if (c[at] != sum) return printf("element %d is wrong\n", at), 1;
  }
  puts("the product is right");
}
