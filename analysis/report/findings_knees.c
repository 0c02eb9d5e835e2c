// The knee of an axis is its least value that comes close to the best on the curve. Close means within 2%, and for
// fine steps also much less than in proportion: 126 SMs are within 2% of 128 without being a knee.
// A curve that was fitted to a sample is trusted only as far as the sample's noise allows.
#include "analysis/report/findings.h"

#include <math.h>
#include <string.h>

static const double CLOSE = 0.02, FLAT_SLOPE = 0.15;
static const double RANGE_BLURS = 1.4; // between the highest and the lowest bin, by chance alone

typedef struct {
  const Study *study;
  Arena *arena;
  const Curve *curve;
  const Column *column;
  const double *heights;
  size_t best, worst;
  double blur; // the least difference that the curve can show
} Reading;

static const char *step_name(const Reading *reading, size_t step) {
  uint32_t row = reading->curve->rows[step];
  if (!reading->column) return prose_settings(reading->arena, reading->curve->factor->followers, row);
  return prose_value(reading->arena, column_get(reading->column, row));
}

static const char *gain(const Reading *reading, size_t from, size_t to) {
  return arena_printf(reading->arena, "%s is %s %s", step_name(reading, to),
                      findings_gain(reading->study, reading->heights[to] - reading->heights[from]),
                      step_name(reading, from));
}

static size_t find_knee(const Reading *reading) {
  double peak = column_real(reading->column, reading->curve->rows[reading->best]);
  for (size_t step = 0; step < reading->best; step++) {
    double value = column_real(reading->column, reading->curve->rows[step]);
    double close = value > 0 ? fmin(CLOSE, FLAT_SLOPE * log(peak / value)) : CLOSE;
    if (reading->heights[reading->best] - reading->heights[step] <= fmax(close, reading->blur)) return step;
  }
  return reading->best;
}

static const char *after_knee(const Reading *reading, size_t knee) {
  Arena *arena = reading->arena;
  const double *heights = reading->heights;
  size_t low = knee;
  for (size_t step = knee; step < reading->curve->count; step++)
    if (heights[step] < heights[low]) low = step;
  const char *loss =
      heights[knee] - heights[low] <= CLOSE ? "" : arena_printf(arena, " It can hurt: %s.", gain(reading, low, knee));
  double mean = heights[reading->best] - heights[knee],
         most = curve_most_rise(arena, reading->curve, reading->study->merits, knee);
  if (most <= 0) return arena_printf(arena, "More helps no %s at all.%s", reading->study->noun, loss);
  const char *average = mean > 0 ? prose_percent(arena, expm1(mean)) : "nothing";
  if (most < mean + 0.005) return arena_printf(arena, "More adds %s.%s", average, loss);
  return arena_printf(arena, "More adds %s on average, though up to %s for a single %s.%s", average,
                      prose_percent(arena, expm1(most)), reading->study->noun, loss);
}

// A sample cannot place a knee near the end of the axis: the last steps of any curve are within its noise.
static const char *describe_sampled(const Reading *reading) {
  Arena *arena = reading->arena;
  size_t knee = find_knee(reading), last = reading->curve->count - 1;
  const char *blur = prose_percent(arena, expm1(fmax(CLOSE, reading->blur)));
  if (!knee)
    return arena_printf(arena, "%s in this sample: %s.",
                        reading->worst > reading->best ? "does not help" : "has no steady trend",
                        gain(reading, reading->worst, reading->best));
  if (3 * knee > 2 * last)
    return arena_printf(arena, "helps over most of its range in this sample: %s.", gain(reading, 0, reading->best));
  bool hurts = reading->heights[knee] - reading->heights[last] > fmax(CLOSE, RANGE_BLURS * reading->blur);
  return arena_printf(arena, "stops helping near %s in this sample: %s. %s.", step_name(reading, knee),
                      gain(reading, 0, knee),
                      hurts ? arena_printf(arena, "More hurts: %s", gain(reading, last, knee))
                            : arena_printf(arena, "A further gain of under %s would not show", blur));
}

