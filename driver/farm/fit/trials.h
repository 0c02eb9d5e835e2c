// Simulates rows of the table on trial machines, on all threads of all ranks. Rank 0 makes the batches, and the other
// ranks serve it. A trial's answer does not depend on who ran it.
#pragma once
#include "driver/farm/fit/varied.h"
#include "driver/farm/ranks/ranks.h"

// A row on the batch's machine, with one more change.
typedef struct {
  uint64_t row;
  uint64_t param; // an index in machine_params, or TRIAL_UNCHANGED
  double value;
} Trial;

#define TRIAL_UNCHANGED UINT64_MAX

typedef struct {
  Machine machine; // a row's own settings go on top of it
  VECTOR(Trial) trials;
  double *answers; // read them with the two functions below
} Batch;

typedef struct {
  const Ranks *ranks;
  uint32_t threads;
  const Measured *measured;
  uint64_t simulations; // so far
  Error stage;          // what the progress line says
  double start_seconds;
  double next_seconds; // when progress is next shown
  bool line_is_shown;
} Runner;

Runner trials_start(const Ranks *ranks, uint32_t threads, const Measured *measured);
// For rank 0. The answers are allocated in the arena.
bool trials_run(Runner *runner, Arena *arena, Batch *batch, Error *error);
void trials_end(Runner *runner);
// For the other ranks. It returns when rank 0 has called trials_end.
void trials_serve(Runner *runner, Arena *arena);

// For each measurement of the trial's row, its error; NaN if the simulation gave no such figure.
const double *trials_errors(const Runner *runner, const Batch *batch, size_t trial);
Uses trials_uses(const Runner *runner, const Batch *batch, size_t trial);
// Runs a row again, to say why one of its errors was NaN. It is always false.
bool trials_explain(const Runner *runner, const Machine *machine, size_t row, Error *error);
