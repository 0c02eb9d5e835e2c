#include "sim/workload/emulator/state/groups.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/state/barriers.h"
#include "sim/workload/emulator/state/fault.h"
#include <string.h>

// Loops that are not spinning yield too, so it takes some futile yields in a row to count as spinning. A loop that
// writes while it spins is found by the mere number of its yields.
enum { FUTILE_TO_SWITCH = 2, FUTILE_TO_RELEASE = 4, YIELDS_TO_RELEASE = 256 };

static void push(Warp *warp, uint32_t next, uint32_t lanes) {
  if (lanes) warp->runnable[warp->runnable_count++] = (Group){.next = next, .lanes = lanes};
}

static void pop(Warp *warp) {
  const Group *group = &warp->runnable[--warp->runnable_count];
  warp->next = group->next;
  warp->active = group->lanes;
}

static void set_aside(Warp *warp) {
  push(warp, warp->next, warp->active);
  warp->active = 0;
}

void groups_branch(Warp *warp, uint32_t lanes, uint32_t target) {
  uint32_t others = warp->active & ~lanes;
  if (!others) {
    warp->next = target;
  } else if (lanes && count_bits(lanes) < count_bits(others)) {
    push(warp, warp->next, others);
    warp->next = target;
    warp->active = lanes;
  } else {
    push(warp, target, lanes);
    warp->active = others;
  }
}

void groups_send(Warp *warp, uint32_t lanes, uint32_t target) {
  if (lanes == warp->active) {
    warp->next = target;
    return;
  }
  push(warp, target, lanes);
  warp->active &= ~lanes;
}

static uint32_t waiting_lanes(const Warp *warp, Awaits awaits, uint32_t barrier) {
  uint32_t lanes = 0;
  for (uint32_t i = 0; i < warp->waiting_count; i++)
    if (warp->waiting[i].awaits == awaits && warp->waiting[i].barrier == barrier) lanes |= warp->waiting[i].lanes;
  return lanes;
}

// Waiting lanes become runnable, as one group for each place in the code.
static void release(Warp *warp, uint32_t lanes) {
  uint32_t first = warp->runnable_count, kept = 0;
  for (uint32_t i = 0; i < warp->waiting_count; i++) {
    Group group = warp->waiting[i];
    uint32_t same = first;
    while (same < warp->runnable_count && warp->runnable[same].next != group.next) same++;
    if (same < warp->runnable_count)
      warp->runnable[same].lanes |= group.lanes & lanes;
    else
      push(warp, group.next, group.lanes & lanes);
    group.lanes &= ~lanes;
    if (group.lanes) warp->waiting[kept++] = group;
  }
  warp->waiting_count = kept;
}

static uint32_t converged_lanes(const Warp *warp, const Group *group) {
  uint32_t awaited = warp_row(warp, ROW_CONVERGENCE + group->barrier)[lowest_bit(group->lanes)] & warp->live;
  return awaited & ~waiting_lanes(warp, AWAITS_CONVERGENCE, group->barrier) ? 0 : awaited | group->lanes;
}

// Whether the code after two WARPSYNC.COLLECTIVE is the same, up to ENDCOLLECTIVE.
static bool are_copies(const Function *function, uint32_t first, uint32_t second) {
  if (!has(&function->ops[first - 1], HAS_COLLECTIVE) || !has(&function->ops[second - 1], HAS_COLLECTIVE)) return false;
  for (; max32(first, second) < function->listed.count; first++, second++) {
    if (strcmp(function->listed.items[first].text, function->listed.items[second].text) != 0) return false;
    if (function->ops[first].own_form == FORM_end_collective) return true;
  }
  return false;
}

static bool exchanges_values(const Op *op) {
  Form form = op->own_form;
  return form == FORM_shuffle || form == FORM_vote || form == FORM_match || form == FORM_reduce_lanes;
}

// Lanes that wait for each other in copies of one collective all run the copy of `leader`, and part again at its end.
static void gather_in_one_copy(Warp *warp, const Group *leader, uint32_t lanes) {
  const Function *function = warp->run->function;
  for (Group *other = warp->waiting; other < warp->waiting + warp->waiting_count; other++) {
    if (!(other->lanes & lanes) || other->next == leader->next) continue;
    if (!(other->lanes & ~lanes) && are_copies(function, leader->next, other->next))
      other->next = leader->next;
    else if (has(&function->ops[leader->next - 1], HAS_COLLECTIVE) && exchanges_values(&function->ops[leader->next]))
      fault(warp, lowest_bit(lanes), "the emulator cannot exchange values between lanes that run different code");
  }
}

