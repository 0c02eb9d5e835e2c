// The plain model's SM. Nothing sleeps and nothing is cached: `may_issue` is asked of each warp in each cycle, each
// policy is a ranking of the warps that may, and each idle slot is written down and later given its own cause.
#include "tests/support/plain_state.h"

#include <math.h>

static Block *block_of(const Model *s, uint32_t slot) { return &s->blocks[slot / s->kernel->warps]; }

// Returns the mark that ends these steps.
static const Step *write_out(Model *s, Warp *warp, const Step *step) {
  for (; step_lanes(*step) != STEP_END && step_lanes(*step) != STEP_REPEAT; step++) {
    const Step *loop = step;
    if (step_lanes(*step) == STEP_LOOP)
      for (uint32_t trip = 0; trip < loop[1]; trip++) step = write_out(s, warp, loop + 2);
    else
      *VECTOR_ADD(s->arena, warp->code, 1) = &s->kernel->instructions[step_index(*step)];
  }
  return step;
}

static void dispatch(Model *s, uint32_t place, uint64_t earliest) {
  const Kernel *kernel = s->kernel;
  uint64_t turn = occupy(&s->dispatch_free, earliest, (uint64_t)ceil(s->m->block_interval * PARTS));
  Block block = s->blocks[place] = (Block){s->dispatched++, round_to_period(s, turn / PARTS), UNKNOWN, 0};
  for (uint32_t w = 0; w < kernel->warps; w++) {
    uint32_t shift;
    Stream stream = kernel_block(kernel, block.number, &shift)[w];
    uint64_t first = max64(block.start + (uint64_t)s->m->block_start_latency, s->warm_from) +
                     w * (uint64_t)s->m->warp_start_interval;
    Warp *warp = &s->warps[place * kernel->warps + w];
    *warp = (Warp){.access = kernel->accesses ? kernel->accesses + stream.accesses : NULL,
                   .registers = arena_alloc(s->arena, kernel->register_end, sizeof *warp->registers),
                   .earliest = {first, STALL_launch},
                   .done = first};
    write_out(s, warp, kernel->steps + stream.steps);
  }
}

static Unit forwarding_unit(Need need) { return need.lender < UNIT_ldst ? need.lender : need.unit; }

// The last of the registers that the next instruction reads or overwrites, or only of those that memory fills.
static Moment operands_ready(const Model *s, const Warp *warp, bool only_loads) {
  const Instruction *instruction = next_of(warp);
  Unit reader = forwarding_unit(plain_need(s->m, instruction));
  Moment last = {0};
  for (uint32_t i = 0; i <= SOURCE_LIMIT; i++) {
    Operand operand = i < SOURCE_LIMIT ? instruction->sources[i] : instruction->result;
    if (i == SOURCE_LIMIT && operand.first < REGISTER_GENERAL) continue;
    for (uint32_t r = operand.first; r < (uint32_t)operand.first + operand.count; r++) {
      Moment ready = warp->registers[r].pending ? (Moment){UNKNOWN, STALL_memory} : warp->registers[r].ready;
      if (ready.cause == STALL_dependency && warp->registers[r].maker != reader)
        ready.cycle += (uint64_t)s->m->crossing_latency;
      if (!only_loads || ready.cause == STALL_memory) last = later(last, ready);
    }
  }
  return last;
}

static uint64_t *lanes_free(Model *s, uint32_t scheduler, Unit unit) {
  return &s->lanes_free[unit][scheduler % plain_pools(s->m, unit)];
}

// Whether there is room before the scheduler's next cycle.
static bool has_room(Model *s, uint32_t number, Unit unit) {
  const Scheduler *scheduler = &s->schedulers[number];
  uint64_t next = s->now + s->period;
  if (unit != UNIT_ldst) return unit > UNIT_ldst || *lanes_free(s, number, unit) < next * PARTS;
  size_t entered = scheduler->turns.count, places = (size_t)s->m->ldst_queue;
  return entered < places || scheduler->turns.items[entered - places] < next;
}

static bool has_operands_and_room(Model *s, uint32_t slot) {
  const Warp *warp = &s->warps[slot];
  Need need = plain_need(s->m, next_of(warp));
  uint32_t number = slot % s->scheduler_count;
  return operands_ready(s, warp, false).cycle <= s->now && has_room(s, number, need.unit) &&
         has_room(s, number, need.lender);
}

