// What an instruction did, or a line or a kernel, summed over all warps.
#pragma once
#include "driver/explain/profile/warp_stalls.h"
#include "sim/base/bits.h"
#include "sim/kernel/access.h"

// Every field is a uint64_t or an array of them, so that cost_add needs no list.
typedef struct {
  uint64_t issued;
  uint64_t lanes;                    // the active ones
  uint64_t stalls[WARP_STALL_COUNT]; // cycles of warps
  uint64_t requests;                 // accesses to global or local memory that have an active lane
  uint64_t sectors;                  // that those touch
  uint64_t packed_sectors;           // that they would touch if their lanes' data lay side by side
  uint64_t shared_accesses;          // that have an active lane
  uint64_t passes;                   // of those through the banks
  uint64_t conflict_free_passes;     // that they would take without conflicts
} Cost;

void cost_add(Cost *sum, const Cost *part);
void cost_count_issue(Cost *cost, const IssueEvent *event); // all but its stalls
uint64_t cost_stalled(const Cost *cost);
// Fills `ranked` with all reasons, the largest first.
void cost_rank_stalls(const Cost *cost, WarpStall ranked[WARP_STALL_COUNT]);

// The cycles that warps spent on it, waiting or issuing.
static inline uint64_t cost_time(const Cost *cost) { return cost->issued + cost_stalled(cost); }
// The sectors and the passes beyond those that its bytes need.
static inline uint64_t cost_waste(const Cost *cost) {
  return cost->sectors - cost->packed_sectors + cost->passes - cost->conflict_free_passes;
}
// NaN if the whole is 0.
static inline double ratio_of(uint64_t part, uint64_t whole) { return (double)part / (double)whole; }

uint32_t touched_sectors(const Instruction *instruction, const uint32_t *access);

// Lanes may share their data, so an access can need fewer sectors or passes than these two say.
static inline uint32_t packed_sectors(const Instruction *instruction, uint32_t lanes) {
  return (uint32_t)divide_up((uint64_t)lanes * instruction->width, SECTOR_BYTES);
}

static inline uint32_t conflict_free_passes(const Instruction *instruction) {
  return (uint32_t)divide_up((uint64_t)WARP_LANES * instruction->width, LINE_BYTES);
}
