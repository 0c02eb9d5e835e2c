// Rows are taken in a shuffled order, so that the first so many are a fair sample.
// The model is tested on rows that neither its fit nor its tuning has seen. Where it is more wrong there than it
// expects to be, all margins widen by that factor.
#include "analysis/model/effects.h"

#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_STEPS = 12, WORD_STEPS = 48, TUNING_ROWS = 200, TUNING_STEPS = 20, AVERAGED_ROWS = 48, FOLDS = 5 };
// In a margin. The steps of many factors make many pairs, and none may pass by chance.
static const double DEVIATIONS = 4;
static const double LEAST_MARGIN = 0.02; // of the response's standard deviation
static const double LEAST_JOINT_SHARE = 0.02;
static const double LEAST_EXPLAINED = 0.1;

typedef struct {
  Arena *arena; // for what dies with the fit
  const Factors *factors;
  InputKinds kinds;
  double **places; // for each factor, the input that each level is
  uint32_t *rows;  // of the examples
  Examples examples;
  Process process;
  // Sums over the rows on which the model was tested.
  double tested;
  double squared_errors;
  double expected_errors;
} Fit;

// A number that some rows lack is taken for a word.
static bool place_levels(const Factor *factor, double *places) {
  size_t count = factor->levels.count;
  bool is_word = !factor_is_number(factor);
  double least_positive = INFINITY;
  for (size_t level = 0; !is_word && level < count; level++) {
    places[level] = column_real(factor->column, factor->levels.firsts[level]);
    is_word = !isfinite(places[level]);
    if (places[level] > 0) least_positive = fmin(least_positive, places[level]);
  }
  Scale scale = is_word ? (Scale){0} : scale_make(places[0], least_positive, places[count - 1]);
  for (size_t level = 0; level < count; level++)
    places[level] = is_word ? (double)level : scale_place(scale, places[level]);
  return is_word;
}

static uint32_t *draw_rows(Arena *arena, size_t row_count, size_t count) {
  uint32_t *rows = arena_alloc(arena, count, sizeof *rows);
  for (uint32_t row = 0; row < row_count; row++) {
    size_t place = mix64(row) % (row + 1);
    if (row < count) rows[row] = rows[place];
    if (place < count) rows[place] = row;
  }
  return rows;
}

static void take_examples(Fit *fit, const double *response) {
  const Factors *factors = fit->factors;
  size_t width = factors->list.count;
  size_t count = min64(factors->row_count, 2 * (size_t)EFFECTS_ROW_LIMIT);
  bool *is_word = arena_alloc(fit->arena, width, sizeof *is_word);
  double *inputs = arena_alloc(fit->arena, count * width, sizeof *inputs);
  double *values = arena_alloc(fit->arena, count, sizeof *values);
  fit->rows = draw_rows(fit->arena, factors->row_count, count);
  fit->places = arena_alloc(fit->arena, width, sizeof *fit->places);
  for (size_t input = 0; input < width; input++) {
    const Factor *factor = &factors->list.items[input];
    fit->places[input] = arena_alloc(fit->arena, factor->levels.count, sizeof(double));
    is_word[input] = place_levels(factor, fit->places[input]);
    for (size_t i = 0; i < count; i++)
      inputs[i * width + input] = fit->places[input][group_of(factor->levels, fit->rows[i])];
  }
  for (size_t i = 0; i < count; i++) values[i] = response[fit->rows[i]];
  fit->kinds = (InputKinds){width, is_word};
  fit->examples = (Examples){count, inputs, values};
}

static Examples first_of(Examples examples, size_t most) {
  examples.count = min64(examples.count, most);
  return examples;
}

static Process learn(Arena *arena, InputKinds kinds, Examples examples) {
  Tuning *tuning = arena_alloc(arena, 1, sizeof *tuning);
  *tuning = tuning_start(arena, kinds);
  tuning_improve(arena, tuning, first_of(examples, TUNING_ROWS), TUNING_STEPS, 0.5);
  return process_fit(arena, tuning, examples);
}

static void test_on(Fit *fit, const Process *process, size_t first, size_t end) {
  double link[process->count];
  for (size_t i = first; i < end; i++) {
    const double *design = fit->examples.inputs + i * fit->kinds.count;
    double error = process_mean(process, design, link) - fit->examples.response[i];
    fit->squared_errors += error * error;
    fit->expected_errors += process_variance(process, design, link) + process_noise(process);
    fit->tested++;
  }
}

