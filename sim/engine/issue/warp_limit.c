#include "sim/engine/issue/warp_limit.h"

#include "sim/engine/async/async.h"
#include "sim/engine/sm/barrier.h"

static bool waits_for_other_warps(const Sm *sm, const Warp *warp) {
  return wait_is_pending(warp->ready) && (barriers_hold(sm, warp) || async_awaits_others(sm, warp));
}

static WarpSet oldest_warps(const Sm *sm, uint32_t count) {
  uint32_t block_slots = sm->setup->layout.block_slots;
  uint8_t by_rank[WARP_LIMIT] = {0};
  for (uint32_t slot = 0; slot < block_slots; slot++) by_rank[sm->residency.blocks[slot].rank] = (uint8_t)slot;
  WarpSet oldest = {0};
  for (uint32_t rank = 0; rank < block_slots; rank++) {
    const Block *block = &sm->residency.blocks[by_rank[rank]];
    if (!block->live_warps) continue;
    FOR_EACH_SLOT(slot, &block->warps) {
      const Warp *warp = sm_warp(sm, slot);
      if (!warp->op || waits_for_other_warps(sm, warp)) continue;
      set_add(&oldest, slot);
      if (!--count) return oldest;
    }
  }
  return oldest;
}

// If the warp could have issued sooner, it has waited for the limit.
static void admit(const Sm *sm, Warp *warp, Cycle now) {
  if (next_tick(sm_issue_config(sm), wait_cycle(warp->ready)) < now) warp->ready = wait_until(now, STALL_warp_limit);
}

// The warp must not keep an admitted one out of two_level's active set.
static void turn_out(Sm *sm, uint32_t slot) {
  uint32_t sub_cores = sm->setup->config.sub_cores;
  Scheduler *scheduler = &sm->schedulers[slot % sub_cores];
  set_active(&scheduler->order, slot / sub_cores, false);
  sm_share_order(sm, scheduler);
}

void limit_admit_warps(Sm *sm, Cycle now) {
  if (!sm_machine(sm)->warp_limit) return;
  WarpSet admitted = oldest_warps(sm, (uint32_t)sm_machine(sm)->warp_limit);
  WarpSet entering = set_without(admitted, &sm->admitted);
  WarpSet leaving = set_without(sm->admitted, &admitted);
  FOR_EACH_SLOT(slot, &entering) admit(sm, sm_warp(sm, slot), now);
  FOR_EACH_SLOT(slot, &leaving) turn_out(sm, slot);
  sm->admitted = admitted;
}
