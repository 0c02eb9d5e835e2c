#include "sim/engine/sm/barrier.h"

void barriers_clear(const Sm *sm, Block *block) {
  for (uint32_t i = 0; i < sm->setup->layout.barriers; i++) block->barriers[i] = (Barrier){0};
}

static void open_barrier(Sm *sm, Barrier *barrier) {
  Wait opens = wait_until(wait_cycle(barrier->arrivals) + (Cycle)sm_machine(sm)->barrier_latency, STALL_barrier);
  FOR_EACH_SLOT(slot, &barrier->waiting) { sm_release_warp(sm, sm_warp(sm, slot), opens); }
  *barrier = (Barrier){0};
}

Cycle barrier_count_arrival(Sm *sm, const Warp *warp, Cycle now) {
  Fine counted = book(&sm->barrier_free, fine(now), fine((Cycle)sm_machine(sm)->barrier_interval));
  return max64(cycle_of(counted), warp->queue_done);
}

void barrier_arrive(Sm *sm, Warp *warp, const Op *op, Cycle now) {
  Block *block = sm_block_of(sm, warp);
  const Instruction *instruction = plan_instruction(&block->launch->plan, op);
  Barrier *barrier = &block->barriers[instruction->barrier];
  // Where all warps are awaited, a warp's exit counts as its arrival.
  if (!warp->op && !instruction->barrier_warps) return;
  if (!wait_is_pending(barrier->arrivals)) {
    barrier->awaits_all_warps = !instruction->barrier_warps;
    wait_expect(&barrier->arrivals, barrier->awaits_all_warps ? block->live_warps : instruction->barrier_warps);
  }
  set_add(&barrier->arrived, warp->slot);
  if (warp->op && op->waits_at_barrier) {
    set_add(&barrier->waiting, warp->slot);
    warp_hold(warp);
  }
  if (wait_signal(&barrier->arrivals, wait_at(barrier_count_arrival(sm, warp, now)))) open_barrier(sm, barrier);
}

bool barriers_hold(const Sm *sm, const Warp *warp) {
  for (uint32_t i = 0; i < sm->setup->layout.barriers; i++)
    if (set_has(&sm_block_of(sm, warp)->barriers[i].waiting, warp->slot)) return true;
  return false;
}

void barriers_note_exit(Sm *sm, const Warp *warp, Cycle now) {
  for (uint32_t i = 0; i < sm->setup->layout.barriers; i++) {
    Barrier *barrier = &sm_block_of(sm, warp)->barriers[i];
    if (!barrier->awaits_all_warps || set_has(&barrier->arrived, warp->slot)) continue;
    if (wait_signal(&barrier->arrivals, wait_at(now))) open_barrier(sm, barrier);
  }
}
