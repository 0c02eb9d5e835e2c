// An SM's window, which is where the host's time goes. It jumps from one cycle in which something happens to the next:
// loads arrive, or schedulers issue. The ready table says which cycle that is.
#pragma once
#include "sim/engine/fast/direct.h"
#include "sim/engine/fast/pick.h"
#include "sim/engine/fast/posting.h"
#include "sim/engine/fast/prefetch.h"

// An SM's next issue, unless something arrives before it.
typedef struct {
  ReadyWarps ready;   // its octets lack the schedulers that have chosen
  uint32_t scheduler; // whose turn it is
  uint32_t slot;      // that it has chosen, or NO_SLOT
} Outlook;

// An SM on its way through a window.
typedef struct {
  FastSm *fast;
  Outlook outlook;
  Lookahead ahead; // of the SM that runs in its place next
} Runner;

enum { RUNNER_LIMIT = 2 };

// Where ports lack a column, the rule decides which of the warps that look ready really are.
APART void drop_unready(const Sm *sm, const Scheduler *scheduler, uint8_t *ready, Cycle now) {
  for (uint32_t slot = 0; slot < scheduler->slot_count; slot++)
    if (scheduler_issue_cycle(scheduler, sm_issue_config(sm), scheduler->warps[slot]) > now)
      ready[slot / 8] &= (uint8_t) ~(1U << slot % 8);
}

// The slot from which a scheduler issues, or NO_SLOT.
HOT uint32_t choose_slot(const SmRun *run, uint32_t number, ReadyWarps *ready, Cycle now) {
  const Scheduler *scheduler = &run->sm->schedulers[number];
  uint8_t *ready_slots = (uint8_t *)ready->cells + table_first_cell(run->shape, number) / 8;
  if (RARELY(run->shape.lacks_columns)) drop_unready(run->sm, scheduler, ready_slots, now);
  return pick(run->sm, scheduler, run->shape, ready_slots, run->window->policy);
}

// Lets a scheduler issue. Returns whether the scan no longer holds for the others.
HOT bool run_scheduler(const SmRun *run, uint32_t number, uint32_t slot, Cycle now) {
  Sm *sm = run->sm;
  Scheduler *scheduler = &sm->schedulers[number];
  size_t first_cell = table_first_cell(run->shape, number);
  if (RARELY(slot == NO_SLOT)) {
    run->table->port_times[number][SCHEDULER_COLUMN] = table_future_time(run->table->origin, now + run->config.period);
    return false;
  }
  const Warp *warp = scheduler->warps[slot];
  if (RARELY(warp->op->ports & CREDIT_PORTS)) prefetch_l1_if_wide(sm, warp);
  IssueGroup group = issue(sm, &run->config, scheduler, slot, now);
  if (warp->op && RARELY(warp->op->ports & CREDIT_PORTS)) prefetch_l1(sm, warp);
  post_warp(run, first_cell + slot, warp);
  return post_ports(run, scheduler, number, &group, now);
}

HOT uint64_t rotate_right(uint64_t bits, uint32_t by) { return bits >> by | bits << (-by & 63); }

// Gives the turn to the next scheduler that has a ready warp, and chooses that warp.
HOT void choose_next(const SmRun *run, Outlook *outlook, Cycle now) {
  uint32_t octet_shift = run->shape.group_shift + 1; // a scheduler has 1 << octet_shift octets
  uint64_t own_octets = UINT64_MAX >> (64 - (1U << octet_shift));
  uint32_t first = sm_first_scheduler(run->sm, now) << octet_shift;
  uint32_t number = (first + lowest_bit(rotate_right(outlook->ready.octets, first))) % 64 >> octet_shift;
  outlook->ready.octets &= ~(own_octets << (number << octet_shift));
  outlook->scheduler = number;
  outlook->slot = choose_slot(run, number, &outlook->ready, now);
}

// The schedulers that have a ready warp take their turns. If one takes a port from others, the next scan finds the
// rest. Each chooses before the one ahead of it issues, so that the host can work on both at once.
HOT void run_schedulers(const SmRun *run, Outlook *outlook, Cycle now) {
  for (;;) {
    uint32_t number = outlook->scheduler;
    uint32_t slot = outlook->slot;
    bool is_last = !outlook->ready.octets;
    if (!is_last) choose_next(run, outlook, now);
    if (run_scheduler(run, number, slot, now) || is_last) return;
  }
}

HOT SmRun sm_run(const Window *window, FastSm *fast) {
  return (SmRun){*sm_issue_config(fast->sm), window->shape, window, &fast->table, fast->sm};
}

