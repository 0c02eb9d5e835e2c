// The arithmetic of tallies that are predicted.
#pragma once
#include "sim/engine/extrapolate/work.h"
#include "sim/engine/gpu/tally.h"

void estimate_add(Tally *sum, const Tally *part);
Tally estimate_between(const Tally *earlier, const Tally *later);
Tally estimate_times(const Tally *tally, double times);

// What `other` counts, given that `known` has counted `tally` and that the two are alike. `times` is their ratio.
Tally estimate_from(const Tally *tally, const Work *known, const Work *other, double times);
// Puts the exact counts of so many grids in place of the predicted ones.
void estimate_take_fixed(Tally *tally, const Tally *fixed, uint64_t grids);
// A tally that mixes exact and predicted counts may not add up. This gives it the time that its work needs at least,
// and takes from its stalls and misses what there is no room for.
void estimate_reconcile(Tally *tally, const SmConfig *config, const L2 *l2);
