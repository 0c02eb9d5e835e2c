// A search on the farm. Rank 0 chooses a round's designs and tells all ranks, the farm runs their points, and rank 0
// reads the rows back from the journal. The journal is still the only state: a search that resumes chooses the same
// designs again, and finds that their rows are there.
#pragma once
#include "driver/farm/sweep/sweep.h"

// As farm_lead and farm_follow.
bool rounds_lead(Sweep *sweep, Error *error);
void rounds_follow(Sweep *sweep);
// For a dry run: sets sweep->reused, as far as the first round that the earlier result does not hold whole.
bool rounds_count_reused(Sweep *sweep, Error *error);
