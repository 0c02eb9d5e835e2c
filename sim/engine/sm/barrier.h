// A block's barriers. One opens when a given number of warps have arrived, or else all warps that have not ended.
#pragma once
#include "sim/engine/sm/sm.h"

void barriers_clear(const Sm *sm, Block *block);
// Returns when an arrival counts. It follows the warp's memory instructions through their queue, and the SM counts one
// arrival at a time.
Cycle barrier_count_arrival(Sm *sm, const Warp *warp, Cycle now);
// Call it when the warp has issued `op`, which is a barrier, and has moved on to its next instruction.
void barrier_arrive(Sm *sm, Warp *warp, const Op *op, Cycle now);
// Call it when the warp has issued its last instruction.
void barriers_note_exit(Sm *sm, const Warp *warp, Cycle now);
// Whether the warp waits at a barrier at which others have yet to arrive.
bool barriers_hold(const Sm *sm, const Warp *warp);
