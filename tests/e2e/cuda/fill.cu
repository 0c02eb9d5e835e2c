// The kernel of fill.fatbin and fill.sass, and of the seeds for the cubin and fatbin readers. `make-fixtures` makes those.
__constant__ int factor = 3;
__device__ int table[3] = {4, 5, 6};
__device__ int *chosen = table + 1;
__device__ int launches;

extern "C" __global__ void __launch_bounds__(256) fill(int trips, int *out) {
  __shared__ int word;
  int value = threadIdx.x;
  if (!threadIdx.x) word = *chosen;
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < trips; i++) value = value * factor + word;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
  if (!threadIdx.x && !blockIdx.x) launches++;
}
