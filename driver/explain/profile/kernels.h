// The kernels of a run, by their share of its time. The launches of one application that have one name are one kernel.
#pragma once
#include "driver/explain/profile/profile.h"
#include "sim/api/outcome.h"

typedef struct {
  const char *name; // readable
  uint32_t application;
  size_t launches;
  uint64_t cycles;      // of all its launches
  double share;         // of the cycles of all launches of the run
  size_t longest;       // the index of its longest launch in the application's program
  const Kernel *launch; // that launch
  const Code *code;     // NULL without a profile
} RunKernel;

typedef VECTOR(RunKernel) RunKernels;

// The largest share first. The outcome's status must be ok, and `profile` may be NULL.
RunKernels kernels_rank(Arena *arena, const Outcome *outcome, Profile *profile);
// A C++ function's name with its template arguments, but without its result and parameters. Other names stay.
const char *kernels_readable_name(Arena *arena, const char *name);