static bool may_issue(Model *s, uint32_t slot) {
  const Warp *warp = &s->warps[slot];
  return next_of(warp) && !warp->at_barrier && warp->earliest.cycle <= s->now && has_operands_and_room(s, slot);
}

// The policy takes the warp with the least rank, and none with the rank UNKNOWN.
static uint64_t rank(const Model *s, uint32_t slot) {
  const Warp *warp = &s->warps[slot];
  int last = s->schedulers[slot % s->scheduler_count].last;
  uint64_t block = (uint64_t)block_of(s, slot)->number << 40, age = block + slot + 1;
  uint64_t in_turn = (int)slot > last ? slot : slot + s->warp_slots;
  int64_t active = 0;
  switch ((Policy)s->m->policy) {
  case POLICY_lrr: return in_turn;
  case POLICY_gto: return (int)slot == last ? 0 : age;
  case POLICY_gty: return (int)slot == last ? 0 : UNKNOWN - age;
  case POLICY_oldest: return block + warp->after_last_issue * s->warp_slots + slot;
  case POLICY_two_level:
    for (uint32_t i = slot % s->scheduler_count; i < s->warp_slots; i += s->scheduler_count)
      active += s->warps[i].active;
    return warp->active ? in_turn : active < s->m->active_warps ? 2 * s->warp_slots + age : UNKNOWN;
  }
  return UNKNOWN;
}

// Before a warp's first issue, the scheduler may really be waiting for the loads of its other warps.
static void charge_idle_slots(Model *s, uint32_t slot) {
  Scheduler *scheduler = &s->schedulers[slot % s->scheduler_count];
  const Warp *warp = &s->warps[slot];
  Moment ready = later(warp->earliest, operands_ready(s, warp, false));
  for (uint32_t i = slot % s->scheduler_count; !warp->issued && i < s->warp_slots; i += s->scheduler_count)
    if (next_of(&s->warps[i]) && (s->warps[i].pending || s->warps[i].loads_back > s->now)) ready.cause = STALL_memory;
  Unit unit = plain_need(s->m, next_of(warp)).unit;
  Stall busy = unit < UNIT_constant ? STALL_unit : unit <= UNIT_ldst ? STALL_memory_queue : STALL_issue;
  for (size_t i = 0; i < scheduler->idle.count; i++)
    s->run.stalls[scheduler->idle.items[i] < ready.cycle ? ready.cause : busy]++;
  scheduler->idle.count = 0;
}

static Moment compute(Model *s, uint32_t number, Warp *warp, Need need) {
  const Unit units[] = {need.unit, need.lender};
  uint64_t held = 0;
  for (size_t i = 0; i < LENGTH(units) && units[i] < UNIT_ldst; i++) {
    uint64_t parts = plain_hold(s->m, units[i], need.work);
    uint64_t over = occupy(lanes_free(s, number, units[i]), s->now, parts) + parts;
    held = max64(held, divide_up(parts, PARTS));
    warp->done = max64(warp->done, divide_up(over, PARTS));
  }
  uint64_t start = need.unit == UNIT_constant ? max64(s->now, queue_empty(&s->schedulers[number])) : s->now;
  uint64_t ready = start + (need.unit == UNIT_tensor ? need.latency + held : max64(need.latency, held));
  bool arithmetic = need.unit < UNIT_constant;
  warp->done = max64(warp->done, ready + (arithmetic ? (uint64_t)s->m->crossing_latency : 0));
  return (Moment){ready, arithmetic ? STALL_dependency : STALL_shared};
}

static void write_result(const Model *s, Warp *warp, Operand result, Moment ready, Unit maker) {
  Register *first = &warp->registers[result.first];
  if (result.first >= REGISTER_COPY_GROUP && result.first < REGISTER_GENERAL) ready = later(ready, first->ready);
  for (uint32_t i = 0; i < result.count; i++) first[i] = (Register){ready, maker, first[i].pending};
  int64_t guard_delay = s->m->predicate_latency - s->m->int_latency - s->m->crossing_latency;
  if (result.count && result.first < REGISTER_COPY_GROUP && guard_delay > 0)
    first[1].ready.cycle += (uint64_t)guard_delay;
}

