// Reruns test a verdict: each relaxes one likely limit, simulates again, and compares throughput.
#pragma once
#include "sim/api/outcome.h"

typedef struct {
  const char *name;
  const char *value; // as --set takes it
} Change;

typedef struct {
  const char *title; // "twice the warps"
  const Outcome *original;
  VECTOR(Change) changes;
  bool combined; // it makes the changes of all the others, and comes last
  Status status;
  double gain; // in warp instructions per cycle of the GPU: 0.38 is +38%. Set if the status is ok
} Rerun;

typedef VECTOR(Rerun) Reruns;

// Chooses the reruns that suit an outcome whose status is ok, and runs them in parallel. False if memory ran out.
bool rerun_all(Arena *arena, const Outcome *outcome, Reruns *reruns, Error *error);
const Rerun *rerun_best(const Reruns *reruns); // the single change that gains most, or NULL
