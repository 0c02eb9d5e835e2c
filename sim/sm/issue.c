// The issue stage, which is where the host's time goes. A window jumps from one cycle with a ready warp to the next.
// In such a cycle each scheduler picks a warp; if that warp's port is busy, all that want the port are parked until it
// is free, and the scheduler picks again. Idle cycles are charged when they end, to what the issuing warp waited for.
#include "sim/sm/wheel.h"

enum {
  ISSUE_BUFFER = 4, // instructions that a scheduler may run ahead of its issue_limit
  READ_TICKS = 3    // an instruction must have read its operands within so many scheduler cycles
};

// A register's stamp includes the crossing to another unit.
HOT Stamp reaches(const Op *op, Stamp ready) { return ready - op->forwarding[ready & 0xf]; }

HOT Stamp operands_ready(const Warp *warp, const Op *op) {
  const Stamp *registers = warp->registers;
  Stamp last = 0;
#pragma GCC unroll 4
  for (uint32_t i = 0; i < QUICK_WAITS; i++) last = max64(last, reaches(op, registers[op->waits[i]]));
  if (op->more_waits)
    for (const uint16_t *more = op->more_waits; *more; more++) last = max64(last, reaches(op, registers[*more]));
  return last;
}

HOT void schedule(Sm *sm, Chip *chip, Warp *warp, uint32_t slot, Stamp operands, Mode mode) {
  Stamp wake = max64(warp->wake, operands);
  warp->wake = wake < STAMP_PENDING ? wake : warp->wake;
  wheel_sleep(sm, chip, slot, wake, mode);
}

void sm_schedule(Sm *sm, uint32_t slot) {
  Warp *warp = &sm->warps[slot];
  schedule(sm, sm->chip, warp, slot, operands_ready(warp, warp->op), (Mode){.words = sm->chip->words});
}

// Follows loop marks to the next instruction, or to the end.
static const Step *pass_marks(Warp *warp, uint32_t *trips, const Step *step) {
  for (;;) {
    if (step_lanes(*step) == STEP_LOOP) {
      trips[warp->depth++] = 0;
      step += 2;
    } else if (step_lanes(*step) != STEP_REPEAT) {
      return step;
    } else if (++trips[warp->depth - 1] < (step - step_index(*step))[-1]) {
      step -= step_index(*step);
    } else {
      warp->depth--;
      step++;
    }
  }
}

HOT Op *move_to(Sm *sm, Warp *warp, uint32_t slot, const Step *step) {
  if (step_lanes(*step) > WARP_LANES) {
    step = pass_marks(warp, sm->notes[slot].trips, step);
    if (step_lanes(*step) == STEP_END) return warp->op = NULL;
  }
  warp->step = step;
  Op *op = warp->op = &warp->ops[step_index(*step)];
  sm->kinds[slot] = op->kind;
  if (op->kind >= CLASS_GLOBAL_LOAD) ldst_prefetch(sm, warp);
  return op;
}

void sm_enter_stream(Sm *sm, uint32_t slot, const Step *steps) { move_to(sm, &sm->warps[slot], slot, steps); }

// The first warp to need a line of code asks for it. Lines come one after another.
HOT Stamp code_ready(Sm *sm, const Warp *warp, const Op *op, Cycle now) {
  Stamp *line = &sm->code[op->code_line];
  if (!*line) {
    Tenant *tenant = &sm->tenants[launch_of(sm, warp)->application];
    tenant->code_free = max64(tenant->code_free, now) + (Cycle)sm->chip->machine->code_miss_latency;
    *line = stamp(tenant->code_free, STALL_fetch);
  }
  return *line;
}

// The first cycle in which a scheduler may use the op's ports. It may if they come free before its next one.
HOT Cycle ports_free(const Chip *chip, const Scheduler *scheduler, const Op *op, Mode mode) {
  return cycle_of(max64(*scheduler->ports[op->port], *scheduler->ports[op->host])) & ~tick_mask(chip, mode);
}

