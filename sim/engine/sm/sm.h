// One SM, put together from its parts. It reads its SmSetup, which all SMs share, and writes only to itself and to its
// Worker. The rest of the GPU reaches it in three ways: by answers in its link's rings, by new blocks, and by
// messages from the SMs with which it shares a block cluster.
#pragma once
#include "sim/engine/sm/block.h"
#include "sim/engine/sm/code_cache.h"
#include "sim/engine/sm/pending.h"
#include "sim/engine/sm/policy.h"
#include "sim/metrics/events.h"

// The room that each SM has in a round. A round is one launch that runs alone, or all launches of the
// applications and streams that run together.
typedef struct {
  uint32_t applications;
  uint32_t queues; // of all applications; each runs one launch at a time
  uint32_t block_slots;
  uint32_t warp_slots;
  uint32_t barriers;       // per block
  uint32_t register_count; // per warp
  uint32_t local_lines;    // of local memory, per warp
  uint32_t code_lines;     // of all queues
  PortSet ports;           // those that any instruction uses
  Line first_local_line;
  bool has_async;          // any instruction needs sim/engine/async
  bool has_block_clusters; // so that SMs send each other events
} SmLayout;

// What all SMs have in common. It does not change during a round.
typedef struct {
  SmConfig config;
  SmLayout layout;
  SchedulingPolicy policy;
  const Observer *observer; // or NULL
  Cycle origin;             // the observer's cycle 0
} SmSetup;

// An event on its way from one SM to another.
typedef struct {
  uint32_t sm;
  Cycle cycle;
  uint64_t order; // see pending_add_ranked
  AsyncEvent event;
} Message;

// What the SMs that one thread of the host runs write to, besides themselves.
typedef struct {
  Arena *arena;
  Counters counters;          // its stalls count cycles, not ticks
  OpCount **op_counts;        // for each queue, those of its launch
  uint64_t coissued;          // instructions after the first of an issue group
  Fine data_path_busy;        // of L1 and shared memory
  Fine tags_busy;             // of L1
  uint64_t link_flits;        // from the SMs to L2
  CompletionQueue block_ends; // an item is an SM's number times WARP_LIMIT, plus a block slot
  VECTOR(Message) messages;
  uint32_t generated_access[ACCESS_WORD_LIMIT];
} Worker;

// The stages of the load/store unit that all schedulers share.
typedef struct {
  Fine tags_free;      // of L1
  Fine data_path_free; // the banks, through which shared memory, L1 and shuffles all go
} LdstStages;

// Schedulers take turns at choosing first among the ports that they pool.
typedef struct {
  uint32_t first;        // in the cycles after `cycle`
  uint32_t first_before; // in `cycle` itself
  Cycle cycle;           // in which the turn last passed
} Arbiter;

// The time in which an SM has held a block.
typedef struct {
  Cycle from;   // the arrival of the first resident block, or NEVER
  Cycle cycles; // until then
  Cycle until;  // the end of the last time that is counted in those
} Activity;

// One application's share of an SM.
typedef struct {
  uint32_t warps; // that are resident
} AppState;

// One queue's share of an SM.
typedef struct {
  uint32_t launches_seen; // 1 + the number of the last launch of which the SM has had a block
  uint32_t blocks;        // that are resident
  Activity activity;      // for that launch
} QueueState;

// What the resident blocks take of an SM.
typedef struct {
  Block *blocks;               // by block slot
  AppState *applications;      // by number
  QueueState *queues;          // by number
  WarpSet occupied;            // warp slots
  uint64_t taken[LIMIT_COUNT]; // of each resource that limits occupancy
  Activity activity;           // for all launches
} Residency;

typedef struct {
  const SmSetup *setup;
  Worker *worker;
  uint32_t number;

  // Laid out afresh for each round
  Scheduler *schedulers;
  char *warps;       // by slot, each followed by its registers
  size_t warp_bytes; // from one to the next
  char *memory;      // the one piece that holds these arrays
  size_t memory_bytes;
  CodeCache code;
  Arbiter arbiter;
  Warp *woken; // a list of the warps that have become ready other than by issuing; see sm_take_woken
  Residency residency;
  WarpSet admitted;         // the slots that warp_limit lets issue in this tick
  struct AsyncUnits *async; // NULL unless layout.has_async

  // Kept from round to round
  LdstStages ldst;
  Fine barrier_free; // the SM counts one arrival at a time
  L1 l1;
  Link link;
  // Of reads in flight, by the last one's copies_past_l1 and count of sectors
  uint16_t read_limits[2][LINE_SECTORS + 1];
  PendingTable pending;
} Sm;

HOT const Machine *sm_machine(const Sm *sm) { return sm->setup->config.machine; }
HOT const IssueConfig *sm_issue_config(const Sm *sm) { return &sm->setup->config.issue; }
HOT const LdstConfig *sm_ldst_config(const Sm *sm) { return &sm->setup->config.ldst; }
HOT Warp *sm_warp(const Sm *sm, uint32_t slot) { return (Warp *)(sm->warps + slot * sm->warp_bytes); }
HOT Block *sm_block_of(const Sm *sm, const Warp *warp) { return &sm->residency.blocks[warp->block_slot]; }
HOT bool sm_is_fully_connected(const Sm *sm) { return sm->setup->config.sub_cores < sm_issue_config(sm)->schedulers; }

// The scheduler that chooses first in this cycle. The others follow in the order of their numbers, going round.
HOT uint32_t sm_first_scheduler(const Sm *sm, Cycle now) {
  return sm->arbiter.cycle == now ? sm->arbiter.first_before : sm->arbiter.first;
}

// Call it after changing a scheduler's WarpOrder. In a fully connected SM, all schedulers go by the same.
static inline void sm_share_order(Sm *sm, const Scheduler *changed) {
  if (!sm_is_fully_connected(sm)) return;
  for (uint32_t number = 0; number < sm_issue_config(sm)->schedulers; number++)
    sm->schedulers[number].order = changed->order;
}

// Call it after signalling a counter that the warp may be waiting for.
HOT void sm_wake_warp(Sm *sm, Warp *warp) {
  if (!wait_is_pending(warp->ready) || !warp->op) return;
  warp->ready = max64(warp->earliest, warp_operands_ready(warp, warp->op));
  if (wait_is_pending(warp->ready) || warp->is_woken) return;
  warp->is_woken = true;
  warp->next_woken = sm->woken;
  sm->woken = warp;
}

// Ends a warp_hold. The warp can issue from `from` on, which is after the present cycle.
static inline void sm_release_warp(Sm *sm, Warp *warp, Wait from) {
  wait_signal(&warp->earliest, from);
  sm_wake_warp(sm, warp);
}

// For a loop that does not look at every warp in every cycle. Returns each woken warp once, and then NULL.
HOT Warp *sm_take_woken(Sm *sm) {
  Warp *warp = sm->woken;
  if (!warp) return NULL;
  sm->woken = warp->next_woken;
  warp->is_woken = false;
  return warp;
}

// layout.c: gives the SM empty slots, as sm->setup->layout says.
void sm_begin_round(Sm *sm, Bulk *round_memory, Cycle start);
// layout.c: divides the array of L1 and shared memory. The SM must hold no block.
void sm_set_cache(Sm *sm, Bulk *run_memory, uint32_t size_kib);
