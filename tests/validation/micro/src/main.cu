// Launches the cases given as CSV rows on standard input, each REPEATS times, for Nsight Compute to count.
// Before every counted launch L2 is filled with clean lines that no case uses; `warmup` uncounted runs follow.
#include "../../h100/src/green.cuh"
#include "mma.cuh"
#include "onchip.cuh"
#include "order.cuh"
#include "private.cuh"
#include "scatter.cuh"
#include "sync.cuh"
#include "three_sources.cuh"
#include "traffic.cuh"

#include <cuda_profiler_api.h>
#include <iostream>

constexpr size_t FLUSH_BYTES = 256 << 20;

__global__ void fill(unsigned *words) { words[blockIdx.x * blockDim.x + threadIdx.x] = thread_noise(); }

__global__ void flush(char *unused) { keep(unused, __ldcg((uint4 *)unused + blockIdx.x * blockDim.x + threadIdx.x).x); }

static Launch prepare(const Case &c) {
  for (const Kernels &family : {local_kernels, onchip_kernels, order_kernels, register_kernels, scatter_kernels,
                                traffic_kernels, sync_kernels, tensor_kernels})
    if (family.contains(c.kernel)) return family.at(c.kernel)(c);
  fail("no kernel is called '" + c.kernel + "'");
}

// Kernels run on all SMs, unless the case sets `sms`.
static cudaStream_t stream_of(const Case &c) {
  static std::map<int, cudaStream_t> streams = {{0, nullptr}};
  int sms = c.get("sms", 0);
  if (!streams.contains(sms)) streams[sms] = stream_on(sms);
  return streams[sms];
}

int main(int argc, char **argv) {
  if (argc != 2) fail("usage: micro REPEATS < ROWS");
  char *memory;
  check(cudaMalloc(&memory, NOISE_BYTES + ZERO_BYTES + FLUSH_BYTES));
  check(cudaMemset(memory + NOISE_BYTES, 0, ZERO_BYTES + FLUSH_BYTES));
  fill<<<NOISE_BYTES / sizeof(unsigned) / 256, 256>>>((unsigned *)memory);
  for (std::string row; getline(std::cin, row);) {
    Case c(row, memory);
    Launch launch = prepare(c);
    cudaStream_t stream = stream_of(c);
    for (int repeat = 0; repeat < atoi(argv[1]); repeat++) {
      flush<<<FLUSH_BYTES / sizeof(uint4) / 256, 256>>>(memory + NOISE_BYTES + ZERO_BYTES);
      check(cudaDeviceSynchronize());
      for (int run = 0; run < c.get("warmup", 0); run++) launch(stream);
      check(cudaProfilerStart());
      launch(stream);
      check(cudaStreamSynchronize(stream));
      check(cudaProfilerStop());
    }
    check(cudaDeviceSynchronize());
  }
}
