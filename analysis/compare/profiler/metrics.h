// The profilers' names of our metrics.
#pragma once
#include "analysis/compare/profiler/file.h"
#include "analysis/compare/profiler/unit.h"
#include <stddef.h>

typedef enum {
  AS_IT_IS,
  FROM_SECTORS, // of 32 bytes
  PER_CALL,     // from the total of a summary
  PER_SM,       // from a sum over all SMs
} Conversion;

typedef struct {
  Tool tool;
  const char *name;
  Quantity quantity;
  const char *own; // the result's column
  Conversion conversion;
  const char *addend; // a metric that is added if the profile has it; or NULL
} ProfilerMetric;

// A metric that is easily taken for one of ours.
typedef struct {
  Tool tool;
  const char *name;
  const char *own;
  const char *difference;
} FalseFriend;

// Of several for one column of the result, the best is first.
extern const ProfilerMetric profiler_metrics[];
extern const size_t profiler_metric_count;
extern const FalseFriend false_friends[];
extern const size_t false_friend_count;

// Case does not count, and a point equals an underscore, which Nsight Compute has in its place for Pascal.
bool profiler_names_agree(const char *a, const char *b);
bool profiler_metric_is_known(Tool tool, const char *name);
