#include "driver/farm/search/history.h"

#include "analysis/model/portable.h"
#include "driver/job/space/lattice.h"
#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

static const double LEAST_NUMBER = 1e-30; // stands for a goal of 0 or less, until one has been measured

// The ends of a run are its least and its largest value, and only a run that starts at 0 hides the least positive one.
static Scale scale_of(const Values *values) {
  double least = INFINITY;
  double least_positive = INFINITY;
  double most = -INFINITY;
  for (const ValueRun *run = values->runs.items; run < values->runs.items + values->runs.count; run++) {
    const uint64_t offsets[] = {0, run->count > 1, run->count - 1};
    for (size_t i = 0; i < LENGTH(offsets); i++) {
      double value = value_as_real(values_at(values, run->before + offsets[i]));
      least = fmin(least, value);
      most = fmax(most, value);
      if (value > 0) least_positive = fmin(least_positive, value);
    }
  }
  return scale_make(least, least_positive, most);
}

bool history_start(History *history, const Space *space, Error *error) {
  Arena *arena = space->job->arena;
  size_t width = space->lattice->dimensions.count;
  bool *is_word = arena_alloc(arena, width, sizeof *is_word);
  *history = (History){.arena = arena,
                       .space = space,
                       .footprints.space = space,
                       .kinds = {width, is_word},
                       .scales = arena_alloc(arena, width, sizeof(Scale))};
  for (size_t i = 0; i < width; i++) {
    const Variable *variable = space->lattice->dimensions.items[i].variable;
    is_word[i] = !variable || variable->kind == VALUE_WORD;
    if (!is_word[i]) history->scales[i] = scale_of(variable->axis);
  }
  return targets_bind(&history->targets, space, error);
}

uint64_t history_key(const History *history, const uint64_t *design) {
  uint64_t key = 0;
  for (size_t i = 0; i < history->kinds.count; i++) key = mix64(key + design[i]);
  return key;
}

void history_place(const History *history, const uint64_t *design, double *inputs) {
  const Dimension *dimensions = history->space->lattice->dimensions.items;
  for (size_t i = 0; i < history->kinds.count; i++)
    inputs[i] = history->kinds.is_word[i]
                    ? (double)design[i]
                    : scale_place(history->scales[i], value_as_real(lattice_value(&dimensions[i], design[i])));
}

static bool is_on_log_scale(const History *history, size_t target) {
  return target < history->targets.goal_count && history->least[target] > 0;
}

double history_cost(const History *history, size_t target, double number) {
  double cost = is_on_log_scale(history, target) ? portable_log(fmax(number, LEAST_NUMBER)) : number;
  return history->targets.list.items[target].is_max ? -cost : cost;
}

double history_offset(const History *history, size_t target, double forecast) {
  if (!history->targets.list.items[target].is_simulated) return history_cost(history, target, forecast);
  return isnan(forecast) || (is_on_log_scale(history, target) && forecast <= 0)
             ? 0
             : history_cost(history, target, forecast);
}

double history_excess(const History *history, const Trial *trial) {
  double excess = 0;
  for (size_t i = history->targets.goal_count; i < history->targets.list.count; i++)
    excess += fmax(trial->numbers[i], 0);
  return excess;
}

static bool matches(const Targets *targets, const double *numbers, const double *other) {
  size_t goal = 0;
  while (goal < targets->goal_count &&
         (targets->list.items[goal].is_max ? numbers[goal] >= other[goal] : numbers[goal] <= other[goal]))
    goal++;
  return goal == targets->goal_count;
}

static void offer_to_front(History *history, size_t trial) {
  const Trial *trials = history->trials.items;
  size_t *front = history->front.items;
  size_t kept = 0;
  for (size_t i = history->front.count; i--;)
    if (matches(&history->targets, trials[front[i]].numbers, trials[trial].numbers)) return;
  for (size_t i = 0; i < history->front.count; i++)
    if (!matches(&history->targets, trials[trial].numbers, trials[front[i]].numbers)) front[kept++] = front[i];
  history->front.count = kept;
  *VECTOR_ADD(history->arena, history->front, 1) = trial;
}

// Their words live only as long as the rows do.
static void keep_as_typical(History *history, const Value *rows) {
  Targets *targets = &history->targets;
  for (size_t i = 0; i < history->space->inputs.workloads.count * targets->schema.column_count; i++)
    targets->typical[i] =
        rows[i].kind == VALUE_WORD ? value_of_word(arena_printf(history->arena, "%s", rows[i].word)) : rows[i];
}

static bool measure(History *history, Trial *trial, const Value *rows) {
  const Targets *targets = &history->targets;
  targets_measure(targets, rows, trial->numbers);
  for (size_t i = 0; i < targets->list.count; i++)
    if (isnan(trial->numbers[i])) return false;
  if (!history->measured) keep_as_typical(history, rows);
  targets_forecast(targets, trial->design, trial->forecasts);
  for (size_t goal = 0; goal < targets->goal_count; goal++) {
    double number = trial->numbers[goal];
    if (!history->measured || number < history->least[goal]) history->least[goal] = number;
    if (!history->measured || number > history->most[goal]) history->most[goal] = number;
  }
  history->measured++;
  return true;
}

void history_add(History *history, const uint64_t *design, const Value *rows) {
  size_t width = history->kinds.count;
  size_t count = history->targets.list.count;
  double *inputs = arena_alloc(history->arena, width + 2 * count, sizeof *inputs);
  Trial trial = {design, inputs, .numbers = inputs + width, .forecasts = inputs + width + count};
  history_place(history, design, inputs);
  trial.has_numbers = rows && measure(history, &trial, rows);
  *VECTOR_ADD(history->arena, history->trials, 1) = trial;
  if (trial.has_numbers && history_excess(history, &trial) == 0) offer_to_front(history, history->trials.count - 1);
}
