// The launches of a result as the rows of a sheet, each with the labels and parameters of its point.
// A result stores few metrics for each launch. The others are the point's, and count only if it has a single launch.
#pragma once
#include "analysis/compare/compare.h"
#include "analysis/compare/kernel_names.h"

extern const char launch_rows_advice[]; // how to get a result that has launches

typedef struct {
  const uint32_t *point_rows; // for each row, that of its point
  const uint32_t *counts;     // for each row, the launches that it stands for
  const bool *is_whole_run;   // for each row
  const bool *is_total;       // for each column, whether it is a metric that only whole runs have
} LaunchRows;

// Makes the launches `own`, with the further columns `application`, `launch` and `kernel`. The comparison has `parts`.
// With `by_kernel`, a row holds the means of all launches of a kernel in an application, and there is no `launch`.
// The reference's names of kernels become the labels that the sheet has.
bool launch_rows_open(Comparison *comparison, KernelNames names, bool by_kernel, LaunchRows *launches, Error *error);
// After the pairing: sets aside the metrics that no paired row has. It fails if none is left.
bool launch_rows_drop_totals(Comparison *comparison, const LaunchRows *launches, Error *error);
