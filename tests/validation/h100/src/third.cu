// The kernels behind third/scaling-h200.csv: streams that nearly fit in L2, many hits in L1, few warps with many loads in
// flight, and some everyday work.
#include "harness.cuh"

__device__ inline int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL scale_copy(float s, const float *in, float *out) {
  float4 v = ((const float4 *)in)[global_thread()];
  ((float4 *)out)[global_thread()] = {s * v.x, s * v.y, s * v.z, s * v.w};
}

KERNEL add_arrays(int n, const float *a, const float *b, float *sum) {
  for (int i = global_thread(); i < n; i += gridDim.x * blockDim.x) sum[i] = a[i] + b[i];
}

KERNEL clip_in_place(float *values) {
  float4 &v = ((float4 *)values)[global_thread()];
  v = {fminf(v.x, 1), fminf(v.y, 1), fminf(v.z, 1), fminf(v.w, 1)};
}

KERNEL adam_step(float rate, const float *gradient, float *mean, float *square, float *weight) {
  int i = global_thread();
  float g = gradient[i], m = 0.9f * mean[i] + 0.1f * g, v = 0.99f * square[i] + 0.01f * g * g;
  mean[i] = m, square[i] = v, weight[i] -= rate * m * rsqrtf(v);
}

KERNEL fir_filter(const float *__restrict__ in, const float *__restrict__ taps, float *__restrict__ out) {
  float s = 0;
  for (int k = 0; k < 32; k++) s += taps[k] * in[global_thread() + k];
  out[global_thread()] = s;
}

// Points have 8 coordinates, stored by columns.
KERNEL nearest_centre(int n, int centres, const float *points, const float *centre, int *nearest) {
  float p[8], least = 1e30f;
  int best = 0;
  for (int d = 0; d < 8; d++) p[d] = points[d * n + global_thread()];
  for (int c = 0; c < centres; c++) {
    float distance = 0;
    for (int d = 0; d < 8; d++) distance += (p[d] - centre[8 * c + d]) * (p[d] - centre[8 * c + d]);
    if (distance < least) least = distance, best = c;
  }
  nearest[global_thread()] = best;
}

KERNEL pixels_to_grey(const unsigned char *rgb, unsigned char *grey) {
  const unsigned char *p = rgb + 3 * global_thread();
  grey[global_thread()] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
}

// Windows of 3 x 3, two pixels apart.
KERNEL max_pool(int width, const float *in, float *out) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float most = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) most = fmaxf(most, in[(2 * y + j) * (2 * width + 1) + 2 * x + i]);
  out[y * width + x] = most;
}

KERNEL column_sums(int rows, const float *matrix, float *sums) {
  float s = 0;
#pragma unroll 16
  for (int row = 0; row < rows; row++) s += matrix[row * gridDim.x * blockDim.x + global_thread()];
  sums[global_thread()] = s;
}

KERNEL dot_product(int trips, const float *a, const float *b, float *sum) {
  float s = 0;
#pragma unroll 4
  for (int t = 0; t < trips; t++) {
    int i = t * gridDim.x * blockDim.x + global_thread();
    float4 u = ((const float4 *)a)[i], v = ((const float4 *)b)[i];
    s += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
  }
  s = warp_sum(s);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, s);
}

// A block adds up 64 rows of a table, of 64 values each.
KERNEL embedding_bag(const int *index, const float *table, float *out) {
  float s = 0;
#pragma unroll 8
  for (int k = 0; k < 64; k++) s += table[index[blockIdx.x * 64 + k] * 64 + threadIdx.x];
  out[global_thread()] = s;
}

KERNEL interleave(int n, const float *planes, float *records) {
  for (int field = 0; field < 3; field++) records[3 * global_thread() + field] = planes[field * n + global_thread()];
}

KERNEL jacobi_f64(int width, const double *in, double *out) {
  int i = (blockIdx.y * 8 + threadIdx.y + 1) * (width + 2) + blockIdx.x * 32 + threadIdx.x + 1;
  out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - width - 2] + in[i + width + 2]);
}

KERNEL block_scan(const int *in, int *out) {
  __shared__ int sums[2][256];
  int t = threadIdx.x, side = 0;
  sums[0][t] = in[global_thread()];
  __syncthreads();
  for (int d = 1; d < 256; d *= 2, side ^= 1) {
    sums[side ^ 1][t] = sums[side][t] + (t >= d ? sums[side][t - d] : 0);
    __syncthreads();
  }
  out[global_thread()] = sums[side][t];
}

// Each node has 8 neighbours.
KERNEL pull_ranks(const int *neighbours, const float *rank, float *next) {
  float s = 0;
  for (int k = 0; k < 8; k++) s += rank[neighbours[8 * global_thread() + k]];
  next[global_thread()] = 0.15f + 0.85f * s / 8;
}

int main(int argc, char **argv) {
  const int K = 1024, M = K * K;
  auto bytes = [](size_t n) { return filled<unsigned char>(n, [](size_t) { return next_random() % 256; }); };
  CASE(scale_copy, 4 * K, 256, 2.0f, reals(4 * M), reals(4 * M));
  CASE(add_arrays, 2 * K, 256, 5 * M / 2, reals(5 * M / 2), reals(5 * M / 2), reals(5 * M / 2));
  CASE(clip_in_place, 7 * K, 256, reals(7 * M));
  CASE(adam_step, 5 * K, 256, 0.01f, reals(1280 * K), reals(1280 * K), reals(1280 * K), reals(1280 * K));
  CASE(fir_filter, 2 * K, 256, reals(512 * K + 32), reals(32), reals(512 * K));
  CASE(nearest_centre, 384, 256, 96 * K, 24, reals(768 * K), reals(8 * 24), below(96 * K, 1));
  CASE(pixels_to_grey, 8 * K, 256, bytes(6 * M), bytes(2 * M));
  CASE(max_pool, dim3(32, 96), dim3(32, 8), K, reals(2049 * 1537), reals(768 * K));
  CASE(column_sums, 128, 64, 512, reals(4 * M), reals(8 * K));
  CASE(dot_product, 128, 128, 48, reals(3 * M), reals(3 * M), reals(1));
  CASE(embedding_bag, K, 64, below(64 * K, 128 * K), reals(8 * M), reals(64 * K));
  CASE(interleave, 3 * K, 256, 768 * K, reals(2304 * K), reals(2304 * K));
  CASE(jacobi_f64, dim3(32, 128), dim3(32, 8), K, reals<double>(1026 * 1026), reals<double>(1026 * 1026));
  CASE(block_scan, 3 * K, 256, below(768 * K, 100), below(768 * K, 1));
  CASE(pull_ranks, 512, 256, below(M, 128 * K), reals(128 * K), reals(128 * K));
}
