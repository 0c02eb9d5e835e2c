// All that the GPU counts, in a form that adds up: the tally of a stretch of time is the difference of two readings.
#pragma once
#include "sim/engine/memory/l2.h"
#include "sim/engine/plan/config.h"

// Every field but the last is a uint64_t or an array of them.
typedef struct {
  Counters counters; // its stalls count cycles, not ticks
  Cycle cycles;
  Cycle active_cycles;    // of the busiest SM
  Cycle sm_cycles;        // the sum of all SMs' active cycles
  uint64_t coissued;      // instructions after the first of an issue group
  uint64_t link_flits;    // from the SMs to L2
  Fine data_path_busy;    // of L1 and shared memory
  Fine tags_busy;         // of L1
  Fine cluster_link_busy; // of the busiest one
  Fine slices_busy;       // of L2
  Fine half_links_busy;   // of the links between L2's halves
  double pipe_work[UNIT_COUNT];
} Tally;

// totals.c. Of `l2`, these use only the number of slices.
// Fills in the result's counts and its units. No unit may have done more than it could.
void totals_report(const Tally *tally, const SmConfig *config, const L2 *l2, Result *result);
// The busiest unit's work, as a share of what it could have done in the tally's time.
double totals_highest_load(const Tally *tally, const SmConfig *config, const L2 *l2);
// The data in L2 that DRAM does not have yet.
uint64_t totals_dirty_bytes(const L2 *l2);
