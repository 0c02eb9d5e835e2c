#include "sim/engine/sm/report.h"

#include "sim/engine/sm/ldst.h"

static_assert((int)EVENT_SLOT_WORDS == (int)WARP_SET_WORDS, "an event has a bit for each warp slot");

// What happened in a warm-up counts as cycle 0.
static uint64_t observed_cycle(const Sm *sm, Wait wait) {
  return max64(wait_cycle(wait), sm->setup->origin) - sm->setup->origin;
}

static uint64_t resident_cycle(const Sm *sm, const Warp *warp) {
  const Machine *machine = sm_machine(sm);
  Cycle delay = (Cycle)(machine->block_start_latency + warp->details->number * machine->warp_start_interval);
  return sm_block_of(sm, warp)->start + delay - sm->setup->origin;
}

static Producer producer_of(const Sm *sm, Wait operand) {
  if (wait_cause(operand) == STALL_shared) return PRODUCER_ON_CHIP;
  if (wait_cause(operand) != STALL_dependency) return PRODUCER_MEMORY;
  uint64_t pipe = operand % WAIT_PRODUCER_LIMIT;
  if (!pipe) return PRODUCER_WGMMA;
  return pipe == sm->setup->config.producers[UNIT_sfu] ? PRODUCER_ON_CHIP : PRODUCER_PIPE;
}

static void describe_operands(const Sm *sm, const Warp *warp, IssueEvent *event) {
  const Op *op = warp->op;
  const uint16_t *more = op->more_operands;
  for (uint32_t i = 0; i < FIRST_OPERANDS || (more && *more); i++) {
    Wait operand = warp_register_ready(warp, op, i < FIRST_OPERANDS ? op->operands[i] : *more++);
    uint64_t *latest = &event->producer_cycles[producer_of(sm, operand)];
    *latest = max64(*latest, observed_cycle(sm, operand));
  }
}

// In a fully connected SM, the first scheduler stands for the one that issues: they share their warps and their pipes.
static void find_rivals(const Sm *sm, const Warp *warp, Cycle now, IssueEvent *event) {
  const Scheduler *scheduler = &sm->schedulers[warp->slot % sm->setup->config.sub_cores];
  for (uint32_t slot = 0; slot < scheduler->slot_count; slot++) {
    const Warp *other = scheduler->warps[slot];
    if (wait_cycle(other->ready) > now || other == warp || !set_has(&sm->admitted, other->slot)) continue;
    if (scheduler_ports_ready(scheduler, sm_issue_config(sm), other->op) <= now)
      event->rivals[other->slot / 64] |= 1ULL << other->slot % 64;
  }
}

static const uint32_t *next_access(const Sm *sm, const Warp *warp) {
  if (!class_has_access(warp->op->kind)) return NULL;
  return warp->access ? warp->access : ldst_generate_access(sm, warp);
}

void report_issue(const Sm *sm, const Warp *warp, Cycle now, bool coissued) {
  const Observer *observer = sm->setup->observer;
  const Block *block = sm_block_of(sm, warp);
  warp->details->issued++;
  warp->details->lanes += step_lanes(*warp->step);
  if (!observer->issued) return;
  IssueEvent event = {.application = block->launch->application,
                      .launch = block->launch->number,
                      .sm = sm->number,
                      .scheduler = sm_is_fully_connected(sm) ? ANY_SCHEDULER : warp->slot % sm->setup->config.sub_cores,
                      .block = block_number_in_launch(block),
                      .warp = warp->details->number,
                      .slot = warp->slot,
                      .cycle = now - sm->setup->origin,
                      .operands_cycle = (coissued ? now : wait_cycle(warp->ready)) - sm->setup->origin,
                      .waited_for = wait_cause(warp->ready),
                      .kernel = block->launch->plan.kernel,
                      .instruction = plan_instruction(&block->launch->plan, warp->op),
                      .lanes = step_lanes(*warp->step),
                      .access = next_access(sm, warp),
                      .resident_cycle = resident_cycle(sm, warp),
                      .released_cycle = observed_cycle(sm, warp->earliest),
                      .held_by = wait_cause(warp->earliest),
                      .port_stall = (Stall)warp->op->port_stall,
                      .pipe_cycles = port_is_arithmetic(warp->op->port) ? cycle_after(warp->op->port_time) : 0};
  describe_operands(sm, warp, &event);
  if (!coissued) find_rivals(sm, warp, now, &event);
  observer->issued(observer->context, &event);
}

void report_warp(const Sm *sm, const Warp *warp) {
  const Observer *observer = sm->setup->observer;
  const Block *block = sm_block_of(sm, warp);
  if (!observer->warp_ended) return;
  WarpEvent event = {.application = block->launch->application,
                     .launch = block->launch->number,
                     .sm = sm->number,
                     .block = block_number_in_launch(block),
                     .warp = warp->details->number,
                     .slot = warp->slot,
                     .start_cycle = block->start - sm->setup->origin,
                     .end_cycle = warp->done - sm->setup->origin,
                     .warp_instructions = warp->details->issued,
                     .thread_instructions = warp->details->lanes};
  observer->warp_ended(observer->context, &event);
}

void report_block(const Sm *sm, const Block *block, Cycle end) {
  const Observer *observer = sm->setup->observer;
  if (!observer->block_ended) return;
  BlockEvent event = {.application = block->launch->application,
                      .launch = block->launch->number,
                      .sm = sm->number,
                      .block = block_number_in_launch(block),
                      .warps = block->launch->plan.kernel->warps,
                      .start_cycle = block->start - sm->setup->origin,
                      .end_cycle = end - sm->setup->origin};
  FOR_EACH_SLOT(slot, &block->warps) {
    event.warp_instructions += sm_warp(sm, slot)->details->issued;
    event.thread_instructions += sm_warp(sm, slot)->details->lanes;
  }
  observer->block_ended(observer->context, &event);
}