static uint32_t synchronised_lanes(Warp *warp, const Group *group) {
  uint32_t absent = warp->live & ~waiting_lanes(warp, AWAITS_LANES, 0), ready = 0;
  bool goes_apart = has(&warp->run->function->ops[group->next - 1], HAS_APART);
  for (uint32_t left = group->lanes; left && !(ready && goes_apart); left &= left - 1) {
    uint32_t awaited = warp->awaited_lanes[lowest_bit(left)];
    if (!(awaited & absent)) ready |= (awaited & warp->live) | (left & -left);
  }
  if (ready) gather_in_one_copy(warp, group, ready);
  return ready;
}

static void release_ready_groups(Warp *warp) {
  for (uint32_t i = 0; i < warp->waiting_count;) {
    const Group *group = &warp->waiting[i];
    uint32_t lanes = group->awaits == AWAITS_CONVERGENCE ? converged_lanes(warp, group)
                     : group->awaits == AWAITS_LANES     ? synchronised_lanes(warp, group)
                                                         : 0;
    if (lanes) release(warp, lanes);
    i = lanes ? 0 : i + 1;
  }
}

static void forget_lanes(Warp *warp, uint32_t lanes, uint32_t barrier) {
  uint32_t *awaited = warp_row(warp, ROW_CONVERGENCE + barrier);
  for (uint32_t lane = 0; lane < WARP_LANES; lane++) awaited[lane] &= ~lanes;
}

// A BSYNC is only a hint: it does not hold lanes whose partners are blocked. The newest group that waits there goes on.
static void give_up_convergence(Warp *warp) {
  for (uint32_t i = warp->waiting_count; i--;) {
    Group group = warp->waiting[i];
    if (group.awaits != AWAITS_CONVERGENCE) continue;
    uint32_t partners = warp_row(warp, ROW_CONVERGENCE + group.barrier)[lowest_bit(group.lanes)] | group.lanes;
    uint32_t lanes = partners & waiting_lanes(warp, AWAITS_CONVERGENCE, group.barrier);
    forget_lanes(warp, lanes, group.barrier);
    release(warp, lanes);
    return;
  }
}

// Chooses the active group afresh.
static void go_on(Warp *warp) {
  set_aside(warp);
  release_ready_groups(warp);
  if (!warp->runnable_count) give_up_convergence(warp);
  if (warp->runnable_count) {
    pop(warp);
    return;
  }
  uint32_t stuck = waiting_lanes(warp, AWAITS_LANES, 0);
  if (stuck) {
    warp->op = &warp->run->function->ops[warp->waiting[0].next - 1];
    fault(warp, lowest_bit(warp->waiting[0].lanes),
          "the kernel never ends: lanes 0x%08x wait for lanes of their warp that wait elsewhere", stuck);
  }
  warp_end_turn(warp);
  if (warp->live)
    barriers_arrive(warp);
  else
    barriers_end_warp(warp);
}

void groups_wait(Warp *warp, uint32_t lanes, Awaits awaits, uint32_t barrier) {
  warp->waiting[warp->waiting_count++] = (Group){warp->next, lanes, (uint8_t)awaits, (uint8_t)barrier};
  warp->active &= ~lanes;
  warp->futile_yields = 0;
  go_on(warp);
}

void groups_exit(Warp *warp, uint32_t lanes) {
  warp->live &= ~lanes;
  warp->active &= ~lanes;
  warp->futile_yields = 0;
  go_on(warp);
}

void groups_leave_barrier(Warp *warp, uint32_t lanes, uint32_t barrier) {
  forget_lanes(warp, lanes, barrier);
  release_ready_groups(warp);
}

void groups_release_from_block(Warp *warp) {
  release(warp, warp->live);
  pop(warp);
}

void groups_yield(Warp *warp) {
  bool is_due = ++warp->yields % YIELDS_TO_RELEASE == 0;

  if (++warp->futile_yields < FUTILE_TO_SWITCH && !is_due) return;
  if (!warp->runnable_count && (is_due || warp->futile_yields >= FUTILE_TO_RELEASE)) give_up_convergence(warp);
  memmove(warp->runnable + 1, warp->runnable, warp->runnable_count++ * sizeof *warp->runnable);
  warp->runnable[0] = (Group){.next = warp->next, .lanes = warp->active};
  pop(warp);
  warp_end_turn(warp);
}
