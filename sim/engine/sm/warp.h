// A warp: its place in its stream of instructions, and its scoreboard, which is a wait counter for each register.
// The invariant: `ready` is when the next instruction has its operands and its code. It is pending while a load or a
// barrier that it needs has no time yet, and for good once the warp has nothing left to issue.
#pragma once
#include "sim/engine/plan/plan.h"
#include "sim/kernel/access.h"

// How often one static instruction has issued.
typedef struct {
  uint64_t issued;
  uint64_t lanes; // the sum of the active ones
} OpCount;

// What few instructions need of a warp.
typedef struct {
  uint32_t number;                  // in its block
  uint32_t loop_depth;              // of the loops that it is in
  uint32_t trips[LOOP_DEPTH_LIMIT]; // the finished ones of each, outermost first
  uint64_t issued;                  // counted only for an observer
  uint64_t lanes;                   // counted only for an observer
} WarpDetails;

typedef struct Warp {
  const Op *op;          // the next to issue, or NULL if there is none
  const Step *step;      // the step of its stream that names op
  const Op *ops;         // of its kernel
  OpCount *op_counts;    // one for each of those
  Wait earliest;         // when op could issue if it had no operands
  Wait ready;            // when op can issue, given its ports
  Cycle done;            // when all that it has issued is finished, as far as is known
  uint8_t slot;          // on the SM
  uint8_t block_slot;    // of its block
  bool awaits_all_loads; // `earliest` expects the return of its last pending load
  bool is_woken;         // it is in the list Sm.woken
  uint32_t line_shift;   // see access_line

  const uint32_t *access; // the next in its stream, or NULL if the kernel's generator gives them
  Line first_line;        // of its application's address space
  Wait loads;             // pending while any of its loads or atomics is; else when the last load's data are there
  Cycle queue_done;       // when its last memory instruction has had its turn
  Fine address_free;      // when the address lanes may take its next memory instruction
  Cycle arrived;          // when its block did, or NEVER once it has nothing left to issue
  WarpDetails *details;
  struct Warp *next_woken;
  Wait registers[];
} Warp;

#define WAIT_FOR_GOOD WAIT_ONE_EVENT // an event that nothing will signal

// Follows the marks of loops to the next instruction, or to the stream's end.
static inline const Step *warp_follow_loops(WarpDetails *details, const Step *step) {
  for (;;) {
    if (step_lanes(*step) == STEP_LOOP) {
      details->trips[details->loop_depth++] = 0;
      step += 2; // past the number of trips
    } else if (step_lanes(*step) == STEP_REPEAT) {
      const Step *body = step - step_index(*step);
      bool repeats = ++details->trips[details->loop_depth - 1] < body[-1];
      details->loop_depth -= !repeats;
      step = repeats ? body : step + 1;
    } else {
      return step;
    }
  }
}

// Makes the first instruction from `step` on the warp's next, and returns it. NULL if the stream ends first.
HOT const Op *warp_move_to(Warp *warp, const Step *step) {
  if (RARELY(step_lanes(*step) > WARP_LANES)) {
    step = warp_follow_loops(warp->details, step);
    if (step_lanes(*step) == STEP_END) return warp->op = NULL;
  }
  warp->step = step;
  warp->op = &warp->ops[step_index(*step)];
  ASSUME(warp->op);
  return warp->op;
}

// A result's time includes crossing_latency, the way to another pipe. A reader in the same pipe takes that off again.
HOT Wait warp_register_ready(const Warp *warp, const Op *reader, uint16_t number) {
  Wait ready = warp->registers[number];
  return ready - reader->bypass[(uint8_t)ready];
}

// When the last of an instruction's operands is ready.
HOT Wait warp_operands_ready(const Warp *warp, const Op *op) {
  Wait last = 0;
  for (uint32_t i = 0; i < FIRST_OPERANDS; i++) last = max64(last, warp_register_ready(warp, op, op->operands[i]));
  if (RARELY(op->more_operands))
    for (const uint16_t *more = op->more_operands; *more; more++)
      last = max64(last, warp_register_ready(warp, op, *more));
  return last;
}

// Keeps a warp that has moved on to its next instruction from issuing it, until sm_release_warp.
static inline void warp_hold(Warp *warp) {
  wait_expect(&warp->earliest, 1);
  warp->ready = warp->earliest;
}

// Whether the next instruction needs data from L1 or beyond that are not there yet.
static inline bool warp_awaits_memory(const Warp *warp, Cycle now) {
  const uint16_t *more = warp->op->more_operands;
  for (uint32_t i = 0; i < FIRST_OPERANDS || (more && *more); i++) {
    Wait ready = warp->registers[i < FIRST_OPERANDS ? warp->op->operands[i] : *more++];
    if (wait_cause(ready) == STALL_memory && wait_cycle(ready) > now) return true;
  }
  return false;
}

// A pipe's result is ready at a time that is known at once. This writes its first register and its last.
HOT void warp_write_result(Warp *warp, const Op *op, Wait ready) {
  warp->registers[op->last_result] = ready + op->guard_delay;
  warp->registers[op->first_result] = ready;
}

// The registers between those.
HOT void warp_write_wide_result(Warp *warp, const Op *op, Wait ready) {
  for (uint32_t number = op->first_result + 1U; number < op->last_result; number++) warp->registers[number] = ready;
}

// The counters of an instruction's result registers. There is seldom more than one, since registers_renumber merges
// most.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_RESULT(counter, warp, op)                                                                             \
  for (Wait *counter = (op)->result_count ? &(warp)->registers[(op)->first_result] : NULL; counter;                    \
       (counter) = USUALLY((counter) == &(warp)->registers[(op)->last_result]) ? NULL : (counter) + 1)
// NOLINTEND(bugprone-macro-parentheses)

// What a memory instruction's result registers wait for, if its data are there at `cycle`.
HOT Wait op_loaded_at(const Op *op, Cycle cycle) { return wait_until(cycle, wait_cause(op->latency)); }

// Several loads may write one group of copies, which is ready when the last of them is.
HOT void warp_write_loaded(Warp *warp, const Op *op, Cycle cycle) {
  FOR_EACH_RESULT(result, warp, op) wait_extend(result, op_loaded_at(op, cycle));
}
