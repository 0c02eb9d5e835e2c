// The findings on factors: which matter, and where more of one stops helping.
// The knee of an axis is its least value that comes close to the best on the curve. Close means within 2%, and for
// fine steps also much less than in proportion: 126 SMs are within 2% of 128 without being a knee.
// Of a curve that is the model's, only differences beyond its margins are told, each with its margin.
#include "analysis/report/findings.h"

#include <math.h>
#include <string.h>

static const double CLOSE = 0.02;      // as a difference of merits
static const double FLAT_SLOPE = 0.15; // of the merit against the logarithm of the axis
static const double SMALL_REST = 0.33; // what the model allows beyond a knee, as a share of the gain up to there
enum { SENTENCE_LIMIT = 12 };          // further factors get a sentence only if the workloads disagree on them

typedef struct {
  const Study *study;
  Arena *arena;
  const Curve *curve;
  const Column *column; // the factor's, or NULL
  const double *heights;
  size_t best;       // the highest step
  size_t worst;      // the lowest step
  double resolution; // the noise of layout_seed
} CurveReading;

const char *findings_step(const Study *study, const Curve *curve, size_t step) {
  const Factor *factor = curve->factor;
  if (!factor->column) return prose_settings(study->arena, factor->followers, curve->rows[step]);
  return prose_value(study->arena, column_get(factor->column, curve->rows[step]));
}

static const char *step_name(const CurveReading *reading, size_t step) {
  return findings_step(reading->study, reading->curve, step);
}

static double margin(const CurveReading *reading, size_t from, size_t to) {
  return trend_margin(&reading->curve->mean, from, to);
}

// The margin is a factor, so it is told by its two ends. A rise that is told is larger than its margin.
static const char *interval(const CurveReading *reading, double rise, double doubt) {
  Arena *arena = reading->arena;
  const Study *study = reading->study;
  double low = exp(rise - doubt), high = exp(rise + doubt);
  bool is_fall = !study->is_speed && !study->goal.is_max;
  if (!is_fall && exp(rise) >= 2)
    return arena_printf(arena, "%s to %s times", prose_number(arena, low), prose_number(arena, high));
  return arena_printf(arena, "%s to %s", prose_percent(arena, is_fall ? 1 - 1 / low : low - 1),
                      prose_percent(arena, is_fall ? 1 - 1 / high : high - 1));
}

static const char *gain(const CurveReading *reading, size_t from, size_t to) {
  Arena *arena = reading->arena;
  const char *text = arena_printf(arena, "%s is %s %s", step_name(reading, to),
                                  findings_gain(reading->study, reading->heights[to] - reading->heights[from]),
                                  step_name(reading, from));
  if (reading->curve->is_paired) return text;
  return arena_printf(arena, "%s (%s)", text,
                      interval(reading, reading->heights[to] - reading->heights[from], margin(reading, from, to)));
}

static size_t find_knee(const CurveReading *reading) {
  double peak = column_real(reading->column, reading->curve->rows[reading->best]);
  for (size_t step = 0; step < reading->best; step++) {
    double value = column_real(reading->column, reading->curve->rows[step]);
    double close = value > 0 ? fmin(CLOSE, FLAT_SLOPE * log(peak / value)) : CLOSE;
    if (reading->heights[reading->best] - reading->heights[step] <= fmax(close, reading->resolution)) return step;
  }
  return reading->best;
}

static const char *after_knee(const CurveReading *reading, size_t knee) {
  Arena *arena = reading->arena;
  const double *heights = reading->heights;
  size_t low = knee;
  for (size_t step = knee; step < reading->curve->step_count; step++)
    if (heights[step] < heights[low]) low = step;
  const char *loss = heights[knee] - heights[low] <= fmax(CLOSE, reading->resolution)
                         ? ""
                         : arena_printf(arena, " It can hurt: %s.", gain(reading, low, knee));
  double mean = heights[reading->best] - heights[knee];
  double most = reading->curve->most_rises[knee];
  if (most <= 0) return arena_printf(arena, "More helps no %s at all.%s", reading->study->noun, loss);
  const char *average = mean > 0 ? prose_percent(arena, expm1(mean)) : "nothing";
  if (most < mean + 0.005) return arena_printf(arena, "More adds %s.%s", average, loss);
  return arena_printf(arena, "More adds %s on average, though up to %s for a single %s.%s", average,
                      prose_percent(arena, expm1(most)), reading->study->noun, loss);
}

