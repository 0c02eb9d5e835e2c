#include "sim/workload/emulator/state/barriers.h"

#include "sim/workload/emulator/state/groups.h"

static uint32_t reduced(const Barrier *barrier) {
  if (has(barrier->reduction, HAS_POPC)) return barrier->true_count;
  return barrier->reduction->operation == OPERATION_AND ? !barrier->false_count : barrier->true_count != 0;
}

static void open_if_full(Block *block, uint32_t number) {
  Barrier *barrier = &block->barriers[number];
  if (!barrier->arrivals || barrier->arrivals < (barrier->expected ? barrier->expected : block->live_warps)) return;
  for (uint32_t i = 0; i < block->warps->run->warps_per_block; i++) {
    Warp *warp = &block->warps[i];
    if (!warp->has_arrived || warp->barrier != number) continue;
    if (barrier->reduction) warp->barrier_result = reduced(barrier);
    warp->has_arrived = false;
    warp->lanes_at_barrier = 0;
    groups_release_from_block(warp);
  }
  *barrier = (Barrier){0};
}

void barriers_pass(Block *block, uint32_t number, uint32_t expected) {
  block->barriers[number].arrivals++;
  block->barriers[number].expected = expected;
  open_if_full(block, number);
}

void barriers_arrive(Warp *warp) {
  warp->has_arrived = true;
  barriers_pass(warp->block, warp->barrier, warp->barrier_warps);
}

void barriers_end_warp(Warp *warp) {
  warp->block->live_warps--;
  for (uint32_t number = 0; number < BARRIER_COUNT; number++) open_if_full(warp->block, number);
}
