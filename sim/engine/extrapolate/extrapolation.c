#include "sim/engine/extrapolate/extrapolation.h"

#include "sim/engine/extrapolate/chronicle.h"
#include "sim/engine/extrapolate/estimate.h"
#include "sim/engine/extrapolate/miniature.h"
#include "sim/engine/extrapolate/samples.h"
#include "sim/engine/extrapolate/waves.h"

// A program is short if it has fewer instructions, or fewer launches and no long grid.
enum { LONG_INSTRUCTIONS = 250000, LONG_LAUNCHES = 8 };
enum { MINIATURE_STRETCH_WAVES = 3 }; // its few SMs need longer to show their pace

// The launch between extrapolation_begin_launch and extrapolation_end_launch.
typedef struct {
  size_t number;
  Sketch *sketch;
  Occupancy occupancy;
  Work work; // of the blocks that the simulated machine has
  LaunchKind *kind;
  bool is_simulated;
  Tally before; // the GPU's reading, if it is simulated
} Present;

struct Extrapolation {
  Arena *arena;
  const Machine *whole;
  const Program *program;
  SmConfig config; // of the whole machine
  L2 l2;           // of the whole machine, only configured
  Machine machine; // that is simulated
  Gpu *gpu;
  Sketchbook book;
  Survey survey;
  Samples samples;
  Waves waves;
  Map launches_of_code;
  Chronicle chronicle;
  Present present;
  uint64_t last_code; // of the launch before
  uint64_t last_data; // of the launch before

  // The present run
  Tally total;
  Cycle longest_launch;
  Result result;               // has the fields that are no part of a tally
  uint64_t dirty_bytes_before; // in the shadow of L2

  // All runs
  uint64_t runs;
  uint64_t predicted_instructions;
};

static uint32_t sms_for(const Machine *machine, const Program *program) {
  return (uint32_t)(program->sms ? min64(program->sms, (uint64_t)machine->sms) : machine_sms_per_app(machine));
}

static uint32_t wave_of(const Machine *machine, const Program *program, const Kernel *kernel) {
  return sms_for(machine, program) * occupancy_of(machine, kernel).blocks;
}

static bool is_long_grid(Extrapolation *extrapolation, const Kernel *kernel) {
  return waves_are_many(extrapolation->whole, sketchbook_find(&extrapolation->book, kernel),
                        wave_of(extrapolation->whole, extrapolation->program, kernel));
}

bool extrapolation_may_help(const Machine *machine, const Program *program) {
  if (program->count >= LONG_LAUNCHES) return true;
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++)
    if (launch_blocks(machine, kernel) >= (uint64_t)LEAST_GRID_WAVES * wave_of(machine, program, kernel)) return true;
  return false;
}

Extrapolation *extrapolation_open(Arena *arena, const Machine *machine, const Program *program,
                                  const atomic_bool *stop) {
  Extrapolation *extrapolation = arena_alloc(arena, 1, sizeof *extrapolation);
  extrapolation->arena = arena;
  extrapolation->whole = machine;
  extrapolation->program = program;
  config_create(&extrapolation->config, machine);
  l2_configure(&extrapolation->l2, machine, NULL);
  extrapolation->chronicle = (Chronicle){arena, program, &extrapolation->book, .survey = &extrapolation->survey};
  extrapolation->book = sketchbook_create(arena, &extrapolation->config, stop);
  return extrapolation;
}

static bool is_short(Extrapolation *extrapolation) {
  const Program *program = extrapolation->program;
  bool repeats = program->count >= LONG_LAUNCHES;
  for (size_t i = 0; i < program->count && !repeats; i++) repeats = is_long_grid(extrapolation, &program->launches[i]);
  if (!repeats) return true;
  double instructions = 0;
  for (size_t i = 0; i < program->count && instructions < LONG_INSTRUCTIONS; i++)
    instructions += sketchbook_find(&extrapolation->book, &program->launches[i])->work.of[WORK_INSTRUCTIONS] *
                    (double)extrapolation->whole->grid_scale;
  return instructions < LONG_INSTRUCTIONS;
}

static bool is_miniature(const Extrapolation *extrapolation) {
  return extrapolation->machine.sms < extrapolation->whole->sms;
}

