// Measures the cases of a file, one a line, such as `rate op=l1_load trips=64`. It prints YAML: for each case the
// quartiles of its cycles, and the SM clock before and after them all.
// Before every timed launch L2 is filled with clean lines that no case uses; `warmup` untimed runs follow.
#include "arithmetic.cuh"
#include "mma.cuh"
#include "onchip.cuh"
#include "order.cuh"
#include "private.cuh"
#include "scatter.cuh"
#include "sync.cuh"
#include "three_sources.cuh"
#include "timing.cuh"
#include "traffic.cuh"

#include <fstream>

__global__ void fill(unsigned *words) { words[blockIdx.x * blockDim.x + threadIdx.x] = thread_noise(); }

__global__ void flush(char *unused) { keep(unused, __ldcg((uint4 *)unused + blockIdx.x * blockDim.x + threadIdx.x).x); }

static void flush_l2(char *memory) {
  flush<<<ARRAY_BYTES / sizeof(uint4) / 256, 256>>>(memory + NOISE_BYTES + ZERO_BYTES);
}

static Launch launch_of(const Case &c) {
  for (const Kernels &family : {arithmetic_kernels, local_kernels, onchip_kernels, order_kernels, register_kernels,
                                scatter_kernels, traffic_kernels, sync_kernels, tensor_kernels})
    if (family.count(c.kernel)) return family.at(c.kernel)(c);
  fail("no kernel is called '" + c.kernel + "'");
}

// With no trips a kernel only sets itself up, which its twin leaves out. One wave of such blocks is the overhead.
static Quartiles measure(const Case &c) {
  Launch launch = launch_of(c);
  int blocks = c.blocks(), trips = c.trips(), warmups = c.get("warmup", 0);
  int wave = std::min(blocks, attribute(cudaDevAttrMultiProcessorCount));
  c.check_all_are_read();
  auto idle = [&] { launch(wave, 0); };
  auto prepare = [&] {
    flush_l2(c.memory);
    idle(); // brings the code back into L2
    for (int run = 0; run < warmups; run++) launch(blocks, trips);
  };
  return cycles_of(prepare, idle, [&] { launch(blocks, trips); });
}

// An idle GPU lowers its clocks, and takes a moment to raise them.
static void wake_up(char *memory) {
  for (int round = 0; round < 100; round++) {
    flush_l2(memory);
    spin<<<1, 1>>>(10'000'000);
  }
}

int main(int argc, char **argv) {
  std::ifstream cases(argc == 2 ? argv[1] : "");
  if (!cases) fail("usage: microbenchmarks FILE_OF_CASES");
  char *memory;
  check(cudaMalloc(&memory, NOISE_BYTES + ZERO_BYTES + ARRAY_BYTES));
  check(cudaMemset(memory + NOISE_BYTES, 0, ZERO_BYTES + ARRAY_BYTES));
  fill<<<NOISE_BYTES / sizeof(unsigned) / 256, 256>>>((unsigned *)memory);
  wake_up(memory);
  printf("first_mhz: %.0f\ncycles:\n", clock_mhz());
  for (std::string line; getline(cases, line);) {
    Quartiles cycles = measure(Case(line, memory));
    printf("- [%lld, %lld, %lld] # %s\n", cycles.lower, cycles.median, cycles.upper, line.c_str());
  }
  printf("last_mhz: %.0f\n", clock_mhz());
}
