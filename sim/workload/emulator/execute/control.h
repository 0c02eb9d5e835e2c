// Branches, calls and barriers. state/groups.h has the rules by which lanes part and meet.
#pragma once
#include "sim/workload/emulator/execute/rows.h"
#include "sim/workload/emulator/record/log.h"
#include "sim/workload/emulator/state/barriers.h"
#include "sim/workload/emulator/state/fault.h"
#include "sim/workload/emulator/state/groups.h"
#include <inttypes.h>

// These need a predicate operand to be true as well as their guard.
static inline uint32_t taking_lanes(const Warp *warp, const Op *op, uint32_t mask) {
  return mask & predicate(warp, op, 0);
}

static void branch(Warp *warp, Op *op, uint32_t mask) {
  uint32_t lanes = taking_lanes(warp, op, mask);
  if (lanes == warp->active)
    warp->next = op->numbers[0];
  else
    groups_branch(warp, lanes, op->numbers[0]);
}

// All active lanes go, if all want to, or with .ANY if any does.
static void branch_together(Warp *warp, Op *op, uint32_t mask) {
  uint32_t lanes = taking_lanes(warp, op, mask);
  if (has(op, HAS_ANY) ? lanes != 0 : lanes == warp->active) warp->next = op->numbers[0];
}

// Whether all live lanes that the operand names are here, with true predicates. Without an operand it is all lanes.
static bool are_together(const Warp *warp, const Op *op, uint32_t mask) {
  uint32_t named = op->source_count ? source(warp, op, 0)[lowest_bit(warp->active)] ^ op->sources[0].flip : ALL_LANES;
  return !((named | warp->active) & warp->live & ~taking_lanes(warp, op, mask));
}

static void branch_if_diverged(Warp *warp, Op *op, uint32_t mask) {
  if (!are_together(warp, op, mask)) warp->next = op->numbers[0];
}

static void branch_if_converged(Warp *warp, Op *op, uint32_t mask) {
  if (are_together(warp, op, mask)) warp->next = op->numbers[0];
}

// Each lane goes to its register plus `base`. The lanes of one target at a time leave the active group.
static void jump_by_lane(Warp *warp, const Op *op, uint32_t base, uint32_t mask) {
  const uint32_t *pcs = source(warp, op, 0);
  for (uint32_t left = taking_lanes(warp, op, mask), same; left; left &= ~same) {
    uint32_t first = lowest_bit(left), pc = pcs[first] + base;
    same = lanes_like(pcs, first) & left;
    if (pc % INSTRUCTION_BYTES || pc / INSTRUCTION_BYTES >= warp->run->function->listed.count)
      fault(warp, first, "a jump goes to 0x%x, which is no instruction of the kernel", pc);
    groups_send(warp, same, pc / INSTRUCTION_BYTES);
  }
}

static void jump_to_register(Warp *warp, Op *op, uint32_t mask) { jump_by_lane(warp, op, op->numbers[0], mask); }

static void jump_by_register(Warp *warp, Op *op, uint32_t mask) {
  jump_by_lane(warp, op, warp->next * INSTRUCTION_BYTES + op->numbers[0], mask);
}

// The arguments start in R4, and the result goes to R4:R5.
static void call_host(Warp *warp, Op *op, uint32_t mask) {
  Device *device = warp->run->device;
  uint32_t *registers = warp_row(warp, ROW_GENERAL + 4);
  EACH_LANE_OF(l, taking_lanes(warp, op, mask)) {
    uint64_t target = pair_at(source(warp, op, 0), l), result = 0;
    Caller caller = {.warp = warp, .lane = l};
    if (target - HOST_CALL_BASE >= HOST_CALL_COUNT || !device->call)
      fault(warp, l, "a thread calls a function at 0x%" PRIx64 ", which the emulator does not have", target);
    for (size_t i = 0; i < LENGTH(caller.arguments); i++)
      caller.arguments[i] = pair_at(registers + 2 * i * WARP_LANES, l);
    for (size_t axis = 0; axis < 3; axis++) {
      caller.block[axis] = warp->block->index[axis];
      caller.thread[axis] = warp->threads[axis][l];
    }
    if (!device->call(device->context, (HostCall)(target - HOST_CALL_BASE), &caller, &result, warp->run->error))
      fault_as_said(warp, l);
    registers[l] = (uint32_t)result;
    registers[WARP_LANES + l] = (uint32_t)(result >> 32);
  }
}

// The code lies at address 0.
static void read_pc(Warp *warp, Op *op, uint32_t mask) {
  put_equal(warp, op, 0, (op->numbers[0] ? op->numbers[0] : warp->next - 1) * INSTRUCTION_BYTES, mask);
  put_equal(warp, op, 1, 0, mask);
}

static void exit_lanes(Warp *warp, Op *op, uint32_t mask) { groups_exit(warp, taking_lanes(warp, op, mask)); }

static void trap(Warp *warp, Op *op, uint32_t mask) {
  (void)op;
  fault(warp, lowest_bit(mask), "a thread has reached a trap");
}

static void start_convergence(Warp *warp, Op *op, uint32_t mask) {
  Row awaited;
  EACH_LANE(l) awaited[l] = mask;
  put_row(warp_row(warp, ROW_CONVERGENCE + op->numbers[0]), awaited, mask);
}

