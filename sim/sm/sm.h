// One SM: its warps, schedulers, ports and L1. It runs alone for a window, in which nothing reaches it from outside.
//
// Nothing is ticked. A port is the time when it is next free, a register is the stamp when it is ready, and a warp
// that has issued is put to sleep until its next instruction's operands are there. A warp that has not ended is in
// exactly one place: ready, on the wheel (it wakes within the window), asleep (it wakes later), retrying (its port is
// busy past the window), awaiting an answer from L2, or at a barrier.
#pragma once
#include "sim/memory/l1.h"
#include "sim/memory/request.h"
#include "sim/simulate.h"
#include "sim/sm/plan.h"

enum { WARP_LIMIT = 256, SET_WORDS = WARP_LIMIT / 64, WINDOW_LIMIT = 256, NO_WARP = WARP_LIMIT };

// A bit for each warp slot. Most SMs need only the first word.
typedef struct {
  uint64_t words[SET_WORDS];
} WarpSet;

static inline bool set_has(const WarpSet *set, uint32_t slot) { return set->words[slot / 64] >> slot % 64 & 1; }
static inline void set_add(WarpSet *set, uint32_t slot) { set->words[slot / 64] |= 1ULL << slot % 64; }
static inline void set_remove(WarpSet *set, uint32_t slot) { set->words[slot / 64] &= ~(1ULL << slot % 64); }

// The kernel that one application is running.
typedef struct {
  Plan plan;
  Arena arena; // until it ends
  Occupancy occupancy;
  uint32_t application, number;
  uint32_t first_line, code_start; // of the application's addresses; of its part of each SM's `code`
  Cycle start;
  uint32_t sms_used;
} Launch;

typedef struct {
  Op *op;           // the next to issue, or NULL when all have
  const Step *step; // the one that holds it
  Op *ops;          // of its kernel
  Stamp *registers;
  Stamp wake; // when op's operands are ready; while that is unknown, the least that it can be
  Cycle done; // when all that it has issued is finished, as far as is known
  const uint32_t *access;
  Cycle loads_done, queue_done; // when its global loads are back; when its last memory instruction has had its turn
  Fine address_free;
  uint32_t unanswered; // misses
  uint32_t line_shift; // see access_line
  uint16_t block_slot;
  uint8_t scheduler, depth;
} Warp;

// What few instructions need of a warp.
typedef struct {
  uint32_t trips[LOOP_DEPTH_LIMIT];
  uint32_t number;        // in its block
  uint64_t issued, lanes; // counted only for an observer
} WarpNotes;

typedef struct {
  Launch *launch; // NULL if the block slot is free
  WarpSet warps;
  uint32_t number;
  uint32_t issuing, unfinished; // warps with instructions left; warps not yet done
  uint32_t arrived;             // at the barrier
  Cycle start, end, barrier_cycle;
} Block;

typedef struct {
  WarpSet warps, active;   // the second is two_level's
  Fine *ports[PORT_COUNT]; // schedulers that pool a unit point to the same
  Cycle idle_from;         // its first cycle that is neither used nor charged
  Fine issue_free, address_free;
  uint64_t bank_backlog; // a byte for each register bank: its reads that are left at `bank_cycle`
  Cycle bank_cycle;
  uint32_t last; // the slot that issued last, or NO_WARP
  uint32_t queue_head;
  Cycle queue_clear; // when all that it has put in the queue has left
  Cycle *queue;      // when each of its last ldst_queue memory instructions left the queue
} Scheduler;

// An application on one SM.
typedef struct {
  uint32_t launch; // 1 + the last of which the SM has had a block
  uint32_t blocks; // resident
  Cycle code_free;
} Tenant;

// What the policies go by.
typedef struct {
  uint32_t last_issue, block; // both count from the start of the round; the second in the order of dispatch
} Rank;

// Reads, or writes, between the SM and L2. They are numbered, and answered in that order.
typedef struct {
  uint32_t sent, answered;
  uint32_t limit, mask;
  Cycle *answers; // a ring that holds more than `limit`
} Flow;

// A load whose data have yet to come from L2. When they have, it takes its turn at the data path.
typedef struct {
  const Op *op;            // NULL once it has
  Cycle arrival, earliest; // of its data, as far as is known; of its result, were it a hit
  uint32_t next;           // 1 + the next that returns in the same cycle
  uint16_t slot;
  uint8_t wavefronts;
  uint16_t unknown; // answers that it waits for
} Miss;

typedef struct {
  Cycle cycle;
  uint32_t sm, block_slot;
} BlockEnd;

typedef struct Sm Sm;

typedef struct {
  // Chooses among `ready`, which is not empty, or gives NO_WARP. It must rank the warps the same way whichever of
  // them are ready, and change nothing: the engine asks again if the choice's unit is busy.
  uint32_t (*pick)(const Sm *sm, const Scheduler *scheduler, const WarpSet *ready);
  void (*issued)(const Sm *sm, Scheduler *scheduler, uint32_t slot, Cycle now);
} PolicyFunctions;

