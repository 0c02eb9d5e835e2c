// The life of blocks and warps on an SM: arrival, barriers, and the end.
// A block takes the lowest warp slots that are free, and warp slot w belongs to scheduler w mod schedulers.
#include "sim/sm/sm.h"

// With no memory, this only adds up the size.
static void *carve(Sm *sm, size_t count, size_t size) {
  void *piece = sm->memory ? sm->memory + sm->memory_bytes : NULL;
  sm->memory_bytes += round_up(count * size, HOST_LINE_BYTES);
  return piece;
}

// All that the issue loop touches is in one piece, so that the host can fetch it ahead.
static void lay_out(Sm *sm, const Chip *chip) {
  size_t schedulers = (size_t)chip->machine->schedulers;
  sm->memory_bytes = 0;
  sm->schedulers = carve(sm, schedulers, sizeof *sm->schedulers);
  sm->queues = carve(sm, schedulers * (size_t)chip->machine->ldst_queue, sizeof *sm->queues);
  sm->ports = carve(sm, schedulers * PORT_COUNT, sizeof *sm->ports);
  sm->blocks = carve(sm, chip->block_slots, sizeof *sm->blocks);
  sm->tenants = carve(sm, chip->applications, sizeof *sm->tenants);
  sm->code = carve(sm, chip->code_lines, sizeof *sm->code);
  sm->ranks = carve(sm, chip->warp_slots, sizeof *sm->ranks);
  sm->kinds = carve(sm, 64 * chip->words, sizeof *sm->kinds);
  sm->warps = carve(sm, chip->warp_slots, sizeof *sm->warps);
  sm->registers = carve(sm, (size_t)chip->warp_slots * chip->register_count, sizeof *sm->registers);
}

static void create_warps(Sm *sm, const Chip *chip) {
  uint32_t schedulers = (uint32_t)chip->machine->schedulers;
  sm->memory = NULL;
  lay_out(sm, chip);
  sm->memory = align_to_host_line(arena_alloc(chip->arena, sm->memory_bytes + HOST_LINE_BYTES, 1));
  lay_out(sm, chip);
  sm->notes = arena_resize(chip->arena, NULL, chip->warp_slots, sizeof *sm->notes);
  for (uint32_t i = 0; i < schedulers; i++)
    sm->schedulers[i] =
        (Scheduler){.idle_from = chip->start, .last = NO_WARP, .queue = sm->queues + i * chip->machine->ldst_queue};
  for (uint32_t i = 0; i < schedulers; i++)
    for (uint32_t port = 0; port < PORT_COUNT; port++)
      sm->schedulers[i].ports[port] = &sm->ports[chip->wiring.port_index[i][port]];
  for (uint32_t slot = 0; slot < chip->warp_slots; slot++) {
    sm->warps[slot] = (Warp){.registers = sm->registers + (size_t)slot * chip->register_count,

                             .scheduler = (uint8_t)(slot % schedulers)};
    set_add(&sm->schedulers[slot % schedulers].warps, slot);
  }
}

static void prefetch_bytes(const void *start, size_t bytes) {
  for (size_t at = 0; at < bytes; at += HOST_LINE_BYTES) __builtin_prefetch((const char *)start + at, 0, 2);
}

// After many other SMs have run, the host has little of this one in its cache. Asking for it in one go is cheaper than
// missing it line by line, if the SM is as busy as in its last window.
void sm_prefetch(const Sm *sm) {
  enum { BYTES_AN_ISSUE = 512 };
  prefetch_bytes(sm->outbox.requests.items, sm->outbox.requests.count * sizeof(Request));
  prefetch_bytes(sm->misses.items, sm->misses.count * sizeof(Miss));
  prefetch_bytes(sm->awaited.items, sm->awaited.count * sizeof(uint32_t));
  prefetch_bytes(sm->memory, min64(sm->memory_bytes, (sm->recent_issues + 4) * BYTES_AN_ISSUE));
  if (sm->outbox.served) {
    prefetch_bytes(&sm->reads.answers[sm->reads.answered & sm->reads.mask], 2 * HOST_LINE_BYTES);
    prefetch_bytes(&sm->reads.answers[(sm->reads.sent - sm->reads.limit) & sm->reads.mask], 2 * HOST_LINE_BYTES);
  }
}

