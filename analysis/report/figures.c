// A figure is made only where the sweep has something for it, and one that would be too crowded is left out. So is one
// of two values, which a sentence says better.
// The curves are the very ones that the findings describe.
#include "analysis/report/figures.h"

#include "analysis/plot/plot.h"
#include "analysis/query/baseline.h"
#include "analysis/report/convergence.h"
#include "analysis/report/findings.h"
#include "sim/base/bits.h"
#include <math.h>

enum {
  CURVE_FIGURE_LIMIT = 6,
  STEP_LIMIT = 2000,
  BAR_LIMIT = 24,
  HEAT_SIDE_LIMIT = 64,
  LEAST_STEPS = 3,
  WORKLOAD_LINE_LIMIT = 7
};
enum { LEAST_SAMPLES_PER_CELL = 20 }; // of a heat map, whose best values are otherwise all luck

static void add_plot(const Study *study, Charts *charts, const Sheet *sheet, Plot plot, Chart chart) {
  Error crowded;
  bool of_designs = sheet == &study->ranked;
  plot.noun = of_designs ? study->noun : "point";
  if (of_designs && study->designs.workloads.count > 1)
    prose_add(study->arena, &chart.notes, "A design's figure is the geometric mean over %s.",
              prose_list(study->arena, study->designs.workloads));
  if (plot_make(sheet, &plot, &chart, &crowded)) *VECTOR_ADD(study->arena, *charts, 1) = chart;
}

static bool has_effect(const Study *study, const Curve *curve) {
  return curve->factor->column && curve->share > 0 && !study_saw_no_effect(study, curve->factor);
}

static void add_convergence(const Study *study, Charts *charts) {
  Arena *arena = study->arena;
  Convergence search = convergence_find(study);
  if (search.round_count < LEAST_STEPS) return;
  Chart chart = {.kind = CHART_LINES,
                 .title = "How the search converged",
                 .value_label = "behind its final result (%)",
                 .x = chart_scale(arena, search.rounds, search.rows, search.round_count),
                 .series = {.names = arena_alloc(arena, 1, sizeof(char *)), .count = 1}};
  chart.series.names[0] = "";
  chart_make_values(arena, &chart);
  for (size_t i = 0; i < search.round_count; i++) chart.values[i] = 100 * search.gaps[i];
  chart_measure(&chart);
  chart.x_range.is_log = false;
  prose_add(arena, &chart.notes, "%s",
            study_asked_goals(study).count > 1
                ? "For each design on the final front, the nearest found so far is behind by this "
                  "much in its worst goal, on average."
                : "The best design so far, against the best of all rounds.");
  *VECTOR_ADD(arena, *charts, 1) = chart;
}

static double distance_from_mean(const Curve *curve, const Trend *trend) {
  double distance = 0;
  for (size_t step = 0; step < curve->step_count; step++)
    distance = fmax(distance, fabs(trend->heights[step] - curve->mean.heights[step]));
  return distance;
}

// The workloads that get a line: those that are farthest from the mean, in their own order.
static Rows choose_workloads(const Study *study, const Curve *curve) {
  size_t count = study->curves.part_count;
  double *distances = arena_alloc(study->arena, count, sizeof *distances);
  for (size_t i = 0; i < count; i++)
    distances[i] = trend_is_supported(&curve->parts[i]) ? distance_from_mean(curve, &curve->parts[i]) : -1;
  Rows chosen = {arena_alloc(study->arena, WORKLOAD_LINE_LIMIT, sizeof(uint32_t)), 0};
  for (uint32_t i = 0; i < count; i++) {
    size_t farther = 0;
    for (size_t j = 0; j < count; j++)
      farther += distances[j] > distances[i] || (distances[j] == distances[i] && j < i);
    if (distances[i] >= 0 && farther < WORKLOAD_LINE_LIMIT) chosen.rows[chosen.count++] = i;
  }
  return chosen;
}

