#include "driver/job/space/space.h"

#include "driver/job/inputs/warnings.h"
#include "driver/job/space/candidates.h"
#include "driver/job/space/lattice.h"
#include "driver/job/space/survey.h"

// A job that varies stream_overlap needs no reminder of it.
bool space_serialises_streams(const Space *space) {
  const Variable *variable = variables_find(&space->variables, "stream_overlap");
  if (variable && (variable->cells || variable->formula || (variable->axis && variable->axis->count > 1))) return false;
  Value set = !variable        ? (Value){.kind = VALUE_MISSING}
              : variable->axis ? values_at(variable->axis, 0)
                               : variable->fixed;
  if (set.kind != VALUE_MISSING) return value_as_real(set) == 0;
  for (size_t i = 0; i < space->inputs.archs.count; i++)
    if (!space->inputs.archs.items[i].machine.stream_overlap) return true;
  return false;
}

void space_warn_of_streams(Space *space) {
  Inputs *inputs = &space->inputs;
  if (space_serialises_streams(space))
    warnings_add_streams(space->job->arena, &inputs->warnings, inputs->workloads.items, inputs->workloads.count);
}

bool space_build(const Job *job, Space *space, Error *error) { return space_build_shelved(job, 0, space, error); }

bool space_build_shelved(const Job *job, size_t trace_budget_bytes, Space *space, Error *error) {
  *space = (Space){.job = job, .designs = table_find(&job->points.table, "design")};
  Inputs *inputs = &space->inputs;
  inputs->trace_budget_bytes = trace_budget_bytes;
  if (!inputs_load(job, inputs, error) || !variables_bind(job, inputs, &space->variables, error)) return false;
  space_warn_of_streams(space);
  if (job->search.budget) return lattice_build(space, error);
  return candidates_count(space, error) && survey_run(space, error);
}

void space_close(Space *space) {
  variants_close(&space->variants);
  inputs_close(&space->inputs);
}

static PointPlace place_of(const Space *space, SpacePoint *point) {
  return (PointPlace){&space->inputs, point->workload, point->arch, &point->point};
}

static void make_point(const Space *space, uint64_t number, SpacePoint *point) {
  size_t workloads = space->inputs.workloads.count;
  if (space->lattice)
    lattice_point(space, lattice_design(space->lattice, number / workloads), (uint32_t)(number % workloads), point);
  else
    candidates_point(space, survey_candidate(space, number), point);
}

void space_point(const Space *space, uint64_t number, SpacePoint *point) {
  make_point(space, number, point);
  point->variants =
      point->in_range ? variants_choose(&space->variants, place_of(space, point), &point->why) : VARIANTS_READY;
}

uint32_t space_workload(const Space *space, uint64_t number) {
  if (space->lattice) return (uint32_t)(number % space->inputs.workloads.count);
  SpacePoint point;
  candidates_locate(space, survey_candidate(space, number), &point);
  return point.workload;
}

uint64_t space_stretch(const Space *space, uint64_t number) {
  if (space->lattice) return number;
  SpacePoint point;
  uint64_t candidate = survey_candidate(space, number);
  uint64_t draw = candidates_locate(space, candidate, &point);
  return space->inputs.row_workloads ? candidate - draw : point.workload;
}

uint32_t space_round(const Space *space, uint64_t number) {
  return space->lattice ? space->lattice->rounds[number / space->inputs.workloads.count] : 0;
}

void space_describe(const Space *space, const SpacePoint *point, Error *text) {
  char buffer[VALUE_TEXT_SIZE];
  error_append(text, "%s, %s", space->inputs.workloads.items[point->workload].name,
               space->inputs.archs.items[point->arch].name);
  for (size_t i = 0; i < space->variables.count; i++) {
    const Variable *variable = &space->variables.items[i];
    if ((variable->cells || variable->axis) && point->values[i].kind != VALUE_MISSING)
      error_append(text, ", %s=%s", variable->name.text, value_text(point->values[i], buffer));
  }
}

bool space_build_outcome(const SpacePoint *point, LastBuild *last, Outcome *outcome, Error *error) {
  if (point->in_range && point->variants == VARIANTS_READY) return outcome_build(&point->point, last, outcome, error);
  outcome_refuse(&point->point, point->in_range ? REASON_KERNEL : REASON_RANGE, &point->why, outcome);
  if (point->variants == VARIANTS_ABSENT) *error = point->why;
  return point->variants != VARIANTS_ABSENT;
}

bool space_run(const SpacePoint *point, const Options *options, Outcome *outcome, Error *error) {
  return space_build_outcome(point, NULL, outcome, error) && outcome_simulate(outcome, options, error);
}

bool space_reduce(const Space *space, uint64_t number, Reducer *reducer, Reduction *reduction, Error *error) {
  SpacePoint point;
  space_point(space, number, &point);
  *reduction = (Reduction){0};
  return !point.in_range || point.variants != VARIANTS_READY ||
         point_reduce(&point.point, NULL, reducer, reduction, error);
}

bool space_note_variants(Space *space, uint64_t number, PointNumbers *firsts, Error *error) {
  SpacePoint point;
  bool is_new = false;
  make_point(space, number, &point);
  if (point.in_range && !variants_note(space->job->arena, &space->variants, place_of(space, &point), &is_new, error))
    return false;
  if (is_new && firsts) *VECTOR_ADD(space->job->arena, *firsts, 1) = number;
  return true;
}

size_t space_count_missing_variants(const Space *space) {
  size_t count = 0;
  for (size_t i = 0; i < space->variants.items.count; i++)
    count += !space->variants.items.items[i]->is_open &&
             !variant_is_made(space->job->arena, space->variants.items.items[i], &space->inputs.cache);
  return count;
}