void sm_begin_round(Sm *sm, Chip *chip) {
  sm->chip = chip;
  sm->next_cycle = sm->turn_cycle = sm->next_return = sm->active_from = NEVER;
  sm->first_scheduler = 0;
  create_warps(sm, chip);
}

static Cycle cold_until(const Chip *chip, const Launch *launch) {
  return launch->start + (launch->plan.code_lines ? (Cycle)chip->machine->cold_start_latency : 0);
}

// The first line of code comes with the cold start. Line 0 stands for code that is never fetched.
static void greet_launch(Sm *sm, Launch *launch, Tenant *tenant) {
  Stamp *code = memset(sm->code + launch->code_start, 0, (launch->plan.code_lines + 1) * sizeof *code);
  code[0] = code[launch->plan.code_lines > 0] = stamp(0, STALL_fetch);
  *tenant = (Tenant){.launch = launch->number + 1, .code_free = cold_until(sm->chip, launch)};
  launch->sms_used++;
}

static void start_warp(Sm *sm, uint32_t slot, uint32_t block_slot, uint32_t number, Cycle first_issue) {
  const Chip *chip = sm->chip;
  Block *block = &sm->blocks[block_slot];
  const Plan *plan = &block->launch->plan;
  const Kernel *kernel = plan->kernel;
  uint32_t shift;
  const Stream *stream = kernel_block(kernel, block->number, &shift) + number;
  Warp *warp = &sm->warps[slot];
  set_add(&block->warps, slot);
  set_add(&sm->occupied, slot);
  warp->block_slot = (uint16_t)block_slot;
  warp->ops = plan->ops;
  warp->access = kernel->accesses ? kernel->accesses + stream->accesses : NULL;
  warp->line_shift = shift + stream->shift;
  // These may outlast the slot's last warp. Predicates, whose guards do, are the first registers.
  warp->address_free = warp->queue_done = 0;
  memset(warp->registers, 0, min32(chip->register_count, REGISTER_COPY_GROUP) * sizeof *warp->registers);
  warp->done = first_issue + number * (Cycle)chip->machine->warp_start_interval;
  warp->wake = stamp(warp->done, STALL_launch);
  sm->notes[slot] = (WarpNotes){.number = number};
  sm->ranks[slot] = (Rank){.block = chip->placed_blocks};
  sm_enter_stream(sm, slot, kernel->steps + stream->steps);
  block->issuing += warp->op != NULL;
  if (warp->op)
    set_add(&sm->asleep, slot);
  else
    sm_finish_warp(sm, slot);
}

void sm_place_block(Sm *sm, Launch *launch, uint32_t number, Cycle start) {
  Chip *chip = sm->chip;
  Tenant *tenant = &sm->tenants[launch->application];
  uint32_t block_slot = 0, warps = launch->plan.kernel->warps;
  while (sm->blocks[block_slot].launch) block_slot++;
  if (tenant->launch != launch->number + 1) greet_launch(sm, launch, tenant);
  tenant->blocks++;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) sm->taken[limit] += launch->occupancy.needs[limit];
  Cycle first_issue = max64(start + (Cycle)chip->machine->block_start_latency, cold_until(chip, launch));
  sm->blocks[block_slot] = (Block){.launch = launch, .number = number, .unfinished = warps, .start = start};
  sm->active_from = min64(sm->active_from, start);
  sm->next_cycle = min64(sm->next_cycle, first_issue);
  WarpSet free;
  for (uint32_t i = 0; i < SET_WORDS; i++) free.words[i] = ~sm->occupied.words[i];
  for (uint32_t w = 0, slot = 0; w < warps; w++, slot++)
    start_warp(sm, slot = set_next(&free, slot), block_slot, w, first_issue);
  chip->placed_blocks++;
}

static void report_block(const Sm *sm, const Block *block) {
  const Chip *chip = sm->chip;
  BlockEvent event = {.application = block->launch->application,
                      .launch = block->launch->number,
                      .sm = sm->number,
                      .block = block->number,
                      .warps = block->launch->plan.kernel->warps,
                      .start_cycle = block->start - chip->origin,
                      .end_cycle = block->end - chip->origin};
  for (uint32_t slot = set_next(&block->warps, 0); slot != NO_WARP; slot = set_next(&block->warps, slot + 1)) {
    event.warp_instructions += sm->notes[slot].issued;
    event.thread_instructions += sm->notes[slot].lanes;
  }
  chip->observer->block_ended(chip->observer->context, &event);
}

