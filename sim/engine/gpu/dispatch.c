// Which block goes where, and when. An application deals out one launch's blocks at a time, to the SMs that it may use.
// They go to the emptiest SMs first, and later ones to wherever a block has ended. The blocks of a block cluster
// go together, when there is room for them all.
// The invariant: a block that is placed because another has ended arrives at least block_turnover_latency later.
#include "sim/engine/gpu/gpu.h"

#include "sim/engine/async/async.h"
#include "sim/engine/sm/blocks.h"
#include <stdlib.h>

static bool may_use(const Gpu *gpu, const Application *application, const Sm *sm) {
  uint32_t from_first = sm->number - application->sms.first;
  if (sm->number < application->sms.first) from_first += (uint32_t)gpu->machine->sms;
  return from_first < application->sms.count;
}

static uint32_t warps_on(const Gpu *gpu, const Sm *sm, const Application *application) {
  return sm->residency.applications[application - gpu->applications].warps;
}

// Whether apps_per_sm lets the application in.
static bool admits(const Gpu *gpu, const Sm *sm, const Application *application) {
  if (!gpu->machine->apps_per_sm || warps_on(gpu, sm, application)) return true;
  uint32_t present = 0;
  for (uint32_t i = 0; i < gpu->setup.layout.applications; i++) present += warps_on(gpu, sm, &gpu->applications[i]) > 0;
  return present < gpu->machine->apps_per_sm;
}

static bool has_room(const Sm *sm, const Launch *launch, uint32_t blocks) {
  const Occupancy *occupancy = &launch->occupancy;
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
    if (sm->residency.taken[limit] + blocks * occupancy->needs[limit] > occupancy->room[limit]) return false;
  return sm->residency.queues[launch->queue].blocks + blocks <= occupancy->blocks;
}

// Whether the SM can take so many more of the application's next blocks.
static bool can_take(const Gpu *gpu, const Sm *sm, const Application *application, uint32_t blocks) {
  return may_use(gpu, application, sm) && has_room(sm, &application->ready->launch, blocks) &&
         admits(gpu, sm, application);
}

// The SMs for the blocks that start together, by rank.
typedef struct {
  Sm *sms[BLOCK_CLUSTER_LIMIT];
  uint32_t count;
} Destinations;

static uint32_t times_chosen(const Destinations *destinations, const Sm *sm) {
  uint32_t times = 0;
  for (uint32_t i = 0; i < destinations->count; i++) times += destinations->sms[i] == sm;
  return times;
}

// The emptiest SM of a domain that has room for one more of the cluster's blocks, or NULL.
static Sm *choose_peer(const Gpu *gpu, const Application *application, const Destinations *chosen, uint32_t domain) {
  uint32_t size = application->ready->launch.plan.kernel->cluster_size;
  Sm *choice = NULL;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < gpu->sm_count; i++) {
    Sm *sm = gpu->sms.items[i];
    if (clusters_domain_of(gpu, i, size) != domain) continue;
    uint32_t times = times_chosen(chosen, sm);
    if (sm->residency.taken[LIMIT_BLOCKS] + times >= least || !can_take(gpu, sm, application, times + 1)) continue;
    least = sm->residency.taken[LIMIT_BLOCKS] + times;
    choice = sm;
  }
  return choice;
}

// Finds room for the application's next block on this SM, and for the rest of its cluster nearby.
static bool find_destinations(const Gpu *gpu, Sm *sm, const Application *application, Destinations *destinations) {
  if (!application->ready || !can_take(gpu, sm, application, 1)) return false;
  uint32_t size = application->ready->launch.plan.kernel->cluster_size;
  destinations->sms[0] = sm;
  for (destinations->count = 1; destinations->count < size; destinations->count++) {
    uint32_t domain = clusters_domain_of(gpu, sm->number, size);
    Sm *peer = domain == NO_DOMAIN ? NULL : choose_peer(gpu, application, destinations, domain);
    if (!peer) return false;
    destinations->sms[destinations->count] = peer;
  }
  return true;
}

// Of those whose next block fits: the one with the fewest warps on this SM, and then with the fewest SMs. Or NULL.
static Application *choose_application(const Gpu *gpu, Sm *sm, Destinations *chosen) {
  Application *choice = NULL;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < gpu->setup.layout.applications; i++) {
    Application *application = &gpu->applications[i];
    Destinations destinations;
    if (!find_destinations(gpu, sm, application, &destinations)) continue;
    uint64_t warps = warps_on(gpu, sm, application);
    uint64_t share = warps << 32 | application->held_sms;
    if (share >= least) continue;
    choice = application;
    *chosen = destinations;
    least = share;
  }
  return choice;
}

