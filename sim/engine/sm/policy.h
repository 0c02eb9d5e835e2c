// The scheduling policies. A policy is an order of a scheduler's warps, given as a priority for each slot. Of the warps
// that can issue, the one with the least priority does; among equals, the one in the lowest slot.
// To add a policy, write its function here and its row in sim/machine/policies.def.
#pragma once
#include "sim/engine/sm/scheduler.h"

typedef uint32_t Priority;
enum { PRIORITY_REFUSED = 0xffffff }; // the greatest; the warp stays where it is, even if no other can issue

// It is asked only about a warp that can issue, and changes nothing.
typedef Priority PriorityFunction(const Scheduler *scheduler, const Machine *machine, size_t slot);
// It is called after each issue, with the last instruction that issued.
typedef void IssuedFunction(Scheduler *scheduler, uint32_t slot, const Op *op, Cycle now);

typedef struct SchedulingPolicy {
  PriorityFunction *priority;
  IssuedFunction *issued; // or NULL
} SchedulingPolicy;

// The slots after the one that issued last, going round.
static inline Priority priority_round_robin(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  (void)machine;
  return ((uint32_t)slot - scheduler->order.last - 1) % WARP_LIMIT;
}

// The warp that issued last, and then the others from the oldest to the youngest.
static inline Priority priority_greedy_then_oldest(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  (void)machine;
  return only_if((uint32_t)slot != scheduler->order.last, 1 + scheduler->order.block_rank[slot]);
}

// The warp that issued last, and then the others from the youngest to the oldest.
static inline Priority priority_greedy_then_youngest(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  (void)machine;
  uint32_t arrival = scheduler->order.block_rank[slot] * WARP_LIMIT + (uint32_t)slot;
  return only_if((uint32_t)slot != scheduler->order.last, WARP_LIMIT * WARP_LIMIT - arrival);
}

// The oldest block, and within a block the warp that issued longest ago.
static inline Priority priority_oldest_block(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  (void)machine;
  return scheduler->order.block_rank[slot] << 16 | scheduler->order.recency[slot];
}

// Round robin within the active set. The oldest other warp may issue, and so join the set, only while that has room.
static inline Priority priority_active_set(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  const WarpOrder *order = &scheduler->order;
  if (order->active[slot]) return priority_round_robin(scheduler, machine, slot);
  int64_t room = machine->active_warps * machine_sub_core_schedulers(machine);
  return order->active_count < room ? WARP_LIMIT + order->block_rank[slot] : PRIORITY_REFUSED;
}

static inline void set_active(WarpOrder *order, uint32_t slot, bool is_active) {
  order->active_count += is_active - order->active[slot];
  order->active[slot] = is_active;
}

// A warp leaves the active set when it ends, waits at any kind of barrier, or needs a load that is not back.
static inline void update_active_set(Scheduler *scheduler, uint32_t slot, const Op *op, Cycle now) {
  const Warp *warp = scheduler->warps[slot];
  bool stays = warp->op && !wait_is_pending(warp->ready) && !op->waits_at_barrier && !warp_awaits_memory(warp, now);
  set_active(&scheduler->order, slot, stays);
}

static inline SchedulingPolicy policy_named(Policy policy) {
  static const SchedulingPolicy policies[] = {
#define POLICY(name, priority, issued) {priority, issued},
#include "sim/machine/policies.def"
#undef POLICY
  };
  return policies[policy];
}

// A warp's place in the policy's order as one number: its priority above its slot. The least issues.
typedef uint32_t Candidate;
#define NO_CANDIDATE UINT32_MAX

// The priority must not pass PRIORITY_REFUSED, which the reference loop asserts.
HOT Candidate candidate_of(Priority priority, uint32_t slot) { return priority * WARP_LIMIT + slot; }

// The slot that issues, given the least candidate, or NO_SLOT.
HOT uint32_t candidate_slot(Candidate least) {
  return least < candidate_of(PRIORITY_REFUSED, 0) ? least % WARP_LIMIT : NO_SLOT;
}
