// The stalls and the units of a run, each with its name and meaning, and ranked by its share.
#pragma once
#include "sim/api/outcome.h"

typedef struct {
  const char *name;
  const char *meaning;
  unsigned index; // the Stall or Unit
  double share;   // of the issue slots, or of the unit's peak
} Share;

typedef struct {
  Share stalls[STALL_COUNT]; // largest first
  Share units[UNIT_COUNT];   // largest first
  double issued;             // the share of the issue slots in which something issued
} Shares;

#define SHARE_NEAR_PEAK 0.7 // from here on, the metric `bottleneck` names a unit

// Indexed by Stall and by Unit, with shares of 0.
extern const Share stall_shares[STALL_COUNT];
extern const Share unit_shares[UNIT_COUNT];

// What a stall waits for in a run with these instructions. Asynchronous work has no stalls of its own.
const char *shares_stall_meaning(Stall stall, const uint64_t class_instructions[CLASS_COUNT]);
Shares shares_rank(const Result *result);
// The least share of their time for which the TMAs were busy, as if each line of a copy were whole. No metric has it.
double shares_of_tma(const Outcome *outcome);
uint64_t shares_resident_warps(const Outcome *outcome); // the most that an SM gets in the longest launch
// Whether warp_limit is below those, so that more of them would only wait.
bool shares_warp_limit_binds(const Outcome *outcome);
