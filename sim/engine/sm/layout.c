// Gives an SM its memory. All that the issue loop touches is in one piece, so that the host can fetch it ahead.
#include "sim/engine/sm/sm.h"

// The arrays that no field of Sm points at.
typedef struct {
  Warp **scheduler_warps;
  uint8_t *orders;
  Fine *port_times;
  Cycle *queues;
  Barrier *barriers;
} Arrays;

// While the SM has no memory, this only adds up the size.
static void *carve(Sm *sm, size_t count, size_t size) {
  void *piece = sm->memory ? sm->memory + sm->memory_bytes : NULL;
  sm->memory_bytes += round_up(count * size, HOST_LINE_BYTES);
  return piece;
}

static Arrays carve_all(Sm *sm) {
  const SmLayout *layout = &sm->setup->layout;
  const SmConfig *config = &sm->setup->config;
  size_t slots = config->sub_cores * config->issue.order_length;
  Arrays arrays;
  sm->memory_bytes = 0;
  sm->schedulers = carve(sm, config->issue.schedulers, sizeof *sm->schedulers);
  arrays.scheduler_warps = carve(sm, slots, sizeof(Warp *));
  arrays.orders = carve(sm, slots * ORDER_ARRAYS, sizeof *arrays.orders);
  arrays.port_times = carve(sm, config->issue.schedulers * count_bits(layout->ports), sizeof *arrays.port_times);
  arrays.queues = carve(sm, config->issue.schedulers * config->ldst.queue_length, sizeof *arrays.queues);
  sm->code.lines = carve(sm, layout->code_lines, sizeof *sm->code.lines);
  sm->warps = carve(sm, layout->warp_slots, sm->warp_bytes);
  sm->residency.blocks = carve(sm, layout->block_slots, sizeof *sm->residency.blocks);
  arrays.barriers = carve(sm, layout->block_slots * layout->barriers, sizeof *arrays.barriers);
  sm->residency.applications = carve(sm, layout->applications, sizeof *sm->residency.applications);
  sm->residency.queues = carve(sm, layout->queues, sizeof *sm->residency.queues);
  sm->code.streams = carve(sm, layout->queues, sizeof *sm->code.streams);
  return arrays;
}

// The queue and the credits keep their own times. Each copy of any other port gets one of `times`.
static void connect_ports(Sm *sm, Scheduler *scheduler, Fine *times) {
  const SmConfig *config = &sm->setup->config;
  for (PortSet left = sm->setup->layout.ports; left; left &= left - 1, times += config->issue.schedulers) {
    uint32_t port = lowest_bit(left);
    scheduler->ports[port] = &times[scheduler->number % config->copies[port]];
  }
  scheduler->ports[PORT_LDST_QUEUE] = &scheduler->queue.room;
  scheduler->ports[PORT_LOAD_CREDIT] = &sm->link.reads.credit;
  scheduler->ports[PORT_STORE_CREDIT] = &sm->link.writes.credit;
}

static void create_scheduler(Sm *sm, uint32_t number, const Arrays *arrays, Cycle start) {
  const SmConfig *config = &sm->setup->config;
  Scheduler *scheduler = &sm->schedulers[number];
  uint32_t slots = config->issue.order_length;
  uint32_t sub_core = number % config->sub_cores;
  scheduler->number = number;
  scheduler->idle_from = start;
  scheduler->order = order_create(arrays->orders + sub_core * slots * ORDER_ARRAYS, slots);
  scheduler->queue.departures = arrays->queues + number * config->ldst.queue_length;
  scheduler->warps = arrays->scheduler_warps + sub_core * slots;
  for (uint32_t slot = sub_core; slot < sm->setup->layout.warp_slots; slot += config->sub_cores)
    scheduler->warps[scheduler->slot_count++] = sm_warp(sm, slot);
  connect_ports(sm, scheduler, arrays->port_times);
}

void sm_begin_round(Sm *sm, Bulk *round_memory, Cycle start) {
  const SmLayout *layout = &sm->setup->layout;
  assert(layout->warp_slots <= WARP_LIMIT && layout->block_slots <= WARP_LIMIT);
  assert(!sm->residency.taken[LIMIT_BLOCKS] && link_next_departure(&sm->link) == NEVER);
  pending_forget_all(&sm->pending);
  sm->async = NULL;
  sm->warp_bytes = round_up(sizeof(Warp) + layout->register_count * sizeof(Wait), HOST_LINE_BYTES);
  sm->memory = NULL;
  carve_all(sm);
  sm->memory = bulk_take_zeroed(round_memory, sm->memory_bytes, 1);
  Arrays arrays = carve_all(sm);
  sm->code.tags = bulk_take(round_memory, (size_t)layout->code_lines * CODE_LEVELS, sizeof *sm->code.tags);
  WarpDetails *details = bulk_take(round_memory, layout->warp_slots, sizeof *details);
  for (uint32_t slot = 0; slot < layout->warp_slots; slot++)
    *sm_warp(sm, slot) =
        (Warp){.ready = WAIT_FOR_GOOD, .slot = (uint8_t)slot, .arrived = NEVER, .details = &details[slot]};
  for (uint32_t slot = 0; slot < layout->block_slots; slot++)
    sm->residency.blocks[slot] = (Block){.rank = slot, .barriers = arrays.barriers + slot * layout->barriers};
  for (uint32_t number = 0; number < sm_issue_config(sm)->schedulers; number++)
    create_scheduler(sm, number, &arrays, start);
  sm->arbiter = (Arbiter){.cycle = NEVER};
  sm->woken = NULL;
  memset(&sm->admitted, sm_machine(sm)->warp_limit ? 0 : UINT8_MAX, sizeof sm->admitted);
  sm->residency.activity.from = NEVER;
}

// A copy past L1 takes none of its lines. The sectors in flight are counted as if all reads were as large as the last.
static void set_read_limits(Sm *sm) {
  const Machine *machine = sm_machine(sm);
  for (uint32_t sectors = 1; sectors <= LINE_SECTORS; sectors++) {
    uint32_t most = (uint32_t)machine->loads_in_flight;
    if (machine->sectors_in_flight) most = min32(most, max32((uint32_t)machine->sectors_in_flight / sectors, 1));
    sm->read_limits[true][sectors] = (uint16_t)most;
    sm->read_limits[false][sectors] =
        (uint16_t)(machine->l1_caches_global ? min32(most, l1_miss_limit(&sm->l1)) : most);
  }
  sm->link.reads.limit = sm->read_limits[false][1];
}

void sm_set_cache(Sm *sm, Bulk *run_memory, uint32_t size_kib) {
  const Machine *machine = sm_machine(sm);
  assert(!sm->residency.taken[LIMIT_BLOCKS] && size_kib <= machine->l1_kib);
  if (!sm->l1.sets) {
    l1_create(&sm->l1, run_memory, machine, sm->number);
    ring_create(&sm->link.reads, run_memory, (uint32_t)machine->loads_in_flight, INSTRUCTION_LINE_LIMIT);
    ring_create(&sm->link.writes, run_memory, (uint32_t)machine->stores_in_flight,
                INSTRUCTION_LINE_LIMIT + TMA_STEP_LINES);
    sm->link.joinable = (uint16_t)min64((uint64_t)machine->stores_backed_up, (uint64_t)machine->stores_in_flight - 1);
    assert(ring_size(&sm->link.reads) <= L1_AGE_LIMIT);
  }
  l1_resize(&sm->l1, machine, size_kib);
  set_read_limits(sm);
}
