// One memory instruction of each kind, and the lane pattern that the regular kernels share.
// Inline PTX fixes the width and cache policy. A wide load's words are folded into one, so that none is dropped.
#pragma once
#include "case.cuh"

enum Op {
  LOAD,
  LOAD_L2,
  STORE,
  RED,
  RED_FLOAT,
  ATOM,
  LOCAL_LOAD,
  LOCAL_STORE,
  SHARED_LOAD,
  SHARED_STORE,
  SHARED_ATOM,
  SHARED_INC,
  MATRIX_LOAD,
  SHUFFLE,
};

// Lanes come in groups: `stride` bytes apart within one, `group_stride` between them.
struct Lanes {
  unsigned group, stride, group_stride, offset, active;

  explicit Lanes(const Case &c)
      : group(c.get("group", 32)), stride(c.get("stride", 4)), group_stride(c.get("group_stride", 0)),
        offset(c.get("offset", 0)), active(c.get("active", 32)) {}

  __device__ unsigned bytes() const {
    unsigned lane = threadIdx.x % 32;
    return lane % group * stride + lane / group * group_stride + offset;
  }
  __device__ bool on() const { return threadIdx.x % 32 < active; }
};

// Where an operation's address space starts: 64 bits if global, else 32.
template <Op OP> __device__ auto origin(char *memory) {
  extern __shared__ char shared[];
  if constexpr (OP >= SHARED_LOAD)
    return unsigned(__cvta_generic_to_shared(shared));
  else
    return size_t(memory);
}

#define READ(op, constraint)                                                                                           \
  if constexpr (WIDTH == 4)                                                                                            \
    asm volatile(op ".b32 %0, [%1];" : "=r"(x) : constraint(at));                                                      \
  else if constexpr (WIDTH == 8)                                                                                       \
    asm volatile(op ".v2.b32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : constraint(at));                                    \
  else                                                                                                                 \
    asm volatile(op ".v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : constraint(at))

// Distinct words keep the compiler from copying registers inside the loop.
#define WRITE(op, constraint)                                                                                          \
  if constexpr (WIDTH == 4)                                                                                            \
    asm volatile(op ".b32 [%0], %1;" ::constraint(at), "r"(value));                                                    \
  else if constexpr (WIDTH == 8)                                                                                       \
    asm volatile(op ".v2.b32 [%0], {%1, %2};" ::constraint(at), "r"(value), "r"(3 * value));                           \
  else                                                                                                                 \
    asm volatile(op ".v4.b32 [%0], {%1, %2, %3, %4};" ::constraint(at), "r"(value), "r"(3 * value), "r"(5 * value),    \
                 "r"(7 * value))

template <Op OP, int WIDTH, class Address> __device__ unsigned access(Address at, unsigned value) {
  unsigned x = 0, y = 0, z = 0, w = 0;
  if constexpr (OP == LOAD) {
    READ("ld.global", "l");
  }
  if constexpr (OP == LOAD_L2) {
    READ("ld.global.cg", "l");
  }
  if constexpr (OP == LOCAL_LOAD) {
    READ("ld.local", "r");
  }
  if constexpr (OP == SHARED_LOAD) {
    READ("ld.volatile.shared", "r");
  }
  if constexpr (OP == STORE) {
    WRITE("st.global", "l");
  }
  if constexpr (OP == LOCAL_STORE) {
    WRITE("st.local", "r");
  }
  if constexpr (OP == SHARED_STORE) {
    WRITE("st.volatile.shared", "r");
  }
  if constexpr (OP == RED) asm volatile("red.global.add.u32 [%0], %1;" ::"l"(at), "r"(value));
  if constexpr (OP == RED_FLOAT) asm volatile("red.global.add.f32 [%0], %1;" ::"l"(at), "f"(__uint_as_float(value)));
  if constexpr (OP == ATOM) asm volatile("atom.global.add.u32 %0, [%1], %2;" : "=r"(x) : "l"(at), "r"(value));
  if constexpr (OP == SHARED_ATOM) asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(x) : "r"(at), "r"(value));
  if constexpr (OP == SHARED_INC) asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(at));
  if constexpr (OP == SHUFFLE) x = __shfl_xor_sync(~0u, at, 1);
  if constexpr (OP == MATRIX_LOAD)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                 : "r"(at));
  return x ^ y ^ z ^ w;
}

// Zero in every thread, which the compiler cannot know: it neither hoists nor merges what depends on it.
__device__ inline unsigned hidden_zero() { return threadIdx.y; }