static const char *describe_numbers(const Reading *reading) {
  Arena *arena = reading->arena;
  size_t knee = find_knee(reading), last = reading->curve->count - 1;
  if (!knee)
    return arena_printf(arena, "is enough at %s, its least value in the ranking. %s", step_name(reading, 0),
                        after_knee(reading, 0));
  if (knee < last)
    return arena_printf(arena, "stops helping at %s: %s. %s", step_name(reading, knee), gain(reading, 0, knee),
                        after_knee(reading, knee));
  return arena_printf(arena, "still helps at its largest value: %s%s%s.", gain(reading, 0, last),
                      last > 1 ? ", and " : "", last > 1 ? gain(reading, last - 1, last) : "");
}

static const char *describe(Reading *reading) {
  Arena *arena = reading->arena;
  const Curve *curve = reading->curve;
  for (size_t step = 0; step < curve->count; step++) {
    if (reading->heights[step] > reading->heights[reading->best]) reading->best = step;
    if (reading->heights[step] < reading->heights[reading->worst]) reading->worst = step;
  }
  double range = reading->heights[reading->best] - reading->heights[reading->worst];
  if (!curve->partners && range <= fmax(RANGE_BLURS * reading->blur, CLOSE))
    return arena_printf(arena, "shows no effect in this sample, which would miss one of under %s.",
                        prose_percent(arena, expm1(fmax(RANGE_BLURS * reading->blur, CLOSE))));
  if (range < 1e-12) return "makes no difference on average.";
  if (reading->column && reading->column->kind != VALUE_WORD)
    return curve->partners ? describe_numbers(reading) : describe_sampled(reading);
  return arena_printf(arena, "is best as %s, which%s is %s the worst, %s.", step_name(reading, reading->best),
                      reading->study->factors.list.count > 1 ? " on average" : "", findings_gain(reading->study, range),
                      step_name(reading, reading->worst));
}

// In standard errors of the difference between two bins: more than two, as the best of several is picked.
// A job draws one sample for all its archs and rows of `points`, and those repeats make it no larger.
static double find_blur(const Factors *factors, const Curve *curve) {
  double draws = (double)curve->row_count;
  for (const Factor *other = factors->list.items; other < factors->list.items + factors->list.count; other++)
    if (!other->column || other->column->origin != ORIGIN_SWEEP) draws /= (double)other->levels.count;
  bool is_drawn = curve->factor->column && curve->factor->column->origin == ORIGIN_SWEEP;
  return 2.5 * factors->noise * sqrt(2 * (double)curve->count / (is_drawn ? draws : (double)curve->row_count));
}

Phrases findings_knees(const Study *study) {
  Arena *arena = study->arena;
  Phrases found = {0};
  for (const Curve *curve = study->curves; curve < study->curves + study->curve_count; curve++) {
    const Factor *factor = curve->factor;
    bool is_number = factor->column && factor->column->kind != VALUE_WORD;
    if (study->is_speed && factor->column && idle_has(study->idles, factor->column->name)) continue;
    if (!is_number && curve->count < factor->levels.count) continue; // a bin of words means nothing
    Reading reading = {study, arena, curve, factor->column, .heights = curve_heights(arena, curve, study->merits)};
    if (!curve->partners) reading.blur = find_blur(&study->factors, curve);
    const char *followers = factor->followers.count && factor->column
                                ? arena_printf(arena, " (with %s)", prose_names(arena, factor->followers))
                                : "";
    prose_add(arena, &found, STRESS "%s" STRESS_END "%s %s",
              factor->column ? factor->column->name : "The row of points", followers, describe(&reading));
  }
  for (size_t i = 0; i < study->idles.count; i++) {
    Idle idle = study->idles.items[i];
    prose_add(arena, &found, STRESS "%s" STRESS_END "%s", idle.name, idle.sentence + strlen(idle.name));
  }
  return found;
}
