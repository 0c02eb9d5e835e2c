// Runs the blocks of a launch.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// The most warps that run at once: twice what the greatest GPU holds.
enum { RESIDENT_WARP_LIMIT = 1 << 14 };

// A failure jumps to Run.on_fault.
void grid_run(Run *run);