// The model's margins against the first step are the error bars of the last series.
static void add_margins(Arena *arena, const Curve *curve, Chart *chart) {
  size_t count = chart->series.count * curve->step_count, first = count - curve->step_count;
  chart->spreads = arena_alloc(arena, count, sizeof *chart->spreads);
  for (size_t i = 0; i < count; i++) {
    double factor = i > first ? exp(trend_margin(&curve->mean, 0, i - first)) : NAN;
    chart->spreads[i] = (Spread){chart->values[i] / factor, chart->values[i] * factor};
  }
}

// A series for each of the workloads, and one for the designs as a whole.
static void fill_curve(const Study *study, const Curve *curve, Rows workloads, Chart *chart) {
  Arena *arena = study->arena;
  Phrases names = {0};
  for (size_t i = 0; i < workloads.count; i++)
    *VECTOR_ADD(arena, names, 1) =
        prose_label(arena, study->designs.workloads.items[workloads.rows[i]], CHART_NAME_LIMIT);
  *VECTOR_ADD(arena, names, 1) = "geomean";
  chart->series =
      (ChartScale){.label = workloads.count ? "workload" : NULL, .names = names.items, .count = names.count};
  chart->ends_with_mean = workloads.count > 0;
  if (study->curves.part_count <= WORKLOAD_LINE_LIMIT) chart->styles = workloads.rows; // the same in each figure
  chart_make_values(arena, chart);
  double sign = study->is_speed || study->goal.is_max ? 1 : -1;
  for (size_t i = 0; i < names.count; i++) {
    const Trend *trend = i < workloads.count ? &curve->parts[workloads.rows[i]] : &curve->mean;
    for (size_t step = 0; step < curve->step_count; step++)
      *chart_at(chart, i, step) = exp(sign * trend->heights[step]);
  }
  if (!curve->is_paired) add_margins(arena, curve, chart);
  chart_measure(chart);
}

static void note_curve(const Study *study, const Curve *curve, size_t workload_count, Phrases *notes) {
  Arena *arena = study->arena;
  if (!curve->is_paired)
    prose_add(arena, notes, "The model's curve, with its margins of error against the first value.");
  else if (study->factors.list.count > 1)
    prose_add(arena, notes, "Each step is the geometric mean over the pairs of %ss that differ in nothing else.",
              study->noun);
  if (workload_count == WORKLOAD_LINE_LIMIT && workload_count < study->curves.part_count)
    prose_add(arena, notes, "Of the workloads, those farthest from the mean are drawn.");
  else if (workload_count < study->curves.part_count)
    prose_add(arena, notes, "A workload is drawn only if the model finds an effect on it.");
  if (study->designs.seeds && curve->is_paired)
    prose_add(arena, notes, "%s Differences of under %s are ties.", seeds_sentence(study->designs.seeds),
              prose_percent(arena, study_noise_of(study, curve->factor, ALL_WORKLOADS)));
  if (curve->factor->followers.count)
    prose_add(arena, notes, "It moves together with %s.", prose_names(arena, curve->factor->followers));
}

static bool is_worth_drawing(const Study *study, const Curve *curve) {
  const Factor *factor = curve->factor;
  if (!factor->column || curve->step_count < LEAST_STEPS) return false;
  bool fits = factor_is_number(factor) ? curve->step_count <= STEP_LIMIT : factor->levels.count <= BAR_LIMIT;
  return fits && (has_effect(study, curve) || *findings_by_workload(study, curve));
}

