#include "sim/engine/sm/blocks.h"

#include "sim/engine/memory/clocks.h"
#include "sim/engine/sm/addresses.h"
#include "sim/engine/sm/barrier.h"
#include "sim/engine/sm/report.h"

// Makes the block the youngest of the SM, by closing the gap that its slot leaves among the ranks.
static void rank_last(Sm *sm, Block *block) {
  uint32_t block_slots = sm->setup->layout.block_slots;
  uint32_t gap = block->rank;
  for (uint32_t slot = 0; slot < block_slots; slot++)
    sm->residency.blocks[slot].rank -= sm->residency.blocks[slot].rank > gap;
  block->rank = block_slots - 1;
}

// `joined` has a bit for each sub-core that has a warp of the block already.
static void bind_to_scheduler(Sm *sm, uint32_t slot, uint32_t *joined) {
  uint32_t sub_cores = sm->setup->config.sub_cores;
  uint32_t sub_core = slot % sub_cores;
  order_join(&sm->schedulers[sub_core].order, sm_issue_config(sm)->order_length, slot / sub_cores,
             !(*joined >> sub_core & 1));
  *joined |= 1U << sub_core;
}

// Each run of as many warps as there are schedulers takes its slots in a random order. So every scheduler gets as many
// warps as it would in turn, but a pattern in the warps' numbers does not fall on one of them.
static void shuffle_slots(const Sm *sm, const Block *block, uint8_t *slots, uint32_t count) {
  uint64_t seed = mix64((uint64_t)sm_machine(sm)->layout_seed << 32 | block_number_in_launch(block));
  for (uint32_t number = 0; number < count; number++) {
    uint32_t earlier = number % sm_issue_config(sm)->schedulers; // warps of its run
    uint32_t other = number - (uint32_t)(mix64(seed + number) % (earlier + 1));
    uint8_t slot = slots[number];
    slots[number] = slots[other];
    slots[other] = slot;
  }
}

// Takes the lowest free slots, and gives the one for each of the block's warps. A slot decides its warp's scheduler.
static void take_slots(Sm *sm, Block *block, uint8_t *slots, uint32_t count) {
  uint32_t joined = 0;
  for (uint32_t number = 0, slot = 0; number < count; number++) {
    while (set_has(&sm->residency.occupied, slot)) slot++;
    assert(slot < sm->setup->layout.warp_slots);
    set_add(&sm->residency.occupied, slot);
    set_add(&block->warps, slot);
    slots[number] = (uint8_t)slot;
    bind_to_scheduler(sm, slot, &joined);
  }
  for (; joined; joined &= joined - 1) policy_arrange(&sm->schedulers[lowest_bit(joined)].order, sm_issue_config(sm));
  if (sm_machine(sm)->warp_binding == BINDING_SHUFFLED) shuffle_slots(sm, block, slots, count);
}

// Puts warp `number` of a block into a free slot. It can issue from `start` on.
static void start_warp(Sm *sm, Warp *warp, uint32_t number, Stream stream, Cycle start) {
  Block *block = sm_block_of(sm, warp);
  const Launch *launch = block->launch;
  const Kernel *kernel = launch->plan.kernel;
  *warp->details = (WarpDetails){.number = number};
  warp->ops = launch->plan.ops;
  warp->op_counts = sm->worker->op_counts[launch->queue];
  warp->access = kernel->accesses ? kernel->accesses + stream.accesses : NULL;
  warp->first_line =
      launch->first_line + addresses_offset((uint32_t)sm_machine(sm)->layout_seed, launch->application, block->replica);
  warp->line_shift = stream.shift;
  warp->loads = warp->queue_done = warp->address_free = 0;
  warp->done = start;
  memset(warp->registers, 0, launch->plan.register_count * sizeof *warp->registers);
  if (!warp_move_to(warp, kernel->steps + stream.steps)) {
    sm_finish_warp(sm, warp);
    return;
  }
  block->live_warps++;
  warp->arrived = block->start;
  warp->earliest = wait_until(start, STALL_launch);
  sm_wake_warp(sm, warp);
}

static void start_warps(Sm *sm, uint32_t block_slot, Cycle first_issue) {
  Block *block = &sm->residency.blocks[block_slot];
  const Kernel *kernel = block->launch->plan.kernel;
  Cycle interval = (Cycle)sm_machine(sm)->warp_start_interval;
  uint32_t block_shift;
  const Stream *streams = kernel_block(kernel, block->number, &block_shift);
  uint32_t count = kernel->warps;
  uint8_t slots[WARP_LIMIT];
  take_slots(sm, block, slots, count);
  for (uint32_t number = 0; number < count; number++) {
    uint32_t slot = slots[number];
    Stream stream = streams[number];
    stream.shift += block_shift;
    sm_warp(sm, slot)->block_slot = (uint8_t)block_slot;
    start_warp(sm, sm_warp(sm, slot), number, stream, first_issue + number * interval);
  }
}

