// The goals and constraints of a search, as numbers for each design. A goal's is its geometric mean over the workloads.
// A constraint's is the most by which any workload breaks it, as a logarithm, so it is 0 or less if all keep it.
//
// Much of such a number can be worked out without simulating: area, parameters, and how the formula combines them with
// metrics. Its forecast is the number that a design would have with the metrics of the first design that ran. Only the
// rest is learned, so for 'time_us * area_mm2' that is the time, and for area_mm2 nothing.
#pragma once
#include "analysis/query/formula.h"
#include "driver/job/space/space.h"

enum { TARGET_LIMIT = SEARCH_GOAL_LIMIT + SEARCH_CONSTRAINT_LIMIT };

typedef struct {
  const char *text; // the formula that it is, or is a part of
  Formula formula;
  bool is_max;
  bool is_simulated; // it reads a metric that takes a simulation
} Target;

typedef struct {
  const Space *space;
  Schema schema;       // of the rows
  size_t first_metric; // a column
  VECTOR(Target) list; // the goals, and then the constraints; 'a and b' is two
  size_t goal_count;
  Value *typical; // for each workload, a row of the first design that ran
} Targets;

bool targets_bind(Targets *targets, const Space *space, Error *error);

// These give a number for each target, which is NaN where a formula has no value.
// `rows` has the values of a design's row for each workload.
void targets_measure(const Targets *targets, const Value *rows, double *numbers);
// False if `where` drops the design, or a derived value is out of range.
bool targets_forecast(const Targets *targets, const uint64_t *design, double *numbers);