static double *copy_without(Arena *arena, const double *items, size_t count, size_t first, size_t end) {
  double *copy = arena_alloc(arena, count, sizeof *copy);
  memcpy(copy, items, first * sizeof *copy);
  memcpy(copy + first, items + end, (count - end) * sizeof *copy);
  return copy;
}

static void test_fold(Fit *fit, size_t first, size_t end) {
  Arena arena = arena_scratch(fit->arena);
  Examples all = fit->examples;
  size_t width = fit->kinds.count;
  Examples rest = {all.count - (end - first),
                   copy_without(&arena, all.inputs, all.count * width, first * width, end * width),
                   copy_without(&arena, all.response, all.count, first, end)};
  Process process = learn(&arena, fit->kinds, first_of(rest, EFFECTS_ROW_LIMIT));
  test_on(fit, &process, first, end);
  arena_free(&arena);
}

// It ends once as many rows have been tested as a tuning reads.
static void cross_validate(Fit *fit) {
  size_t count = fit->examples.count;
  if (count >= EFFECTS_ROW_LIMIT + TUNING_ROWS) test_on(fit, &fit->process, EFFECTS_ROW_LIMIT, count);
  for (size_t fold = 0; fold < FOLDS && count >= EFFECTS_LEAST_ROWS && fit->tested < TUNING_ROWS; fold++)
    test_fold(fit, fold * count / FOLDS, (fold + 1) * count / FOLDS);
}

// A model that predicts hardly better than the mean supports nothing.
static bool predicts(const Fit *fit) {
  return fit->squared_errors < (1 - LEAST_EXPLAINED) * fit->tested * fit->process.spread * fit->process.spread;
}

static size_t level_of_step(const Effect *effect, size_t step) {
  return effect->step_count < 2 ? 0 : step * (effect->factor->levels.count - 1) / (effect->step_count - 1);
}

static void find_curve(Arena *arena, const Fit *fit, size_t input, Effect *effect) {
  const Groups *levels = &effect->factor->levels;
  size_t steps = effect->step_count = min64(levels->count, fit->kinds.is_word[input] ? WORD_STEPS : NUMBER_STEPS);
  double *values = arena_alloc(fit->arena, steps, sizeof *values);
  effect->rows = arena_alloc(arena, steps, sizeof *effect->rows);
  for (size_t step = 0; step < steps; step++) {
    values[step] = fit->places[input][level_of_step(effect, step)];
    effect->rows[step] = levels->firsts[level_of_step(effect, step)];
  }
  Section section = {.input = input, .count = steps, .values = values};
  process_section(arena, &fit->process, first_of(fit->examples, AVERAGED_ROWS), &section);
  effect->heights = section.means;
  effect->margins = section.differences;
  for (size_t step = steps; step--;) effect->heights[step] -= effect->heights[0];
}

// With few more rows than factors, the noise itself is in doubt. This is the first term of Student's correction.
static double margin_deviations(const Fit *fit) {
  double freedoms = fmax((double)fit->process.count - (double)fit->kinds.count - 1, 1);
  return DEVIATIONS * (1 + (DEVIATIONS * DEVIATIONS + 1) / (4 * freedoms));
}

static void judge_curve(const Fit *fit, Effect *effect) {
  size_t steps = effect->step_count;
  const double *heights = effect->heights;
  double widening = fit->tested > 0 ? fmax(fit->squared_errors / fit->expected_errors, 1) : 1;
  for (size_t a = 0; a < steps; a++) {
    if (heights[a] > heights[effect->highest]) effect->highest = a;
    if (heights[a] < heights[effect->lowest]) effect->lowest = a;
    for (size_t b = 0; b < steps; b++) {
      double *margin = &effect->margins[a * steps + b];
      *margin = fmax(margin_deviations(fit) * sqrt(widening * *margin), LEAST_MARGIN * fit->process.spread);
      effect->is_supported |= predicts(fit) && heights[a] - heights[b] > *margin;
    }
  }
}

static double variance_of(const double *values, size_t count) {
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < count; i++) {
    sum += values[i];
    squares += values[i] * values[i];
  }
  return (squares - sum * sum / (double)count) / (double)count;
}