const Machine *extrapolation_choose_machine(Extrapolation *extrapolation) {
  if (is_short(extrapolation)) return NULL;
  const Machine *whole = extrapolation->whole;
  uint32_t sms = miniature_sms(whole, extrapolation->program, &extrapolation->book);
  extrapolation->machine = sms < whole->sms ? miniature_create(whole, sms) : *whole;
  extrapolation->samples = (Samples){.arena = extrapolation->arena, .machine = &extrapolation->machine};
  survey_open(&extrapolation->survey, extrapolation->arena, &extrapolation->machine);
  return &extrapolation->machine;
}

void extrapolation_close(Extrapolation *extrapolation) {
  if (extrapolation) sketchbook_clear(&extrapolation->book);
}

void extrapolation_begin_run(Extrapolation *extrapolation, Gpu *gpu) {
  extrapolation->runs++;
  extrapolation->gpu = gpu;
  extrapolation->total = (Tally){0};
  extrapolation->longest_launch = 0;
  extrapolation->result = (Result){0};
  extrapolation->dirty_bytes_before = totals_dirty_bytes(&extrapolation->survey.shadow);
}

// Code that has run before starts sooner, and L1 may hold the data of the launch before.
static uint64_t key_of(Extrapolation *extrapolation, const Sketch *sketch) {
  bool has_run = (*map_slot(extrapolation->arena, &extrapolation->launches_of_code, sketch->code))++;
  bool has_same_data = sketch->data == extrapolation->last_data;
  uint64_t key = mix64(mix64(sketch->code) + extrapolation->last_code) + 2 * has_run + has_same_data;
  extrapolation->last_code = sketch->code;
  extrapolation->last_data = sketch->data;
  return key;
}

static void prepare_gpu(Extrapolation *extrapolation, const Kernel *kernel, uint32_t blocks, uint32_t wave) {
  Gpu *gpu = extrapolation->gpu;
  chronicle_catch_up(&extrapolation->chronicle, gpu);
  gpu->watch = (Watch){.blocks = blocks};
  extrapolation->waves.skipped = (Tally){0};
  if (is_long_grid(extrapolation, kernel)) {
    chronicle_survey_last(&extrapolation->chronicle, wave);
    waves_watch(&extrapolation->waves, gpu, &extrapolation->survey, wave,
                is_miniature(extrapolation) ? MINIATURE_STRETCH_WAVES : 1);
  }
  extrapolation->present.sketch = sketchbook_find(&extrapolation->book, kernel);
  extrapolation->present.before = totals_read(gpu, gpu->now);
}

bool extrapolation_begin_launch(Extrapolation *extrapolation, size_t number) {
  const Program *program = extrapolation->program;
  const Machine *whole = extrapolation->whole;
  const Kernel *kernel = &program->launches[number];
  uint32_t blocks = miniature_blocks(whole, &extrapolation->machine, kernel);
  uint32_t wave = wave_of(&extrapolation->machine, program, kernel);
  extrapolation->survey.is_last = number + 1 == program->count && extrapolation->runs > (uint64_t)whole->warmup;
  Work work = chronicle_add(&extrapolation->chronicle, kernel, blocks, wave).work;
  Sketch *sketch = sketchbook_find(&extrapolation->book, kernel);
  bool may_warm_l1 = sketch->footprint && sketch->data == extrapolation->last_data; // which two samples will show
  LaunchKind *kind = samples_find_kind(&extrapolation->samples, key_of(extrapolation, sketch), &work, sketch->span);
  bool is_simulated = !samples_suffice(kind, 1 + may_warm_l1) || gpu_is_stopped(extrapolation->gpu);
  extrapolation->present = (Present){.number = number,
                                     .sketch = sketch,
                                     .occupancy = occupancy_of(whole, kernel),
                                     .work = work,
                                     .kind = kind,
                                     .is_simulated = is_simulated};
  if (is_simulated) prepare_gpu(extrapolation, kernel, blocks, wave);
  return is_simulated;
}

