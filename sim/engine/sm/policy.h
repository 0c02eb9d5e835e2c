// The scheduling policies. A policy is an order of a scheduler's warps, given as a priority for each slot. Of the warps
// that can issue, the one with the least priority does; among equals, the one in the lowest slot.
// Four policies keep their order as places, which policy_arrange brings up to date, and those are the fastest to
// simulate. To add a policy, write its function here and its row in sim/machine/policies.def.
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
HOT void arrange_round_robin(WarpOrder *order, size_t length) {
  uint8_t *places = order->places;
  uint8_t turn = places[order->last] + 1;
  FOR_ALL_SLOTS(slot, length) places[slot] -= turn;
}

// The warps in the order of the line, or with `flip` at UINT8_MAX in the reverse one.
HOT void arrange_in_line(WarpOrder *order, size_t length, uint8_t flip) {
  uint8_t *places = order->places;
  const uint8_t *line = order->line;
  FOR_ALL_SLOTS(slot, length) places[slot] = line[slot] ^ flip;
}

// The same, but the warp that issued last goes to the front.
HOT void arrange_greedily(WarpOrder *order, size_t length, uint8_t flip) {
  uint8_t *places = order->places;
  const uint8_t *line = order->line;
  uint8_t greedy = line[order->last] ^ flip;
  FOR_ALL_SLOTS(slot, length) {
    uint8_t place = line[slot] ^ flip;
    places[slot] = place == greedy ? 0 : (uint8_t)(place + (place <= greedy));
  }
}

// Call it when warps have joined the line, or one has issued. `oldest` goes by the line, `gto` and `gty` put the warp
// that issued last before it, and every other policy gets the places of round robin.
HOT void policy_arrange(WarpOrder *order, const IssueConfig *config) {
  size_t length = config->order_length;
  bool has_issued = order->last != NO_SLOT;
  if (config->policy == POLICY_oldest) {
    arrange_in_line(order, length, 0);
  } else if (config->policy == POLICY_gto || config->policy == POLICY_gty) {
    uint8_t flip = config->policy == POLICY_gty ? UINT8_MAX : 0;
    if (has_issued)
      arrange_greedily(order, length, flip);
    else
      arrange_in_line(order, length, flip);
  } else if (has_issued) {
    arrange_round_robin(order, length);
  }
}

// Under `oldest`, a warp that has issued goes behind the others of its block, so that they take turns.
HOT void policy_note_issue(WarpOrder *order, const IssueConfig *config, uint8_t slot) {
  if (config->policy == POLICY_oldest)
    order_move_back(order->line, config->order_length, order->line[slot], order->block_ends[slot]);
  order->last = slot;
  policy_arrange(order, config);
}

static inline Priority priority_by_place(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  (void)machine;
  return scheduler->order.places[slot];
}

// Round robin within the active set. The oldest other warp may issue, and so join the set, only while that has room.
static inline Priority priority_active_set(const Scheduler *scheduler, const Machine *machine, size_t slot) {
  const WarpOrder *order = &scheduler->order;
  if (order->active[slot]) return order->places[slot];
  int64_t room = machine->active_warps * machine_sub_core_schedulers(machine);
  return order->active_count < room ? WARP_LIMIT + (Priority)order->line[slot] : PRIORITY_REFUSED;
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

static inline bool policy_keeps_places(Policy policy) { return policy_named(policy).priority == priority_by_place; }

// A warp's place in the policy's order as one number: its priority above its slot. The least issues.
typedef uint32_t Candidate;
#define NO_CANDIDATE UINT32_MAX

// The priority must not pass PRIORITY_REFUSED, which the reference loop asserts.
HOT Candidate candidate_of(Priority priority, uint32_t slot) { return priority * WARP_LIMIT + slot; }

// The slot that issues, given the least candidate, or NO_SLOT.
HOT uint32_t candidate_slot(Candidate least) {
  return least < candidate_of(PRIORITY_REFUSED, 0) ? least % WARP_LIMIT : NO_SLOT;
}
