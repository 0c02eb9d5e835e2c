// A measured step's height comes from the pairs of rows that differ in that step and in nothing else. So designs that
// an area limit or infeasibility removed from one end of the axis do not bend the curve, as they would bend plain
// means.
#include "analysis/model/curve.h"

#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>

static const double NEGLIGIBLE = 1e-12; // a smaller share is rounding

// A line is the rows that differ in the factor alone.
typedef struct {
  size_t row_count;
  Groups levels;
  Groups lines;
  uint32_t *by_level; // all rows, the lowest level first
  uint32_t *partners; // for each row, the one of its line a level lower, or else itself
} LevelPairing;

static uint64_t level_key(const Factors *factors, size_t factor, size_t row) {
  return mix64((uint64_t)(factor + 1) << 32 | group_of(factors->list.items[factor].levels, row));
}

// A row's key is a sum over all factors, so that of a line is a subtraction.
static Groups find_lines(Arena *arena, const Factors *factors, size_t factor, uint64_t *keys) {
  for (size_t row = 0; row < factors->row_count; row++) keys[row] -= level_key(factors, factor, row);
  Groups lines = groups_of_keys(arena, keys, factors->row_count);
  for (size_t row = 0; row < factors->row_count; row++) keys[row] += level_key(factors, factor, row);
  return lines;
}

static uint32_t *sort_by_level(Arena *arena, Groups levels, size_t row_count) {
  uint32_t *sorted = arena_alloc(arena, row_count, sizeof *sorted);
  uint32_t *starts = arena_alloc(arena, levels.count + 1, sizeof *starts);
  for (size_t row = 0; row < row_count; row++) starts[group_of(levels, row) + 1]++;
  for (size_t level = 0; level < levels.count; level++) starts[level + 1] += starts[level];
  for (uint32_t row = 0; row < row_count; row++) sorted[starts[group_of(levels, row)]++] = row;
  return sorted;
}

// False unless every step has a pair, and a fair part of the rows is in one.
static bool find_partners(Arena *arena, LevelPairing *pairing) {
  pairing->partners = arena_alloc(arena, pairing->row_count, sizeof *pairing->partners);
  uint32_t *last_of_line = arena_alloc(arena, pairing->lines.count, sizeof *last_of_line); // a row plus one
  size_t pair_count = 0, reached_level = 0;
  for (size_t i = 0; i < pairing->row_count; i++) {
    uint32_t row = pairing->by_level[i], level = group_of(pairing->levels, row);
    uint32_t *last = &last_of_line[group_of(pairing->lines, row)];
    bool has_partner = *last && group_of(pairing->levels, *last - 1) + 1 == level;
    pairing->partners[row] = has_partner ? *last - 1 : row;
    *last = row + 1;
    pair_count += has_partner;
    reached_level += has_partner && level == reached_level + 1;
  }
  return reached_level + 1 == pairing->levels.count && 4 * pair_count >= pairing->row_count;
}

static double *paired_heights(Arena *arena, const LevelPairing *pairing, const double *response) {
  double *heights = arena_alloc(arena, pairing->levels.count, sizeof *heights);
  double *pair_counts = arena_alloc(arena, pairing->levels.count, sizeof *pair_counts);
  for (size_t row = 0; row < pairing->row_count; row++) {
    uint32_t level = group_of(pairing->levels, row);
    heights[level] += response[row] - response[pairing->partners[row]];
    pair_counts[level] += pairing->partners[row] != row;
  }
  for (size_t level = 1; level < pairing->levels.count; level++)
    heights[level] = heights[level - 1] + heights[level] / pair_counts[level];
  return heights;
}

// It goes down the levels, and keeps each line's peak on the levels above.
static double *find_most_rises(Arena *arena, const LevelPairing *pairing, const double *response) {
  Arena scratch = arena_scratch(arena);
  double *rises = arena_alloc(arena, pairing->levels.count, sizeof *rises);
  double *peaks = arena_alloc(&scratch, pairing->lines.count, sizeof *peaks);
  for (size_t line = 0; line < pairing->lines.count; line++) peaks[line] = NAN; // which fmax passes over
  for (size_t i = pairing->row_count; i--;) {
    uint32_t row = pairing->by_level[i];
    double *rise = &rises[group_of(pairing->levels, row)], *peak = &peaks[group_of(pairing->lines, row)];
    *rise = fmax(*rise, *peak - response[row]);
    *peak = fmax(*peak, response[row]);
  }
  arena_free(&scratch);
  return rises;
}

static Trend paired_trend(Arena *arena, const LevelPairing *pairing, const double *response) {
  Trend trend = {.heights = paired_heights(arena, pairing, response)};
  for (size_t step = 0; step < pairing->levels.count; step++) {
    if (trend_rise(&trend, trend.highest, step) > 0) trend.highest = step;
    if (trend_rise(&trend, trend.lowest, step) < 0) trend.lowest = step;
  }
  return trend;
}

// Leaves the curve without steps if the rows have too few pairs.
static Curve measure_curve(Arena *arena, const Factors *factors, size_t factor, uint64_t *keys,
                           const Responses *responses) {
  Arena scratch = arena_scratch(arena);
  Curve curve = {.factor = &factors->list.items[factor],
                 .parts = arena_alloc(arena, responses->parts.count, sizeof(Trend))};
  LevelPairing pairing = {.row_count = factors->row_count, .levels = curve.factor->levels};
  pairing.lines = find_lines(&scratch, factors, factor, keys);
  pairing.by_level = sort_by_level(&scratch, pairing.levels, pairing.row_count);
  curve.is_paired = find_partners(&scratch, &pairing);
  if (curve.is_paired) {
    curve.step_count = pairing.levels.count;
    curve.rows = pairing.levels.firsts;
    curve.mean = paired_trend(arena, &pairing, responses->mean);
    curve.most_rises = find_most_rises(arena, &pairing, responses->mean);
    for (size_t i = 0; i < responses->parts.count; i++)
      curve.parts[i] = paired_trend(arena, &pairing, responses->parts.items[i]);
  }
  arena_free(&scratch);
  return curve;
}