BlockStart sm_place_block(Sm *sm, const Launch *launch, uint32_t number, Cycle start) {
  const Machine *machine = sm_machine(sm);
  Residency *residency = &sm->residency;
  Cycle warm_cycle = code_warm_cycle(machine, &launch->plan, launch->start);
  QueueState *own = &residency->queues[launch->queue];
  if (sm_is_new_to(sm, launch)) {
    code_begin_launch(&sm->code, machine, &launch->plan, launch->queue, warm_cycle);
    *own = (QueueState){.launches_seen = launch->number + 1, .activity.from = NEVER};
  }
  own->blocks++;
  residency->applications[launch->application].warps += launch->plan.kernel->warps;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) residency->taken[limit] += launch->occupancy.needs[limit];
  residency->activity.from = min64(residency->activity.from, start);
  own->activity.from = min64(own->activity.from, start);

  uint32_t block_slot = 0;
  while (residency->blocks[block_slot].launch) block_slot++;
  assert(block_slot < sm->setup->layout.block_slots);
  Block *block = &residency->blocks[block_slot];
  uint32_t grid_blocks = launch->plan.kernel->blocks;
  *block = (Block){.launch = launch,
                   .number = number % grid_blocks,
                   .replica = number / grid_blocks,
                   .rank = block->rank,
                   .start = start,
                   .barriers = block->barriers};
  wait_expect(&block->warps_done, launch->plan.kernel->warps);
  barriers_clear(sm, block);
  rank_last(sm, block);
  Cycle first_issue = max64(start + (Cycle)machine->block_start_latency, warm_cycle);
  start_warps(sm, block_slot, first_issue);
  return (BlockStart){block_slot, first_issue};
}

void sm_exit_warp(Sm *sm, const Scheduler *scheduler, Warp *warp, Cycle now) {
  warp->done = max64(warp->done, max64(scheduler->idle_from, cycle_after(scheduler->issue_free)));
  warp->ready = WAIT_FOR_GOOD;
  warp->arrived = NEVER;
  sm_block_of(sm, warp)->live_warps--;
  if (!wait_is_pending(warp->loads)) sm_finish_warp(sm, warp);
  barriers_note_exit(sm, warp, now);
}

void sm_finish_warp(Sm *sm, const Warp *warp) {
  Block *block = sm_block_of(sm, warp);
  sm->worker->counters.warp_cycles += warp->done - block->start;
  if (sm->setup->observer) report_warp(sm, warp);
  sm_finish_for_block(sm, warp->block_slot, warp->done);
}

void sm_finish_for_block(Sm *sm, uint32_t block_slot, Cycle done) {
  Block *block = &sm->residency.blocks[block_slot];
  if (!wait_signal(&block->warps_done, wait_at(done))) return;
  Cycle end = wait_cycle(block->warps_done) + (Cycle)sm_machine(sm)->block_end_latency;
  uint32_t place = sm->number * WARP_LIMIT + block_slot;
  completions_add(&sm->worker->block_ends, sm->worker->arena,
                  (Completion){.cycle = next_tick(sm_issue_config(sm), max64(end, block->start + 1)),
                               .rank = completion_rank(0, place)});
}

// The SM is active from a block's arrival until no block that has arrived is left.
static void note_departure(Activity *activity, Cycle next_start, Cycle now) {
  if (next_start > now)
    *activity = (Activity){.from = next_start, .cycles = activity->cycles + now - activity->from, .until = now};
}

static void count_active_cycles(Sm *sm, const Launch *launch, Cycle now) {
  Residency *residency = &sm->residency;
  Cycle next_start = NEVER, next_of_launch = NEVER;
  for (uint32_t slot = 0; slot < sm->setup->layout.block_slots; slot++) {
    const Block *block = &residency->blocks[slot];
    if (!block->launch) continue;
    next_start = min64(next_start, block->start);
    if (block->launch == launch) next_of_launch = min64(next_of_launch, block->start);
  }
  note_departure(&residency->activity, next_start, now);
  note_departure(&residency->queues[launch->queue].activity, next_of_launch, now);
}

Cycle sm_await_writes(Sm *sm, uint32_t queue) {
  Residency *residency = &sm->residency;
  assert(!residency->taken[LIMIT_BLOCKS]);
  Cycle emptied = residency->activity.until;
  Cycle trip = l2_hit_latency(sm_machine(sm)); // by which an answer follows the taking of its write
  Cycle taken = next_tick(sm_issue_config(sm), max64(ring_last_answer(&sm->link.writes), emptied + trip) - trip);
  residency->activity.cycles += taken - emptied;
  residency->activity.until = taken;
  Activity *own = &residency->queues[queue].activity;
  if (own->until == emptied) own->cycles += taken - emptied;
  return taken;
}

void sm_remove_block(Sm *sm, uint32_t block_slot, Cycle now) {
  Residency *residency = &sm->residency;
  Block *block = &residency->blocks[block_slot];
  const Launch *launch = block->launch;
  assert(launch && !wait_is_pending(block->warps_done));
  if (sm->setup->observer) report_block(sm, block, now);
  residency->applications[launch->application].warps -= launch->plan.kernel->warps;
  residency->queues[launch->queue].blocks--;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++) residency->taken[limit] -= launch->occupancy.needs[limit];
  FOR_EACH_SLOT(slot, &block->warps) set_remove(&residency->occupied, slot);
  block->launch = NULL;
  count_active_cycles(sm, launch, now);
}