static void report(const Sm *sm, uint32_t slot, Cycle now, bool paired) {
  const Chip *chip = sm->chip;
  const Warp *warp = &sm->warps[slot];
  const Launch *launch = launch_of(sm, warp);
  const Kernel *kernel = launch->plan.kernel;
  sm->notes[slot].issued++;
  sm->notes[slot].lanes += step_lanes(*warp->step);
  if (!chip->observer->issued) return;
  IssueEvent event = {.application = launch->application,
                      .launch = launch->number,
                      .sm = sm->number,
                      .scheduler = warp->scheduler,
                      .block = sm->blocks[warp->block_slot].number,
                      .warp = sm->notes[slot].number,
                      .slot = slot,
                      .cycle = now - chip->origin,
                      .operands_cycle = (paired ? now : stamp_cycle(warp->wake)) - chip->origin,
                      .waited_for = stamp_cause(warp->wake),
                      .kernel = kernel,
                      .instruction = &kernel->instructions[warp->op - warp->ops]};
  chip->observer->issued(chip->observer->context, &event);
}

// Books reads of the register banks, all eight at once. Returns for how many scheduler cycles the instructions behind
// are held up, since some do not fit in READ_TICKS.
HOT Cycle read_operands(const Chip *chip, Scheduler *scheduler, uint64_t reads, Cycle now, Mode mode) {
  const uint64_t tops = EACH_BANK << 7, each_tick = chip->wiring.bank_ports;
  Cycle ticks = min64((now - scheduler->bank_cycle) >> tick_mask(chip, mode), 31), held = 0;
  uint64_t left = (scheduler->bank_backlog | tops) - ticks * each_tick, positive = left & tops;
  scheduler->bank_backlog = (left & (positive - (positive >> 7))) + reads;
  scheduler->bank_cycle = now;
  for (uint64_t over = scheduler->bank_backlog + ~tops - READ_TICKS * each_tick; over & tops; over -= each_tick) held++;
  return held;
}

HOT void execute(Sm *sm, Scheduler *scheduler, Warp *warp, uint32_t slot, Op *op, Cycle now) {
  op->issued++;
  op->lanes += step_lanes(*warp->step);
  if (op->port == PORT_QUEUE) {
    ldst_issue(sm, scheduler, slot, op, now);
    return;
  }
  Fine through = book(scheduler->ports[op->port], fine(now), op->cost) + op->cost;
  through = max64(through, book(scheduler->ports[op->host], fine(now), op->host_cost) + op->host_cost);
  // Constants and special registers are fetched through the load/store queue, behind what is in it.
  Stamp ready = stamp(max64(now, op->port == UNIT_constant ? scheduler->queue_clear : 0), 0) + op->latency;
  warp->done = max64(warp->done, max64(stamp_cycle(ready), cycle_after(through)));
  // A result is one or two registers as a rule, so both are written without a test of which.
  Stamp *result = &warp->registers[op->result];
  result[op->result_count > 1] = ready + op->second_delay;
  result[0] = ready;
  for (uint32_t i = 2; i < op->result_count; i++) result[i] = ready;
}

// A warp's first issue ends a gap in which the scheduler may have had no warp, or only warps that wait for loads.
static Stall charge_arrival(const Sm *sm, Scheduler *scheduler, Cycle now) {
  Cycle since = now;
  bool loading = false;
  for (uint32_t slot = (uint32_t)(scheduler - sm->schedulers); slot < sm->chip->warp_slots;
       slot += (uint32_t)sm->chip->machine->schedulers) {
    const Warp *warp = &sm->warps[slot];
    if (!warp->op) continue;
    since = min64(since, sm->blocks[warp->block_slot].start);
    loading |= warp->unanswered || warp->loads_done > now;
  }
  scheduler->idle_from = max64(scheduler->idle_from, since);
  return loading ? STALL_memory : STALL_launch;
}

HOT void charge_gap(const Sm *sm, Chip *chip, Scheduler *scheduler, const Warp *warp, Cycle now, Mode mode) {
  Stall cause = stamp_cause(warp->wake);
  if (cause == STALL_launch && scheduler->idle_from < now) cause = charge_arrival(sm, scheduler, now);
  Cycle woke = max64(tick_from(chip, mode, stamp_cycle(warp->wake)), scheduler->idle_from);
  chip->counters->stalls[cause] += woke - scheduler->idle_from;
  chip->counters->stalls[warp->op->busy_cause] += now - woke;
  chip->counters->slots_issued++;
}

