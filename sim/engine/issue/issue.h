// One issue, from the moment that a scheduler has chosen a warp. The instruction books its units, its result gets the
// time when it is ready, and the warp moves on to its next instruction and works out when that one is ready.
// Up to dispatch_width instructions of the warp go together, as an issue group. `issue`, near the end, is the entry.
#pragma once
#include "sim/engine/async/async.h"
#include "sim/engine/async/wgmma.h"
#include "sim/engine/issue/stalls.h"
#include "sim/engine/sm/barrier.h"
#include "sim/engine/sm/ldst.h"
#include "sim/engine/sm/report.h"

enum { ISSUE_BUFFER = 4 }; // instructions that a scheduler may run ahead of its issue_limit

// The instruction holds its pipe, and the pipe's lender, for as long as their lanes need. Returns when it has left
// both.
HOT Fine use_pipe(Scheduler *scheduler, const Op *op, Cycle now) {
  Fine *pipe = scheduler->ports[op->port];
  Fine *lender = scheduler->ports[op->lender];
  Fine through = book(pipe, fine(now), op->port_time) + op->port_time;
  return max64(through, book(lender, fine(now), op->lender_time) + op->lender_time);
}

// Returns when the result is ready.
HOT Wait give_result(Sm *sm, const Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  Cycle start = RARELY(op->waits_for_ldst_queue) ? ldst_start_constant(sm, scheduler, warp, op, now) : now;
  Wait result = wait_after(start, op->latency);
  warp->done = max64(warp->done, wait_cycle(result));
  warp_write_result(warp, op, result);
  return result;
}

APART void execute_in_pipe(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  warp->done = max64(warp->done, cycle_after(use_pipe(scheduler, op, now)));
  warp_write_wide_result(warp, op, give_result(sm, scheduler, warp, op, now));
}

APART void execute_shared(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  ldst_issue(sm, scheduler, warp, op, PATH_SHARED, now);
}

APART void execute_load(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  ldst_issue(sm, scheduler, warp, op, PATH_LOAD, now);
}

APART void execute_store(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  ldst_issue(sm, scheduler, warp, op, PATH_STORE, now);
}

HOT void execute(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, bool is_simple, Cycle now) {
  OpCount *count = &warp->op_counts[step_index(*warp->step)];
  count->issued++;
  count->lanes += step_lanes(*warp->step);
  if (USUALLY(is_simple)) {
    use_pipe(scheduler, op, now);
    give_result(sm, scheduler, warp, op, now);
  } else if (op->path == PATH_LOAD)
    execute_load(sm, scheduler, warp, op, now);
  else if (op->path == PATH_SHARED)
    execute_shared(sm, scheduler, warp, op, now);
  else if (op->path == PATH_STORE)
    execute_store(sm, scheduler, warp, op, now);
  else if (op->path == PATH_PIPE)
    execute_in_pipe(sm, scheduler, warp, op, now);
  else
    async_execute(sm, scheduler, warp, op, now);
}

HOT Wait code_ready(Sm *sm, const Warp *warp, const Op *op, Cycle now) {
  Wait line = sm->code.lines[op->code_line];
  if (USUALLY(line)) return line;
  return code_fetch(&sm->code, sm_machine(sm), op, sm_block_of(sm, warp)->launch->queue, now);
}

// The instructions that one scheduler has issued in one cycle.
typedef struct {
  const Op *first;
  const Op *last;
  const Op *next; // of their warp, or NULL if it has none
  uint32_t count;
  bool is_simple; // all of them are
  PortSet ports;
  ByteCounts bank_reads;
} IssueGroup;

// Moves the warp on from the group's last instruction. Returns when the next has its code and operands, which is never
// if there is no next one.
HOT Wait advance(Sm *sm, Warp *warp, IssueGroup *group, Cycle now) {
  const Op *next = group->next = warp_move_to(warp, warp->step + 1);
  if (RARELY(!next)) return WAIT_FOR_GOOD;
  Wait code = code_ready(sm, warp, next, now);
  Wait operands = warp_operands_ready(warp, next);
  warp->earliest = max64(wait_after(now, group->last->gap), code);
  warp->ready = max64(warp->earliest, operands);
  return max64(code, operands);
}

// Adds the warp's next instruction to the group. Returns when the one after it has its code and operands.
HOT Wait issue_instruction(Sm *sm, const IssueConfig *config, Scheduler *scheduler, Warp *warp, IssueGroup *group,
                           Cycle now) {
  const Op *op = group->last = group->next;
  // For the first instruction both are the same, but the compiler may know the group's as a constant.
  bool is_simple = group->count ? op->is_simple : group->is_simple;
  if (RARELY(config->has_hooks) && sm->setup->observer) report_issue(sm, warp, now, group->count > 0);
  execute(sm, scheduler, warp, op, is_simple, now);
  group->count++;
  group->is_simple &= is_simple;
  group->ports |= op->ports;
  group->bank_reads += op->bank_reads;
  return advance(sm, warp, group, now);
}

