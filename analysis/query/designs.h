// A design is a choice of everything but the workload: arch, axes, and a row of `points`. It counts only if it is ok
// on every workload, since a mean over fewer would favour the designs that cannot run the hard ones.
// A workload that lacks a parameter has one row for all its values, and that row serves each of them.
#pragma once
#include "analysis/query/goals.h"
#include "analysis/query/seeds.h"

// If the points have this column, a design counts only where it is 1 in all of them. Its description is the condition.
#define CONSTRAINT_COLUMN "subject to"

typedef struct {
  // A row for each design. Over several workloads a metric is the geometric mean, and is missing if any value is.
  // Any other column has the value on which the workloads agree, or none. On one workload, the rows are the points.
  Sheet sheet;
  const Sheet *points; // the means over the seeds, if there are `seeds`
  const Seeds *seeds;  // NULL unless layout_seed is swept
  Phrases workloads;
  uint32_t *rows;       // of `points`: for each design, one for each workload
  size_t not_ok_count;  // designs left out, as a point of theirs is not ok
  size_t partial_count; // designs left out, as a workload has no point for them
  size_t unmet_count;   // designs left out, as a point of theirs breaks the constraint
} Designs;

// A workload of which the selection has no row is left out only if the condition names `workload`.
// The result must stay where it is.
bool designs_make(const Selection *selection, Designs *designs, Error *error);

// The row of `points` in which a design runs a workload.
static inline uint32_t designs_point(const Designs *designs, size_t design, size_t workload) {
  return designs->rows[design * designs->workloads.count + workload];
}

// Looks the names up in designs->sheet, the maximised first. An error names the flag --max or --min.
bool designs_find_goals(const Designs *designs, GoalNames names, Goals *goals, Error *error);
// Whether the column has a mean over the workloads. It has none if a value is negative, as a formula's can be.
bool designs_check_mean(const Designs *designs, const char *name, Error *error);

// These two need `seeds`. This is what a design has in a column of seeds->points with one seed.
double designs_with_seed(const Designs *designs, const Column *column, size_t design, size_t turn);
// The least and the most of that.
Spread designs_spread(const Designs *designs, const char *name, size_t design);

// What a sentence calls a row of `sheet`: "design", or "point" if there is one workload.
const char *designs_noun(const Designs *designs);
// A sentence on what was left out, or NULL if nothing was.
const char *designs_left_out(const Designs *designs, bool has_condition);
