// The scheduling policies. To add one, write its function here and its row in sim/machine/policies.def.
// A warp is older if its block was dispatched earlier, or, within a block, if its number is lower.
#include "sim/sm/sm.h"

#define BLOCK_BITS 0xffffffff00000000U

static inline uint64_t rank_of(const Sm *sm, uint32_t slot) {
  return (uint64_t)sm->ranks[slot].block << 32 | sm->ranks[slot].last_issue;
}

// The slot with the least rank, after the ranks are cut to `bits`. Ties go to the lowest slot.
static inline uint32_t least_rank(const Sm *sm, const WarpSet *ready, uint64_t bits) {
  uint64_t least = UINT64_MAX;
  uint32_t choice = NO_WARP;
  for (uint32_t word = 0; word < sm->chip->words; word++)
    for (uint64_t left = ready->words[word]; left; left &= left - 1) {
      uint32_t slot = 64 * word + lowest_bit(left);
      uint64_t rank = rank_of(sm, slot) & bits;
      choice = rank < least ? slot : choice;
      least = min64(rank, least);
    }
  return choice;
}

static bool last_is_ready(const Scheduler *scheduler, const WarpSet *ready) {
  return scheduler->last != NO_WARP && set_has(ready, scheduler->last);
}

// The first ready slot after the one that issued last, going round.
static uint32_t pick_next(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready) {
  uint32_t first = NO_WARP;
  for (uint32_t word = 0; word < sm->chip->words; word++)
    for (uint64_t left = ready->words[word]; left; left &= left - 1) {
      uint32_t slot = 64 * word + lowest_bit(left);
      if (slot > scheduler->last) return slot;
      first = min32(first, slot);
    }
  return first;
}

static uint32_t pick_last_or_oldest(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready) {
  return last_is_ready(scheduler, ready) ? scheduler->last : least_rank(sm, ready, BLOCK_BITS);
}

static uint32_t pick_last_or_youngest(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready) {
  if (last_is_ready(scheduler, ready)) return scheduler->last;
  uint64_t youngest = 0;
  for (uint32_t word = 0; word < sm->chip->words; word++)
    for (uint64_t left = ready->words[word]; left; left &= left - 1) {
      uint32_t slot = 64 * word + lowest_bit(left);
      youngest = max64(youngest, (rank_of(sm, slot) & BLOCK_BITS) | slot);
    }
  return (uint32_t)youngest;
}

// The oldest block, and within it the warp that issued longest ago.
static uint32_t pick_oldest_block(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready) {
  (void)scheduler;
  return least_rank(sm, ready, UINT64_MAX);
}

// Round robin within the active set. Another warp may issue, and so join it, only while the set has room.
static uint32_t pick_active(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready) {
  WarpSet chosen = {0};
  uint32_t members = 0;
  for (uint32_t word = 0; word < sm->chip->words; word++) {
    chosen.words[word] = ready->words[word] & scheduler->active.words[word];
    members += count_bits(scheduler->active.words[word]);
  }
  uint32_t slot = pick_next(sm, scheduler, &chosen);
  return slot == NO_WARP && members < sm->chip->machine->active_warps ? least_rank(sm, ready, BLOCK_BITS) : slot;
}

static bool is_loading(const Warp *warp, uint16_t number, Cycle now) {
  return stamp_cause(warp->registers[number]) == STALL_memory && stamp_cycle(warp->registers[number]) > now;
}

// A warp leaves the active set when it ends, comes to a barrier, or needs a global load that is not back.
static void update_active(const Sm *sm, Scheduler *scheduler, uint32_t slot, Cycle now) {
  const Warp *warp = &sm->warps[slot];
  bool leaves = !warp->op || set_has(&sm->at_barrier, slot);
  for (uint32_t i = 0; !leaves && i < QUICK_WAITS; i++) leaves = is_loading(warp, warp->op->waits[i], now);
  for (const uint16_t *more = leaves ? NULL : warp->op->more_waits; more && *more; more++)
    leaves |= is_loading(warp, *more, now);
  (leaves ? set_remove : set_add)(&scheduler->active, slot);
}

const PolicyFunctions policy_functions[] = {
#define POLICY(name, pick, issued) {pick, issued},
#include "sim/machine/policies.def"
#undef POLICY
};
