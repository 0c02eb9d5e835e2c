// Each thread smooths a ring of 40 values, with launch bounds that leave it 32 registers. The mended bounds leave 64.
#include "zeros.cuh"

enum { VALUES = 40 };

__global__ void __launch_bounds__(256, MENDED ? 4 : 8) smooth(int rounds, float weight, const float *in, float *out) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  float ring[VALUES], sum = 0;
  for (int i = 0; i < VALUES; i++) ring[i] = in[thread + i];
#pragma unroll 1
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < VALUES; i++) ring[i] += weight * ring[(i + 1) % VALUES];
  for (int i = 0; i < VALUES; i++) sum += ring[i];
  out[thread] = sum;
}

int main() {
  const int threads = 528 * 256;
  for (int launch = 0; launch < LAUNCHES; launch++)
    smooth<<<threads / 256, 256>>>(12, 0.5f, zeros(threads + VALUES), zeros(threads));
  return cudaDeviceSynchronize();
}
