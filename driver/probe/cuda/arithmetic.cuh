// The units of an SM: 128 instructions of one class a trip, in `ilp` chains. One chain in one warp gives the latency.
#pragma once
#include "access.cuh"

enum Unit { FP32, INT, IMUL, FP16, FP64, SFU, SHUFFLER };

// The integer instruction is a shift, since the compiler would merge a chain of additions.
template <Unit UNIT> __device__ void step(unsigned &x, double &wide) {
  if (UNIT == FP32) asm volatile("fma.rn.f32 %0, %0, %0, 0f3E000000;" : "+r"(x));
  if (UNIT == INT) asm volatile("shf.l.wrap.b32 %0, %0, %0, 7;" : "+r"(x));
  if (UNIT == IMUL) asm volatile("mad.lo.u32 %0, %0, %0, 3;" : "+r"(x));
  if (UNIT == FP16) asm volatile("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(x));
  if (UNIT == FP64) asm volatile("fma.rn.f64 %0, %0, %0, 0d3FC0000000000000;" : "+d"(wide));
  if (UNIT == SFU) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+r"(x));
  if (UNIT == SHUFFLER) asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(x));
}

template <Unit UNIT, int ILP> KERNEL arithmetic(char *memory, int trips) {
  unsigned x[ILP], sum = 0;
  double wide[ILP];
  for (int i = 0; i < ILP; i++) x[i] = threadIdx.x + i, wide[i] = __hiloint2double(x[i], x[i]);
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 128; i++) step<UNIT>(x[i % ILP], wide[i % ILP]);
  for (int i = 0; i < ILP; i++) sum ^= UNIT == FP64 ? __double2hiint(wide[i]) : x[i];
  keep(memory, sum);
}

template <Unit UNIT> Launch arithmetic_of(const Case &c) {
  return c.choose<4, 1>("ilp", [&](auto ilp) { return c.launch(arithmetic<UNIT, ilp()>, 0); });
}

const Kernels arithmetic_kernels = {
    {"arithmetic op=fp32", arithmetic_of<FP32>},        {"arithmetic op=int", arithmetic_of<INT>},
    {"arithmetic op=imul", arithmetic_of<IMUL>},        {"arithmetic op=fp16", arithmetic_of<FP16>},
    {"arithmetic op=fp64", arithmetic_of<FP64>},        {"arithmetic op=sfu", arithmetic_of<SFU>},
    {"arithmetic op=shuffle", arithmetic_of<SHUFFLER>},
};
