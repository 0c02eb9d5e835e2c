// Times a launch from outside, so that the kernel stays as its twin describes it, and no profiler is needed.
// A kernel before it and one after it note each SM's cycle counter. What the launches themselves add to that span is
// found by timing the kernel without work.
#pragma once
#include "check.cuh"

#include <algorithm>
#include <climits>
#include <functional>
#include <vector>

constexpr int MOST_SMS = 1024;

using Work = std::function<void()>;

__device__ long long stamps[2][MOST_SMS];
__device__ double spun_mhz;

__global__ void stamp(int which) {
  long long now = clock64();
  unsigned sm;
  asm("mov.u32 %0, %%smid;" : "=r"(sm));
  stamps[which][sm % MOST_SMS] = now;
}

__global__ void spin(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) continue;
}

__device__ inline long long nanoseconds() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void count_cycles(long long duration_ns) {
  long long start_ns = nanoseconds(), start = clock64(), now_ns;
  while ((now_ns = nanoseconds()) - start_ns < duration_ns) continue;
  spun_mhz = 1000.0 * (clock64() - start) / (now_ns - start_ns);
}

// The clock at which the SMs really run, which the GPU's properties do not tell.
inline double clock_mhz() {
  constexpr long long DURATION_NS = 50'000'000;
  double mhz;
  count_cycles<<<1, 1>>>(DURATION_NS);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&mhz, spun_mhz, sizeof mhz));
  return mhz;
}

// The fewest cycles that any SM counts from before a launch until after it. Their clocks can differ: Hopper slows
// those whose tensor cores are at work by a tenth.
inline long long span_of(const Work &launch) {
  constexpr long long QUEUING_CYCLES = 2'000'000; // in which the host queues all launches, so that the GPU never waits
  long long noted[2][MOST_SMS] = {}, shortest = LLONG_MAX;
  int sms = attribute(cudaDevAttrMultiProcessorCount);
  check(cudaMemcpyToSymbol(stamps, noted, sizeof noted));
  spin<<<1, 1>>>(QUEUING_CYCLES);
  stamp<<<sms, 1>>>(0);
  launch();
  stamp<<<sms, 1>>>(1);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(noted, stamps, sizeof noted));
  for (int sm = 0; sm < MOST_SMS; sm++)
    if (noted[0][sm] && noted[1][sm]) shortest = std::min(shortest, noted[1][sm] - noted[0][sm]);
  return shortest;
}

struct Quartiles {
  long long lower, median, upper;
};

// The cycles that `launch` takes beyond `idle`. `prepare` comes before each run, and is not timed.
inline Quartiles cycles_of(const Work &prepare, const Work &idle, const Work &launch) {
  constexpr int RUNS = 31;
  std::vector<long long> spans, overheads;
  for (int run = 0; run < RUNS; run++) {
    prepare();
    overheads.push_back(span_of(idle));
    prepare();
    spans.push_back(span_of(launch));
  }
  std::sort(spans.begin(), spans.end());
  std::sort(overheads.begin(), overheads.end());
  long long overhead = overheads[RUNS / 2];
  return {spans[RUNS / 4] - overhead, spans[RUNS / 2] - overhead, spans[3 * RUNS / 4] - overhead};
}
