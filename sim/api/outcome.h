// Runs a point, and reads what came of it. A point that cannot run is no error, but an outcome that is not ok.
#pragma once
#include "sim/api/point.h"
#include "sim/metrics/metrics.h"

typedef struct {
  const Point *point; // it must not change while the outcome is read
  Arena arena;        // holds the programs and the parts
  Programs built;
  Part *parts; // if the status is ok, one for each launch of each application
  Result result;
} Outcome;

// The written kernels that one thread has built last, which its next point may have too. It starts zeroed.
typedef struct {
  Arena arena;
  Point point; // whose programs they are; its mix is NULL if there are none
  Programs built;
} LastBuild;

// False if there is no result, since memory ran out or `stop` was set. Free the outcome in either case.
// `options` may be NULL, and its `parts` are not used.
bool point_run(const Point *point, const Options *options, Outcome *outcome, Error *error);
// The two halves of point_run. After the first, the status is ok unless a kernel has refused its values.
// `last` may be NULL. The outcome must be freed before it is used again.
bool outcome_build(const Point *point, LastBuild *last, Outcome *outcome, Error *error);
void last_build_free(LastBuild *last);
bool outcome_simulate(Outcome *outcome, const Options *options, Error *error);
// In place of the second half, the caller may copy in the result and the parts of a point with the same key
// (reduction.h). This then makes them the point's own.
void outcome_adopt(Outcome *outcome);
// The outcome of a point that never reaches the engine.
void outcome_refuse(const Point *point, Reason reason, const Error *why, Outcome *outcome);
void outcome_free(Outcome *outcome);

// Missing where the point has no such figure.
Value outcome_metric(const Outcome *outcome, const Metric *metric);
// Whether the code has instructions whose unit the machine lacks. If so, `warning` says what runs in their place.
bool outcome_substitutes(const Outcome *outcome, Error *warning);

// What one application did in all its launches.
typedef struct {
  uint64_t cycles; // until it ended
  uint64_t warp_instructions;
  uint64_t thread_instructions;
  uint32_t sms_used; // by its widest launch
} AppTotals;

// These need an outcome whose status is ok.
const Part *outcome_app_parts(const Outcome *outcome, size_t app); // as many as its program has launches
AppTotals outcome_app_totals(const Outcome *outcome, size_t app);
const Kernel *outcome_longest_kernel(const Outcome *outcome); // the launch with the most cycles
uint32_t outcome_longest_blocks(const Outcome *outcome);      // of that launch, with grid_scale