// An SM divides its array only while it is empty, and then for the launch that needs the most shared memory.
static void choose_cache(Gpu *gpu, Sm *sm) {
  uint32_t size_kib = UINT32_MAX;
  for (const Queue *queue = gpu->queues; queue < gpu->queues + gpu->setup.layout.queues; queue++)
    if (queue->launch.plan.kernel && may_use(gpu, gpu_application_of(gpu, queue), sm))
      size_kib = min32(size_kib, queue->launch.occupancy.cache_kib);
  sm_set_cache(sm, &gpu->memory, size_kib);
}

// The replicas of a grid follow one another.
// After a launch's last block, the application goes on to the launch that started next.
static uint32_t take_block(Gpu *gpu, Application *application) {
  Queue *queue = application->ready;
  if (queue->next_block + 1 == queue->launch.blocks) {
    application->ready = queue->next_ready;
    gpu->has_new_launch |= application->ready != NULL;
  }
  const Kernel *kernel = queue->launch.plan.kernel;
  uint32_t turn = queue->next_block++;
  if (queue->next_block == gpu->watch.mark) gpu->watch.pause = gpu->now + (Cycle)gpu->machine->block_turnover_latency;
  if (!kernel->cluster_order) return turn;
  return turn - turn % kernel->blocks + kernel->cluster_order[turn % kernel->blocks];
}

void dispatch_skip_blocks(Gpu *gpu, uint32_t count) {
  Queue *queue = gpu->queues;
  assert(gpu->setup.layout.queues == 1 && queue->ended_blocks < queue->next_block);
  assert(count <= queue->launch.blocks - queue->next_block);
  queue->next_block += count;
  queue->ended_blocks += count;
  if (queue->next_block == queue->launch.blocks) gpu->applications->ready = NULL;
}

static PlacedBlock place_block(Gpu *gpu, Sm *sm, Application *application, Cycle earliest) {
  Queue *queue = application->ready;
  if (gpu_reaches_l1(gpu) && !sm->residency.taken[LIMIT_BLOCKS]) choose_cache(gpu, sm);
  application->held_sms += !warps_on(gpu, sm, application);
  queue->sms_used += sm_is_new_to(sm, &queue->launch);
  Cycle start =
      next_tick(&gpu->setup.config.issue, cycle_of(book(&gpu->dispatch_free, fine(earliest), gpu->dispatch_time)));
  BlockStart placed = sm_place_block(sm, &queue->launch, take_block(gpu, application), start);
  gpu_notify(gpu, sm->number, placed.first_issue);
  return (PlacedBlock){sm, placed.block_slot};
}

// Gives the SM a block, and other SMs the rest of its cluster. False if none fits.
static bool fill_sm(Gpu *gpu, Sm *sm, Cycle earliest) {
  Destinations destinations;
  PlacedBlock blocks[BLOCK_CLUSTER_LIMIT];
  Application *application = choose_application(gpu, sm, &destinations);
  if (!application) return false;
  if (destinations.count > 1) earliest += 2 * (Cycle)gpu->machine->block_cluster_latency; // for its SMs to agree
  for (uint32_t rank = 0; rank < destinations.count; rank++)
    blocks[rank] = place_block(gpu, destinations.sms[rank], application, earliest);
  if (sm->async) async_begin_blocks(blocks, destinations.count);
  return true;
}

static bool any_blocks_left(const Gpu *gpu) {
  for (uint32_t i = 0; i < gpu->setup.layout.applications; i++)
    if (gpu->applications[i].ready) return true;
  return false;
}

// One block to each SM that has none, then to each that has one, and so on.
static void deal_by_level(Gpu *gpu, Cycle earliest) {
  for (uint32_t level = 0; level < gpu->setup.layout.block_slots && any_blocks_left(gpu); level++)
    for (uint32_t i = 0; i < gpu->sm_count; i++) {
      Sm *sm = gpu->sms.items[(uint16_t)gpu->deal_order[i]];
      if (sm->residency.taken[LIMIT_BLOCKS] == level) fill_sm(gpu, sm, earliest);
    }
}

static int compare_keys(const void *first, const void *second) {
  uint64_t a = *(const uint64_t *)first;
  uint64_t b = *(const uint64_t *)second;
  return (a > b) - (a < b);
}

