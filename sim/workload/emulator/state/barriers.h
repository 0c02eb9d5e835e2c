// The barriers of a block. They count warps, and a warp arrives when all its live lanes have.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// All live lanes of the warp wait at Warp.barrier.
void barriers_arrive(Warp *warp);
// An arrival that does not wait. `expected` is as in Barrier.
void barriers_pass(Block *block, uint32_t number, uint32_t expected);
// A barrier for all warps no longer waits for this one.
void barriers_end_warp(Warp *warp);
