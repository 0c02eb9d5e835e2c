// A warp scheduler. The warp in slot w of the SM belongs to scheduler w mod `schedulers`, where it has the scheduler
// slot w / `schedulers`. In a fully connected SM it belongs to all of them, in the scheduler slot w, and they share one
// WarpOrder. In each tick a scheduler may issue from one warp that is ready and whose ports are free.
#pragma once
#include "sim/engine/sm/ldst_queue.h"
#include "sim/engine/sm/register_banks.h"
#include "sim/engine/sm/warp.h"
#include "sim/engine/sm/warp_order.h"
#include "sim/engine/sm/warp_set.h"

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
