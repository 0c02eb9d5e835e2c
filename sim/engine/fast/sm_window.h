// An SM's window, which is where the host's time goes. It jumps from one thing that happens to the next: loads arrive,
// or a scheduler issues. Each scheduler has a choice in the ready table, and chooses again only when something has
// changed for it. The first of those choices is the SM's next issue.
#pragma once
#include "sim/engine/fast/pick.h"
#include "sim/engine/fast/posting.h"
#include "sim/engine/fast/prefetch.h"

// An SM on its way through a window.
typedef struct {
  Sm *sm;
  ReadyTable *table;
  uint32_t limit;  // the time of its next arrival, or of the window's end
  Lookahead ahead; // of an SM that runs later

  // Its next issue, unless the limit comes first. After that issue, the scheduler has to choose again.
  uint32_t time;
  uint32_t first; // the scheduler whose turn comes first at that time
  uint32_t due;   // a bit for each that can issue then, counted from `first`; 0 if choices have changed since
  uint32_t stale; // a bit for each that has issued then, and has not chosen again
  size_t number;  // of the scheduler
  Scheduler *scheduler;
  size_t slot;
  Warp *warp;
} Runner;

HOT SmRun sm_run(const Window *window) {
  return (SmRun){
      .config = window->gpu->setup.config.issue, .shape = window->shape, .window = window, .origin = window->start};
}

HOT const SmRun *turn_to(SmRun *run, const Runner *runner) {
  run->sm = runner->sm;
  run->table = runner->table;
  return run;
}

HOT uint32_t rotate_right(uint32_t bits, uint32_t by) { return bits >> by | bits << (-by & 31); }
HOT uint32_t all_schedulers(TableShape shape) { return (1U << shape.schedulers) - 1; }

// An event that came with a new block may lie before the window.
HOT void note_limit(const SmRun *run, Runner *runner) {
  runner->limit =
      (uint32_t)(max64(min64(pending_next_arrival(&run->sm->pending), run->window->end), run->origin) - run->origin);
}

// Returns the times of all choices, after a scheduler has chosen again.
HOT __m128i choose_again(const SmRun *run, const Scheduler *scheduler, size_t number) {
  __m128i time = pick_choose(run->table, run->shape, scheduler, number);
  __m128i times = group_replace(load_group(run->table->choice_times), number, time);
  _mm_storeu_si128((__m128i *)run->table->choice_times, times);
  return times;
}

// `changed` has a bit for each scheduler. The runner's own is left to look_ahead.
HOT void let_others_choose(const SmRun *run, const Runner *runner, uint32_t changed) {
  for (uint32_t left = changed & ~(1U << runner->number); left; left &= left - 1)
    choose_again(run, &run->sm->schedulers[lowest_bit(left)], lowest_bit(left));
}

// Posts the warps that have woken. Their schedulers choose again, as do those in `changed`.
APART void refresh_choices(const Window *window, Runner *runner, uint32_t changed) {
  SmRun run = sm_run(window);
  post_woken_warps(turn_to(&run, runner), &changed);
  let_others_choose(&run, runner, changed);
  runner->due = 0;
}

// Finds the first time at which any scheduler can issue, and those that can then.
HOT void find_due_schedulers(const SmRun *run, Runner *runner, __m128i times) {
  __m128i first_time = least_byte(times);
  runner->time = first_byte(first_time);
  runner->first = sm_first_scheduler(run->sm, run->origin + runner->time);
  runner->due = rotate_right(group_equal(times, first_time) & all_schedulers(run->shape), runner->first);
}

// An SM that runs alone would make the host wait for each choice. So its schedulers choose again only when all that are
// due in a cycle have issued. Returns whether one is left. With other SMs in step, that branch would cost more than it
// saves.
HOT bool defer_choice(const SmRun *run, Runner *runner) {
  runner->due &= runner->due - 1;
  if (runner->due) {
    runner->stale |= 1U << runner->number;
    return true;
  }
  let_others_choose(run, runner, runner->stale);
  runner->stale = 0;
  return false;
}

// Finds the SM's next issue.
HOT void look_ahead(const SmRun *run, Runner *runner, bool is_alone) {
  size_t number = 0;
  if (run->shape.schedulers == 1) {
    runner->time = first_byte(pick_choose(run->table, run->shape, runner->scheduler, 0));
  } else {
    if (USUALLY(!is_alone) || !defer_choice(run, runner))
      find_due_schedulers(run, runner, choose_again(run, runner->scheduler, runner->number));
    runner->number = number = (runner->first + lowest_bit(runner->due)) % 32;
    runner->scheduler = &run->sm->schedulers[number];
  }
  runner->slot = run->table->choice_slots[number];
  runner->warp = runner->scheduler->warps[runner->slot];
}

