// Where a scheduler's idle cycles go. They are charged when they end, to what the warp that then issues was waiting
// for: until it was ready, to the cause in its wait counter, and from then on to its ports.
#pragma once
#include "sim/engine/sm/sm.h"

// Before a warp's first issue, the scheduler may have had no warp at all, or only warps that wait for their loads.
// This moves idle_from past the cycles without a warp, and returns the cause of the rest.
APART Stall stalls_before_first_issue(Scheduler *scheduler, Cycle now) {
  Cycle first_arrival = now;
  bool loading = false;
  for (uint32_t slot = 0; slot < scheduler->slot_count; slot++) {
    const Warp *warp = scheduler->warps[slot];
    first_arrival = min64(first_arrival, warp->arrived);
    loading |= (warp->op != NULL) & (wait_cycle(warp->loads) > now);
    if (loading & (first_arrival <= scheduler->idle_from)) break; // no other warp can change the answer
  }
  scheduler->idle_from = max64(scheduler->idle_from, first_arrival);
  return loading ? STALL_memory : STALL_launch;
}

HOT void stalls_charge_gap(Sm *sm, const IssueConfig *config, Scheduler *scheduler, const Warp *warp, Cycle now) {
  Stall cause = wait_cause(warp->ready);
  if (RARELY(cause == STALL_launch) && scheduler->idle_from < now) cause = stalls_before_first_issue(scheduler, now);
  Cycle ready = max64(next_tick(config, wait_cycle(warp->ready)), scheduler->idle_from);
  assert(ready <= now);
  uint64_t *stalls = sm->worker->counters.stalls;
  stalls[cause] += ready - scheduler->idle_from;
  stalls[warp->op->port_stall] += now - ready;
}

// Whether the warp has issued in the last tick, and is ready again.
static inline bool stalls_is_streaming(const Sm *sm, const Warp *warp, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  return wait_cycle(warp->ready) <= now && wait_cause(warp->earliest) == STALL_issue &&
         next_tick(config, wait_cycle(warp->earliest)) == now && (Cycle)sm_machine(sm)->issue_gap <= config->period;
}

// What keeps the warps that are not streaming from a fully connected SM's schedulers, going by the first to be ready.
APART Stall stalls_of_other_warps(const Sm *sm, Cycle now) {
  const Warp *first = NULL;
  bool is_limited = false;
  for (uint32_t slot = 0; slot < sm->setup->layout.warp_slots; slot++) {
    const Warp *warp = sm_warp(sm, slot);
    if (warp->arrived >= now || stalls_is_streaming(sm, warp, now)) continue;
    if (!set_has(&sm->admitted, slot) && !wait_is_pending(warp->ready))
      is_limited = true;
    else if (!first || warp->ready < first->ready)
      first = warp;
  }
  if (!first) return is_limited ? STALL_warp_limit : STALL_no_warp;
  if (wait_is_pending(first->ready)) return wait_is_pending(first->loads) ? STALL_memory : STALL_barrier;
  return wait_cycle(first->ready) < now ? (Stall)first->op->port_stall : wait_cause(first->ready);
}

// In a fully connected SM, an issue ends the gaps of all schedulers. But a streaming warp has kept one of them busy,
// and does not explain why the others were idle.
static inline void stalls_charge_shared_gaps(Sm *sm, const Warp *warp, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  bool is_streaming = stalls_is_streaming(sm, warp, now);
  Cycle unexplained = 0;
  for (Scheduler *scheduler = sm->schedulers; scheduler < sm->schedulers + config->schedulers; scheduler++) {
    if (scheduler->idle_from >= now) continue;
    if (is_streaming)
      unexplained += now - scheduler->idle_from;
    else
      stalls_charge_gap(sm, config, scheduler, warp, now);
    scheduler->idle_from = now;
  }
  if (unexplained) sm->worker->counters.stalls[stalls_of_other_warps(sm, now)] += unexplained;
}