static double variance_of(const double *values, size_t count) {
  double mean = 0, squares = 0;
  for (size_t i = 0; i < count; i++) mean += values[i] - values[0];
  mean = values[0] + mean / (double)count;
  for (size_t i = 0; i < count; i++) squares += (values[i] - mean) * (values[i] - mean);
  return squares / (double)count;
}

// On a whole grid the variances of the curves and of the rest add up to the response's. Where rows are missing, as
// under an area limit, factors offset each other and the sum is larger, so shares are taken of that sum.
static void measure_shares(Arena *scratch, Curves *curves, const double *response, size_t row_count) {
  double *own = arena_alloc(scratch, row_count, sizeof *own), *rest = arena_alloc(scratch, row_count, sizeof *rest);
  double total = 0;
  for (size_t row = 0; row < row_count; row++) rest[row] = response[row];
  for (Curve *curve = curves->list; curve < curves->list + curves->count; curve++) {
    for (size_t row = 0; row < row_count; row++) {
      own[row] = curve->mean.heights[group_of(curve->factor->levels, row)];
      rest[row] -= own[row];
    }
    curve->share = variance_of(own, row_count);
    total += curve->share;
  }
  total += variance_of(rest, row_count);
  for (Curve *curve = curves->list; curve < curves->list + curves->count; curve++)
    curve->share = curve->share > NEGLIGIBLE * fmax(total, NEGLIGIBLE) ? curve->share / total : 0;
}

static Trend modelled_trend(const Effect *effect) {
  return (Trend){effect->heights, effect, effect->highest, effect->lowest};
}

static void model_mean(Arena *arena, Curves *curves, const Factors *factors, const double *response) {
  curves->model = effects_find(arena, factors, response);
  for (const Effect *effect = curves->model.list; effect < curves->model.list + curves->model.count; effect++) {
    Curve *curve = &curves->list[effect->factor - factors->list.items];
    curve->share = effect->share;
    if (curve->is_paired) continue;
    curve->step_count = effect->step_count;
    curve->rows = effect->rows;
    curve->mean = modelled_trend(effect);
  }
}

static void model_part(Arena *arena, Curves *curves, const Factors *factors, const double *response, size_t part) {
  Effects model = effects_find(arena, factors, response);
  for (const Effect *effect = model.list; effect < model.list + model.count; effect++) {
    Curve *curve = &curves->list[effect->factor - factors->list.items];
    if (!curve->is_paired) curve->parts[part] = modelled_trend(effect);
  }
}

// For each part, the variance of its difference from the mean.
static double *measure_unlikeness(Arena *scratch, const Responses *responses, size_t row_count) {
  double *unlikeness = arena_alloc(scratch, responses->parts.count, sizeof *unlikeness);
  double *differences = arena_alloc(scratch, row_count, sizeof *differences);
  for (size_t part = 0; part < responses->parts.count; part++) {
    for (size_t row = 0; row < row_count; row++)
      differences[row] = responses->parts.items[part][row] - responses->mean[row];
    unlikeness[part] = variance_of(differences, row_count);
  }
  return unlikeness;
}

static void model_parts(Arena *arena, Arena *scratch, Curves *curves, const Factors *factors,
                        const Responses *responses) {
  double *unlikeness = measure_unlikeness(scratch, responses, factors->row_count);
  for (size_t turn = 0; turn < min64(curves->part_count, CURVES_MODELLED_PART_LIMIT); turn++) {
    size_t part = 0;
    for (size_t other = 1; other < curves->part_count; other++)
      if (unlikeness[other] > unlikeness[part]) part = other;
    unlikeness[part] = -1;
    model_part(arena, curves, factors, responses->parts.items[part], part);
  }
}

static int by_falling_share(const void *left, const void *right) {
  const Curve *a = left, *b = right;
  if (a->share != b->share) return a->share > b->share ? -1 : 1;
  return (a->factor > b->factor) - (a->factor < b->factor);
}

Curves curves_find(Arena *arena, const Factors *factors, const Responses *responses) {
  size_t count = factors->list.count;
  Curves curves = {arena_alloc(arena, count, sizeof(Curve)), count, .part_count = responses->parts.count};
  if (!count) return curves;
  Arena scratch = arena_scratch(arena);
  uint64_t *keys = arena_alloc(&scratch, factors->row_count, sizeof *keys);
  for (size_t i = 0; i < count; i++)
    for (size_t row = 0; row < factors->row_count; row++) keys[row] += level_key(factors, i, row);
  bool are_all_paired = true;
  for (size_t i = 0; i < count; i++) {
    curves.list[i] = measure_curve(arena, factors, i, keys, responses);
    are_all_paired &= curves.list[i].is_paired;
  }
  arena_free(&scratch);
  if (are_all_paired) {
    measure_shares(&scratch, &curves, responses->mean, factors->row_count);
  } else {
    model_mean(arena, &curves, factors, responses->mean);
    model_parts(arena, &scratch, &curves, factors, responses);
  }
  qsort(curves.list, count, sizeof(Curve), by_falling_share);
  arena_free(&scratch);
  return curves;
}
