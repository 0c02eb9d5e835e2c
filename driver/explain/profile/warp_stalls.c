// A warp may wait for several things at once. The reasons take their turns in the order in which the hardware checks
// them, and each gets the cycles up to its own end that no earlier reason has taken.
#include "driver/explain/profile/warp_stalls.h"

#include "sim/base/bits.h"
#include "sim/kernel/access.h"

const WarpStallKind warp_stall_kinds[WARP_STALL_COUNT] = {
#define WARP_STALL(name, meaning, colour) {#name, meaning, colour},
#include "driver/explain/profile/warp_stalls.def"
#undef WARP_STALL
};

// Cycles from an instruction's issue. They were fitted to the first set of tests/validation/h100.
enum {
  BRANCH_WAIT = 5,      // the compiler's wait after a branch
  BRANCH_RESOLVED = 8,  // the rest of a branch's latency is a wait for the code at its target
  TRANSFER_WAIT = 2,    // the compiler's wait after an instruction for the load/store unit
  TRANSFER_INTERVAL = 4 // its wait between two of those
};
static const double WORK_KEPT = 0.98; // at each access, of the work of the earlier ones

// The cycles between two issues that have no reason yet.
typedef struct {
  uint64_t from;
  uint64_t until;
  uint64_t *cycles;
} Gap;

// Takes the cycles before `until` out of the gap, and returns their number.
static uint64_t take(Gap *gap, uint64_t until) {
  uint64_t from = gap->from;
  gap->from = max64(from, min64(until, gap->until));
  return gap->from - from;
}

static void charge(Gap *gap, WarpStall reason, uint64_t until) { gap->cycles[reason] += take(gap, until); }

static WarpStall reason_of(Stall cause, const Instruction *last) {
  if (last && (last->kind == CLASS_FENCE || last->kind == CLASS_BLOCK_FENCE) &&
      (cause == STALL_memory || cause == STALL_shared))
    return WARP_STALL_membar;
  switch (cause) {
  case STALL_branch: return WARP_STALL_branch_resolving;
  case STALL_shared: return WARP_STALL_short_scoreboard;
  case STALL_memory: return WARP_STALL_long_scoreboard;
  case STALL_barrier: return WARP_STALL_barrier;
  case STALL_fetch: return WARP_STALL_no_instruction;
  case STALL_memory_queue: return WARP_STALL_mio_throttle;
  case STALL_warp_limit: return WARP_STALL_sleeping;
  default: return WARP_STALL_wait;
  }
}

static bool has_access_queued(const WarpHistory *warp, const IssueEvent *event) {
  return warp->has_access_queued && event->producer_cycles[PRODUCER_MEMORY] <= warp->last_cycle;
}

// The model has one short queue for all accesses, where the hardware has a deep one for global and local memory. There,
// a warp's first access gets in at once, and the warp waits afterwards: for its load, or at its exit for its store.
static WarpStall throttle_of(const SmHistory *sm, const IssueEvent *event) {
  Class kind = event->instruction->kind;
  if (kind == CLASS_WGMMA) return WARP_STALL_gmma;
  if (event->port_stall == STALL_unit) return WARP_STALL_math_pipe_throttle;
  if (event->port_stall != STALL_memory_queue) return WARP_STALL_dispatch_stall;
  if (!class_has_lines(kind) || sm->shared_work > sm->global_work) return WARP_STALL_mio_throttle;
  if (has_access_queued(&sm->warps[event->slot], event)) return WARP_STALL_lg_throttle;
  return event->instruction->result.count ? WARP_STALL_long_scoreboard : WARP_STALL_drain;
}

// The compiler holds a warp back for its arithmetic operands and for its own last use of a unit, as if no other warp
// delayed it. So the longest such wait that an instruction has shown stands for the one in its code.
static uint64_t fixed_wait_of(const WarpHistory *warp, const IssueEvent *event, uint64_t *longest) {
  Class last = warp->last->kind;
  Class kind = event->instruction->kind;
  *longest = max64(*longest, max64(event->producer_cycles[PRODUCER_PIPE], warp->last_cycle) - warp->last_cycle);
  if (last == CLASS_BRANCH) return max64(*longest, BRANCH_WAIT);
  if (class_role(last) == ROLE_TRANSFER)
    return max64(*longest, class_role(kind) == ROLE_TRANSFER ? TRANSFER_INTERVAL : TRANSFER_WAIT);
  return max64(*longest, last == kind ? warp->pipe_cycles : 0);
}

