// The kernels of test_kernels.c and of the emulator's benchmark. `update` makes their listings.
#include <cooperative_groups.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

#define KERNEL extern "C" __global__ void
static __device__ int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL saxpy(float *y, const float *x, long count) {
  int i = thread_number();
  if (i < count) y[i] = 2 * x[i] + y[i];
}

KERNEL sum(int *total, const int *x, long count) {
  __shared__ int parts[32];
  int part = 0;
  for (int i = thread_number(); i < count; i += gridDim.x * blockDim.x) part += x[i];
  for (int step = 16; step; step /= 2) part += __shfl_down_sync(~0U, part, step);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = part;
  __syncthreads();
  if (threadIdx.x < blockDim.x / 32) atomicAdd(total, parts[threadIdx.x]);
}

KERNEL tiled_product(float *c, const float *ab, long n) {
  __shared__ float a[16][16], b[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x, size = n;
  float sum = 0;
  for (int first = 0; first < size; first += 16) {
    a[y][x] = ab[row * size + first + x];
    b[y][x] = ab[(size + first + y) * size + column];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  c[row * size + column] = sum;
}

KERNEL tensor_product(float *c, const half *ab, long n) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sums;
  __shared__ __align__(16) half tile[16][16];
  fill_fragment(sums, 0);
  for (int first = 0; first < n; first += 16) {
    ((int4 *)tile)[threadIdx.x] = *(const int4 *)&ab[(n + first + threadIdx.x / 2) * n + blockIdx.x * 16 + threadIdx.x % 2 * 8];
    __syncwarp();
    load_matrix_sync(a, ab + blockIdx.y * 16 * n + first, n);
    load_matrix_sync(b, tile[0], 16);
    mma_sync(sums, a, b, sums);
    __syncwarp();
  }
  store_matrix_sync(c + blockIdx.y * 16 * n + blockIdx.x * 16, sums, n, mem_row_major);
}

KERNEL gravity(float *pulls, const float *places, long count) {
  float own = places[thread_number()], pull = 0;
  for (int i = 0; i < count; i++) {
    float distance = places[i] - own, inverse = rsqrtf(distance * distance + 1);
    pull += distance * inverse * inverse * inverse;
  }
  pulls[thread_number()] = pull;
}

KERNEL collatz(int *steps) {
  int count = 0;
  for (int n = thread_number() + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  steps[thread_number()] = count + __shfl_xor_sync(~0U, count, 1);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL recursion(int *out) { out[thread_number()] = fibonacci(threadIdx.x % 12); }

KERNEL any_space(int *out) {
  __shared__ int shared[64];
  int local[8], *own = out + thread_number();
  int *where = *own % 3 == 0 ? shared + threadIdx.x : *own % 3 == 1 ? local + *own % 8 : own;
  *(volatile int *)where = 10 * *own;
  *own = *(volatile int *)where + __isShared(where) + 2 * __isLocal(where);
}

KERNEL locked_count(int *lock_and_count) {
  while (atomicCAS(lock_and_count, 0, 1)) {}
  ((volatile int *)lock_and_count)[1]++;
  __threadfence();
  atomicExch(lock_and_count, 0);
}

KERNEL await_next_block(volatile int *flags) {
  int next = 0;
  while (blockIdx.x + 1 < gridDim.x && !(next = flags[blockIdx.x + 1])) {}
  flags[blockIdx.x] = next + 1;
}

KERNEL reverse_grid(int *out) {
  int count = gridDim.x * blockDim.x;
  out[count + thread_number()] = thread_number();
  cooperative_groups::this_grid().sync();
  out[thread_number()] = out[2 * count - 1 - thread_number()];
}

// The first warp hands a number to the second, and the others only count.
KERNEL named_barriers(int *out) {
  __shared__ volatile int handed;
  if (threadIdx.x < 32) {
    handed = out[0] + 7;
    asm volatile("bar.arrive 1, 64;");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;");
    out[1] = handed;
  }
  out[2] = __syncthreads_count(threadIdx.x % 3 == 0) + 1000 * __syncthreads_or(threadIdx.x == 70) +
           10000 * __syncthreads_and(threadIdx.x != 70);
}

KERNEL tile_sums(int *out) {
  int sum = threadIdx.x;
  if (out[threadIdx.x]) {
    unsigned tile = 0xfU << threadIdx.x % 32 / 4 * 4;
    for (int step = 1; step < 4; step *= 2) sum += __shfl_xor_sync(tile, sum, step);
  }
  out[threadIdx.x] = sum;
}

#if __CUDA_ARCH__ >= 800
// Each of 64 threads copies four words, of which the last `zeros` bytes are zeroed.
KERNEL reverse_async(int *out, const int *x, long zeros) {
  __shared__ __align__(16) int staged[256];
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  for (int round = 0; round < 3; round++) {
    __pipeline_memcpy_async(staged + 4 * threadIdx.x, x + 4 * threadIdx.x, 16, zeros);
    __pipeline_arrive_on(&barrier);
    __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {}
    for (int i = threadIdx.x; i < 256; i += 64) out[i] += staged[255 - i];
    __syncthreads();
  }
}
#endif

#if __CUDA_ARCH__ >= 900
KERNEL double_bulk(int *out, const int *x) {
  __shared__ __align__(16) int staged[64];
  __shared__ __mbarrier_t barrier;
  unsigned at = __cvta_generic_to_shared(staged), barrier_at = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 1);
  __syncthreads();
  if (threadIdx.x == 63) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(barrier_at));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(at),
                 "l"(x), "r"(barrier_at));
  }
  while (!__mbarrier_try_wait_parity(&barrier, 0, 1000)) {}
  staged[threadIdx.x] *= 2;
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256; cp.async.bulk.commit_group;"
                 "cp.async.bulk.wait_group 0;" ::"l"(out), "r"(at));
}
#endif

