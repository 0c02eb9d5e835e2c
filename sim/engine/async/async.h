// Hopper's asynchronous units, and fences, as the rest of the engine sees them. An instruction only sets their work
// going. What follows happens in events, which the SM takes from its queue of completions like loads.
#pragma once
#include "sim/engine/sm/sm.h"

// Whether a kernel with this class needs the units.
bool async_serves(Class kind);

// Call it after sm_begin_round, if layout.has_async.
void async_begin_round(Sm *sm, Bulk *round_memory, Bulk *run_memory);

// A block that has just been placed.
typedef struct {
  Sm *sm;
  uint32_t block_slot;
} PlacedBlock;

// Call it for each block cluster, with its blocks in the order of their ranks. A lone block is a cluster of one.
void async_begin_blocks(const PlacedBlock *blocks, uint32_t count);

// An instruction on PATH_ASYNC issues.
void async_execute(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now);
// The warp has issued an instruction that synchronises, other than a named barrier, and has moved on to its next.
void async_synchronise(Sm *sm, Warp *warp, const Op *op, Cycle now);
// The warp has issued its last instruction.
void async_note_exit(Sm *sm, const Warp *warp, Cycle now);
void async_handle(Sm *sm, AsyncEvent event, Cycle now);
// Whether the warp waits for its warpgroup, its block cluster or registers, or has checked a phase that has not ended.
bool async_awaits_others(const Sm *sm, const Warp *warp);

// For a round in which nothing more can happen:
Cycle async_last_event_cycle(const Sm *sm);
// Lets the traced warps go on at `cycle` that wait at an mbarrier and show a sign of having missed their phase, or else
// all that wait at one. Returns whether there were any.
bool async_release_missed_phases(Sm *sm, Cycle cycle, bool without_sign);
// If the warp waits at an mbarrier, says where and for what, and returns true.
bool async_explain_mbarrier(const Sm *sm, const Warp *warp, Error *what);
// If the warp waits for its warpgroup, for its block cluster or for registers, says which, and returns true.
bool async_explain_hold(const Sm *sm, const Warp *warp, Error *what);
