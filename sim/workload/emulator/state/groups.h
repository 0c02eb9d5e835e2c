// Divergence. The live lanes of a warp are in groups: one is active, some are on a stack of runnable ones, and some
// wait. A group runs until it waits or ends. Groups merge only where they have waited for each other.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// The active `lanes` go to op `target`, and the others go on. The side with fewer lanes runs first; on a tie, the one
// that goes on. That is what an H100's traces show.
void groups_branch(Warp *warp, uint32_t lanes, uint32_t target);
// The same for an indirect jump, whose lanes leave for one target after another. Those that are left run first.
void groups_send(Warp *warp, uint32_t lanes, uint32_t target);
// The active `lanes` begin to wait. Those at a WARPSYNC have set `awaited_lanes`.
void groups_wait(Warp *warp, uint32_t lanes, Awaits awaits, uint32_t barrier);
void groups_exit(Warp *warp, uint32_t lanes);
// No lane awaits these at that convergence barrier any more.
void groups_leave_barrier(Warp *warp, uint32_t lanes, uint32_t barrier);
// For the block's barrier, when it opens.
void groups_release_from_block(Warp *warp);
// The active lanes may be spinning. If so, others get to run, and lanes that await them at a BSYNC stop doing that.
void groups_yield(Warp *warp);