// Operands have three scheduler cycles to be read in. Any more hold the scheduler up.
static void read_banks(Model *s, Scheduler *scheduler, const Instruction *instruction) {
  uint32_t banks[SOURCE_LIMIT];
  for (uint32_t i = plain_banks(s->m, instruction, banks); i--;) {
    uint64_t *free = &scheduler->bank_free[banks[i]];
    occupy(free, s->now, s->period * PARTS / (uint64_t)s->m->bank_ports);
    uint64_t read = round_to_period(s, divide_up(*free, PARTS));
    if (read > s->now + 3 * s->period) scheduler->held_until = max64(scheduler->held_until, read - 2 * s->period);
  }
}

static Moment fetch_next(Model *s, Warp *warp) {
  warp->code_arrival = plain_fetch(s, next_of(warp) ? next_of(warp)->code_line : 0);
  return (Moment){warp->code_arrival, STALL_fetch};
}

static Moment gap_after(const Model *s, const Instruction *instruction) {
  const Machine *m = s->m;
  Moment gap = {s->now + (uint64_t)m->issue_gap, STALL_issue};
  int64_t branch = instruction->flags & FLAG_TAKEN ? m->branch_latency : m->fallthrough_latency;
  if (instruction->flags & FLAG_RECONVERGES) branch += m->reconverge_latency;
  if (instruction->kind == CLASS_BRANCH) return later(gap, (Moment){s->now + (uint64_t)branch, STALL_branch});
  return gap;
}

static uint64_t limit_parts(const Model *s) { return (uint64_t)ceil((double)(s->period * PARTS) / s->m->issue_limit); }

// Returns a bit for each unit that the instruction uses.
static uint32_t issue_one(Model *s, uint32_t slot) {
  uint32_t number = slot % s->scheduler_count;
  Scheduler *scheduler = &s->schedulers[number];
  Warp *warp = &s->warps[slot];
  const Instruction *instruction = next_of(warp);
  Need need = plain_need(s->m, instruction);
  *VECTOR_ADD(s->arena, s->run.issues, 1) =
      (PlainIssue){s->now, number, block_of(s, slot)->number, slot % s->kernel->warps, instruction};
  Moment ready =
      need.unit == UNIT_ldst ? plain_access_memory(s, scheduler, warp, need) : compute(s, number, warp, need);
  write_result(s, warp, instruction->result, ready, forwarding_unit(need));
  read_banks(s, scheduler, instruction);
  occupy(&scheduler->limit_free, s->now, limit_parts(s));
  warp->issued++;
  warp->earliest = later(gap_after(s, instruction), fetch_next(s, warp));
  warp->at_barrier = instruction->kind == CLASS_BARRIER && next_of(warp);
  return (1U << need.unit | 1U << need.lender) & ~(1U << NO_UNIT);
}

// A scheduler may run four instructions ahead of its issue_limit.
static bool may_follow(Model *s, uint32_t slot, uint32_t units_used) {
  const Warp *warp = &s->warps[slot];
  Class before = warp->code.items[warp->issued - 1]->kind;
  if (!next_of(warp) || before == CLASS_BRANCH || before == CLASS_BARRIER) return false;
  Need need = plain_need(s->m, next_of(warp));
  uint32_t common = units_used & (1U << need.unit | 1U << need.lender);
  if (common & 1U << UNIT_ldst || (common && s->m->pairing == PAIRING_UNITS)) return false;
  return warp->code_arrival <= s->now && has_operands_and_room(s, slot) &&
         s->schedulers[slot % s->scheduler_count].limit_free < s->now * PARTS + 4 * limit_parts(s);
}

// Returns whether the warp took something that other schedulers compete for: pooled lanes, or a place in flight to L2.
static bool issue_group(Model *s, uint32_t slot) {
  Scheduler *scheduler = &s->schedulers[slot % s->scheduler_count];
  Warp *warp = &s->warps[slot];
  uint32_t units = 0;
  bool contended = false;
  charge_idle_slots(s, slot);
  for (int64_t count = 0; count < s->m->dispatch_width && (!count || may_follow(s, slot, units)); count++) {
    contended |= next_of(warp)->kind >= CLASS_GLOBAL_LOAD;
    units |= issue_one(s, slot);
  }
  for (Unit unit = 0; unit < UNIT_ldst; unit++)
    contended |= units >> unit & 1 && plain_pools(s->m, unit) < s->scheduler_count;
  s->run.slots_issued++;
  scheduler->last = (int)slot;
  warp->after_last_issue = s->now + 1;
  warp->active = next_of(warp) && !warp->at_barrier && operands_ready(s, warp, true).cycle <= s->now;
  if (!next_of(warp))
    warp->done = max64(max64(warp->done, divide_up(scheduler->limit_free, PARTS)),
                       max64(s->now + s->period, scheduler->held_until));
  if (warp->at_barrier) {
    uint64_t counted = occupy(&s->barrier_free, s->now, (uint64_t)s->m->barrier_interval * PARTS) / PARTS;
    Block *block = block_of(s, slot);
    block->barrier_cycle = max64(block->barrier_cycle, max64(counted, warp->memory_turn));
  }
  return contended;
}

