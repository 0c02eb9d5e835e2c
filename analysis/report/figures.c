// A figure is made only where the sweep has something for it, and one that would be too crowded is left out.
// The curves are the very ones that the findings describe.
#include "analysis/report/figures.h"

#include "analysis/plot/plot.h"
#include "analysis/query/baseline.h"
#include <math.h>

enum { CURVE_FIGURE_LIMIT = 6, STEP_LIMIT = 2000, BAR_LIMIT = 24, HEAT_SIDE_LIMIT = 64 };
enum { LEAST_SAMPLES_PER_CELL = 20 };            // of a heat map, whose best values are otherwise all luck
static const double LEAST_SAMPLED_SHARE = 0.005; // of the variance; below that, a sample draws noise

static void add_plot(const Study *study, Charts *charts, const Sheet *sheet, Plot plot, Chart chart) {
  Error crowded;
  bool of_designs = sheet == &study->ranked;
  plot.noun = of_designs ? study->noun : "point";
  if (of_designs && study->designs.workloads.count > 1)
    prose_add(study->arena, &chart.notes, "A design's figure is the geometric mean over %s.",
              prose_list(study->arena, study->designs.workloads));
  if (plot_make(sheet, &plot, &chart, &crowded)) *VECTOR_ADD(study->arena, *charts, 1) = chart;
}

static bool has_effect(const Study *study, const FactorTerm *term) {
  double least = study->factors.is_sparse ? LEAST_SAMPLED_SHARE : 0;
  return term->factor->column && term->share > least && !study_saw_no_effect(study, term->factor);
}

static void add_pareto(const Study *study, Charts *charts) {
  const Column *area = sheet_column(&study->ranked, "area_mm2");
  if (area == study->goal.column || !column_varies(area, study->ranked.table.row_count)) return;
  add_plot(study, charts, &study->ranked,
           (Plot){CHART_PARETO, area, .value = study->goal.column, .value_is_max = study->goal.is_max},
           (Chart){.title = "What area buys"});
}

// A series for each of so many workloads, and one for the designs as a whole.
static void fill_curve(const Study *study, const Curve *curve, size_t workload_count, Chart *chart) {
  Arena *arena = study->arena;
  Phrases names = {0};
  for (size_t i = 0; i < workload_count; i++)
    *VECTOR_ADD(arena, names, 1) = prose_label(arena, study->designs.workloads.items[i], CHART_NAME_LIMIT);
  *VECTOR_ADD(arena, names, 1) = "geomean";
  chart->series = (Scale){.label = workload_count ? "workload" : NULL, .names = names.items, .count = names.count};
  chart->ends_with_mean = workload_count > 0;
  chart_make_values(arena, chart);
  double sign = study->is_speed || study->goal.is_max ? 1 : -1;
  for (size_t i = 0; i < names.count; i++) {
    const double *heights = i < workload_count ? curve->other_heights[i] : curve->heights;
    for (size_t step = 0; step < curve->step_count; step++) *chart_at(chart, i, step) = exp(sign * heights[step]);
  }
  chart_measure(chart);
}

static void add_curve(const Study *study, Charts *charts, const Curve *curve) {
  Arena *arena = study->arena;
  const Factor *factor = curve->term->factor;
  const char *name = factor->column->name;
  bool is_word = !factor_is_number(factor);
  if (curve->step_count > (is_word ? BAR_LIMIT : STEP_LIMIT)) return;
  if (is_word && curve->step_count < factor->levels.count) return; // a bin of words means nothing
  Chart chart = {.kind = is_word ? CHART_BARS : CHART_LINES,
                 .title = arena_printf(arena, "The effect of %s", name),
                 .x = chart_scale(arena, factor->column, curve->rows, curve->step_count),
                 .is_ratio = true};
  chart.value_label = arena_printf(arena, "%s, relative to %s=%s", study->is_speed ? "speed" : study->goal.column->name,
                                   name, chart.x.names[0]);
  fill_curve(study, curve, curve->is_paired ? study->workload_curves : 0, &chart);
  if (!curve->is_paired)
    prose_add(arena, &chart.notes,
              "Fitted to the sample, with the other parameters' effects taken out. Small bumps are noise.");
  else if (study->factors.list.count > 1)
    prose_add(arena, &chart.notes, "Each step is the geometric mean over the pairs of %ss that differ in nothing else.",
              study->noun);
  if (study->designs.seeds && curve->is_paired)
    prose_add(arena, &chart.notes, "%s Differences of under %s are ties.", seeds_sentence(study->designs.seeds),
              prose_percent(arena, study_noise_of(study, factor)));
  if (factor->followers.count)
    prose_add(arena, &chart.notes, "It moves together with %s.", prose_names(arena, factor->followers));
  *VECTOR_ADD(arena, *charts, 1) = chart;
}

// Of the two factors that matter most.
static void add_heat(const Study *study, Charts *charts) {
  const FactorTerm *terms = study->regression.terms;
  if (study->regression.term_count < 2 || !has_effect(study, &terms[0]) || !has_effect(study, &terms[1])) return;
  const Factor *x = terms[0].factor, *y = terms[1].factor;
  if (x->levels.count > HEAT_SIDE_LIMIT || y->levels.count > HEAT_SIDE_LIMIT) return;
  size_t cell_count = x->levels.count * y->levels.count;
  if (study->factors.is_sparse && study->factors.row_count < LEAST_SAMPLES_PER_CELL * cell_count) return;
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
  Plot plot = {.kind = named->kind == VALUE_WORD ? CHART_BARS : CHART_LINES,
               .x = named,
               .value = sheet_column(study->points, "speedup")};
  if (named != workload && count_workloads(study) > 1) {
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
  const FactorTerm *first = study->regression.terms;
  if (study->regression.term_count && has_effect(study, first)) {
    size_t levels = first->factor->levels.count;
    if (workloads * levels <= BAR_LIMIT && levels <= PLOT_SERIES_LIMIT)
      *(workloads > 1 ? &plot.by : &plot.x) = sheet_column(study->points, first->factor->column->name);
  }
  add_plot(study, charts, study->points, plot, (Chart){.title = "Where the issue slots go"});
}

Charts figures_make(const Study *study) {
  Charts charts = {0};
  add_pareto(study, &charts);
  add_speedups(study, &charts);
  for (size_t i = 0; i < study->curves.count && i < CURVE_FIGURE_LIMIT; i++)
    if (has_effect(study, study->curves.items[i].term)) add_curve(study, &charts, &study->curves.items[i]);
  add_heat(study, &charts);
  add_stalls(study, &charts);
  return charts;
}
