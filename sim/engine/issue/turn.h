// A scheduler's turn on any SM: `issue`, and what warp_limit and a fully connected SM add to it. On an SM with neither,
// these functions come to scheduler_issue_cycle and `issue` alone, and the ready table relies on that.
//
// In a fully connected SM a warp goes from one scheduler to another. A scheduler still has its own queues for memory
// instructions and for wgmma, and its own ports to the registers, which serve whichever warp it issues.
#pragma once
#include "sim/engine/issue/issue.h"
#include "sim/engine/issue/warp_limit.h"

// The first tick in which the scheduler can issue from one of its warps, unless something changes.
HOT Cycle turn_first_cycle(const Sm *sm, const Scheduler *scheduler, const Warp *warp) {
  Cycle cycle = scheduler_issue_cycle(scheduler, sm_issue_config(sm), warp);
  return cycle < NEVER && set_has(&sm->admitted, warp->slot) ? cycle : NEVER;
}

// Before what may be a warp's first issue, none of the schedulers that have it must count the time without a warp.
static inline void skip_time_without_warps(Sm *sm, const Warp *warp, Cycle now) {
  Stall cause = wait_cause(warp->ready);
  if (cause != STALL_launch && cause != STALL_warp_limit) return;
  uint32_t sub_cores = sm->setup->config.sub_cores;
  for (uint32_t number = warp->slot % sub_cores; number < sm_issue_config(sm)->schedulers; number += sub_cores)
    (void)stalls_before_first_issue(&sm->schedulers[number], now);
}

// Issues from the warp in a scheduler slot, which must be able to.
static inline void turn_take(Sm *sm, Scheduler *scheduler, uint32_t slot, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  Warp *warp = scheduler->warps[slot];
  skip_time_without_warps(sm, warp, now);
  if (sm_is_fully_connected(sm)) stalls_charge_shared_gaps(sm, warp, now);
  IssueGroup group = issue(sm, config, scheduler, warp, slot, now);
  if (!sm_is_fully_connected(sm)) return;
  sm_share_order(sm, scheduler);
  pass_first_choice(sm, config, scheduler, now); // the warps are pooled too
  // The warp's next memory instruction must not overtake this one in another queue.
  if (group.ports & port_bit(PORT_LDST_QUEUE))
    warp->address_free = max64(warp->address_free, fine(scheduler->queue.empty_cycle));
}