// `ports` are those that the instructions before it in this cycle have used.
static bool may_join(const Chip *chip, const Scheduler *scheduler, uint32_t ports, const Op *next, Cycle now) {
  uint32_t common = ports & (1U << next->port | 1U << next->host) & ~(1U << PORT_NONE);
  if (chip->machine->pairing == PAIRING_UNITS ? common : common & 1U << PORT_QUEUE) return false;
  return ports_free(chip, scheduler, next, general_mode) <= now &&
         scheduler->issue_free < fine(now) + ISSUE_BUFFER * chip->wiring.issue_time;
}

// The first scheduler to use a pooled port in a cycle goes last in the next.
HOT void pass_turn(Sm *sm, const Warp *warp, Cycle now, Mode mode) {
  if (sm->turn_cycle == now) return;
  sm->turn_cycle = now;
  sm->first_scheduler = warp->scheduler + 1U == scheduler_count(sm->chip, mode) ? 0 : warp->scheduler + 1U;
}

// Issues the warp's next instruction, and those behind it that may go in the same cycle. Returns the last of them.
// `operands` gets when those of the instruction after it are ready.
HOT const Op *issue_group(Sm *sm, Chip *chip, Scheduler *scheduler, uint32_t slot, Cycle now, Stamp *operands,
                          Mode mode) {
  Warp *warp = &sm->warps[slot];
  uint32_t width = mode.plain ? 1 : (uint32_t)chip->machine->dispatch_width, ports = 0;
  uint64_t reads = 0;
  Op *op = warp->op;
  for (uint32_t count = 1;; count++) {
    if (!mode.plain && chip->observer) report(sm, slot, now, count > 1);
    if (op->pooled) pass_turn(sm, warp, now, mode);
    execute(sm, scheduler, warp, slot, op, now);
    reads += op->bank_reads;
    if (width > 1) book(&scheduler->issue_free, fine(now), chip->wiring.issue_time);
    Op *next = move_to(sm, warp, slot, warp->step + 1);
    if (!next) break;
    Stamp code = code_ready(sm, warp, next, now);
    *operands = operands_ready(warp, next);
    warp->wake = max64(stamp(now, 0) + op->gap, code);
    ports |= 1U << op->port | 1U << op->host;
    if (count == width || op->ends_group || stamp_cycle(max64(*operands, code)) > now ||
        !may_join(chip, scheduler, ports, next, now))
      break;
    op = next;
  }
  Cycle tick = tick_mask(chip, mode) + 1, held = reads ? read_operands(chip, scheduler, reads, now, mode) * tick : 0;
  if (held) chip->counters->stalls[STALL_register_bank] += held;
  scheduler->idle_from = now + tick + held;
  return op;
}

HOT void issue(Sm *sm, Chip *chip, Scheduler *scheduler, uint32_t slot, Cycle now, Mode mode) {
  Warp *warp = &sm->warps[slot];
  Stamp operands = 0;
  charge_gap(sm, chip, scheduler, warp, now, mode);
  sm->ranks[slot].last_issue = (uint32_t)(now - chip->start + 1);
  scheduler->last = slot;
  bool at_barrier = issue_group(sm, chip, scheduler, slot, now, &operands, mode)->kind == CLASS_BARRIER && warp->op;
  if (at_barrier) set_add(&sm->at_barrier, slot);
  if (!mode.plain && chip->policy.issued) chip->policy.issued(sm, scheduler, slot, now);
  if (!warp->op)
    sm_end_stream(sm, slot, now);
  else if (at_barrier)
    sm_reach_barrier(sm, slot, now);
  else
    schedule(sm, chip, warp, slot, operands, mode);
}

// Parks those of `own` whose next instruction is of this class, and so needs the same ports.
HOT void park_class(Sm *sm, Chip *chip, WarpSet *ready, WarpSet *own, uint8_t kind, Cycle free, Mode mode) {
  WarpSet parked;
  for (uint32_t i = 0; i < mode.words; i++) {
    parked.words[i] = own->words[i] & match_bytes(sm->kinds + 64 * i, kind);
    own->words[i] &= ~parked.words[i];
  }
  wheel_park(sm, chip, ready, &parked, free, mode);
}

