// The load/store unit:
//
//     scheduler's queue -> address lanes -> L1's tags -> data path -> registers
//                                              |            ^
//                                              +---> L2 ----+
//
// Shared memory and shuffles skip the tags. An instruction books every stage when it issues, with one exception: a load
// whose data are not in L1 yet takes the data path when they arrive. Until then its result is pending.
#pragma once
#include "sim/engine/sm/blocks.h"
#include "sim/engine/sm/l1_access.h"

APART const uint32_t *ldst_generate_access(const Sm *sm, const Warp *warp) {
  const Block *block = sm_block_of(sm, warp);
  const Plan *plan = &block->launch->plan;
  return generator_access(plan->kernel->generator, plan_instruction(plan, warp->op), block->number,
                          warp->details->number, warp->details->trips, sm->worker->generated_access);
}

// The words that say what the issuing instruction touches, as access.h lays them out.
HOT const uint32_t *ldst_take_access(const Sm *sm, Warp *warp, Path path) {
  const uint32_t *words = warp->access;
  if (!words) return ldst_generate_access(sm, warp);
  warp->access += access_words(*words, path_stride(path));
  return words;
}

// When the instruction has its addresses, and is at the head of its scheduler's queue.
HOT Fine ldst_use_address_lanes(const LdstConfig *config, LdstQueue *queue, Warp *warp, Cycle now) {
  Fine lanes_turn = book(&queue->address_free, fine(now), config->address_time);
  Fine warp_turn = book(&warp->address_free, fine(now), config->warp_address_time);
  Fine addressed = max64(max64(lanes_turn, warp_turn), fine(queue->empty_cycle));
  warp->done = max64(warp->done, max64(cycle_of(addressed) + 1, cycle_after(queue->address_free)));
  return addressed;
}

// Each port of the tags looks up a line per cycle, so an access takes as many cycles as its busiest port has lines.
HOT uint32_t ldst_tag_cycles(const LdstConfig *config, const Warp *warp, const uint32_t *words, Path path) {
  if (access_lines(*words) <= 1) return 1;
  uint32_t lines_by_port = 0; // a byte for each
  for (uint32_t i = 0; i < access_lines(*words); i++)
    lines_by_port += config->tag_ports[l1_tag_bank(access_line_at(words, path_stride(path), i, warp->line_shift))];
  return greatest_byte(lines_by_port);
}

// Returns when the instruction's turn comes. Requests that cannot leave for L2 back up into the tags.
HOT Fine ldst_use_tags(Sm *sm, Cycle now, uint32_t cycles) {
  Fine slack = sm_ldst_config(sm)->miss_queue_time;
  Fine unblocked = max64(fine(now) + slack, sm->link.out_free) - slack;
  sm->worker->tags_busy += fine(cycles);
  return book(&sm->ldst.tags_free, unblocked, fine(cycles));
}

// The banks and the way to the registers work side by side. A conflict adds passes through the banks, but no data.
HOT Fine ldst_data_time(const LdstConfig *config, const Op *op, uint32_t wavefronts) {
  return max64(wavefronts * config->bank_time, min32(wavefronts, op->lane_words) * config->wavefront_time);
}

// Returns the cycle in which the instruction's turn comes.
HOT Cycle ldst_use_data_path(Sm *sm, Warp *warp, Cycle now, Fine duration) {
  Fine turn = book(&sm->ldst.data_path_free, fine(now), duration);
  sm->worker->data_path_busy += duration;
  warp->done = max64(warp->done, cycle_after(turn + duration));
  return cycle_of(turn);
}

// An instruction's own latency includes its first pass through the banks.
HOT Cycle ldst_latency(const LdstConfig *config, const Op *op, uint32_t wavefronts) {
  return wait_cycle(op->latency) + cycle_of((wavefronts - 1) * config->replay_time);
}

