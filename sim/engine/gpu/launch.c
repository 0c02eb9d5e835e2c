// A launch begins with its plan, and starts by joining those whose blocks its application deals out.
// It ends by adding what its instructions have counted to the result.
#include "sim/engine/gpu/gpu.h"

#include "sim/engine/plan/route.h"

// Returns whether the application has launched this code before.
static bool note_code(Gpu *gpu, const Launch *launch) {
  const Kernel *kernel = launch->plan.kernel;
  uint64_t digest = launch->application;
  for (uint32_t i = 0; i < kernel->instruction_count; i++)
    digest =
        mix64(digest + ((uint64_t)kernel->instructions[i].pc << 32 | (uint64_t)kernel->instructions[i].kind << 16));
  return (*map_slot(&gpu->arena, &gpu->code_seen, digest))++;
}

void launch_begin(Gpu *gpu, Queue *queue) {
  const Application *application = gpu_application_of(gpu, queue);
  Launch *launch = &queue->launch;
  uint32_t place = queue->launches.items[queue->launches_begun++];
  const Kernel *kernel = &application->program.launches[place];
  launch->number = application->first_number + place;
  launch->blocks = gpu->watch.blocks ? gpu->watch.blocks : (uint32_t)launch_blocks(gpu->machine, kernel);
  launch->start = gpu->now + launch_delay(gpu);
  launch->occupancy =
      occupancy_compute(gpu->machine, kernel->warps, kernel->registers, kernel->shared_bytes, &gpu->result->why);
  assert(kernel->blocks && launch->occupancy.blocks);
  queue->begin_cycle = gpu->now;
  queue->active_cycles = queue->sms_used = queue->next_block = queue->ended_blocks = 0;
  plan_create(&launch->plan, &queue->launch_arena, &gpu->setup.config, kernel, queue->code_start);
  launch->plan.has_run = launch->plan.code_lines && note_code(gpu, launch);
  gpu->worker.op_counts[launch->queue] = arena_alloc(&queue->launch_arena, kernel->instruction_count, sizeof(OpCount));
}

void launch_start(Gpu *gpu, Queue *queue, Cycle earliest) {
  Application *application = gpu_application_of(gpu, queue);
  const Launch *launch = &queue->launch;
  if (application->ready) {
    application->last_ready->next_ready = queue;
  } else {
    application->ready = queue;
    gpu->has_new_launch = true;
  }
  application->last_ready = queue;
  queue->next_ready = NULL;
  if (gpu->machine->copies_fill_l2 && launch->plan.kernel->copy_count)
    completions_add(&gpu->copies, &gpu->arena, (Completion){earliest, completion_rank(0, launch->queue)});
}

static void count_instruction(Counters *counters, const Instruction *instruction, Route route, OpCount count) {
  counters->warp_instructions += count.issued;
  counters->thread_instructions += count.lanes;
  counters->class_instructions[instruction->kind] += count.issued;
  counters->class_lanes[instruction->kind] += count.lanes;
  if (instruction->flags & FLAG_UNKNOWN) counters->unknown_instructions += count.issued;
  if (instruction->flags & FLAG_UNMODELLED) counters->unmodelled_instructions += count.issued;
  if (route.substitute) counters->substituted_instructions += count.issued;
}

static void count_work(double *unit_work, const Machine *machine, const Op *op, double pipe_work, OpCount count) {
  if (op->kind == CLASS_WGMMA)
    unit_work[op->wgmma_pipe] += (double)count.issued * pipe_work * route_wgmma(machine).work_share;
  if (op->path != PATH_PIPE && op->path != PATH_ASYNC) unit_work[UNIT_ldst] += (double)count.issued * WARP_LANES;
  if (port_is_pipe(op->port)) unit_work[op->port] += (double)count.issued * pipe_work;
  if (port_is_pipe(op->lender)) unit_work[op->lender] += (double)count.issued * pipe_work;
}

void launch_count_ops(const Machine *machine, const Plan *plan, const OpCount *counts, Counters *counters,
                      double *pipe_work) {
  for (uint32_t i = 0; i < plan->kernel->instruction_count; i++) {
    const Instruction *instruction = &plan->kernel->instructions[i];
    count_instruction(counters, instruction, route_class(machine, instruction->kind), counts[i]);
    count_work(pipe_work, machine, &plan->ops[i], (double)route_work(machine, instruction), counts[i]);
  }
}

static void count_launch(Gpu *gpu, const Launch *launch, Part *part) {
  const Kernel *kernel = launch->plan.kernel;
  Counters *counters = &gpu->result->counters;
  uint64_t warps_before = counters->warp_instructions;
  uint64_t threads_before = counters->thread_instructions;
  if (kernel->cluster_blocks || kernel->cluster_size > 1) counters->clustered_blocks += launch->blocks;
  launch_count_ops(gpu->machine, &launch->plan, gpu->worker.op_counts[launch->queue], counters, gpu->result->unit_work);
  part->warp_instructions = counters->warp_instructions - warps_before;
  part->thread_instructions = counters->thread_instructions - threads_before;
}

static void note_longest(Gpu *gpu, const Launch *launch, Cycle cycles) {
  if (cycles <= gpu->longest_launch) return;
  gpu->longest_launch = cycles;
  gpu->result->longest_application = launch->application;
  gpu->result->longest_launch = launch->number;
  gpu->result->occupancy = launch->occupancy;
  gpu->result->waves =
      occupancy_waves(&launch->occupancy, launch->blocks, gpu->applications[launch->application].sms.count);
  gpu->result->block_warps = launch->plan.kernel->warps;
}

void launch_end(Gpu *gpu, Queue *queue) {
  const Application *application = gpu_application_of(gpu, queue);
  Launch *launch = &queue->launch;
  Part part = {.kernel = launch->plan.kernel->name,
               .cycles = gpu->now - queue->begin_cycle,
               .active_cycles = queue->active_cycles,
               .start_cycle = queue->begin_cycle - gpu->setup.origin,
               .application = launch->application,
               .sms_used = queue->sms_used};
  count_launch(gpu, launch, &part);
  if (application->parts) application->parts[launch->number - application->first_number] = part;
  note_longest(gpu, launch, part.cycles);
  arena_free(&queue->launch_arena);
  launch->plan = (Plan){0};
}