static const char *describe_numbers(const CurveReading *reading) {
  Arena *arena = reading->arena;
  size_t knee = find_knee(reading), last = reading->curve->step_count - 1;
  if (!knee)
    return arena_printf(arena, "is enough at %s, its least value in the ranking. %s", step_name(reading, 0),
                        after_knee(reading, 0));
  if (knee < last)
    return arena_printf(arena, "stops helping at %s: %s. %s", step_name(reading, knee), gain(reading, 0, knee),
                        after_knee(reading, knee));
  return arena_printf(arena, "still helps at its largest value: %s%s%s.", gain(reading, 0, last),
                      last > 1 ? ", and " : "", last > 1 ? gain(reading, last - 1, last) : "");
}

static const char *describe_measured(const CurveReading *reading) {
  Arena *arena = reading->arena;
  double range = reading->heights[reading->best] - reading->heights[reading->worst];
  if (range < 1e-12) return "makes no difference on average.";
  if (range <= reading->resolution)
    return arena_printf(
        arena, "is a tie: its values differ by %s on average, which is within the spread over " SEED_COLUMN ".",
        prose_percent(arena, expm1(range)));
  if (factor_is_number(reading->curve->factor)) return describe_numbers(reading);
  return arena_printf(arena, "is best as %s, which%s is %s the worst, %s.", step_name(reading, reading->best),
                      reading->study->factors.list.count > 1 ? " on average" : "", findings_gain(reading->study, range),
                      step_name(reading, reading->worst));
}

// By how much a rise passes its margin.
static double certain_rise(const CurveReading *reading, size_t from, size_t to) {
  return reading->heights[to] - reading->heights[from] - margin(reading, from, to);
}

// The most that the model allows any later step to add.
static double most_beyond(const CurveReading *reading, size_t step) {
  double most = 0;
  for (size_t later = step + 1; later < reading->curve->step_count; later++)
    most = fmax(most, reading->heights[later] - reading->heights[step] + margin(reading, step, later));
  return most;
}

// The last steps of any curve are close to each other, so a knee must lie well before the end.
static const char *describe_modelled_rise(const CurveReading *reading) {
  Arena *arena = reading->arena;
  size_t from = reading->worst, last = reading->curve->step_count - 1;
  if (certain_rise(reading, last, reading->best) > 0)
    return arena_printf(arena, "is best in the middle of its range: %s. More hurts: %s.",
                        gain(reading, from, reading->best), gain(reading, last, reading->best));
  for (size_t knee = from + 1; 3 * knee <= 2 * last; knee++) {
    double rest = most_beyond(reading, knee), rise = reading->heights[knee] - reading->heights[from];
    if (certain_rise(reading, from, knee) > 0 && certain_rise(reading, knee, reading->best) <= 0 &&
        rest <= SMALL_REST * rise)
      return arena_printf(arena, "gives most of its gain by %s: %s. More adds under %s.", step_name(reading, knee),
                          gain(reading, from, knee), prose_percent(arena, expm1(fmax(rest, CLOSE))));
  }
  return arena_printf(arena, "helps: %s.", gain(reading, from, reading->best));
}

// The highest and the lowest step may be the least known. Then the sentence is on the two whose difference is most
// certain.
static void choose_certain_steps(CurveReading *reading) {
  if (certain_rise(reading, reading->worst, reading->best) > 0) return;
  for (size_t from = 0; from < reading->curve->step_count; from++)
    for (size_t to = 0; to < reading->curve->step_count; to++)
      if (certain_rise(reading, from, to) > certain_rise(reading, reading->worst, reading->best)) {
        reading->worst = from;
        reading->best = to;
      }
}