static void add_curve(const Study *study, Charts *charts, const Curve *curve) {
  Arena *arena = study->arena;
  const char *name = curve->factor->column->name;
  Chart chart = {.kind = factor_is_number(curve->factor) ? CHART_LINES : CHART_BARS,
                 .title = arena_printf(arena, "The effect of %s", name),
                 .x = chart_scale(arena, curve->factor->column, curve->rows, curve->step_count),
                 .is_ratio = true};
  chart.value_label = arena_printf(arena, "%s, relative to %s=%s", study->is_speed ? "speed" : study->goal.column->name,
                                   name, chart.x.names[0]);
  Rows workloads = choose_workloads(study, curve);
  fill_curve(study, curve, workloads, &chart);
  note_curve(study, curve, workloads.count, &chart.notes);
  *VECTOR_ADD(arena, *charts, 1) = chart;
}

// Of the two factors that matter most.
static void add_heat(const Study *study, Charts *charts) {
  const Curve *curves = study->curves.list;
  if (study->curves.count < 2 || !has_effect(study, &curves[0]) || !has_effect(study, &curves[1])) return;
  const Factor *x = curves[0].factor, *y = curves[1].factor;
  size_t longer = max64(x->levels.count, y->levels.count), cell_count = x->levels.count * y->levels.count;
  if (longer < LEAST_STEPS || longer > HEAT_SIDE_LIMIT) return;
  if (study->curves.model.count && study->factors.row_count < LEAST_SAMPLES_PER_CELL * cell_count) return;
  add_plot(study, charts, &study->ranked,
           (Plot){CHART_HEAT, x->column, y->column, study->goal.column,
                  .combine = study->goal.is_max ? COMBINE_MAX : COMBINE_MIN},
           (Chart){.title = arena_printf(study->arena, "%s and %s together", x->column->name, y->column->name)});
}

// Of the points, so also those without a result.
static size_t count_workloads(const Study *study) {
  return study->designs.workloads.count + study->unranked_workloads.count;
}

static void add_speedups(const Study *study, Charts *charts) {
  const char *baseline = study->question.baseline;
  if (!baseline) return;
  const Column *named = sheet_column(study->points, baseline_name(study->arena, baseline));
  const Column *workload = sheet_column(study->points, "workload");
  Arena scratch = arena_scratch(study->arena);
  bool has_few_values = groups_of_column(&scratch, named, study->points->table.row_count).count < LEAST_STEPS;
  bool is_by_workload = named != workload && count_workloads(study) > 1;
  arena_free(&scratch);
  if (has_few_values && !is_by_workload) return;
  Plot plot = {.kind = named->kind == VALUE_WORD || has_few_values ? CHART_BARS : CHART_LINES,
               .x = named,
               .value = sheet_column(study->points, "speedup")};
  if (is_by_workload) {
    plot.x = plot.kind == CHART_BARS ? workload : named;
    plot.by = plot.kind == CHART_BARS ? named : workload;
  }
  add_plot(study, charts, study->points, plot,
           (Chart){.title = arena_printf(study->arena, "Speed-up against %s", baseline)});
}

// By workload, and by the factor that matters most as far as there is room.
static void add_stalls(const Study *study, Charts *charts) {
  Plot plot = {.kind = CHART_STALLS, .x = sheet_column(study->points, "workload")};
  size_t workloads = count_workloads(study);
  const Curve *first = study->curves.list;
  if (study->curves.count && has_effect(study, first)) {
    size_t levels = first->factor->levels.count;
    if (workloads * levels <= BAR_LIMIT && levels <= PLOT_SERIES_LIMIT)
      *(workloads > 1 ? &plot.by : &plot.x) = sheet_column(study->points, first->factor->column->name);
  }
  add_plot(study, charts, study->points, plot, (Chart){.title = "Where the issue slots go"});
}

Charts figures_make(const Study *study) {
  Charts charts = {0};
  add_convergence(study, &charts);
  add_speedups(study, &charts);
  size_t limit = charts.count + CURVE_FIGURE_LIMIT;
  for (size_t i = 0; i < study->curves.count && charts.count < limit; i++)
    if (is_worth_drawing(study, &study->curves.list[i])) add_curve(study, &charts, &study->curves.list[i]);
  add_heat(study, &charts);
  add_stalls(study, &charts);
  return charts;
}
