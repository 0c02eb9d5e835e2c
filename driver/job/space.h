// The points of a job. A point is a number, and its values come from arithmetic on that number.
// Once built, a space is constant, so threads share it, and every rank builds the same one.
#pragma once
#include "driver/job/variables.h"

#define SPACE_LIMIT UINT64_C(1000000000)

typedef struct {
  const Job *job;
  Inputs inputs;
  Variables variables;
  const Column *designs; // or NULL
  uint64_t count;        // of points
  uint64_t candidates;   // the points before `where`
  uint64_t grid;         // all combinations of the axes
  SampleMethod method;   // the job's, or none if it asks for more than the grid
  uint64_t *draws;       // for each workload, its rows of the sweep
  uint64_t *starts;      // the first candidate of each workload; or of each row of `points` if they name workloads
  uint64_t *kept;        // with `where`, a bit for each candidate
  uint64_t *kept_before; // and a running count of them
} Space;

typedef struct {
  uint32_t workload, arch;
  size_t row; // of `points`
  Machine machine;
  bool in_range; // or else `why` names the derived value that is not
  Error why;
  Value values[VARIABLE_LIMIT + 1]; // of the variables
} Point;

// Loads the job's inputs and checks all that can be checked without running. Close it also after a failure.
bool space_build(const Job *job, Space *space, Error *error);
void space_close(Space *space);

void space_point(const Space *space, uint64_t number, Point *point);
uint32_t space_workload(const Space *space, uint64_t number); // much quicker than the whole point
// Fills an entry for each parameter of the point's workload, as application_build takes them.
void space_kernel_values(const Space *space, const Point *point, Value *values);
// Appends what tells this point from the others, such as "chain, h100, sms=16".
void space_describe(const Space *space, const Point *point, Error *text);
