// A point, reduced to what can affect its simulation:
//   - its code;
//   - each parameter whose row in params.def names no trait, or one that the point has;
//   - for each launch, the blocks that an SM can hold and the grid can give it, and the L1 that they leave.
// Points that agree in these have the same key, and one simulation serves them all (outcome_adopt).
#pragma once
#include "sim/api/point.h"
#include "sim/base/map.h"

// A hash of 128 bits, so that no two simulations have the same by chance. It means nothing to another process.
typedef struct {
  uint64_t low;
  uint64_t high;
} SimulationKey;

typedef struct {
  bool runs; // false if a kernel refuses its values or a block does not fit, which needs no simulation
  SimulationKey key;
} Reduction;

// Remembers the needs of the kernels that it has built. It starts zeroed, and one thread uses it.
typedef struct {
  Arena arena;
  Map places; // by the hash of an application's code, 1 + its place in `known`
  VECTOR(struct KnownCode) known;
} Reducer;

// `built` is NULL, or the point's programs if the caller has them. False if memory ran out.
bool point_reduce(const Point *point, const Programs *built, Reducer *reducer, Reduction *reduction, Error *error);
void reducer_free(Reducer *reducer);
