// Start reading the engine here. This loop says what happens in a cycle, and in which order. What each step does is a
// rule in another folder, and the fast loop calls the same rules.
//
// A round is one launch, or all launches that may run together. A tick is a cycle in which schedulers act: every one,
// or every second with issue_period=2. HOT, APART, RARELY and USUALLY in the rules are only hints to the compiler.
#include "sim/engine/reference/reference.h"

#include "sim/engine/issue/turn.h"

// Of the warps that can issue now, the first in the policy's order does.
static void tick_scheduler(Sm *sm, Scheduler *scheduler, Cycle now) {
  Candidate first = NO_CANDIDATE;
  for (uint32_t slot = 0; slot < scheduler->slot_count; slot++) {
    if (turn_first_cycle(sm, scheduler, scheduler->warps[slot]) > now) continue;
    Priority priority = sm->setup->policy.priority(scheduler, sm_machine(sm), slot);
    assert(priority <= PRIORITY_REFUSED);
    first = min32(first, candidate_of(priority, slot));
  }
  if (candidate_slot(first) != NO_SLOT) turn_take(sm, scheduler, candidate_slot(first), now);
}

// Loads come back before the schedulers choose, so a warp can use its data in the cycle in which they arrive.
static void step_sm(Sm *sm, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  ldst_take_answers(sm);
  while (pending_next_arrival(&sm->pending) == now) complete_arrival(sm, now);
  if (next_tick(config, now) != now) return;
  limit_admit_warps(sm, now);
  uint32_t first = sm_first_scheduler(sm, now);
  for (uint32_t i = 0; i < config->schedulers; i++)
    tick_scheduler(sm, &sm->schedulers[(first + i) % config->schedulers], now);
}

// L2 works out the cycle of a request's answer as soon as the request leaves the SM. A wide link sends several.
static void step_link(Crossbar *crossbar, Sm *sm, Cycle now) {
  while (link_next_departure(&sm->link) == now) {
    Request request;
    Cycle *answer = link_depart(&sm->link, &request);
    L2Place place = crossbar_locate(crossbar, &request);
    *answer = crossbar_serve(crossbar, &request, &place);
  }
}

static void step_gpu(Gpu *gpu, Cycle now) {
  gpu_take_pauses(gpu, now);
  for (uint32_t i = 0; i < gpu->sm_count; i++) step_sm(gpu->sms.items[i], now);
  for (uint32_t i = 0; i < gpu->sm_count; i++) step_link(&gpu->crossbar, gpu->sms.items[i], now);
  while (dispatch_next_event(gpu) == now) dispatch_take_event(gpu);
  clusters_deliver_messages(gpu);
  gpu->notices.count = 0; // this loop looks at every SM anyway
}

static bool can_go_on(const Sm *sm) {
  for (uint32_t slot = 0; slot < sm->setup->layout.warp_slots; slot++) {
    const Warp *warp = sm_warp(sm, slot);
    if (!wait_is_pending(warp->ready)) return true;
  }
  return link_next_departure(&sm->link) != NEVER || sm->pending.awaited.count ||
         pending_next_arrival(&sm->pending) != NEVER;
}

static bool is_stuck(const Gpu *gpu) {
  for (uint32_t i = 0; i < gpu->sm_count; i++)
    if (can_go_on(gpu->sms.items[i])) return false;
  return dispatch_next_event(gpu) == NEVER;
}

RoundEnd reference_run_round(Gpu *gpu) {
  for (Cycle now = gpu->now; gpu->running; now++) {
    while (is_stuck(gpu)) // a warp that is released may wait for something else too
      if (!deadlock_release_missed_phases(gpu)) return ROUND_DEADLOCKED;
    if (now > gpu->deadline) return ROUND_PAST_DEADLINE;
    if (gpu_is_stopped(gpu)) return ROUND_STOPPED;
    step_gpu(gpu, now);
  }
  return ROUND_FINISHED;
}
