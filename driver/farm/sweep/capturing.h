// Before the points of a sweep or of a search's round run, the variants of its CUDA sources are compiled and captured.
#pragma once
#include "driver/farm/sweep/sweep.h"

// Every rank calls it. It makes and opens the variants of the rows that the journal lacks, below rank 0's `end`.
// It gives SWEEP_COMPLETE if the points can run, and otherwise the sweep's end.
SweepEnd capturing_run(Sweep *sweep, uint64_t end, Error *error);
