#include "sim/engine/simulation.h"

#include "sim/engine/extrapolate/extrapolation.h"
#include "sim/engine/fast/fast.h"
#include "sim/engine/reference/reference.h"
#include <stdlib.h>

struct Simulation {
  Gpu gpu;
  Options options;
  uint32_t launches;            // of a lone application, since the count began
  Extrapolation *extrapolation; // or NULL
  jmp_buf out_of_memory;
};

static void configure(Gpu *gpu, const Machine *machine) {
  gpu->machine = machine;
  gpu->dispatch_time = fine_duration(machine->block_interval, 1);
  config_create(&gpu->setup.config, machine);
  crossbar_configure(&gpu->crossbar, machine, &gpu->result->counters);
}

Simulation *simulation_open(const Machine *machine, const Options *options, Result *result, Error *error) {
  Simulation *simulation = calloc(1, sizeof *simulation);
  if (!simulation) return (void)error_memory(error), NULL;
  if (options) simulation->options = *options;
  options = &simulation->options;
  Gpu *gpu = &simulation->gpu;
  gpu->result = result;
  gpu->stop = options->stop;
  gpu->arena.escape = gpu->round_arena.escape = &simulation->out_of_memory;
  gpu->memory.arena = gpu->worker.arena = &gpu->arena;
  gpu->setup.policy = options->policy ? *options->policy : policy_named((Policy)machine->policy);
  configure(gpu, machine);
  simulation_restart_count(simulation, true);
  return simulation;
}

void simulation_restart_count(Simulation *simulation, bool observed) {
  totals_clear(&simulation->gpu);
  SmSetup *setup = &simulation->gpu.setup;
  setup->observer = observed ? simulation->options.observer : NULL;
  setup->config.issue.has_hooks = setup->observer || setup->policy.issued;
  simulation->launches = 0;
  if (simulation->extrapolation) extrapolation_begin_run(simulation->extrapolation, &simulation->gpu);
}

static bool grid_fits(const Machine *machine, const Kernel *kernel, Result *result) {
  if (launch_blocks(machine, kernel) <= INT32_MAX) return true;
  result->status = STATUS_INFEASIBLE;
  result->reason = REASON_RANGE;
  return error_set(&result->why, "grid_scale = %lld times %u blocks is more than the %d that a launch may have",
                   (long long)machine->grid_scale, kernel->blocks, INT32_MAX);
}

static bool fits(const Gpu *gpu, SmRange sms, const Kernel *kernel, Result *result) {
  if (!grid_fits(gpu->machine, kernel, result)) return false;
  Occupancy fit = occupancy_compute(gpu->machine, kernel->warps, kernel->registers, kernel->shared_bytes, &result->why);
  if (fit.blocks && clusters_fit(gpu, sms, kernel->cluster_size, fit.blocks, &result->why)) return true;
  result->status = STATUS_INFEASIBLE;
  result->reason = fit.blocks                     ? REASON_CLUSTER
                   : fit.limit == LIMIT_REGISTERS ? REASON_REGISTERS
                   : fit.limit == LIMIT_SHARED    ? REASON_SHARED
                                                  : REASON_THREADS;
  return false;
}

static bool all_fit(const Simulation *simulation, const Program *programs, size_t count) {
  Result *result = simulation->gpu.result;
  for (size_t i = 0; i < count; i++)
    for (size_t j = 0; j < programs[i].count; j++) {
      if (fits(&simulation->gpu, round_sms_of(&simulation->gpu, programs, (uint32_t)i), &programs[i].launches[j],
               result))
        continue;
      size_t number = kernel_number(&programs[i].launches[j], simulation->launches + j);
      if (number > 1 || programs[i].count > 1) error_append(&result->why, " (launch %zu)", number);
      if (count > 1) error_append(&result->why, " (application %zu)", i + 1);
      return false;
    }
  return true;
}

static void note_failure(const Gpu *gpu, RoundEnd end) {
  Result *result = gpu->result;
  result->status = STATUS_FAILED;
  result->reason = end == ROUND_DEADLOCKED ? REASON_DEADLOCK : REASON_MAX_CYCLES;
  if (end == ROUND_DEADLOCKED)
    deadlock_explain(gpu, &result->why);
  else
    error_format(&result->why, "the run had not ended after max_cycles = %lld cycles%s",
                 (long long)gpu->machine->max_cycles,
                 gpu->machine->extrapolate ? ", predicted ones included"
                                           : "; for a cheap estimate of a long run, use extrapolate=1 in its place");
}