// A constant or a special register is read behind its scheduler's queue. It may share the unit's rate of results with
// global loads, for which their turns at the tags stand. Returns when its latency starts.
HOT Cycle ldst_start_constant(Sm *sm, const Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  Fine duration = op->result_count * sm_ldst_config(sm)->constant_time;
  if (!duration) return max64(scheduler->queue.empty_cycle, now);
  Fine turn = book(&sm->ldst.tags_free, fine(now), duration);
  sm->worker->tags_busy += duration;
  warp->done = max64(warp->done, cycle_after(turn + duration));
  return max64(scheduler->queue.empty_cycle, cycle_of(turn));
}

// Shared memory, or a shuffle. Returns when the instruction leaves its scheduler's queue.
HOT Cycle ldst_issue_shared(Sm *sm, Warp *warp, const Op *op, Cycle now, Fine addressed) {
  const LdstConfig *config = sm_ldst_config(sm);
  uint32_t wavefronts = 1;
  Fine duration = config->shuffle_time;
  if (op->kind != CLASS_SHUFFLE) {
    uint32_t passes = access_wavefronts(*ldst_take_access(sm, warp, PATH_SHARED));
    sm->worker->counters.shared_wavefronts += passes;
    wavefronts = max32(passes, 1); // an access with no active lane takes its turn all the same
    duration = ldst_data_time(config, op, wavefronts);
  }
  Cycle start = max64(cycle_of(addressed), ldst_use_data_path(sm, warp, now, duration));
  Cycle ready = start + ldst_latency(config, op, wavefronts);
  warp->queue_done = start + wavefronts - 1;
  warp->done = max64(warp->done, op->result_count ? ready : 0);
  warp_write_loaded(warp, op, ready);
  return start;
}

HOT void ldst_update_credit(const IssueConfig *config, RequestRing *ring) {
  ring->credit = fine(next_tick(config, ring_credit_cycle(ring)));
}

// Call it when an instruction has sent requests. Its warp does not end before they have left.
HOT void ldst_note_sent(Sm *sm, Warp *warp, Path path) {
  const LdstConfig *config = sm_ldst_config(sm);
  Cycle drain = path == PATH_STORE ? config->store_drain_latency : 0;
  warp->done = max64(warp->done, cycle_after(max64(sm->link.out_free, sm->link.return_free)) + drain);
  ldst_update_credit(sm_issue_config(sm), path == PATH_LOAD ? &sm->link.reads : &sm->link.writes);
}

// The load's result is pending from here until ldst_complete_load.
HOT void ldst_begin_pending_load(Sm *sm, Warp *warp, PendingLoad load, Wait answers) {
  FOR_EACH_RESULT(result, warp, load.op) wait_expect(result, 1);
  wait_expect(&warp->loads, 1);
  pending_add_load(&sm->pending, sm->worker->arena, sm_issue_config(sm), answers, load);
}

// Global or local memory. Returns when the instruction leaves its scheduler's queue.
HOT Cycle ldst_issue_global(Sm *sm, Warp *warp, const Op *op, Path path, Cycle now, Fine addressed) {
  const LdstConfig *config = sm_ldst_config(sm);
  const uint32_t *words = ldst_take_access(sm, warp, path);
  uint32_t wavefronts = op->copies_past_l1 ? 1 : max32(access_wavefronts(*words), 1);
  uint32_t tag_cycles = ldst_tag_cycles(config, warp, words, path);
  Cycle start = cycle_of(max64(addressed, ldst_use_tags(sm, now, tag_cycles)));

  Fine link_free = sm->link.out_free;
  L1Access access = l1_access(sm, warp, op, path, words, now, fine(start));
  Wait answers = access.answers;
  bool has_sent = sm->link.out_free != link_free;
  if (has_sent) ldst_note_sent(sm, warp, path);
  bool has_data = wait_cycle(answers) <= now;
  // A write's sectors are read out of the banks again, on their way to L2.
  Fine read_out = path == PATH_STORE ? access.sectors * config->read_out_time : 0;
  if (has_data)
    start = max64(start, ldst_use_data_path(sm, warp, now, ldst_data_time(config, op, wavefronts) + read_out));

  warp->queue_done = start + tag_cycles - 1;
  Cycle hit_cycle = warp->queue_done + ldst_latency(config, op, wavefronts);
  warp->done = max64(warp->done, cycle_after(sm->ldst.tags_free));
  if (path == PATH_LOAD || op->result_count) warp->done = max64(warp->done, hit_cycle);
  if (path == PATH_LOAD) wait_extend(&warp->loads, wait_at(hit_cycle));
  warp_write_loaded(warp, op, hit_cycle);
  if (!has_data)
    ldst_begin_pending_load(
        sm, warp, (PendingLoad){.warp_slot = warp->slot, .op = op, .hit_cycle = hit_cycle, .wavefronts = wavefronts},
        answers);
  if (op->is_timed && step_lanes(*warp->step)) {
    sm->worker->counters.loads++;
    sm->worker->counters.load_cycles += hit_cycle - now;
  }
  return start;
}

