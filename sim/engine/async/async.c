// Hands each instruction and each event to its unit.
#include "sim/engine/async/async.h"

#include "sim/engine/async/events.h"
#include "sim/engine/async/fence.h"
#include "sim/engine/async/units.h"
#include "sim/engine/async/warpgroup.h"
#include "sim/engine/sm/ldst.h"

enum { REGISTER_STEP = 8 }; // a thread's registers are a multiple of this

bool async_serves(Class kind) {
  return kind == CLASS_WGMMA || class_has_async_words(kind) || (class_synchronises(kind) && kind != CLASS_BARRIER);
}

void async_begin_round(Sm *sm, Bulk *round_memory, Bulk *run_memory) {
  const SmLayout *layout = &sm->setup->layout;
  sm->async = bulk_take_zeroed(round_memory, 1, sizeof *sm->async);
  sm->async->arena = round_memory->arena;
  sm->async->warps = bulk_take_zeroed(round_memory, layout->warp_slots, sizeof *sm->async->warps);
  sm->async->blocks = bulk_take_zeroed(round_memory, layout->block_slots, sizeof *sm->async->blocks);
  sm->async->wgmma = bulk_take_zeroed(round_memory, sm_issue_config(sm)->schedulers, sizeof *sm->async->wgmma);
  tma_begin_round(sm, run_memory);
}

static ClusterPeer begin_block(Sm *sm, uint32_t block_slot) {
  const Block *block = &sm->residency.blocks[block_slot];
  AsyncBlock *state = async_block(sm, block_slot);
  uint32_t registers = (uint32_t)round_up(block->launch->plan.kernel->registers, REGISTER_STEP);
  state->serial = ++sm->async->blocks_begun;
  state->spare_registers = 0;
  FOR_EACH_SLOT(slot, &block->warps) {
    sm->async->warps[slot] = (AsyncWarp){.registers = registers};
    if (!sm_warp(sm, slot)->op) state->spare_registers += registers;
  }
  return (ClusterPeer){sm->number, (uint8_t)block_slot, state->serial};
}

void async_begin_blocks(const PlacedBlock *blocks, uint32_t count) {
  BlockCluster cluster = {.size = count};
  assert(count <= BLOCK_CLUSTER_LIMIT);
  for (uint32_t rank = 0; rank < count; rank++)
    cluster.peers[rank] = begin_block(blocks[rank].sm, blocks[rank].block_slot);
  for (; cluster.rank < count; cluster.rank++) {
    PlacedBlock placed = blocks[cluster.rank];
    const Block *block = &placed.sm->residency.blocks[placed.block_slot];
    async_block(placed.sm, placed.block_slot)->cluster = cluster;
    if (!block->live_warps) cluster_announce(placed.sm, placed.block_slot, block->start);
  }
}

static const void *take_words(const Sm *sm, Warp *warp, Class kind) {
  const uint32_t *words = warp->access;
  if (!words) return ldst_generate_access(sm, warp);
  warp->access += async_word_count(kind, *words);
  return words;
}

void async_execute(Sm *sm, Scheduler *scheduler, Warp *warp, const Op *op, Cycle now) {
  if (op->kind == CLASS_WGMMA)
    wgmma_issue(sm, scheduler, warp, op, now);
  else if (class_role(op->kind) == ROLE_MBARRIER)
    mbarrier_issue(sm, scheduler, warp, op, take_words(sm, warp, op->kind), now);
  else
    tma_issue(sm, warp, op, take_words(sm, warp, op->kind), now);
}

void async_synchronise(Sm *sm, Warp *warp, const Op *op, Cycle now) {
  switch (op->kind) {
  case CLASS_FENCE: fence_gpu(sm, warp, now); break;
  case CLASS_BLOCK_FENCE: fence_block(sm, warp, now); break;
  case CLASS_WARPGROUP_BARRIER: warpgroup_arrive(sm, warp, now); break;
  case CLASS_SET_REGISTERS: warpgroup_set_registers(sm, warp, async_instruction(sm, warp, op)->amount, now); break;
  case CLASS_CLUSTER_ARRIVE: cluster_arrive(sm, warp, now); break;
  case CLASS_CLUSTER_WAIT: cluster_wait(sm, warp); break;
  default: assert(class_role(op->kind) == ROLE_BULK_COPY); tma_hold_if_full(sm, warp);
  }
}

void async_note_exit(Sm *sm, const Warp *warp, Cycle now) {
  warpgroup_note_exit(sm, warp, now);
  cluster_announce(sm, warp->block_slot, now);
}

void async_handle(Sm *sm, AsyncEvent event, Cycle now) {
  sm->async->last_event_cycle = now;
  if (event_is_stale(sm, &event)) return;
  switch ((EventKind)event.kind) {
  case EVENT_WGMMA_START: wgmma_handle_start(sm, &event, now); break;
  case EVENT_MBARRIER_ARRIVAL: mbarrier_handle_arrival(sm, &event, now); break;
  case EVENT_TMA_STEP: tma_handle_step(sm, now); break;
  case EVENT_COPY_READ: tma_handle_read(sm, &event, now); break;
  case EVENT_MULTICAST_DATA: tma_handle_data(sm, &event, now); break;
  case EVENT_CLUSTER_ARRIVAL: cluster_handle_arrival(sm, &event, now); break;
  case EVENT_FENCE_DONE: fence_handle_done(sm, &event, now); break;
  }
}

bool async_awaits_others(const Sm *sm, const Warp *warp) {
  return sm->async && (async_warp(sm, warp)->hold != HOLD_NONE || async_warp(sm, warp)->check.is_waiting);
}

Cycle async_last_event_cycle(const Sm *sm) { return sm->async->last_event_cycle; }

bool async_release_missed_phases(Sm *sm, Cycle cycle, bool without_sign) {
  bool any = false;
  FOR_EACH_SLOT(slot, &sm->residency.occupied)
  any |= mbarrier_release_missed(sm, sm_warp(sm, slot), cycle, without_sign);
  return any;
}

bool async_explain_mbarrier(const Sm *sm, const Warp *warp, Error *what) {
  return sm->async && mbarrier_explain(sm, warp, what);
}

bool async_explain_hold(const Sm *sm, const Warp *warp, Error *what) {
  const AsyncWarp *state = sm->async ? async_warp(sm, warp) : NULL;
  if (!state || state->hold == HOLD_NONE) return false;
  if (state->hold == HOLD_REGISTERS)
    error_format(what, "for %u registers per thread; it has %u, and its block has %u to spare", state->wanted_registers,
                 state->registers, async_block(sm, warp->block_slot)->spare_registers);
  else
    error_format(what, "at the barrier of its %s", state->hold == HOLD_CLUSTER ? "block cluster" : "warpgroup");
  return true;
}