static bool run_scheduler(Model *s, uint32_t number) {
  Scheduler *scheduler = &s->schedulers[number];
  uint64_t best = UNKNOWN;
  uint32_t choice = 0;
  bool has_warp = false;
  for (uint32_t slot = number; slot < s->warp_slots; slot += s->scheduler_count) {
    has_warp |= next_of(&s->warps[slot]) && block_of(s, slot)->start <= s->now;
    if (may_issue(s, slot) && rank(s, slot) < best) best = rank(s, choice = slot);
  }
  if (s->now < scheduler->held_until)
    s->run.stalls[STALL_register_bank]++;
  else if (best != UNKNOWN)
    return issue_group(s, choice);
  else if (has_warp)
    *VECTOR_ADD(s->arena, scheduler->idle, 1) = s->now;
  else
    s->run.stalls[STALL_no_warp]++;
  return false;
}

// Once no warp of a block can go on, its barrier opens, or else its end is known.
static void watch_block(Model *s, uint32_t place) {
  Block *block = &s->blocks[place];
  Warp *first = &s->warps[place * s->kernel->warps], *end = first + s->kernel->warps;
  uint64_t done = 0;
  bool waits = false, pending = false;
  for (const Warp *warp = first; warp < end; warp++) {
    if (next_of(warp) && !warp->at_barrier) return;
    waits |= warp->at_barrier;
    pending |= warp->pending > 0;
    done = max64(done, warp->done);
  }
  if (!waits && !pending)
    block->end = round_to_period(s, max64(done + (uint64_t)s->m->block_end_latency, block->start + 1));
  Moment opens = {max64(block->barrier_cycle, s->now) + (uint64_t)s->m->barrier_latency, STALL_barrier};
  for (Warp *warp = first; warp < end; warp++) {
    warp->earliest = later(warp->earliest, opens);
    warp->at_barrier = false;
  }
}

static void run_cycle(Model *s) {
  bool active = false;
  for (uint32_t place = 0; place < s->block_slots; place++) {
    const Block *block = &s->blocks[place];
    s->left += block->end == s->now;
    if (block->end == s->now && s->dispatched < s->kernel->blocks)
      dispatch(s, place, s->now + (uint64_t)s->m->block_turnover_latency);
    active |= block->start <= s->now && s->now < block->end;
  }
  if (!active) return;
  s->run.active_cycles += s->period;
  plain_receive_loads(s);
  // The first scheduler to take something contended goes last in the next cycle.
  bool turned = false;
  for (uint32_t i = 0, first = s->first_scheduler; i < s->scheduler_count; i++) {
    if (!run_scheduler(s, (first + i) % s->scheduler_count) || turned) continue;
    s->first_scheduler = (first + i + 1) % s->scheduler_count;
    turned = true;
  }
  for (uint32_t place = 0; place < s->block_slots; place++)
    if (s->blocks[place].end == UNKNOWN) watch_block(s, place);
}

PlainRun plain_run(Arena *arena, const Machine *m, const Kernel *kernel) {
  Error why;
  Model s = {.arena = arena, .m = m, .kernel = kernel, .period = (uint64_t)m->issue_period};
  s.scheduler_count = (uint32_t)m->schedulers;
  s.block_slots =
      min32(occupancy_compute(m, kernel->warps, kernel->registers, kernel->shared_bytes, &why).blocks, kernel->blocks);
  s.warp_slots = s.block_slots * kernel->warps;
  s.blocks = arena_alloc(arena, s.block_slots, sizeof *s.blocks);
  s.warps = arena_alloc(arena, s.warp_slots, sizeof *s.warps);
  plain_load_code(&s);
  for (uint32_t i = 0; i < s.scheduler_count; i++) s.schedulers[i].last = NOBODY;
  for (uint32_t place = 0; place < s.block_slots; place++) dispatch(&s, place, 0);
  for (; s.left < kernel->blocks; s.now += s.period) {
    s.run.cycles = s.now;
    run_cycle(&s);
  }
  return s.run;
}