// The SM is active from a block's arrival until no block that has arrived is left.
void sm_remove_block(Sm *sm, uint32_t block_slot) {
  const Chip *chip = sm->chip;
  Block *block = &sm->blocks[block_slot];
  if (chip->observer && chip->observer->block_ended) report_block(sm, block);
  sm->tenants[block->launch->application].blocks--;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) sm->taken[limit] -= block->launch->occupancy.needs[limit];
  for (uint32_t i = 0; i < SET_WORDS; i++) sm->occupied.words[i] &= ~block->warps.words[i];
  block->launch = NULL;
  Cycle next_start = NEVER;
  for (uint32_t i = 0; i < chip->block_slots; i++)
    if (sm->blocks[i].launch) next_start = min64(next_start, sm->blocks[i].start);
  if (next_start > block->end) {
    sm->active_cycles += block->end - sm->active_from;
    sm->active_from = next_start;
  }
}

// A warp that has ended counts as arrived, so a barrier cannot hang.
static void open_barrier_if_full(Sm *sm, uint32_t block_slot, Cycle now) {
  Block *block = &sm->blocks[block_slot];
  if (!block->arrived || block->arrived < block->issuing) return;

  Cycle opens = max64(block->barrier_cycle, now) + (Cycle)sm->chip->machine->barrier_latency;
  block->arrived = 0;
  for (uint32_t slot = set_next(&block->warps, 0); slot != NO_WARP; slot = set_next(&block->warps, slot + 1)) {
    if (!set_has(&sm->at_barrier, slot)) continue;
    set_remove(&sm->at_barrier, slot);
    sm->warps[slot].wake = max64(sm->warps[slot].wake, stamp(opens, STALL_barrier));
    sm_schedule(sm, slot);
  }
}

// An arrival follows the warp's memory instructions through their queue, and the SM counts one arrival at a time.
void sm_reach_barrier(Sm *sm, uint32_t slot, Cycle now) {
  const Warp *warp = &sm->warps[slot];
  Block *block = &sm->blocks[warp->block_slot];
  Fine counted = book(&sm->barrier_free, fine(now), fine((Cycle)sm->chip->machine->barrier_interval));
  block->arrived++;
  block->barrier_cycle = max64(block->barrier_cycle, max64(cycle_of(counted), warp->queue_done));
  open_barrier_if_full(sm, warp->block_slot, now);
}

void sm_end_stream(Sm *sm, uint32_t slot, Cycle now) {
  Warp *warp = &sm->warps[slot];
  const Scheduler *scheduler = &sm->schedulers[warp->scheduler];
  warp->done = max64(warp->done, max64(scheduler->idle_from, cycle_after(scheduler->issue_free)));
  sm->blocks[warp->block_slot].issuing--;
  open_barrier_if_full(sm, warp->block_slot, now);
  if (!warp->unanswered) sm_finish_warp(sm, slot);
}

static void report_warp(const Sm *sm, uint32_t slot) {
  const Chip *chip = sm->chip;
  const Block *block = &sm->blocks[sm->warps[slot].block_slot];
  const WarpNotes *notes = &sm->notes[slot];
  WarpEvent event = {.application = block->launch->application,
                     .launch = block->launch->number,
                     .sm = sm->number,
                     .block = block->number,
                     .warp = notes->number,
                     .start_cycle = block->start - chip->origin,
                     .end_cycle = sm->warps[slot].done - chip->origin,
                     .warp_instructions = notes->issued,
                     .thread_instructions = notes->lanes};
  chip->observer->warp_ended(chip->observer->context, &event);
}

void sm_finish_warp(Sm *sm, uint32_t slot) {
  Chip *chip = sm->chip;
  const Warp *warp = &sm->warps[slot];
  Block *block = &sm->blocks[warp->block_slot];
  chip->counters->warp_cycles += warp->done - block->start;
  block->end = max64(block->end, warp->done);
  if (chip->observer && chip->observer->warp_ended) report_warp(sm, slot);
  if (--block->unfinished) return;
  block->end = next_tick(chip, max64(block->end + (Cycle)chip->machine->block_end_latency, block->start + 1));
  *VECTOR_ADD(chip->arena, chip->ends, 1) = (BlockEnd){block->end, sm->number, warp->block_slot};
}
