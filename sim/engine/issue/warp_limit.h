// Static warp limiting: only the oldest warp_limit unfinished warps of an SM are admitted to issue. A warp is as old as
// its block, and within a block the one in the lower slot is older.
// A warp that waits for other warps does not count, and takes its place back when that wait has an end. So an admitted
// warp can always go on by itself, and the limit cannot cause a deadlock.
#pragma once
#include "sim/engine/sm/sm.h"

// Brings Sm.admitted up to date, before the schedulers choose. A loop must call it in each tick in which something has
// arrived or a warp may issue, and in the tick after each issue. In other ticks it changes no result.
void limit_admit_warps(Sm *sm, Cycle now);
