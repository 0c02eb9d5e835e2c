// Stalls as Nsight Compute counts them: each resident warp has one reason in each cycle in which it does not issue.
// The cycles between two issues of a warp are charged to the second, which is the instruction that waited.
#pragma once
#include "sim/metrics/events.h"

typedef enum {
#define WARP_STALL(name, ...) WARP_STALL_##name,
#include "driver/explain/profile/warp_stalls.def"
#undef WARP_STALL
  WARP_STALL_COUNT
} WarpStall;

typedef struct {
  const char *name;
  const char *meaning;
  const char *colour;
} WarpStallKind;

extern const WarpStallKind warp_stall_kinds[WARP_STALL_COUNT];

enum { SM_SLOTS = 64 * EVENT_SLOT_WORDS };

// What a warp has been through.
typedef struct {
  const Instruction *last; // that it issued
  uint64_t last_cycle;
  uint64_t pipe_cycles;   // for which that instruction holds its pipe
  uint64_t passed_over;   // the cycles since then in which it could have issued, and another warp did
  uint64_t counted_until; // the cycle after the last of those
  bool has_access_queued; // it has issued a global or local access, and has not waited for memory since
  // Cycles that accesses waited in the model's queue, and that the hardware's warp waits later.
  uint64_t owed_for_loads;  // they go to the next instruction that reads a load
  uint64_t owed_since;      // the cycle in which the first of those loads issued
  uint64_t owed_for_stores; // they go to the warp's exit
} WarpHistory;

// What an SM has been through. It starts zeroed.
typedef struct {
  WarpHistory warps[SM_SLOTS];
  double shared_work; // the passes of its recent accesses to shared memory, of which older ones count less
  double global_work; // the same for the lines of its recent global and local accesses
} SmHistory;

// Adds the cycles before this issue to `cycles`, and moves the history on.
// `fixed_wait` is kept for each static instruction, and starts at 0.
void warp_stalls_charge(SmHistory *sm, const IssueEvent *event, uint64_t *fixed_wait,
                        uint64_t cycles[WARP_STALL_COUNT]);
// Adds those from the warp's last issue to its end, and clears its history.
void warp_stalls_charge_end(WarpHistory *history, const WarpEvent *event, uint64_t cycles[WARP_STALL_COUNT]);
