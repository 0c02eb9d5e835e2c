// Tensor cores: sixteen mma.sync a trip, taking `ilp` accumulators in turn. One accumulator gives the latency.
#pragma once
#include "access.cuh"

enum Shape { F16_K16, F16_K8, TF32_K8, INT8_K32, F64_K4 };

#define MMA(shape, operands)                                                                                           \
  asm volatile("mma.sync.aligned." shape " " operands ";"                                                              \
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])                                                        \
               : "r"(a), "r"(3 * a), "r"(5 * a), "r"(7 * a), "r"(9 * a), "r"(11 * a))
#define FULL "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}"

template <Shape SHAPE> __device__ void multiply(unsigned (&c)[4], double (&d)[2], unsigned a) {
  if (SHAPE == F16_K8) MMA("m16n8k8.row.col.f32.f16.f16.f32", "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3}");
#if __CUDA_ARCH__ < 800
  if (SHAPE != F16_K8) __trap(); // Turing has no other of these shapes
#else
  if (SHAPE == F16_K16) MMA("m16n8k16.row.col.f32.f16.f16.f32", FULL);
  if (SHAPE == TF32_K8) MMA("m16n8k8.row.col.f32.tf32.tf32.f32", FULL);
  if (SHAPE == INT8_K32) MMA("m16n8k32.row.col.s32.s8.s8.s32", FULL);
  if (SHAPE == F64_K4)
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                 : "+d"(d[0]), "+d"(d[1])
                 : "d"(__hiloint2double(a, a)));
#endif
}

template <Shape SHAPE, int ILP> KERNEL tensor(char *memory, int trips) {
  unsigned c[ILP][4] = {}, zero = hidden_zero(), sum = 0;
  double d[ILP][2] = {};
  for (int i = 0; i < ILP; i++) d[i][0] = c[i][0] = zero + i;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 16; i++) multiply<SHAPE>(c[i % ILP], d[i % ILP], zero);
  for (int i = 0; i < ILP; i++) sum ^= c[i][0] ^ __double2hiint(d[i][0]);
  keep(memory, sum);
}

template <Shape SHAPE> Launch tensor_of(const Case &c) {
  return c.choose<4, 1>("ilp", [&](auto ilp) { return c.launch(tensor<SHAPE, ilp()>, 0); });
}

const Kernels tensor_kernels = {
    {"mma op=f16", tensor_of<F16_K16>},   {"mma op=f16_k8", tensor_of<F16_K8>}, {"mma op=tf32", tensor_of<TF32_K8>},
    {"mma op=int8", tensor_of<INT8_K32>}, {"mma op=f64", tensor_of<F64_K4>},
};