// Whether the warp's next instruction may join the group, given that it has its code and operands.
HOT bool may_coissue(const IssueConfig *config, const Scheduler *scheduler, const IssueGroup *group, Cycle now) {
  if (group->last->ends_group || (group->ports & group->next->ports & config->pair_ports)) return false;
  return scheduler_ports_ready(scheduler, config, group->next) <= now &&
         scheduler->issue_free < fine(now) + ISSUE_BUFFER * config->issue_time;
}

HOT void issue_group(Sm *sm, const IssueConfig *config, Scheduler *scheduler, Warp *warp, IssueGroup *group,
                     Cycle now) {
  Wait next_ready = issue_instruction(sm, config, scheduler, warp, group, now);
  if (config->dispatch_width == 1) return; // one instruction per tick cannot exceed issue_limit
  book(&scheduler->issue_free, fine(now), config->issue_time);
  while (group->count < config->dispatch_width && wait_cycle(next_ready) <= now &&
         may_coissue(config, scheduler, group, now)) {
    sm->worker->coissued++;
    next_ready = issue_instruction(sm, config, scheduler, warp, group, now);
    book(&scheduler->issue_free, fine(now), config->issue_time);
  }
}

// The scheduler issues nothing more in this tick, nor while the register banks hold it up.
HOT void end_turn(Sm *sm, const IssueConfig *config, Scheduler *scheduler, const Warp *warp, const IssueGroup *group,
                  Cycle now) {
  Cycle held = banks_read(&scheduler->banks, config, group->bank_reads, now) * config->period;
  if (RARELY(now < scheduler->wgmma_end))
    held = max64(held, wgmma_register_wait(sm, scheduler, warp, group->last, now));
  if (RARELY(held)) sm->worker->counters.stalls[STALL_register_bank] += held;
  scheduler->idle_from = now + config->period + held;
}

// The first scheduler to use a pooled port in a cycle chooses last in the next.
HOT void pass_first_choice(Sm *sm, const IssueConfig *config, const Scheduler *scheduler, Cycle now) {
  Arbiter *arbiter = &sm->arbiter;
  if (arbiter->cycle == now) return;
  *arbiter = (Arbiter){
      .first = next_in_ring(scheduler->number, config->schedulers), .first_before = arbiter->first, .cycle = now};
}

HOT void synchronise(Sm *sm, Warp *warp, const Op *op, Cycle now) {
  if (op->kind == CLASS_BARRIER)
    barrier_arrive(sm, warp, op, now);
  else
    async_synchronise(sm, warp, op, now);
}

HOT void exit_warp(Sm *sm, const Scheduler *scheduler, Warp *warp, Cycle now) {
  sm_exit_warp(sm, scheduler, warp, now);
  if (sm->async) async_note_exit(sm, warp, now);
}

// Issues from the warp in a scheduler slot, which must be able to.
HOT IssueGroup issue(Sm *sm, const IssueConfig *config, Scheduler *scheduler, Warp *warp, size_t slot, Cycle now) {
  IssueGroup group = {.first = warp->op, .next = warp->op, .is_simple = warp->op->is_simple};
  stalls_charge_gap(sm, config, scheduler, warp, now);
  issue_group(sm, config, scheduler, warp, &group, now);
  end_turn(sm, config, scheduler, warp, &group, now);
  policy_note_issue(&scheduler->order, config, (uint8_t)slot);
  if (!group.is_simple) {
    if (group.ports & config->pooled_ports) pass_first_choice(sm, config, scheduler, now);
    if (RARELY(group.last->synchronises)) synchronise(sm, warp, group.last, now);
  }
  if (RARELY(config->has_hooks) && sm->setup->policy.issued)
    sm->setup->policy.issued(scheduler, (uint32_t)slot, group.last, now);
  if (RARELY(!group.next))
    exit_warp(sm, scheduler, warp, now);
  else if (!group.is_simple && RARELY(ldst_has_too_many_loads(warp)) && group.ports & CREDIT_PORTS)
    ldst_await_all_loads(warp);
  return group;
}

// Takes up the pending entry that arrives in this cycle. Returns whether it was an event, and not a load.
HOT bool complete_arrival(Sm *sm, Cycle now) {
  assert(pending_next_arrival(&sm->pending) == now);
  const Pending *pending = pending_take_arrival(&sm->pending);
  if (RARELY(pending->link.kind == PENDING_EVENT)) {
    async_handle(sm, pending->event, now);
    return true;
  }
  ldst_complete_load(sm, &pending->load, now);
  return false;
}
