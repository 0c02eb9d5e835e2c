// This asks the rules directly, as the reference loop does. But it asks the schedulers only about warps that have their
// operands, and skips the ticks in which nothing can happen.
#include "sim/engine/fast/direct.h"

#include "sim/engine/issue/turn.h"

// The admitted warps of one sub-core that have their operands.
typedef struct {
  uint32_t count;
  uint8_t slots[WARP_LIMIT]; // scheduler slots
} ReadyList;

// Returns when the first of the other admitted warps has its operands, which is NEVER or more if that is not known.
static Cycle list_ready_warps(const Sm *sm, ReadyList *lists, Cycle now) {
  uint32_t sub_cores = sm->setup->config.sub_cores;
  assert(sub_cores);
  for (uint32_t i = 0; i < sub_cores; i++) lists[i].count = 0;
  Cycle next = NEVER;
  for (uint32_t word = 0; word < WARP_SET_WORDS; word++)
    for (uint64_t left = sm->admitted.words[word] & sm->residency.occupied.words[word]; left; left &= left - 1) {
      uint32_t slot = 64 * word + lowest_bit(left);
      Cycle ready = wait_cycle(sm_warp(sm, slot)->ready);
      if (ready > now) {
        next = min64(next, ready);
        continue;
      }
      ReadyList *list = &lists[slot % sub_cores];
      list->slots[list->count++] = (uint8_t)(slot / sub_cores);
    }
  return next;
}

// Lets the scheduler issue, if it can. Returns the first cycle in which it could, going by the warps in the list.
static Cycle run_scheduler(Sm *sm, Scheduler *scheduler, const ReadyList *list, Cycle now) {
  Candidate first = NO_CANDIDATE;
  Cycle next = NEVER;
  for (const uint8_t *slot = list->slots; slot < list->slots + list->count; slot++) {
    Cycle cycle = scheduler_issue_cycle(scheduler, sm_issue_config(sm), scheduler->warps[*slot]);
    next = min64(next, cycle);
    if (cycle <= now)
      first = min32(first, candidate_of(sm->setup->policy.priority(scheduler, sm_machine(sm), *slot), *slot));
  }
  if (candidate_slot(first) != NO_SLOT) turn_take(sm, scheduler, candidate_slot(first), now);
  return next;
}

// Returns the next tick in which something can happen, as far as is known. After an issue, that is the very next.
static Cycle run_tick(Sm *sm, Cycle now) {
  const IssueConfig *config = sm_issue_config(sm);
  for (Cycle arrival; (arrival = pending_next_arrival(&sm->pending)) <= now;) complete_arrival(sm, arrival);
  limit_admit_warps(sm, now);
  ReadyList lists[SCHEDULER_LIMIT];
  Cycle next = list_ready_warps(sm, lists, now);
  bool is_one_list = sm->setup->config.sub_cores == 1;
  uint32_t number = sm_first_scheduler(sm, now);
  for (uint32_t i = 0; i < config->schedulers; i++, number = next_in_ring(number, config->schedulers))
    next = min64(next, run_scheduler(sm, &sm->schedulers[number], &lists[is_one_list ? 0 : number], now));
  return next_tick(config, max64(min64(next, pending_next_arrival(&sm->pending)), now + 1));
}

void direct_run_window(const Window *window, Sm *sm) {
  Cycle now = next_tick(sm_issue_config(sm), window->start);
  while (now < window->end) now = run_tick(sm, now);
  window->agendas[sm->number].cycle = now;
}