// `path` is the op's own. Where the caller knows it as a constant, the compiler leaves the other paths out.
HOT void ldst_issue(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Path path, Cycle now) {
  Fine addressed = ldst_use_address_lanes(sm_ldst_config(sm), &scheduler->queue, warp, now);
  Cycle departure = path == PATH_SHARED ? ldst_issue_shared(sm, warp, op, now, addressed)
                                        : ldst_issue_global(sm, warp, op, path, now, addressed);
  queue_enter(&scheduler->queue, sm_ldst_config(sm), departure);
}

// Takes in what L2 has answered. It must be called between a request's departure and the cycle of its answer.
HOT void ldst_take_answers(Sm *sm) {
  pending_take_answers(&sm->pending, sm->worker->arena, sm_issue_config(sm), &sm->link);
  if (!sm->l1.sets) return; // no launch has needed L1 yet, so there are no credits
  ldst_update_credit(sm_issue_config(sm), &sm->link.reads);
  ldst_update_credit(sm_issue_config(sm), &sm->link.writes);
}

// A warp with as many loads pending as a counter can hold waits until they are all back.
HOT bool ldst_has_too_many_loads(const Warp *warp) { return wait_pending(warp->loads) == WAIT_PENDING_LIMIT; }

static inline void ldst_await_all_loads(Warp *warp) {
  warp->awaits_all_loads = true;
  warp_hold(warp);
}

// Call it when the last of the warp's pending loads has been completed.
HOT void ldst_note_all_loads_back(Sm *sm, Warp *warp, Cycle ready) {
  if (RARELY(warp->awaits_all_loads)) {
    warp->awaits_all_loads = false;
    wait_signal(&warp->earliest, wait_until(ready, STALL_memory));
  }
  if (RARELY(!warp->op)) sm_finish_warp(sm, warp);
}

// The data of a pending load arrive in this cycle. They take the data path, and the load's result gets its time.
HOT void ldst_complete_load(Sm *sm, const PendingLoad *load, Cycle now) {
  const Op *op = load->op;
  Warp *warp = sm_warp(sm, load->warp_slot);
  Fine duration = ldst_data_time(sm_ldst_config(sm), op, load->wavefronts);
  Cycle turn = ldst_use_data_path(sm, warp, now, duration);
  Cycle ready = max64(load->hit_cycle, turn + cycle_of(duration - sm_ldst_config(sm)->wavefront_time));
  sm->worker->counters.load_cycles += op->is_timed ? ready - load->hit_cycle : 0;
  warp->done = max64(warp->done, ready);
  FOR_EACH_RESULT(result, warp, op) wait_signal(result, op_loaded_at(op, ready));
  if (wait_signal(&warp->loads, wait_at(op->path == PATH_LOAD ? ready : 0))) ldst_note_all_loads_back(sm, warp, ready);
  sm_wake_warp(sm, warp);
}
