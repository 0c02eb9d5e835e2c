// Sets a round up: which SMs each application may use, where its addresses lie, which queue each launch
// goes through, and how much room an SM needs.
#include "sim/engine/gpu/gpu.h"

#include "sim/base/map.h"
#include "sim/engine/async/async.h"
#include "sim/engine/plan/route.h"

enum { HUGE_PAGE_WARPS = 512 }; // so many resident warps that reach L1 are worth the host's huge pages
static_assert(APPLICATION_LIMIT < 1 << (64 - LINE_SPACE_SHIFT), "each application and local memory need a space");

// Address spaces start at different lines, so that equal addresses in them do not compete for one set.
static const Line STAGGERED_LINES = 1U << 31;

static Line first_line_of(uint32_t application, uint32_t count) {
  Line stagger = min64(ACCESS_LINE_LIMIT, STAGGERED_LINES / count / PAGE_LINES * PAGE_LINES);
  return ((Line)application << LINE_SPACE_SHIFT) + application * stagger;
}

static Line first_local_line(const Gpu *gpu, uint32_t count) {
  Line stagger = count == 1 ? ACCESS_LINE_LIMIT : STAGGERED_LINES;
  return ((Line)APPLICATION_LIMIT << LINE_SPACE_SHIFT) + stagger +
         addresses_offset((uint32_t)gpu->machine->layout_seed, APPLICATION_LIMIT, 0);
}

static uint32_t sm_limit(const Gpu *gpu, const Program *program) {
  return min32(program->sms ? program->sms : (uint32_t)gpu->machine->sms_per_app, (uint32_t)gpu->machine->sms);
}

// Each application with a limit gets the next SMs, going round if there are too few. The others may use all.
SmRange round_sms_of(const Gpu *gpu, const Program *programs, uint32_t index) {
  uint32_t sms = (uint32_t)gpu->machine->sms;
  uint32_t first = 0;
  assert(sms);
  if (!sm_limit(gpu, &programs[index])) return (SmRange){0, sms};
  for (uint32_t i = 0; i < index; i++) first += sm_limit(gpu, &programs[i]);
  return (SmRange){first % sms, sm_limit(gpu, &programs[index])};
}

static void create_applications(Gpu *gpu, const Program *programs, uint32_t count, uint32_t first_number, Part *parts) {
  gpu->applications = arena_alloc(&gpu->round_arena, count, sizeof *gpu->applications);
  gpu->setup.layout = (SmLayout){.applications = count, .first_local_line = first_local_line(gpu, count)};
  for (uint32_t i = 0; i < count; i++) {
    gpu->applications[i] = (Application){
        .program = programs[i], .first_number = first_number, .sms = round_sms_of(gpu, programs, i), .parts = parts};
    if (parts) parts += programs[i].count;
  }
}

static uint32_t most_queues(const Gpu *gpu, const Program *program) {
  return gpu->machine->stream_overlap ? (uint32_t)min64(program->count, QUEUE_LIMIT) : 1;
}

// Streams get queues in the order of their first launches, going round if there are too few.
static void add_queues(Gpu *gpu, uint32_t application) {
  SmLayout *layout = &gpu->setup.layout;
  const Program *program = &gpu->applications[application].program;
  uint32_t first = layout->queues, most = most_queues(gpu, program);
  Map streams = {0}; // 1 + the number of each
  for (uint32_t i = 0; i < program->count; i++) {
    uint32_t number = first;
    if (most > 1) {
      uint64_t *stream = map_slot(&gpu->round_arena, &streams, program->launches[i].cuda_stream);
      if (!*stream) *stream = streams.count;
      number += (uint32_t)((*stream - 1) % most);
    }
    if (number == layout->queues)
      gpu->queues[layout->queues++] =
          (Queue){.launch = {.application = application,
                             .queue = number,
                             .first_line = first_line_of(application, layout->applications)},
                  .launch_arena = arena_scratch(&gpu->arena)};
    *VECTOR_ADD(&gpu->round_arena, gpu->queues[number].launches, 1) = i;
  }
}

static void create_queues(Gpu *gpu) {
  size_t most = 0;
  for (uint32_t i = 0; i < gpu->setup.layout.applications; i++) most += most_queues(gpu, &gpu->applications[i].program);
  gpu->queues = arena_alloc(&gpu->round_arena, most, sizeof *gpu->queues);
  for (uint32_t i = 0; i < gpu->setup.layout.applications; i++) add_queues(gpu, i);
  gpu->worker.op_counts = arena_alloc(&gpu->round_arena, gpu->setup.layout.queues, sizeof(OpCount *));
}

static const Kernel *kernel_at(const Gpu *gpu, const Queue *queue, size_t index) {
  return &gpu_application_of(gpu, queue)->program.launches[queue->launches.items[index]];
}

static void make_room_for_class(Gpu *gpu, Class kind) {
  SmLayout *layout = &gpu->setup.layout;
  Port port = route_class(gpu->machine, kind).port;
  layout->ports |= port_bit(port) | port_bit(gpu->setup.config.lenders[port]);
  if (kind == CLASS_WGMMA) layout->ports |= port_bit(route_wgmma(gpu->machine).pipe);
  if (class_role(kind) == ROLE_BULK_COPY) layout->ports |= CREDIT_PORTS | port_bit(PORT_LDST_QUEUE);
  layout->has_async |= async_serves(kind);
}

