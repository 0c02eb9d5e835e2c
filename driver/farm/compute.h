// From a point's number to its row.
#pragma once
#include "driver/job/space/space.h"
#include "driver/store/rows/row.h"
#include <stdatomic.h>

// A point on its way to a row. It must stay where it is.
typedef struct {
  const Space *space;
  uint64_t number;
  SpacePoint point;
  Outcome outcome;
} Computation;

// Loads the point's traces and builds its outcome. If that succeeds, the caller completes the outcome, and ends it.
bool compute_begin(const Space *space, uint64_t number, LastBuild *last, Computation *computation, Error *error);
// False if memory ran out, or a packed trace has changed under the point.
bool compute_add_row(const Computation *computation, Bytes *rows, Error *error);
void compute_end(Computation *computation);

// All of that, with a simulation of its own. False if there is no row, as when memory ran out or `stop` was set.
bool compute_row(const Space *space, uint64_t number, const atomic_bool *stop, Bytes *rows, Error *error);
// Appends only the values that stand before the metrics in a row.
void compute_labels(Bytes *rows, const Space *space, uint64_t number, const SpacePoint *point);
