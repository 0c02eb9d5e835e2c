#include "driver/explain/profile/cost.h"

void cost_add(Cost *sum, const Cost *part) {
  for (size_t at = 0; at < sizeof *sum; at += sizeof(uint64_t))
    *(uint64_t *)((char *)sum + at) += *(const uint64_t *)((const char *)part + at);
}

uint32_t touched_sectors(const Instruction *instruction, const uint32_t *access) {
  uint32_t sectors = 0;
  for (uint32_t i = 0; i < access_lines(*access); i++)
    sectors += count_bits(access_sectors_at(access, access_stride(instruction->kind), i));
  return sectors;
}

void cost_count_issue(Cost *cost, const IssueEvent *event) {
  const Instruction *instruction = event->instruction;
  cost->issued++;
  cost->lanes += event->lanes;
  if (!event->access || !event->lanes) return;
  if (class_has_lines(instruction->kind)) {
    uint32_t sectors = touched_sectors(instruction, event->access);
    cost->requests++;
    cost->sectors += sectors;
    cost->packed_sectors += min32(sectors, packed_sectors(instruction, event->lanes));
  } else {
    uint32_t passes = access_wavefronts(*event->access);
    cost->shared_accesses++;
    cost->passes += passes;
    cost->conflict_free_passes += min32(passes, conflict_free_passes(instruction));
  }
}

uint64_t cost_stalled(const Cost *cost) {
  uint64_t cycles = 0;
  for (WarpStall reason = 0; reason < WARP_STALL_COUNT; reason++) cycles += cost->stalls[reason];
  return cycles;
}

void cost_rank_stalls(const Cost *cost, WarpStall ranked[WARP_STALL_COUNT]) {
  for (WarpStall reason = 0; reason < WARP_STALL_COUNT; reason++) {
    size_t at = reason;
    for (; at && cost->stalls[ranked[at - 1]] < cost->stalls[reason]; at--) ranked[at] = ranked[at - 1];
    ranked[at] = reason;
  }
}
