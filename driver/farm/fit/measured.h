// The table that a fit must match. Its rows are the points of a job, and its metric columns are what was measured.
#pragma once
#include "driver/job/space/space.h"

typedef struct {
  size_t row;
  uint32_t metric; // an index in Measured.metrics
  double value;
  double offset; // is added to it and to a simulated value before they are divided, so that either may be 0
  double share;  // how much of an independent measurement it is: those that restate their row's time share one
} Measurement;

typedef struct {
  const char *path;
  Job job;
  Space space; // has a point for each row
  size_t row_count;
  VECTOR(const Metric *) metrics;
  VECTOR(Measurement) items; // row by row
  size_t *row_starts;        // each row's first item, and last their number
  const char **labels;       // for each row, what its label columns say; or NULL
} Measured;

// In so few rows, wrong machines can match almost as well as the right one.
static inline bool measured_is_short(const Measured *measured) { return measured->row_count <= 30; }

// Rows without a measurement are left out. Close it also after a failure.
bool measured_read(Arena *arena, const char *path, const char *base, Measured *measured, Error *error);
// Compiles and captures the rows' CUDA sources, if they have any.
bool measured_capture(Measured *measured, Error *error);
void measured_close(Measured *measured);

// The logarithm of a simulated value over the measured one.
double measured_error(const Measurement *measurement, double simulated);
// The simulated value that has this error.
double measured_simulated(const Measurement *measurement, double error);
// Whether the row gives the machine's parameter a value of its own.
bool measured_sets(const Measured *measured, size_t row, const Param *param);
// Such as "line 7 (chain, op=sfu, ilp=2)".
const char *measured_describe(Arena *arena, const Measured *measured, size_t row);