// Single blocks fill one GPC after another, so neighbours share its link. Block clusters go round the GPCs.
// layout_seed shuffles the GPCs and not the SMs, since parting neighbours would be another machine and not noise.
static uint64_t turn_of_gpc(const Gpu *gpu, uint32_t gpc, uint32_t earlier_members) {
  uint64_t seed = (uint64_t)gpu->machine->layout_seed;
  uint64_t shuffled = seed ? (uint32_t)mix64(seed << 32 | gpc) : 0;
  if (gpu->setup.layout.has_block_clusters) return (uint64_t)earlier_members << 32 | shuffled;
  return seed ? shuffled : gpc;
}

// The paired SMs come before all.
void dispatch_begin_round(Gpu *gpu) {
  uint32_t *members = arena_alloc(&gpu->round_arena, gpu->crossbar.cluster_count, sizeof *members); // of each GPC
  gpu->deal_order = arena_alloc(&gpu->round_arena, gpu->sm_count, sizeof *gpu->deal_order);
  for (uint32_t sm = 0; sm < gpu->sm_count; sm++) {
    uint32_t gpc = crossbar_cluster_of(&gpu->crossbar, sm);
    uint64_t turn = clusters_is_paired(gpu->machine, sm) ? 0 : 1 + turn_of_gpc(gpu, gpc, members[gpc]++);
    gpu->deal_order[sm] = turn << 16 | sm;
  }
  qsort(gpu->deal_order, gpu->sm_count, sizeof *gpu->deal_order, compare_keys);
}

// A new launch's blocks may fit where those of the launch before did not.
void dispatch_fill_sms(Gpu *gpu, Cycle earliest) {
  while (gpu->has_new_launch) {
    gpu->has_new_launch = false;
    deal_by_level(gpu, earliest);
  }
}

static void note_active_cycles(Queue *queue, const Sm *sm) {
  queue->active_cycles = max64(queue->active_cycles, sm->residency.queues[queue->launch.queue].activity.cycles);
}

// The round's last launch also waits for memory to finish what it has begun, such as write-backs.
static void await_memory(Gpu *gpu, Queue *queue) {
  for (uint32_t i = 0; gpu->machine->sms_await_writes && i < gpu->sm_count; i++) {
    Sm *sm = gpu->sms.items[i];
    gpu->now = max64(gpu->now, sm_await_writes(sm, queue->launch.queue));
    if (!sm_is_new_to(sm, &queue->launch)) note_active_cycles(queue, sm);
  }
  gpu->now = max64(gpu->now, next_tick(&gpu->setup.config.issue, crossbar_idle_cycle(&gpu->crossbar)));
}

static void follow_launch(Gpu *gpu, Queue *queue, Cycle earliest) {
  bool has_next = queue->launches_begun < queue->launches.count;
  gpu->running -= !has_next;
  if (!gpu->running) await_memory(gpu, queue);
  launch_end(gpu, queue);
  if (!has_next) return;
  launch_begin(gpu, queue);
  if (queue->launch.start == gpu->now)
    launch_start(gpu, queue, earliest);
  else
    completions_add(&gpu->launch_starts, &gpu->arena,
                    (Completion){queue->launch.start, completion_rank(0, queue->launch.queue)});
}

static void end_block(Gpu *gpu, Completion end, Cycle earliest) {
  Sm *sm = gpu->sms.items[completion_item(end) / WARP_LIMIT];
  uint32_t block_slot = completion_item(end) % WARP_LIMIT;
  Queue *queue = &gpu->queues[sm->residency.blocks[block_slot].launch->queue];
  Application *application = gpu_application_of(gpu, queue);
  sm_remove_block(sm, block_slot, end.cycle);
  application->held_sms -= !warps_on(gpu, sm, application);
  note_active_cycles(queue, sm);
  if (++queue->ended_blocks == queue->launch.blocks) follow_launch(gpu, queue, earliest);
  while (!gpu->has_new_launch && fill_sm(gpu, sm, earliest)) continue;
}

void dispatch_take_event(Gpu *gpu) {
  assert(dispatch_next_event(gpu) >= gpu->now);
  gpu->now = dispatch_next_event(gpu);
  Cycle earliest = gpu->now + (Cycle)gpu->machine->block_turnover_latency;
  if (completions_next_cycle(&gpu->worker.block_ends) == gpu->now)
    end_block(gpu, completions_take(&gpu->worker.block_ends), earliest);
  else
    launch_start(gpu, &gpu->queues[completion_item(completions_take(&gpu->launch_starts))], earliest);
  dispatch_fill_sms(gpu, earliest);
}
