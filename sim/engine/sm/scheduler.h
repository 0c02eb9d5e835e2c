// A warp scheduler. The warp in slot w of the SM belongs to scheduler w mod `schedulers`, where it has the scheduler
// slot w / `schedulers`. In a fully connected SM it belongs to all of them, in the scheduler slot w, and they share one
// WarpOrder. In each tick a scheduler may issue from one warp that is ready and whose ports are free.
#pragma once
#include "sim/engine/sm/ldst_queue.h"
#include "sim/engine/sm/register_banks.h"
#include "sim/engine/sm/warp.h"
#include "sim/engine/sm/warp_set.h"

enum { SLOT_CHUNK = 16 };        // the arrays of a WarpOrder have room for a multiple of this many slots
enum { RECENCY_LIMIT = 0xfffe }; // so that a recency fits 16 bits
#define NO_SLOT UINT32_MAX

// What the policies go by. The arrays have an entry for each scheduler slot.
typedef struct {
  uint32_t *block_rank;  // the order in which the resident blocks arrived: less is older, and all are below 256
  uint32_t *recency;     // the order of the warps' last issues: greater is later, and 0 is never
  uint32_t *active;      // 1 for a member of two_level's active set
  uint32_t active_count; // of such members
  uint32_t last;         // the slot that issued last, or NO_SLOT
  uint32_t last_recency; // the recency of that slot
} WarpOrder;

typedef struct {
  _Alignas(HOST_LINE_BYTES) Warp **warps; // by scheduler slot
  uint32_t slot_count;
  uint32_t number;
  Cycle idle_from; // its first tick that is neither used nor charged as a stall
  Fine issue_free; // against issue_limit
  Cycle wgmma_end; // until which its tensor core runs products
  WarpOrder order;
  RegisterBanks banks;
  LdstQueue queue;
  Fine *ports[PORT_COUNT]; // when each is next free; schedulers that pool a port point at the same time
} Scheduler;

// The first tick in which both of an instruction's ports are free.
HOT Cycle scheduler_ports_ready(const Scheduler *scheduler, const IssueConfig *config, const Op *op) {
  return port_ready_cycle(config, max64(*scheduler->ports[op->port], *scheduler->ports[op->lender]));
}

// The first tick in which a warp can issue unless something changes. It is NEVER or more while that is not known.
HOT Cycle scheduler_issue_cycle(const Scheduler *scheduler, const IssueConfig *config, const Warp *warp) {
  if (wait_is_pending(warp->ready)) return NEVER;
  Cycle ready = max64(next_tick(config, wait_cycle(warp->ready)), scheduler->idle_from);
  return max64(ready, scheduler_ports_ready(scheduler, config, warp->op));
}

// Numbers the recencies from 1 again, in the same order.
APART void scheduler_renumber_recency(Scheduler *scheduler) {
  WarpOrder *order = &scheduler->order;
  uint32_t renumbered[WARP_LIMIT] = {0};
  for (uint32_t slot = 0; slot < scheduler->slot_count; slot++)
    for (uint32_t other = 0; other < scheduler->slot_count; other++)
      renumbered[slot] += order->recency[other] && order->recency[other] <= order->recency[slot];
  memcpy(order->recency, renumbered, scheduler->slot_count * sizeof *renumbered);
  order->last_recency = scheduler->slot_count;
}

HOT void scheduler_note_issue(Scheduler *scheduler, uint32_t slot) {
  WarpOrder *order = &scheduler->order;
  if (RARELY(order->last_recency == RECENCY_LIMIT)) scheduler_renumber_recency(scheduler);
  order->last = slot;
  order->recency[slot] = ++order->last_recency;
}