// Completes the loads and events that arrive before any warp can issue.
APART void complete_arrivals(const Window *window, FastSm *fast, uint32_t issue_time) {
  SmRun run = sm_run(window, fast);
  uint32_t last_time = min32(issue_time, (uint32_t)(window->end - window->start) - 1);
  for (Cycle now; (now = pending_next_arrival(&run.sm->pending)) <= window->start + last_time;) {
    if (complete_arrival(run.sm, now)) {
      // The TMA uses this credit too. Answers come out of order, so it may now be sooner than the issue that was found.
      post_credit(&run, PORT_STORE_CREDIT);
      last_time = table_time(window->start, now);
    }
    prefetch_next_arrivals(&run.sm->pending);
    last_time = min32(last_time, post_woken_warps(&run));
  }
}

HOT void open_window(const SmRun *run) {
  prefetch_awaiting_entries(&run->sm->pending);
  ldst_take_answers(run->sm);
  ring_note_back(&run->sm->link.reads, run->window->start);
  table_move_origin(run->table, run->shape, &run->window->map, run->sm, run->window->start);
  post_credit(run, PORT_LOAD_CREDIT);
  post_credit(run, PORT_STORE_CREDIT);
}

// Finds the SM's next issue.
HOT void look_ahead(const SmRun *run, Outlook *outlook) {
  post_woken_warps(run);
  table_scan(run->table, run->shape, &run->window->map, &outlook->ready);
  Cycle now = run->window->start + outlook->ready.time;
  if (USUALLY(now < run->window->end)) choose_next(run, outlook, now);
}

// Returns false if the SM has nothing more to do in this window, and then notes when it next has, as far as is known.
HOT bool take_step(const SmRun *run, Runner *runner) {
  const Window *window = run->window;
  uint32_t time = runner->outlook.ready.time;
  Cycle arrival = pending_next_arrival(&run->sm->pending);
  if (USUALLY(window->start + time < min64(arrival, window->end))) {
    run_schedulers(run, &runner->outlook, window->start + time);
  } else if (arrival < window->end) {
    complete_arrivals(window, runner->fast, time);
  } else {
    window->agendas[run->sm->number].cycle = min64(arrival, table_next_cycle(run->table, run->shape, run->sm, time));
    return false;
  }
  return true;
}

HOT void turn_to(SmRun *run, const Runner *runner) {
  run->sm = runner->fast->sm;
  run->table = &runner->fast->table;
}

// An SM's scan depends on its last issue, and its next issue on that scan, so the host would wait for each. With two
// SMs in step, it works on one while it waits for the other.
HOT void run_steps(SmRun run, Runner *runners, Runner *end) {
  while (end != runners) {
    for (Runner *runner = runners; runner != end; runner++) {
      turn_to(&run, runner);
      look_ahead(&run, &runner->outlook);
      prefetch_step(&runner->ahead);
    }
    for (Runner *runner = runners; runner != end;) {
      turn_to(&run, runner);
      if (USUALLY(take_step(&run, runner)))
        runner++;
      else
        *runner = *--end;
    }
  }
}

// The compiler makes a copy of the loop for each call of this, in which the numbers that are not 0 are constants.
HOT void run_steps_with(const Window *window, Runner *runners, Runner *end, uint32_t dispatch_width,
                        uint32_t vector_count) {
  SmRun run = sm_run(window, runners->fast);
  run.config.period = 1;
  run.shape.lacks_columns = false;
  if (dispatch_width) run.config.dispatch_width = dispatch_width;
  if (vector_count) {
    run.shape.vector_count = vector_count;
    run.shape.group_shift = 0;
  }
  run_steps(run, runners, end);
}

#define LOOP_COPY(name, dispatch_width, vector_count)                                                                  \
  APART void name(const Window *window, Runner *runners, Runner *end) {                                                \
    run_steps_with(window, runners, end, dispatch_width, vector_count);                                                \
  }

LOOP_COPY(run_single_issue_in_two_vectors, 1, 2)
LOOP_COPY(run_single_issue, 1, 0)
LOOP_COPY(run_multiple_issue, 0, 0)

// Runs one SM or two to the window's end.
HOT void run_sm_windows(const Window *window, Runner *runners, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    SmRun run = sm_run(window, runners[i].fast);
    open_window(&run);
  }
  SmRun run = sm_run(window, runners->fast);
  Runner *end = runners + count;
  if (window->is_direct)
    for (Runner *runner = runners; runner != end; runner++) direct_run_window(window, runner->fast->sm);
  else if (run.config.period != 1 || run.shape.lacks_columns)
    run_steps(run, runners, end);
  else if (run.config.dispatch_width != 1)
    run_multiple_issue(window, runners, end);
  else if (run.shape.vector_count == 2 && !run.shape.group_shift)
    run_single_issue_in_two_vectors(window, runners, end);
  else
    run_single_issue(window, runners, end);
}