KERNEL endless(volatile int *flag) {
  while (!*flag) {}
}

KERNEL textured(float *out, cudaTextureObject_t texture) {
  if (texture) out[0] = tex1Dfetch<float>(texture, threadIdx.x);
}

// Counts the elements in which a product on the tensor cores equals a plain one.
template <int M, int N, int K, class Factor, class Stored, class Sum> __device__ void count_right(int *right) {
  using namespace nvcuda::wmma;
  extern __shared__ __align__(32) char shared[];
  char *room = shared + right[8]; // it is 0. An address that the compiler knows would need a constant bank
  auto a = (Stored(*)[K])room, b = (Stored(*)[K])(room + 1024);
  auto c = (Sum(*)[N])(room + 2048);
  fragment<matrix_a, M, N, K, Factor, row_major> a_part;
  fragment<matrix_b, M, N, K, Factor, col_major> b_part;
  fragment<accumulator, M, N, K, Sum> sums;
#pragma unroll 1
  for (int i = threadIdx.x; i < M * K; i += 32) a[0][i] = Stored(float(((i ^ i >> 3 ^ i >> 5) & 15) - 7));
#pragma unroll 1
  for (int i = threadIdx.x; i < N * K; i += 32) b[0][i] = Stored(float(((i ^ i >> 2 ^ i >> 5) & 7) - 3));
  __syncwarp();
  fill_fragment(sums, Sum(1.F));
  load_matrix_sync(a_part, a[0], K);
  load_matrix_sync(b_part, b[0], K);
  mma_sync(sums, a_part, b_part, sums);
  store_matrix_sync(c[0], sums, N, mem_row_major);
  __syncwarp();
#pragma unroll 1
  for (int i = threadIdx.x; i < M * N; i += 32) {
    float sum = 1;
#pragma unroll 1
    for (int k = 0; k < K; k++) sum += float(a[i / N][k]) * float(b[i % N][k]);
    atomicAdd(right, float(c[0][i]) == sum);
  }
  __syncwarp();
}

KERNEL typed_products(int *right) {
  count_right<32, 8, 16, half, half, half>(right);
  count_right<16, 16, 16, signed char, signed char, int>(right + 1);
#if __CUDA_ARCH__ >= 800
  count_right<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float>(right + 2);
  count_right<16, 16, 8, nvcuda::wmma::precision::tf32, float, float>(right + 3);
  count_right<8, 8, 4, double, double, double>(right + 4);
#endif
}

KERNEL exchange_apart(int *out) {
  int value = out[threadIdx.x];
  if (value % 2) {
    out[32] = value = __shfl_sync(~0U, 3 * value, 2);
  } else {
    out[33] = 1;
    value = 2 * __shfl_sync(~0U, value + 100, 5);
  }
  out[threadIdx.x] = value;
}
