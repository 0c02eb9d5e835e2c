#include "sim/engine/sm/report.h"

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
                      .instruction = plan_instruction(&block->launch->plan, warp->op)};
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