// What the launch has counted on the simulated machine, with its skipped waves.
static Tally take_sample(Extrapolation *extrapolation, const Part *part) {
  const Present *present = &extrapolation->present;
  Tally after = totals_read(extrapolation->gpu, extrapolation->gpu->now);
  Tally tally = estimate_between(&present->before, &after);
  Cycle hidden_active = part->active_cycles - min64(tally.active_cycles, part->active_cycles);
  estimate_add(&tally, &extrapolation->waves.skipped);
  samples_add(present->kind, &present->work, &tally);
  present->kind->hidden_active = hidden_active;
  present->kind->sms_used = is_miniature(extrapolation) ? (uint32_t)extrapolation->whole->sms : part->sms_used;
  return tally;
}

// From a tally of the simulated machine, of which some is predicted, to one of the whole machine that adds up.
static void complete(Extrapolation *extrapolation, const Kernel *kernel, Tally *tally) {
  const Present *present = &extrapolation->present;
  const Machine *whole = extrapolation->whole;
  if (is_miniature(extrapolation))
    *tally = miniature_enlarge(whole, &extrapolation->machine, &extrapolation->book, present->sketch, tally);
  estimate_take_fixed(tally, &present->sketch->fixed, (uint64_t)whole->grid_scale);
  estimate_reconcile(tally, &extrapolation->config, &extrapolation->l2);
  uint64_t resident_warps = min64(present->occupancy.blocks, launch_blocks(whole, kernel)) * kernel->warps;
  tally->counters.warp_cycles = min64(tally->counters.warp_cycles, tally->sm_cycles * resident_warps);
}

static void note_longest(Extrapolation *extrapolation, const Kernel *kernel, Cycle cycles, Result *result) {
  const Machine *whole = extrapolation->whole;
  if (cycles <= extrapolation->longest_launch) return;
  extrapolation->longest_launch = cycles;
  result->longest_launch = extrapolation->present.number;
  result->occupancy = extrapolation->present.occupancy;
  result->block_warps = kernel->warps;
  result->waves = (double)launch_blocks(whole, kernel) /
                  ((double)sms_for(whole, extrapolation->program) * result->occupancy.blocks);
}

bool extrapolation_end_launch(Extrapolation *extrapolation, Part *part) {
  const Present *present = &extrapolation->present;
  const Machine *whole = extrapolation->whole;
  const Kernel *kernel = &extrapolation->program->launches[present->number];
  uint64_t simulated = part->warp_instructions;
  Tally tally =
      present->is_simulated ? take_sample(extrapolation, part) : samples_predict(present->kind, &present->work);
  uint64_t predicted = present->sketch->fixed.counters.warp_instructions * (uint64_t)whole->grid_scale - simulated;
  if (predicted) complete(extrapolation, kernel, &tally);
  *part = (Part){.kernel = kernel->name,
                 .cycles = tally.cycles,
                 .warp_instructions = tally.counters.warp_instructions,
                 .thread_instructions = tally.counters.thread_instructions,
                 .active_cycles = min64(tally.active_cycles + present->kind->hidden_active, tally.cycles),
                 .start_cycle = extrapolation->total.cycles,
                 .sms_used = present->kind->sms_used};
  estimate_add(&extrapolation->total, &tally);
  extrapolation->predicted_instructions += predicted;
  note_longest(extrapolation, kernel, tally.cycles, &extrapolation->result);
  extrapolation->result.sms_used = max32(extrapolation->result.sms_used, part->sms_used);
  return extrapolation->total.cycles <= (Cycle)whole->max_cycles;
}

static uint64_t unwritten_bytes(const Extrapolation *extrapolation) {
  uint64_t dirty = totals_dirty_bytes(&extrapolation->survey.shadow);
  return (dirty - min64(dirty, extrapolation->dirty_bytes_before)) * (uint64_t)extrapolation->whole->sms /
         (uint64_t)extrapolation->machine.sms;
}

void extrapolation_finish(Extrapolation *extrapolation) {
  Result *result = extrapolation->gpu->result;
  if (!extrapolation->predicted_instructions) return;
  *result = extrapolation->result;
  estimate_reconcile(&extrapolation->total, &extrapolation->config, &extrapolation->l2);
  totals_report(&extrapolation->total, &extrapolation->config, &extrapolation->l2, result);
  result->unwritten_bytes = unwritten_bytes(extrapolation);
  result->predicted_instructions = divide_up(extrapolation->predicted_instructions, extrapolation->runs);
}