extern const PolicyFunctions policy_functions[];

// What the SMs have in common. They are laid out afresh for each round: one launch of an application that runs alone,
// or all launches of those that run together.
typedef struct {
  const Machine *machine;
  Wiring wiring;
  Arena *arena, *run_arena; // until the round ends; until the run does
  Counters *counters;
  const Observer *observer;
  Cycle start, origin; // of this round; of the observer's cycles
  uint32_t applications, placed_blocks;
  uint32_t block_slots, warp_slots, words, code_lines; // of an SM
  uint32_t register_count, local_lines;                // of a warp slot
  uint32_t first_local_line;
  bool reaches_l1;
  PolicyFunctions policy;
  Cycle tick_mask; // issue_period - 1
  Cycle window_start, window_end;
  uint64_t wheel[WINDOW_LIMIT * SET_WORDS], wheel_used[WINDOW_LIMIT / 64]; // the running SM's warps by waking cycle
  uint32_t first_return[WINDOW_LIMIT], last_return[WINDOW_LIMIT];          // 1 + its misses that return in each cycle
  VECTOR(BlockEnd) ends;                                                   // known, and not yet handled
  Fine data_busy, tag_busy, out_busy, return_busy;                         // of all SMs so far
} Chip;

struct Sm {
  Chip *chip;
  uint32_t number, cluster;
  Cycle next_cycle; // it has nothing to do before

  // For one round
  char *memory; // holds most of the arrays
  size_t memory_bytes;
  Warp *warps;
  Stamp *registers;
  uint8_t *kinds; // for each slot, the class of its next instruction
  Cycle *queues;
  WarpNotes *notes;
  Rank *ranks; // for each slot
  Block *blocks;
  Scheduler *schedulers;
  Fine *ports;
  Stamp *code;                 // when each line of code has arrived; 0 if not asked for
  Tenant *tenants;             // for each application
  uint64_t taken[LIMIT_COUNT]; // by its blocks
  WarpSet occupied;
  Cycle turn_cycle;         // when first_scheduler last changed
  uint32_t first_scheduler; // has the first choice of pooled ports
  WarpSet asleep, retrying, awaiting, at_barrier;
  uint64_t recent_issues; // in its last window

  // For the whole run
  L1 l1;
  Fine barrier_free, data_free, tag_free; // the last two are L1's stages
  Fine out_free, return_free;             // the links to and from L2
  Flow reads, writes;
  Outbox outbox;
  VECTOR(Miss) misses;      // in the order of issue
  VECTOR(uint32_t) awaited; // the numbers of the requests whose answers they lack, in the same order
  Cycle next_return;        // the first known arrival after this window
  Cycle active_from, active_cycles;
};

// The first cycle from `cycle` on in which the schedulers act.
static inline Cycle next_tick(const Chip *chip, Cycle cycle) { return (cycle + chip->tick_mask) & ~chip->tick_mask; }

// The lowest slot from `slot` on that is in the set, or NO_WARP.
static inline uint32_t set_next(const WarpSet *set, uint32_t slot) {
  for (; slot < WARP_LIMIT; slot = (slot | 63) + 1)
    if (set->words[slot / 64] >> slot % 64) return slot + lowest_bit(set->words[slot / 64] >> slot % 64);
  return NO_WARP;
}

static inline Launch *launch_of(const Sm *sm, const Warp *warp) { return sm->blocks[warp->block_slot].launch; }

// blocks.c
void sm_prefetch(const Sm *sm);
void sm_begin_round(Sm *sm, Chip *chip);
void sm_place_block(Sm *sm, Launch *launch, uint32_t number, Cycle start); // which must fit
void sm_remove_block(Sm *sm, uint32_t block_slot);
void sm_reach_barrier(Sm *sm, uint32_t slot, Cycle now);
void sm_end_stream(Sm *sm, uint32_t slot, Cycle now);
void sm_finish_warp(Sm *sm, uint32_t slot);

// issue.c
void sm_run_window(Sm *sm);
void sm_enter_stream(Sm *sm, uint32_t slot, const Step *steps);
void sm_schedule(Sm *sm, uint32_t slot); // by its operands, and not before its `wake`

// ldst.c
void ldst_issue(Sm *sm, Scheduler *scheduler, uint32_t slot, const Op *op, Cycle now);
void ldst_prefetch(const Sm *sm, const Warp *warp); // for its next instruction, which is global or local
void ldst_return(Sm *sm, Cycle now);                // of the misses whose data arrive in this cycle

// misses.c
void misses_set_cache(Sm *sm, uint32_t size_kib); // while the SM holds no block
// Takes an instruction's lines through L1, from `start` on. Fills in what `miss` has to wait for.
void misses_access(Sm *sm, Miss *miss, const Instruction *instruction, const uint32_t *access, Cycle now, Fine start);
void misses_expect_newest(Sm *sm);
void misses_take_answers(Sm *sm); // at the start of a window
