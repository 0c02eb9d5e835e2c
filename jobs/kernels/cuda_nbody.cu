// CUDA: the pull of 64 stars on n particles (its argument), with ILP particles per thread and BLOCK threads per block
#include <cmath>
#include <cstdio>
#include <cstdlib>

#ifndef ILP
#define ILP 1
#endif
#ifndef BLOCK
#define BLOCK 128
#endif

const int STARS = 64;
const float SOFTENING = 0.01f;

// A star has its mass in w. The pull is one chain of dependent instructions.
__host__ __device__ inline void pull(float4 particle, float4 star, float4 &force) {
  float dx = star.x - particle.x, dy = star.y - particle.y, dz = star.z - particle.z;
  float inverse = rsqrtf(dx * dx + (dy * dy + (dz * dz + SOFTENING)));
  float strength = star.w * inverse * inverse * inverse;
  force.x += dx * strength;
  force.y += dy * strength;
  force.z += dz * strength;
}

// The loop over the stars is not unrolled, so a thread has just ILP independent chains. The bound of one block per SM
// lets the compiler spend registers on interleaving them.
extern "C" __global__ void __launch_bounds__(BLOCK, 1) forces(int n, const float4 *stars, const float4 *particles,
                                                              float4 *result) {
  __shared__ float4 near[STARS];
  int first = blockIdx.x * BLOCK * ILP + threadIdx.x;
  float4 own[ILP], force[ILP] = {};
  for (int k = 0; k < ILP; k++) own[k] = particles[min(first + k * BLOCK, n - 1)];
  for (int i = threadIdx.x; i < STARS; i += BLOCK) near[i] = stars[i];
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < STARS; i++)
#pragma unroll
    for (int k = 0; k < ILP; k++) pull(own[k], near[i], force[k]);
  for (int k = 0; k < ILP; k++)
    if (first + k * BLOCK < n) result[first + k * BLOCK] = force[k];
}

static float4 *scattered(int count) {
  float4 *bodies;
  if (cudaMallocManaged(&bodies, count * sizeof *bodies)) exit(1);
  for (int i = 0; i < count; i++) bodies[i] = make_float4(drand48(), drand48(), drand48(), drand48());
  return bodies;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 65536;
  if (n < 1) return fputs("the argument is the number of particles\n", stderr), 2;
  float4 *stars = scattered(STARS), *particles = scattered(n), *result = scattered(n);
  forces<<<(n + BLOCK * ILP - 1) / (BLOCK * ILP), BLOCK>>>(n, stars, particles, result);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 1;
  for (int i = 0; i < n; i++) {
    float4 force = {};
    for (int j = 0; j < STARS; j++) pull(particles[i], stars[j], force);
    float miss = fabsf(result[i].x - force.x) + fabsf(result[i].y - force.y) + fabsf(result[i].z - force.z);
    if (!(miss < 0.01f)) return printf("particle %d is wrong\n", i), 1;
  }
  puts("the forces are right");
}
