#include "sim/api/outcome.h"

#include "sim/base/bits.h"
#include <string.h>

typedef struct {
  Outcome *outcome;
  LastBuild *last;
} Building;

// A trace is not built, and may be gone by the next point.
static bool is_written(const Mix *mix) {
  for (size_t i = 0; i < mix->app_count; i++)
    if (!mix->apps[i].workload->source) return false;
  return true;
}

static bool have_same_code(const Point *a, const Point *b) {
  if (a->mix != b->mix || a->setting_count != b->setting_count) return false;
  for (size_t i = 0; i < a->setting_count; i++) {
    KernelSetting first = a->settings[i], second = b->settings[i];
    if (first.param != second.param || first.value.kind != second.value.kind) return false;
    if (first.value.kind != VALUE_MISSING && first.value.integer != second.value.integer) return false; // or the bits
  }
  return true;
}

static bool build_again(Arena *guarded, const Point *point, LastBuild *last, Programs *built, Error *error) {
  if (!have_same_code(point, &last->point)) {
    last_build_free(last);
    last->arena = arena_scratch(guarded);
    if (!point_build(point, &last->arena, &last->built, error)) return false;
    memcpy(&last->point, point, offsetof(Point, settings) + point->setting_count * sizeof *point->settings);
  }
  built->count = last->built.count;
  built->launches = last->built.launches;
  memcpy(built->programs, last->built.programs, built->count * sizeof *built->programs);
  return true;
}

void last_build_free(LastBuild *last) {
  arena_free(&last->arena);
  last->point.mix = NULL;
}

static bool build(Arena *arena, void *context, Error *error) {
  const Building *building = context;
  Outcome *outcome = building->outcome;
  const Point *point = outcome->point;
  if (building->last && is_written(point->mix) ? !build_again(arena, point, building->last, &outcome->built, error)
                                               : !point_build(point, arena, &outcome->built, error))
    return false;
  outcome->parts = arena_alloc(arena, outcome->built.launches, sizeof(Part));
  return true;
}

static Result infeasible(Reason reason, const Error *why) {
  return (Result){.status = STATUS_INFEASIBLE, .reason = reason, .why = *why};
}

bool outcome_build(const Point *point, LastBuild *last, Outcome *outcome, Error *error) {
  *outcome = (Outcome){.point = point};
  Error why;
  if (arena_guard(&outcome->arena, build, &(Building){outcome, last}, &why)) return true;
  outcome->result = infeasible(REASON_KERNEL, &why);
  return !why.out_of_memory || error_memory(error);
}

bool outcome_simulate(Outcome *outcome, const Options *options, Error *error) {
  if (outcome->result.status != STATUS_OK) return true;
  Options with_parts = options ? *options : (Options){0};
  with_parts.parts = outcome->parts;
  return simulate_together(&outcome->point->machine, outcome->built.programs, outcome->built.count, &with_parts,
                           &outcome->result, error);
}

bool point_run(const Point *point, const Options *options, Outcome *outcome, Error *error) {
  return outcome_build(point, NULL, outcome, error) && outcome_simulate(outcome, options, error);
}

// The capacity of a unit that did no work may be another machine's, but its busy share is 0 either way.
void outcome_adopt(Outcome *outcome) {
  const Machine *machine = &outcome->point->machine;
  Result *result = &outcome->result;
  if (result->status != STATUS_OK) return;
  Part *part = outcome->parts;
  for (const Program *program = outcome->built.programs; part < outcome->parts + outcome->built.launches; program++)
    for (size_t i = 0; i < program->count; i++) part++->kernel = program->launches[i].name;
  const Kernel *longest = outcome_longest_kernel(outcome);
  uint64_t sms = app_sms(&outcome->point->mix->apps[result->longest_application], machine);
  result->occupancy =
      occupancy_compute(machine, longest->warps, longest->registers, longest->shared_bytes, &result->why);
  result->waves = occupancy_waves(&result->occupancy, outcome_longest_blocks(outcome), sms);
}

void outcome_refuse(const Point *point, Reason reason, const Error *why, Outcome *outcome) {
  *outcome = (Outcome){.point = point, .result = infeasible(reason, why)};
}

void outcome_free(Outcome *outcome) { arena_free(&outcome->arena); }

Value outcome_metric(const Outcome *outcome, const Metric *metric) {
  // With a value out of range, there is no machine to have an area or a peak.
  if (outcome->result.reason == REASON_RANGE && metric->kind != VALUE_WORD) return (Value){.kind = VALUE_MISSING};
  return metric_value(metric, &outcome->point->machine, &outcome->result);
}

bool outcome_substitutes(const Outcome *outcome, Error *warning) {
  for (size_t i = 0; i < outcome->built.count; i++)
    if (simulate_substitutes(&outcome->point->machine, &outcome->built.programs[i], warning)) return true;
  return false;
}

const Part *outcome_app_parts(const Outcome *outcome, size_t app) {
  const Part *parts = outcome->parts;
  for (size_t i = 0; i < app; i++) parts += outcome->built.programs[i].count;
  return parts;
}

AppTotals outcome_app_totals(const Outcome *outcome, size_t app) {
  const Part *parts = outcome_app_parts(outcome, app);
  AppTotals totals = {0};
  for (const Part *part = parts; part < parts + outcome->built.programs[app].count; part++) {
    totals.cycles = max64(totals.cycles, part->start_cycle + part->cycles);
    totals.warp_instructions += part->warp_instructions;
    totals.thread_instructions += part->thread_instructions;
    totals.sms_used = max32(totals.sms_used, part->sms_used);
  }
  return totals;
}

const Kernel *outcome_longest_kernel(const Outcome *outcome) {
  const Result *result = &outcome->result;
  return &outcome->built.programs[result->longest_application].launches[result->longest_launch];
}

uint32_t outcome_longest_blocks(const Outcome *outcome) {
  return outcome_longest_kernel(outcome)->blocks * (uint32_t)outcome->point->machine.grid_scale;
}