// Gives the SMs room for the code, barriers, ports and local memory of each of the queue's launches.
static void make_room_for_code(Gpu *gpu, Queue *queue) {
  SmLayout *layout = &gpu->setup.layout;
  uint32_t code_lines = 0;
  bool has_class[CLASS_COUNT] = {0};
  for (size_t i = 0; i < queue->launches.count; i++) {
    const Kernel *kernel = kernel_at(gpu, queue, i);
    layout->has_block_clusters |= kernel->cluster_size > 1;
    layout->local_lines = max32(layout->local_lines, kernel->local_lines);
    for (uint32_t j = 0; j < kernel->instruction_count; j++) {
      const Instruction *instruction = &kernel->instructions[j];
      has_class[instruction->kind] = true;
      code_lines = max32(code_lines, instruction->code_line);
      if (instruction->kind == CLASS_BARRIER) layout->barriers = max32(layout->barriers, instruction->barrier + 1U);
    }
  }
  for (Class kind = 0; kind < CLASS_COUNT; kind++) {
    if (has_class[kind]) make_room_for_class(gpu, kind);
  }
  queue->code_start = layout->code_lines;
  layout->code_lines += code_lines + 1;
}

// For a single launch, the SMs get no more slots than it can fill.
static void make_slots_for_launch(Gpu *gpu, const Application *application) {
  SmLayout *layout = &gpu->setup.layout;
  const Launch *launch = &gpu->queues->launch;
  const Kernel *kernel = launch->plan.kernel;
  uint32_t evenly = (uint32_t)divide_up(launch->blocks, application->sms.count);
  gpu->sm_count = layout->has_block_clusters ? application->sms.count : min32(application->sms.count, launch->blocks);
  layout->block_slots = min32(launch->occupancy.blocks, layout->has_block_clusters ? launch->blocks : evenly);
  layout->warp_slots = layout->block_slots * kernel->warps;
  layout->register_count = launch->plan.register_count;
}

// For several launches, the SMs get slots for any mix of them.
static void make_slots_for_any_mix(Gpu *gpu) {
  SmLayout *layout = &gpu->setup.layout;
  uint64_t sms = 0;
  layout->block_slots = (uint32_t)gpu->machine->blocks_per_sm;
  layout->warp_slots = (uint32_t)gpu->machine->threads_per_sm / WARP_LANES;
  layout->register_count = REGISTER_GENERAL;
  for (const Queue *queue = gpu->queues; queue < gpu->queues + layout->queues; queue++) {
    const Application *application = gpu_application_of(gpu, queue);
    uint32_t most_blocks = 0;
    for (size_t i = 0; i < queue->launches.count; i++) {
      layout->register_count = max32(layout->register_count, kernel_at(gpu, queue, i)->register_end);
      most_blocks = max32(most_blocks, (uint32_t)launch_blocks(gpu->machine, kernel_at(gpu, queue, i)));
    }
    sms += sm_limit(gpu, &application->program) || layout->has_block_clusters ? application->sms.count : most_blocks;
  }
  gpu->sm_count = (uint32_t)min64(sms, (uint64_t)gpu->machine->sms);
}

static void add_sm(Gpu *gpu) {
  Sm *sm = bulk_take_zeroed(&gpu->memory, 1, sizeof *sm);
  sm->setup = &gpu->setup;
  sm->worker = &gpu->worker;
  sm->number = (uint32_t)gpu->sms.count;
  sm->link.group = (uint16_t)crossbar_group_of(&gpu->crossbar, sm->number);
  sm->link.flit_time = gpu->setup.config.ldst.flit_time;
  sm->link.return_time = gpu->setup.config.ldst.return_time;
  *VECTOR_ADD(&gpu->arena, gpu->sms, 1) = sm;
}

// Only what the round needs is made, since a small point must cost little.
static void create_hardware(Gpu *gpu) {
  bool large = gpu_reaches_l1(gpu) && gpu->sm_count * gpu->setup.layout.warp_slots >= HUGE_PAGE_WARPS;
  gpu->round_memory = (Bulk){.arena = &gpu->round_arena, .huge = large};
  gpu->memory.huge |= large;
  if (gpu_reaches_l1(gpu) && !gpu->crossbar.clusters) crossbar_allocate(&gpu->crossbar, &gpu->memory);
  while (gpu->sms.count < gpu->sm_count) add_sm(gpu);
  for (uint32_t i = 0; i < gpu->sm_count; i++) {
    sm_begin_round(gpu->sms.items[i], &gpu->round_memory, gpu->now);
    if (gpu->setup.layout.has_async) async_begin_round(gpu->sms.items[i], &gpu->round_memory, &gpu->memory);
  }
  gpu->worker.messages.count = gpu->notices.count = 0;
}

void round_begin(Gpu *gpu, const Program *programs, uint32_t count, uint32_t first_number, Part *parts) {
  assert(count >= 1 && count <= APPLICATION_LIMIT);
  create_applications(gpu, programs, count, first_number, parts);
  create_queues(gpu);
  gpu->running = gpu->setup.layout.queues;
  for (uint32_t i = 0; i < gpu->running; i++) {
    make_room_for_code(gpu, &gpu->queues[i]);
    launch_begin(gpu, &gpu->queues[i]);
  }
  if (count == 1 && programs->count == 1)
    make_slots_for_launch(gpu, gpu->applications);
  else
    make_slots_for_any_mix(gpu);
  SmConfig *config = &gpu->setup.config;
  config->issue.order_length = order_length_for((uint32_t)divide_up(gpu->setup.layout.warp_slots, config->sub_cores));
  gpu->now += launch_delay(gpu);
  create_hardware(gpu);
  dispatch_begin_round(gpu);
  for (uint32_t i = 0; i < gpu->running; i++) launch_start(gpu, &gpu->queues[i], gpu->now);
  dispatch_fill_sms(gpu, gpu->now);
}

void round_free(Gpu *gpu) {
  for (uint32_t i = 0; gpu->queues && i < gpu->setup.layout.queues; i++) arena_free(&gpu->queues[i].launch_arena);
  arena_free(&gpu->round_arena);
  gpu->queues = NULL;
}