static const char *describe_modelled(CurveReading *reading) {
  if (!trend_is_supported(&reading->curve->mean)) return "has no certain effect on the mean.";
  choose_certain_steps(reading);
  const char *difference = gain(reading, reading->worst, reading->best);
  if (!factor_is_number(reading->curve->factor)) return arena_printf(reading->arena, "matters: %s.", difference);
  if (reading->worst < reading->best) return describe_modelled_rise(reading);
  if (certain_rise(reading, 0, reading->best) > 0)
    return arena_printf(reading->arena, "is best in the middle of its range: %s. More hurts: %s.",
                        gain(reading, 0, reading->best), difference);
  return arena_printf(reading->arena, "is better when it is low: %s.", difference);
}

static const char *describe(const Study *study, const Curve *curve) {
  CurveReading reading = {study,
                          study->arena,
                          curve,
                          curve->factor->column,
                          curve->mean.heights,
                          .best = curve->mean.highest,
                          .worst = curve->mean.lowest};
  if (!curve->is_paired) return describe_modelled(&reading);
  reading.resolution = study_noise_of(study, curve->factor, ALL_WORKLOADS);
  return describe_measured(&reading);
}

// Factors of which the same is to be said share a sentence.
typedef struct {
  Phrases subjects;
  const char *predicate;
} Statement;

typedef VECTOR(Statement) Statements;

static void add_statement(Arena *arena, Statements *statements, const char *subject, const char *predicate) {
  size_t place = 0;
  while (place < statements->count && strcmp(statements->items[place].predicate, predicate) != 0) place++;
  if (place == statements->count) *VECTOR_ADD(arena, *statements, 1) = (Statement){.predicate = predicate};
  *VECTOR_ADD(arena, statements->items[place].subjects, 1) = subject;
}

static const char *stressed(Arena *arena, const char *name) {
  return arena_printf(arena, STRESS "%s" STRESS_END, name);
}

static const char *subject_of(Arena *arena, const Factor *factor) {
  if (!factor->column) return stressed(arena, "The row of points");
  const char *name = stressed(arena, factor->column->name);
  return factor->followers.count ? arena_printf(arena, "%s (with %s)", name, prose_names(arena, factor->followers))
                                 : name;
}

static bool has_support(const Curves *curves) {
  for (size_t i = 0; i < curves->model.count; i++)
    if (curves->model.list[i].is_supported) return true;
  return false;
}

// "policy (4.1%)"
static const char *with_largest_missed(Arena *arena, const Curve *curve) {
  const Trend *mean = &curve->mean;
  double missed = 0;
  for (size_t from = 0; from < curve->step_count; from++)
    for (size_t to = 0; to < curve->step_count; to++)
      missed = fmax(missed, trend_rise(mean, from, to) + trend_margin(mean, from, to));
  return arena_printf(arena, "%s (%s)", stressed(arena, factor_name(curve->factor)),
                      prose_percent(arena, expm1(missed)));
}

Phrases findings_knees(const Study *study) {
  Arena *arena = study->arena;
  Statements statements = {0};
  Phrases found = {0}, unsupported = {0};
  for (size_t i = 0; i < study->curves.count; i++) {
    const Curve *curve = &study->curves.list[i];
    if (study_saw_no_effect(study, curve->factor)) continue;
    const char *by_workload = findings_by_workload(study, curve), *subject = subject_of(arena, curve->factor);
    if (*by_workload || (i < SENTENCE_LIMIT && trend_is_supported(&curve->mean)))
      add_statement(arena, &statements, subject, arena_printf(arena, "%s%s", describe(study, curve), by_workload));
    else if (trend_is_supported(&curve->mean))
      add_statement(arena, &statements, subject, "explains less than those above.");
    else
      *VECTOR_ADD(arena, unsupported, 1) = with_largest_missed(arena, curve);
  }
  for (size_t i = 0; i < study->no_effects.count; i++) {
    NoEffect axis = study->no_effects.items[i];
    add_statement(arena, &statements, stressed(arena, axis.name), axis.sentence + strlen(axis.name) + 1);
  }
  for (size_t i = 0; i < statements.count; i++) {
    Statement statement = statements.items[i];
    prose_add(arena, &found, "%s%s %s", statement.subjects.count > 1 ? "Each of " : "",
              prose_list(arena, statement.subjects), statement.predicate);
  }
  if (unsupported.count && has_support(&study->curves))
    prose_add(
        arena, &found,
        "The model finds no certain effect of the rest. On average, each may be worth nothing, or up to about: %s.",
        prose_join(arena, unsupported, ", "));
  return found;
}

