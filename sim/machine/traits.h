// What a point must have for a parameter to affect its simulation. A row of params.def may end with some of these, and
// then the parameter matters only to points with at least one of them. sim/api/reduction.c finds a point's traits.
#pragma once
#include <stdint.h>

typedef uint32_t Traits;
enum {
  // Instructions that may run on a unit, or borrow its lanes
  IF_FP32 = 1 << 0,
  IF_INT = 1 << 1, // or that take the integer unit's latency
  IF_IMUL = 1 << 2,
  IF_SHIFT = 1 << 3,
  IF_COMPARE = 1 << 4,
  IF_FP16 = 1 << 5,
  IF_FP64 = 1 << 6,
  IF_SFU = 1 << 7,
  IF_TENSOR = 1 << 8,
  IF_UNIFORM = 1 << 9,
  IF_CONSTANT = 1 << 10,

  // Other instructions
  IF_PREDICATE = 1 << 11, // one that writes a predicate
  IF_BRANCH = 1 << 12,
  IF_BARRIER = 1 << 13,
  IF_LDST = 1 << 14, // any that passes the load/store unit
  IF_SHARED = 1 << 15,
  IF_SHUFFLE = 1 << 16,
  IF_MEMORY = 1 << 17, // any that may reach L1 or L2
  IF_WRITES = 1 << 18, // a store or an atomic among those
  IF_ATOMICS = 1 << 19,
  IF_ASYNC = 1 << 20, // a fence, a block cluster, or any of Hopper's asynchronous instructions
  IF_WGMMA = 1 << 21,
  IF_TMA = 1 << 22,

  // The point as a whole
  IF_CODE = 1 << 23,      // its code is fetched, as a trace's is
  IF_OVERLAP = 1 << 24,   // launches run together. Where none do, it counts only how many blocks fit
  IF_STREAMS = 1 << 25,   // an application has several CUDA streams
  IF_BANKS = 1 << 26,     // the machine has register banks
  IF_TWO_LEVEL = 1 << 27, // that is its policy
  IF_NEVER = 1 << 28      // no point has this: the parameter is a price
};
