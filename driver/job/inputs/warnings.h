// What `sim`, `run` and `pack` say about a workload whose results may mislead.
#pragma once
#include "sim/api/outcome.h"
#include "sim/base/words.h"

// Adds a sentence for each thing that may not be as the user thinks.
void warnings_add_workload(Arena *arena, Words *warnings, const char *name, const Workload *workload);
// For a job with stream_overlap=0: adds one sentence if any of its workloads runs launches of several streams.
void warnings_add_streams(Arena *arena, Words *warnings, const Mix *workloads, size_t count);
// After a run: whether the model had to work round a missing wait; if so, `warning` says it.
bool warnings_of_waits(const Outcome *outcome, Error *warning);
// After a run: whether it was so long that extrapolate=1 is worth a try; if so, `warning` says it.
bool warnings_of_length(const Outcome *outcome, Error *warning);
