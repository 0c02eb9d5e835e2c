// Tells the observer, which the SM must have, what has happened.
#pragma once
#include "sim/engine/sm/sm.h"

// Call it before the warp moves on. `coissued` if the instruction is not the first of its issue group.
void report_issue(const Sm *sm, const Warp *warp, Cycle now, bool coissued);
void report_warp(const Sm *sm, const Warp *warp);
void report_block(const Sm *sm, const Block *block, Cycle end);
