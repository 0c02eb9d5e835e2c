// A transpose through a tile whose columns each lie in one bank. The mended tile has a word of padding per row.
#include "zeros.cuh"

__global__ void transpose(int n, const float *in, float *out) {
  __shared__ float tile[32][32 + MENDED];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][x] = in[(top + threadIdx.y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(left + threadIdx.y + j) * n + top + x] = tile[x][threadIdx.y + j];
}

int main() {
  const int n = 1536;
  for (int launch = 0; launch < LAUNCHES; launch++)
    transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(n, zeros(n * n), zeros(n * n));
  return cudaDeviceSynchronize();
}