static void converge(Warp *warp, Op *op, uint32_t mask) {
  uint32_t awaited = warp_row(warp, ROW_CONVERGENCE + op->numbers[0])[lowest_bit(mask)];
  if (awaited & warp->live & ~mask) groups_wait(warp, mask, AWAITS_CONVERGENCE, op->numbers[0]);
}

static void leave_convergence(Warp *warp, Op *op, uint32_t mask) {
  groups_leave_barrier(warp, taking_lanes(warp, op, mask), op->numbers[0]);
}

static void await_lanes(Warp *warp, const Op *op, const uint32_t *named, uint32_t flip, uint32_t mask) {
  uint32_t differences = 0;
  if (has(op, HAS_COLLECTIVE)) EACH_LANE_OF(l, mask) warp->collective_ends[l] = op->numbers[0];
  EACH_LANE(l) {
    warp->awaited_lanes[l] = blend(ones_if(has_lane(mask, l)), named[l] ^ flip, warp->awaited_lanes[l]);
    differences |= ones_if(has_lane(mask, l)) & (((named[l] ^ flip) & warp->live) ^ mask);
  }
  if (differences) groups_wait(warp, mask, AWAITS_LANES, 0);
}

static void sync_all_lanes(Warp *warp, Op *op, uint32_t mask) {
  await_lanes(warp, op, warp_row(warp, ROW_ZERO), ALL_LANES, mask);
}

static void sync_lanes(Warp *warp, Op *op, uint32_t mask) {
  await_lanes(warp, op, source(warp, op, 0), op->sources[0].flip, mask);
}

static void end_collective(Warp *warp, Op *op, uint32_t mask) {
  (void)op;
  for (uint32_t left = mask, same; left; left &= ~same) {
    same = lanes_like(warp->collective_ends, lowest_bit(left)) & left;
    groups_send(warp, same, warp->collective_ends[lowest_bit(left)]);
  }
}

// One register may hold the barrier's number in its low half and the count of threads in its high half.
static uint32_t read_barrier(Warp *warp, const Op *op, uint32_t mask, uint32_t *expected) {
  uint32_t lane = lowest_bit(mask), number = source(warp, op, 0)[lane], count = source(warp, op, 1)[lane];
  bool has_number = op->sources[0].file == FILE_WARP,
       has_count = op->source_count == 2 && op->sources[1].file == FILE_WARP;
  uint32_t warps = (uint32_t)divide_up((has_number && has_count ? count >> 16 : count) & 0xffff, WARP_LANES);
  *expected = warps < warp->run->warps_per_block ? warps : 0;
  if (has_number || has_count) {
    TracedOperands operands = {.mask = warp->lanes_at_barrier ? 0 : mask, .has_values = true};
    operands.first_values[lane] = number;
    operands.last_values[lane] = count;
    log_operands(warp, &operands);
  } else if (warp->lanes_at_barrier) {
    log_no_lanes(warp); // the model takes each issue with lanes for the arrival of a whole warp
  }
  return number % BARRIER_COUNT;
}

static void sync_block(Warp *warp, Op *op, uint32_t mask) {
  uint32_t number = read_barrier(warp, op, mask, &warp->barrier_warps);
  Barrier *barrier = &warp->block->barriers[number];
  if (warp->lanes_at_barrier && number != warp->barrier)
    fault(warp, lowest_bit(mask), "the lanes of one warp wait at barriers %u and %u", warp->barrier, number);
  if (op->own_form == FORM_reduce_block) {
    barrier->reduction = op;
    barrier->true_count += count_bits(mask & predicate(warp, op, 0));
    barrier->false_count += count_bits(mask & ~predicate(warp, op, 0));
  }
  warp->barrier = (uint8_t)number;
  warp->lanes_at_barrier |= mask;
  groups_wait(warp, mask, AWAITS_BLOCK, 0);
}

static void reduce_block(Warp *warp, Op *op, uint32_t mask) { sync_block(warp, op, mask); }

static void arrive_at_barrier(Warp *warp, Op *op, uint32_t mask) {
  uint32_t expected, number = read_barrier(warp, op, mask, &expected);
  barriers_pass(warp->block, number, expected);
  warp_end_turn(warp);
}

static void read_barrier_result(Warp *warp, Op *op, uint32_t mask) {
  put_equal(warp, op, 0, warp->barrier_result, mask);
  put_predicate(warp, op, 0, ones_if(warp->barrier_result), mask);
}

static void yield(Warp *warp, Op *op, uint32_t mask) {
  (void)op, (void)mask;
  groups_yield(warp);
}

// A tick of the clock is a nanosecond, and a GPU sleeps for a millisecond at most.
static void sleep_a_while(Warp *warp, Op *op, uint32_t mask) {
  warp->run->device->clock += min32(source(warp, op, 0)[lowest_bit(mask)], 1000000);
  warp_end_turn(warp);
}

static void do_nothing(Warp *warp, Op *op, uint32_t mask) { (void)warp, (void)op, (void)mask; }
static void await_counter(Warp *warp, Op *op, uint32_t mask) { do_nothing(warp, op, mask); }
