// The readings of a profile as values of the result's metrics, in the result's units.
#pragma once
#include "analysis/compare/measurements.h"
#include "analysis/compare/profiler/file.h"

// One metric of the result. A record's value is its sum over its weight, as a summary may list a kernel several times.
typedef struct {
  const char *own;
  const char *source; // the profiler's name of it
  bool is_per_sm;     // the values are yet to be divided by the SMs
  double *sums;       // for each record
  double *weights;    // for each record: its calls, or 0 if it has no value
} ProfiledMetric;

typedef VECTOR(ProfiledMetric) ProfiledMetrics;

// Those that the user mapped, and then the best source of each other metric that the result has.
bool values_read(Comparison *comparison, const ProfilerFile *file, Assignments mappings, ProfiledMetrics *metrics,
                 Error *error);
const ProfiledMetric *values_find(ProfiledMetrics metrics, const char *own); // or NULL
// Whether a mapping's FROM, which may have the unit behind it, is this metric.
bool values_is_named(Arena *arena, const char *typed, const char *metric);
