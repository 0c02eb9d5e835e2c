#include "driver/job/space/candidates.h"

#include "driver/job/space/sample.h"
#include "sim/base/bits.h"
#include <assert.h>
#include <inttypes.h>

static_assert((int)VARIABLE_LIMIT <= (int)POINT_SETTING_LIMIT, "every variable may be a kernel's parameter");

// Stops at just above every limit, so that it cannot overflow.
static uint64_t times(uint64_t a, uint64_t b) { return b && a > VALUES_LIMIT / b ? VALUES_LIMIT + 1 : a * b; }

static size_t row_count(const Space *space) { return max64(space->job->points.table.row_count, 1); }
static uint64_t arch_count(const Space *space) { return space->inputs.row_archs ? 1 : space->inputs.archs.count; }

// With no workload given, every axis counts.
static uint64_t grid_size(const Space *space, const size_t *workload) {
  uint64_t size = 1;
  for (size_t i = 0; i < space->variables.count; i++) {
    const Variable *variable = &space->variables.items[i];
    if (variable->axis && (!workload || variable_applies(variable, *workload)))
      size = times(size, variable->axis->count);
  }
  return size;
}

bool candidates_count(Space *space, Error *error) {
  const Job *job = space->job;
  const Inputs *inputs = &space->inputs;
  space->grid = grid_size(space, NULL);
  if (job->sample.method && space->grid > VALUES_LIMIT)
    return error_in(error, job->sample.place, "the sweep has more than 10^18 rows, too many even to sample");
  space->method = job->sample.count > space->grid ? SAMPLE_NONE : job->sample.method;
  if (space->method != job->sample.method)
    words_add(job->arena, &space->inputs.warnings,
              arena_printf(job->arena,
                           "%s:%zu: the sample asks for %" PRIu64 " rows, so all %" PRIu64 " of the sweep run",
                           job->sample.place.file, job->sample.place.line, job->sample.count, space->grid));
  space->draws = arena_alloc(job->arena, inputs->workloads.count, sizeof(uint64_t));
  for (size_t i = 0; i < inputs->workloads.count; i++)
    space->draws[i] = space->method ? job->sample.count : grid_size(space, &i);
  size_t count = inputs->row_workloads ? row_count(space) : inputs->workloads.count;
  space->starts = arena_alloc(job->arena, count + 1, sizeof(uint64_t));
  for (size_t i = 0; i < count; i++) {
    uint64_t size = inputs->row_workloads ? space->draws[inputs->row_workloads[i]]
                                          : times(space->draws[i], times(row_count(space), arch_count(space)));
    space->starts[i + 1] = min64(space->starts[i] + size, SPACE_LIMIT + 1);
  }
  space->count = space->candidates = times(space->starts[count], inputs->row_workloads ? arch_count(space) : 1);
  return space->count <= SPACE_LIMIT ||
         error_set(error, "the job has more than 10^9 points; shorten an axis, or draw fewer with 'sample'");
}

uint64_t candidates_locate(const Space *space, uint64_t candidate, SpacePoint *point) {
  const Inputs *inputs = &space->inputs;
  size_t rows = row_count(space);
  uint64_t draw;
  uint64_t arch;
  if (inputs->row_workloads) {
    uint64_t rest = candidate % space->starts[rows];
    arch = candidate / space->starts[rows];
    point->row = last_not_above(space->starts, rows, rest);
    point->workload = inputs->row_workloads[point->row];
    draw = rest - space->starts[point->row];
  } else {
    point->workload = (uint32_t)last_not_above(space->starts, inputs->workloads.count, candidate);
    uint64_t rest = candidate - space->starts[point->workload];
    uint64_t draws = space->draws[point->workload];
    draw = rest % draws;
    point->row = rest / draws % rows;
    arch = rest / draws / rows;
  }
  point->arch = inputs->row_archs ? inputs->row_archs[point->row] : (uint32_t)arch;
  return draw;
}

// The point still has the arch's and the kernels' own values.
static Value value_before_sweep(const Variable *variable, const SpacePoint *point) {
  if (!variable_applies(variable, point->workload)) return (Value){.kind = VALUE_MISSING};
  Value value = variable->cells ? column_get(variable->cells, point->row) : (Value){.kind = VALUE_MISSING};
  if (value.kind == VALUE_MISSING) value = variable->fixed;
  if (value.kind != VALUE_MISSING) return variable_convert(variable, value);
  return point_get(&point->point, variable->bindings[point->workload]);
}

static void take_sweep(const Space *space, uint64_t draw, SpacePoint *point) {
  const Job *job = space->job;
  uint64_t rest = space->method == SAMPLE_RANDOM ? sample_shuffle(draw, space->grid, job->sample.seed) : draw;
  uint64_t axis = 0;
  for (size_t i = space->variables.count; i--;) {
    const Variable *variable = &space->variables.items[i];
    bool applies = variable_applies(variable, point->workload);
    // A sample is the same for every workload, so there each axis counts.
    if (!variable->axis || (!applies && !space->method)) continue;
    uint64_t size = variable->axis->count;
    uint64_t index = rest % size;
    rest /= size;
    if (space->method == SAMPLE_LHS) index = sample_latin(draw, job->sample.count, axis++, size, job->sample.seed);
    if (applies) point->values[i] = variable_convert(variable, values_at(variable->axis, index));
  }
}

// A formula that gives a missing value leaves the default. One that fails, or gives a bad value, marks the point.
static void derive(const Variable *variable, Value *result, SpacePoint *point) {
  Error unused;
  Error *why = point->in_range ? &point->why : &unused; // the first fault is the one that is told
  Value value;
  bool ok = expr_evaluate(variable->formula, point->values, &value, why);
  if (ok && value.kind == VALUE_MISSING) return;
  if (ok && !variable->is_free) value = variable_convert(variable, value);
  *result = ok && (variable->is_free || value.kind == variable->kind) ? value : (Value){.kind = VALUE_MISSING};
  if (ok && (variable->is_free || point_set(&point->point, variable->bindings[point->workload], value, why))) return;
  error_format(why, "deriving %s: %s", variable->name.text, why->message);
  point->in_range = false;
}

void candidates_begin_point(const Space *space, SpacePoint *point) {
  const Variables *variables = &space->variables;
  const Inputs *inputs = &space->inputs;
  point_init(&point->point, &inputs->workloads.items[point->workload], &inputs->archs.items[point->arch].machine);
  point->in_range = true;
  for (size_t i = 0; i < variables->count; i++) point->values[i] = value_before_sweep(&variables->items[i], point);
}

void candidates_end_point(const Space *space, SpacePoint *point) {
  const Variables *variables = &space->variables;
  for (size_t i = 0; i < variables->count; i++) {
    const Variable *variable = &variables->items[i];
    if (!variable_applies(variable, point->workload)) continue;
    if (variable->formula)
      derive(variable, &point->values[i], point);
    else if (!variable->is_free && point->values[i].kind != VALUE_MISSING)
      point_assign(&point->point, variable->bindings[point->workload], point->values[i]);
  }
}

void candidates_point(const Space *space, uint64_t candidate, SpacePoint *point) {
  uint64_t draw = candidates_locate(space, candidate, point);
  candidates_begin_point(space, point);
  take_sweep(space, draw, point);
  candidates_end_point(space, point);
}