// Each example counts with the step that is nearest to its level. That height is added to its sum.
static double curve_variance(const Fit *fit, const Effect *effect, double *sums) {
  const Groups *levels = &effect->factor->levels;
  size_t last = max64(levels->count - 1, 1);
  double *heights = arena_alloc(fit->arena, fit->examples.count, sizeof *heights);
  for (size_t i = 0; i < fit->examples.count; i++)
    sums[i] += heights[i] =
        effect->heights[(group_of(*levels, fit->rows[i]) * (effect->step_count - 1) + last / 2) / last];
  return variance_of(heights, fit->examples.count);
}

// What a change of the factor does to single designs beyond what its curve says, as a variance of the response.
static double joint_variance(const Fit *fit, size_t input, const Effect *effect) {
  size_t width = fit->kinds.count;
  size_t count = min64(fit->examples.count, AVERAGED_ROWS);
  if (effect->step_count < 2) return 0;
  double design[width];
  double link[fit->process.count];
  double squares = 0;
  for (size_t i = 0; i < count; i++) {
    size_t step = i % effect->step_count;
    size_t other = (step + 1 + i / effect->step_count % (effect->step_count - 1)) % effect->step_count;
    memcpy(design, fit->examples.inputs + i * width, sizeof design);
    design[input] = fit->places[input][level_of_step(effect, step)];
    double rest = process_mean(&fit->process, design, link) - effect->heights[step];
    design[input] = fit->places[input][level_of_step(effect, other)];
    rest -= process_mean(&fit->process, design, link) - effect->heights[other];
    squares += rest * rest;
  }
  return squares / (2 * (double)count);
}

static Effect find_effect(Arena *arena, const Fit *fit, size_t input) {
  Effect effect = {.factor = &fit->factors->list.items[input]};
  double variance = fit->process.spread * fit->process.spread;
  find_curve(arena, fit, input, &effect);
  judge_curve(fit, &effect);
  effect.interacts = predicts(fit) && joint_variance(fit, input, &effect) >
                                          fmax(LEAST_JOINT_SHARE * variance, fit->squared_errors / fit->tested);
  return effect;
}

// Factors that move together add to each other, as along a search's front, or offset each other, as under an area
// limit. So the shares divide up what the curves explain together.
static void find_shares(const Fit *fit, Effects *effects) {
  double *sums = arena_alloc(fit->arena, fit->examples.count, sizeof *sums);
  double total = 0;
  for (Effect *effect = effects->list; effect < effects->list + effects->count; effect++)
    if (effect->is_supported) total += effect->share = curve_variance(fit, effect, sums);
  double together = fmin(variance_of(sums, fit->examples.count) / (fit->process.spread * fit->process.spread), 1);
  for (size_t i = 0; total > 0 && i < effects->count; i++) effects->list[i].share *= together / total;
}

static int by_falling_share(const void *left, const void *right) {
  const Effect *a = left;
  const Effect *b = right;
  if (a->share != b->share) return a->share > b->share ? -1 : 1;
  return (a->factor > b->factor) - (a->factor < b->factor);
}

Effects effects_find(Arena *arena, const Factors *factors, const double *response) {
  if (!factors->list.count || !factors->row_count) return (Effects){0};
  Effects effects = {.list = arena_alloc(arena, factors->list.count, sizeof(Effect)), .count = factors->list.count};
  Arena scratch = arena_scratch(arena);
  Fit fit = {.arena = &scratch, .factors = factors};
  take_examples(&fit, response);
  fit.process = learn(&scratch, fit.kinds, first_of(fit.examples, EFFECTS_ROW_LIMIT));
  cross_validate(&fit);
  for (size_t input = 0; input < effects.count; input++) effects.list[input] = find_effect(arena, &fit, input);
  find_shares(&fit, &effects);
  qsort(effects.list, effects.count, sizeof(Effect), by_falling_share);
  effects.fitted_rows = fit.process.count;
  effects.error = fit.tested > 0 ? sqrt(fit.squared_errors / fit.tested) : fit.process.spread;
  effects.explained = 1 - effects.error * effects.error / (fit.process.spread * fit.process.spread);
  arena_free(&scratch);
  return effects;
}