// An SM that is new to a launch first fetches its code, and then its constants.
static void charge_start(Gap *gap, const IssueEvent *event) {
  if (event->held_by != STALL_launch) return;
  charge(gap, WARP_STALL_no_instruction, (event->resident_cycle + event->released_cycle) / 2);
  charge(gap, WARP_STALL_imc_miss, event->released_cycle);
}

static void charge_waits(Gap *gap, const WarpHistory *warp, const IssueEvent *event) {
  if (event->held_by == STALL_branch) {
    charge(gap, WARP_STALL_branch_resolving, min64(warp->last_cycle + BRANCH_RESOLVED, event->released_cycle));
    charge(gap, WARP_STALL_no_instruction, event->released_cycle);
  }
  charge(gap, reason_of(event->held_by, warp->last), event->released_cycle);
  charge(gap, WARP_STALL_long_scoreboard, event->producer_cycles[PRODUCER_MEMORY]);
  charge(gap, WARP_STALL_short_scoreboard, event->producer_cycles[PRODUCER_ON_CHIP]);
  charge(gap, WARP_STALL_barrier, event->producer_cycles[PRODUCER_WGMMA]);
  charge(gap, reason_of(event->waited_for, warp->last), event->operands_cycle);
}

// What the hardware's warp would wait only after the access is kept for the instruction at which it would.
static void charge_throttle(Gap *gap, WarpHistory *warp, WarpStall reason, const IssueEvent *event) {
  uint64_t cycles = take(gap, event->cycle - warp->passed_over);
  if (reason == WARP_STALL_drain) {
    warp->owed_for_stores += cycles;
  } else if (reason == WARP_STALL_long_scoreboard) {
    if (!warp->owed_for_loads) warp->owed_since = event->cycle;
    warp->owed_for_loads += cycles;
  } else {
    gap->cycles[reason] += cycles;
  }
}

static void remember(SmHistory *sm, const IssueEvent *event) {
  WarpHistory *warp = &sm->warps[event->slot];
  bool has_lines = class_has_lines(event->instruction->kind);
  warp->has_access_queued = has_lines || has_access_queued(warp, event);
  warp->last = event->instruction;
  warp->last_cycle = event->cycle;
  warp->pipe_cycles = event->pipe_cycles;
  warp->passed_over = 0;
  warp->counted_until = 0;
  if (event->access) {
    sm->shared_work = WORK_KEPT * sm->shared_work + (has_lines ? 0 : access_wavefronts(*event->access));
    sm->global_work = WORK_KEPT * sm->global_work + access_lines(*event->access);
  }
  for (uint32_t word = 0; word < EVENT_SLOT_WORDS; word++)
    for (uint64_t rivals = event->rivals[word]; rivals; rivals &= rivals - 1) {
      // In a fully connected SM, several schedulers can pass a warp over in one cycle.
      WarpHistory *rival = &sm->warps[64 * word + lowest_bit(rivals)];
      rival->passed_over += rival->counted_until <= event->cycle;
      rival->counted_until = event->cycle + 1;
    }
}

void warp_stalls_charge(SmHistory *sm, const IssueEvent *event, uint64_t *fixed_wait,
                        uint64_t cycles[WARP_STALL_COUNT]) {
  WarpHistory *warp = &sm->warps[event->slot];
  Gap gap = {warp->last ? warp->last_cycle + 1 : event->resident_cycle, event->cycle, cycles};
  if (warp->last)
    charge(&gap, WARP_STALL_wait, warp->last_cycle + fixed_wait_of(warp, event, fixed_wait));
  else
    charge_start(&gap, event);
  charge_waits(&gap, warp, event);
  if (event->producer_cycles[PRODUCER_MEMORY] > warp->owed_since) {
    cycles[WARP_STALL_long_scoreboard] += warp->owed_for_loads;
    warp->owed_for_loads = 0;
  }
  charge_throttle(&gap, warp, throttle_of(sm, event), event);
  charge(&gap, WARP_STALL_not_selected, event->cycle);
  remember(sm, event);
}

void warp_stalls_charge_end(WarpHistory *history, const WarpEvent *event, uint64_t cycles[WARP_STALL_COUNT]) {
  Gap gap = {history->last_cycle + 1, event->end_cycle, cycles};
  charge(&gap, WARP_STALL_drain, event->end_cycle);
  cycles[WARP_STALL_long_scoreboard] += history->owed_for_loads;
  cycles[WARP_STALL_drain] += history->owed_for_stores;
  *history = (WarpHistory){0};
}