static const char *describe_model(const Study *study) {
  Arena *arena = study->arena;
  const Effects *model = &study->curves.model;
  const char *designs = prose_count(arena, model->fitted_rows, study->noun);
  if (model->fitted_rows < EFFECTS_LEAST_ROWS)
    return arena_printf(arena, "With %s, of which too few differ in one parameter alone, that cannot be told.",
                        designs);
  return arena_printf(arena,
                      "This comes from a model that was fitted to %s%s. Its cross-validated error is %s: on %ss that "
                      "it had not seen, it predicts %s of the variance. %s",
                      model->fitted_rows < study->factors.row_count ? "a sample of " : "", designs,
                      prose_percent(arena, expm1(model->error)), study->noun,
                      model->explained > 0 ? prose_percent(arena, model->explained) : "none",
                      has_support(&study->curves) ? "Figures in brackets are its margins of error."
                                                  : "It finds no effect that is certain; a larger sample may.");
}

static void add_limits_of_model(const Study *study, Phrases *found) {
  Arena *arena = study->arena;
  const Curves *curves = &study->curves;
  Phrases joint = {0};
  for (size_t i = 0; i < curves->model.count; i++)
    if (curves->model.list[i].interacts) *VECTOR_ADD(arena, joint, 1) = factor_name(curves->model.list[i].factor);
  if (joint.count)
    prose_add(arena, found, "What %s %s depends on the other parameters, so the figures below are averages.",
              prose_list(arena, joint), joint.count > 1 ? "do" : "does");
  if (curves->part_count > CURVES_MODELLED_PART_LIMIT)
    prose_add(arena, found, "The %d workloads that are least like the mean have models of their own.",
              CURVES_MODELLED_PART_LIMIT);
  if (goal_rounds(study->points))
    prose_add(
        arena, found,
        "A search crowds where designs are good, so all this is of the %ss that it tried, and not of its whole space.",
        study->noun);
}

static const char *describe_shares(const Study *study) {
  Arena *arena = study->arena;
  const Curves *curves = &study->curves;
  const char *first = factor_name(curves->list->factor), *goal = study->goal.column->name, *rest = "";
  if (curves->count == 1)
    return arena_printf(arena, "Only %s varies, so it explains all differences in %s.", first, goal);
  double explained = 0;
  for (size_t i = 0; i < curves->count; i++) explained += curves->list[i].share;
  if (explained <= 0.995)
    rest = arena_printf(arena, " The last %s comes from parameters acting together%s.",
                        prose_percent(arena, 1 - explained),
                        curves->model.count ? ", or from effects that are not certain" : "");
  return arena_printf(arena, "Over the values that were tried, %s explains the most: %s of the variance of log(%s).%s",
                      first, prose_percent(arena, curves->list->share), goal, rest);
}

Phrases findings_variance(const Study *study) {
  const Curves *curves = &study->curves;
  Phrases found = {0};
  if (curves->count && curves->list->share > 0) *VECTOR_ADD(study->arena, found, 1) = describe_shares(study);
  if (curves->model.count) *VECTOR_ADD(study->arena, found, 1) = describe_model(study);
  if (has_support(curves)) add_limits_of_model(study, &found);
  return found;
}
