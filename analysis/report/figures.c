// A figure is made only where the sweep has something for it, and one that would be too crowded is left out.
// The curves are the very ones that the findings describe.
#include "analysis/report/figures.h"

#include "analysis/plot/plot.h"
#include <math.h>
#include <string.h>

enum { CURVE_FIGURE_LIMIT = 6, WORKLOAD_LINE_LIMIT = 7, STEP_LIMIT = 2000, BAR_LIMIT = 24, HEAT_SIDE_LIMIT = 64 };

static void add_plot(const Study *study, Charts *charts, const Sheet *sheet, Plot plot, Chart chart) {
  Error crowded;
  bool of_designs = sheet == &study->sheet;
  plot.noun = of_designs ? study->noun : "point";
  if (of_designs && study->designs.workload_count > 1)
    prose_add(study->arena, &chart.notes, "A design's figure is the geometric mean over %s.",
              designs_workloads(&study->designs));
  if (plot_make(sheet, &plot, &chart, &crowded)) *VECTOR_ADD(study->arena, *charts, 1) = chart;
}

static bool has_effect(const Study *study, const Factor *factor) {
  double least = study->factors.is_sparse ? 0.005 : 0; // below that, a sample draws noise
  return factor->column && factor->share > least && !(study->is_speed && idle_has(study->idles, factor->column->name));
}

static void add_pareto(const Study *study, Charts *charts) {
  const Column *area = sheet_column(&study->sheet, "area_mm2");
  if (area == study->goal.column || !column_varies(area, study->sheet.table.row_count)) return;
  add_plot(study, charts, &study->sheet,
           (Plot){CHART_PARETO, area, .value = study->goal.column, .value_is_max = study->goal.is_max},
           (Chart){.title = "What area buys"});
}

static void add_curve(const Study *study, Charts *charts, const Curve *curve) {
  Arena *arena = study->arena;
  const Column *column = curve->factor->column;
  bool is_word = column->kind == VALUE_WORD;
  if (curve->count > (is_word ? BAR_LIMIT : STEP_LIMIT) || (is_word && curve->count < curve->factor->levels.count))
    return;
  size_t workloads = study->designs.workload_count;
  if (workloads == 1 || workloads > WORKLOAD_LINE_LIMIT || !curve->partners) workloads = 0;
  Chart chart = {is_word ? CHART_BARS : CHART_LINES, arena_printf(arena, "The effect of %s", column->name),
                 .x = chart_scale(arena, column, curve->rows, curve->count), .is_ratio = true};
  Phrases names = {0};
  for (size_t i = 0; i < workloads; i++)
    prose_add(arena, &names, "%s", prose_label(arena, study->designs.workloads[i], CHART_NAME_LIMIT));
  prose_add(arena, &names, "geomean");
  chart.series = (Scale){workloads ? "workload" : NULL, names.items, NULL, names.count};
  chart.value_label = arena_printf(arena, "%s, relative to %s=%s", study->is_speed ? "speed" : study->goal.column->name,
                                   column->name, chart.x.names[0]);
  chart.ends_with_mean = workloads;
  chart_make_values(arena, &chart);
  double sign = study->is_speed || study->goal.is_max ? 1 : -1;
  for (size_t i = 0; i < names.count; i++) {
    const double *heights = curve_heights(arena, curve, i < workloads ? study_merits_on(study, i) : study->merits);
    for (size_t step = 0; step < curve->count; step++) *chart_at(&chart, i, step) = exp(sign * heights[step]);
  }
  if (!curve->partners)
    prose_add(arena, &chart.notes,
              "Fitted to the sample, with the other parameters' effects taken out. Small bumps are noise.");
  else if (study->factors.list.count > 1)
    prose_add(arena, &chart.notes, "Each step is the geometric mean over the pairs of %ss that differ in nothing else.",
              study->noun);
  if (curve->factor->followers.count)
    prose_add(arena, &chart.notes, "It moves together with %s.", prose_names(arena, curve->factor->followers));
  chart_measure(&chart);
  *VECTOR_ADD(arena, *charts, 1) = chart;
}

static void add_heat(const Study *study, Charts *charts) {
  const Factor *x = study->factors.list.items;
  if (study->factors.list.count < 2 || !has_effect(study, x) || !has_effect(study, x + 1)) return;
  const Factor *y = x + 1;
  if (x->levels.count > HEAT_SIDE_LIMIT || y->levels.count > HEAT_SIDE_LIMIT) return;
  if (study->factors.is_sparse && study->factors.row_count < 20 * x->levels.count * y->levels.count) return; // all luck
  add_plot(study, charts, &study->sheet,
           (Plot){CHART_HEAT, x->column, y->column, study->goal.column,
                  .combine = study->goal.is_max ? COMBINE_MAX : COMBINE_MIN},
           (Chart){.title = arena_printf(study->arena, "%s and %s together", x->column->name, y->column->name)});
}

static size_t count_values(const Study *study, const Column *column) {
  return groups_of_column(study->arena, column, study->points->table.row_count).count;
}

static void add_speedups(const Study *study, Charts *charts) {
  const char *baseline = study->question.baseline;
  if (!baseline) return;
  const Column *chosen =
      sheet_column(study->points, arena_printf(study->arena, "%.*s", (int)strcspn(baseline, "="), baseline));
  const Column *workload = sheet_column(study->points, "workload");
  Plot plot = {chosen->kind == VALUE_WORD ? CHART_BARS : CHART_LINES, chosen,
               .value = sheet_column(study->points, "speedup")};
  if (chosen != workload && count_values(study, workload) > 1) {
    plot.by = plot.kind == CHART_BARS ? chosen : workload;
    if (plot.kind == CHART_BARS) plot.x = workload;
  }
  add_plot(study, charts, study->points, plot,
           (Chart){.title = arena_printf(study->arena, "Speed-up against %s", baseline)});
}

// By workload, and by the factor that matters most as far as there is room.
static void add_stalls(const Study *study, Charts *charts) {
  Plot plot = {CHART_STALLS, .x = sheet_column(study->points, "workload")};
  size_t workloads = count_values(study, plot.x);
  const Factor *first = study->factors.list.items;
  if (study->factors.list.count && has_effect(study, first) && workloads * first->levels.count <= BAR_LIMIT &&
      first->levels.count <= PLOT_SERIES_LIMIT) {
    const Column *column = sheet_column(study->points, first->column->name);
    *(workloads > 1 ? &plot.by : &plot.x) = column;
  }
  add_plot(study, charts, study->points, plot, (Chart){.title = "Where the issue slots go"});
}

Charts figures_make(const Study *study) {
  Charts charts = {0};
  add_pareto(study, &charts);
  add_speedups(study, &charts);
  for (size_t i = 0; i < study->curve_count && i < CURVE_FIGURE_LIMIT; i++)
    if (has_effect(study, study->curves[i].factor)) add_curve(study, &charts, &study->curves[i]);
  add_heat(study, &charts);
  add_stalls(study, &charts);
  return charts;
}