HOT void issue_and_post(const SmRun *run, Runner *runner, Cycle now) {
  Scheduler *scheduler = runner->scheduler;
  Warp *warp = runner->warp;
  IssueGroup group = issue(run->sm, &run->config, scheduler, warp, runner->slot, now);
  size_t number = runner->number;
  post_warp(run, table_first_cell(run->shape, number) + runner->slot, warp, group.next);
  bool is_contested = post_ports(run, scheduler, number, &group, now);
  if (!group.is_simple || RARELY(!group.next)) {
    note_limit(run, runner);
    if (RARELY(is_contested || run->sm->woken))
      refresh_choices(run->window, runner, is_contested ? all_schedulers(run->shape) : 0);
  }
  if (group.next && RARELY(group.next->ports & CREDIT_PORTS)) prefetch_l1(run->sm, warp);
}

// For a policy without places. Returns false if it lets no warp issue in this tick.
HOT bool ask_policy(const SmRun *run, Runner *runner, Cycle now) {
  uint32_t slot = pick_one_by_one(run->sm, run->table, run->shape, runner->number, now);
  if (slot == NO_SLOT) {
    run->table->port_times[runner->number][SCHEDULER_COLUMN] = table_future_time(run->origin, now + run->config.period);
    return false;
  }
  runner->slot = slot;
  runner->warp = runner->scheduler->warps[slot];
  return true;
}

// In the first of the two calls, the compiler knows that the instruction is simple.
HOT void take_turn(const SmRun *run, Runner *runner, Cycle now) {
  if (!run->shape.goes_by_place && !ask_policy(run, runner, now)) return;
  const Op *op = runner->warp->op;
  if (run->is_usual && run->config.dispatch_width == 1 && USUALLY(op->is_simple)) {
    issue_and_post(run, runner, now);
    return;
  }
  if (RARELY(op->ports & CREDIT_PORTS)) prefetch_l1_if_wide(run->sm, runner->warp);
  issue_and_post(run, runner, now);
}

// Completes the loads and events that arrive before any warp can issue.
APART void complete_arrivals(const Window *window, Runner *runner) {
  SmRun run = sm_run(window);
  turn_to(&run, runner);
  uint32_t last_time = min32(runner->time, (uint32_t)(window->end - window->start) - 1);
  uint32_t changed = 0;
  for (Cycle now; (now = pending_next_arrival(&run.sm->pending)) <= window->start + last_time;) {
    if (complete_arrival(run.sm, now)) {
      // The TMA uses this credit too. Answers come out of order, so it may now be sooner than the issue that was found.
      post_credit(&run, PORT_STORE_CREDIT);
      changed = all_schedulers(run.shape);
      last_time = table_time(window->start, now);
    }
    prefetch_next_arrival(&run.sm->pending);
    last_time = min32(last_time, post_woken_warps(&run, &changed));
  }
  note_limit(&run, runner);
  runner->due = 0;
  if (!changed) return;
  runner->number = lowest_bit(changed);
  runner->scheduler = &run.sm->schedulers[runner->number];
  let_others_choose(&run, runner, changed);
}

// Returns false if the SM has nothing more to do in this window.
HOT bool take_step(const SmRun *run, Runner *runner) {
  if (USUALLY(runner->time < runner->limit))
    take_turn(run, runner, run->origin + runner->time);
  else if (run->origin + runner->limit < run->window->end)
    complete_arrivals(run->window, runner);
  else
    return false;
  return true;
}

// Takes L2's answers, moves the table to the window's start, and lets the schedulers choose.
HOT void open_window(const Window *window, Runner *runner) {
  SmRun run = sm_run(window);
  Sm *sm = turn_to(&run, runner)->sm;
  ldst_take_answers(sm);
  ring_note_back(&sm->link.reads, window->start);
  table_move_origin(run.table, run.shape, &window->map, sm, window->start);
  post_credit(&run, PORT_LOAD_CREDIT);
  post_credit(&run, PORT_STORE_CREDIT);
  note_limit(&run, runner);
  refresh_choices(window, runner, all_schedulers(run.shape));
}

// Notes when the SM next has something to do, as far as is known.
HOT void close_window(const Window *window, const Runner *runner) {
  Cycle issue = table_next_cycle(runner->table, window->shape, runner->sm, runner->time);
  window->agendas[runner->sm->number].cycle = min64(pending_next_arrival(&runner->sm->pending), issue);
}