// One cycle of a scheduler that has a ready warp.
HOT void run_scheduler(Sm *sm, Chip *chip, Scheduler *scheduler, WarpSet *ready, Cycle now, Mode mode) {
  if (now < scheduler->idle_from) return;
  WarpSet own;
  for (uint32_t i = 0; i < mode.words; i++) own.words[i] = ready->words[i] & scheduler->warps.words[i];
  do {
    // A policy with no state of its own has no reason to refuse the only candidate.
    bool only = mode.words == 1 && !(own.words[0] & (own.words[0] - 1)) && (mode.plain || !chip->policy.issued);
    uint32_t slot = only ? lowest_bit(own.words[0]) : chip->policy.pick(sm, scheduler, &own);
    if (!mode.plain && slot == NO_WARP) return;
    const Op *op = sm->warps[slot].op;
    Cycle free = ports_free(chip, scheduler, op, mode);
    if (free > now) {
      park_class(sm, chip, ready, &own, op->kind, free, mode);
      continue;
    }
    ready->words[word_of(slot, mode)] &= ~bit_of(slot);
    own.words[word_of(slot, mode)] &= ~bit_of(slot);
    issue(sm, chip, scheduler, slot, now, mode);
    // Parking its rivals now spares a pick that would fail.
    if (!only && (free = ports_free(chip, scheduler, op, mode)) > scheduler->idle_from)
      park_class(sm, chip, ready, &own, op->kind, free, mode);
    return;
  } while (!is_empty(&own, mode));
}

// A bit for each scheduler. If there are four, their slots lie on one another when the word is folded.
HOT uint32_t with_ready_warps(const Sm *sm, const WarpSet *ready, Mode mode) {
  uint64_t busy = 0;
  if (mode.four_schedulers) {
    busy = ready->words[0] | ready->words[0] >> 32;
    busy |= busy >> 16;
    busy |= busy >> 8;
    return (busy | busy >> 4) & 0xf;
  }
  for (uint32_t number = 0; number < scheduler_count(sm->chip, mode); number++)
    for (uint32_t i = 0; i < mode.words; i++)
      busy |= (uint64_t)((ready->words[i] & sm->schedulers[number].warps.words[i]) != 0) << number;
  return (uint32_t)busy;
}

HOT void run_cycle(Sm *sm, Chip *chip, WarpSet *ready, Cycle now, Mode mode) {
  uint32_t count = scheduler_count(chip, mode), first = sm->first_scheduler, busy = with_ready_warps(sm, ready, mode);
  for (busy = ((busy | busy << count) >> first) & ((1U << count) - 1); busy; busy &= busy - 1) {
    uint32_t number = first + lowest_bit(busy);
    number = mode.four_schedulers ? number % 4 : number - (number >= count ? count : 0);
    run_scheduler(sm, chip, &sm->schedulers[number], ready, now, mode);
  }
}

HOT void run_window(Sm *sm, Mode mode) {
  Chip *chip = sm->chip;
  WarpSet ready = {0};
  uint64_t issued_before = chip->counters->slots_issued;
  wheel_load(sm, chip, mode);
  if (sm->outbox.served || sm->misses.count) misses_take_answers(sm);
  for (Cycle now = wheel_next(chip, chip->window_start); now < chip->window_end;) {
    if (chip->first_return[now - chip->window_start]) ldst_return(sm, now);
    wheel_take(chip, now, &ready, mode);
    run_cycle(sm, chip, &ready, now, mode);
    now = is_empty(&ready, mode) ? wheel_next(chip, now) : now + tick_mask(chip, mode) + 1;
  }
  for (uint32_t i = 0; i < mode.words; i++) sm->retrying.words[i] |= ready.words[i];
  sm->recent_issues = chip->counters->slots_issued - issued_before;
  sm->next_cycle = min64(wheel_earliest_wake(sm, chip, mode), sm->next_return);
}

void sm_run_window(Sm *sm) {
  const Chip *chip = sm->chip;
  if (chip->words > 1)
    run_window(sm, general_mode);
  else if (chip->machine->dispatch_width > 1 || chip->tick_mask || chip->observer || chip->policy.issued)
    run_window(sm, (Mode){.words = 1});
  else if (chip->machine->schedulers != 4)
    run_window(sm, (Mode){.words = 1, .plain = true});
  else
    run_window(sm, (Mode){.words = 1, .plain = true, .four_schedulers = true});
}
