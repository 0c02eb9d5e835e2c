// Each block reverses its values in a buffer that is sized for the worst case. The mended buffer is sized for the block.
#include "zeros.cuh"

__global__ void reverse(const float *in, float *out) {
  __shared__ float buffer[MENDED ? 256 : 12000];
  for (int part = 0; part < 4; part++) {
    int i = (blockIdx.x * 4 + part) * blockDim.x + threadIdx.x;
    buffer[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = buffer[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
  }
}

int main() {
  const int blocks = 4224, threads = 128, count = 4 * blocks * threads;
  for (int launch = 0; launch < LAUNCHES; launch++)
    reverse<<<blocks, threads>>>(zeros(count), zeros(count));
  return cudaDeviceSynchronize();
}