// `skipped` launches of the same call have had earlier rounds.
static RoundEnd run_round(Simulation *simulation, const Program *programs, size_t count, size_t skipped, Part *parts) {
  Gpu *gpu = &simulation->gpu;
  const Options *options = &simulation->options;
  FastOptions fast = {.window = options->window, .table_ports = options->table_ports, .portable = options->portable};
  round_begin(gpu, programs, (uint32_t)count, simulation->launches + (uint32_t)skipped, parts);
  RoundEnd end = options->reference ? reference_run_round(gpu) : fast_run_round(gpu, fast, options->policy != NULL);
  if (end == ROUND_FINISHED && gpu->now > gpu->deadline) end = ROUND_PAST_DEADLINE;
  if (end == ROUND_PAST_DEADLINE || end == ROUND_DEADLOCKED) note_failure(gpu, end);
  round_free(gpu);
  return end;
}

static RoundEnd run_or_predict(Simulation *simulation, const Program *single, size_t number, Part *kept) {
  Part part = {0};
  RoundEnd end = ROUND_FINISHED;
  if (extrapolation_begin_launch(simulation->extrapolation, number))
    end = run_round(simulation, single, 1, number, &part);
  if (end != ROUND_FINISHED) return end;
  if (!extrapolation_end_launch(simulation->extrapolation, &part))
    note_failure(&simulation->gpu, end = ROUND_PAST_DEADLINE);
  if (kept) *kept = part;
  return end;
}

// Where nothing overlaps, each launch takes a round of its own, which lets the SMs be laid out for just that kernel.
static RoundEnd run_in_turn(Simulation *simulation, const Program *program, Part *parts) {
  RoundEnd end = ROUND_FINISHED;
  for (size_t i = 0; i < program->count && end == ROUND_FINISHED; i++) {
    Program single = *program;
    single.launches += i;
    single.count = 1;
    Part *part = parts ? &parts[i] : NULL;
    end = simulation->extrapolation ? run_or_predict(simulation, &single, i, part)
                                    : run_round(simulation, &single, 1, i, part);
  }
  return end;
}

static bool overlap(const Machine *machine, const Program *programs, size_t count) {
  return count > 1 || (machine->stream_overlap && program_has_several_streams(programs));
}

bool simulation_may_extrapolate(const Machine *machine, const Program *programs, size_t count) {
  return !overlap(machine, programs, count) && extrapolation_may_help(machine, programs);
}

static void begin_extrapolation(Simulation *simulation, const Program *program) {
  Gpu *gpu = &simulation->gpu;
  const Machine *whole = gpu->machine;
  simulation->extrapolation = extrapolation_open(&gpu->arena, whole, program, gpu->stop);
  const Machine *machine = extrapolation_choose_machine(simulation->extrapolation);
  if (!machine) {
    extrapolation_close(simulation->extrapolation);
    simulation->extrapolation = NULL;
  } else if (machine->sms < whole->sms) {
    configure(gpu, machine);
    crossbar_deal_singly(&gpu->crossbar);
  }
}

bool simulation_extrapolate(Simulation *simulation, const Program *programs, size_t count, Error *error) {
  if (simulation->options.observer || !all_fit(simulation, programs, count) ||
      !simulation_may_extrapolate(simulation->gpu.machine, programs, count))
    return true;
  if (setjmp(simulation->out_of_memory)) return error_memory(error);
  begin_extrapolation(simulation, programs);
  return true;
}

bool simulation_launch(Simulation *simulation, const Program *programs, size_t count, Part *parts, Error *error) {
  if (simulation->gpu.result->status != STATUS_OK || !all_fit(simulation, programs, count)) return true;
  if (setjmp(simulation->out_of_memory)) return error_memory(error);
  bool overlaps = overlap(simulation->gpu.machine, programs, count);
  RoundEnd end = overlaps ? run_round(simulation, programs, count, 0, parts) : run_in_turn(simulation, programs, parts);
  if (count == 1) simulation->launches += (uint32_t)programs->count;
  return end != ROUND_STOPPED || error_set(error, "stopped");
}

void simulation_finish(Simulation *simulation) {
  if (simulation->gpu.result->status != STATUS_OK) return;
  totals_add_up(&simulation->gpu);
  if (simulation->extrapolation) extrapolation_finish(simulation->extrapolation);
}

void simulation_close(Simulation *simulation) {
  round_free(&simulation->gpu);
  extrapolation_close(simulation->extrapolation);
  arena_free(&simulation->gpu.arena);
  free(simulation);
}
