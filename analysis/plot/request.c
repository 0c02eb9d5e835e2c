// The columns choose the kind unless the request does: words along x make bars, a metric there makes a Pareto plot, a
// swept parameter along y makes a heat map, and anything else makes lines. A z always makes a heat map.
#include "analysis/plot/request.h"

#include "analysis/plot/plot.h"
#include "analysis/query/designs.h"
#include "analysis/query/goals.h"
#include "sim/base/bits.h"
#include <string.h>

enum { NOT_GIVEN = -1 };

typedef struct {
  Arena *arena;
  PlotRequest request; // once the kind is chosen, `y` is the value, and `by` the rows of a heat map
  Selection selection;
  Designs designs;
  const Sheet *sheet; // what is plotted: points or designs
  Plot plot;
  Chart *chart;
} PlotPlanner;

bool plot_request_word(Arena *arena, const char *flag, const char *word, const char *const *words, size_t count,
                       int *index, Error *error) {
  if (!word) return true;
  Phrases known = {0};
  for (size_t i = 0; i < count; i++) {
    if (!strcmp(words[i], word)) {
      *index = (int)i;
      return true;
    }
    *VECTOR_ADD(arena, known, 1) = words[i];
  }
  return error_set(error, "%s must be one of %s, not '%s'", flag, prose_join(arena, known, "|"), word);
}

static bool check_name(const Sheet *rows, const char *flag, const char *name, Error *error) {
  return !name || sheet_require(rows, name, error) || error_locate(error, flag, 0);
}

static bool check_names(const PlotPlanner *planner, Error *error) {
  const Sheet *rows = planner->selection.rows;
  const PlotRequest *request = &planner->request;
  if (!rows->table.row_count && planner->selection.all->table.row_count)
    return error_set(error, "nothing to plot: no point meets --where");
  if (!request->x) {
    Columns choices = sheet_choices(rows);
    return error_set(error, "plot needs -x COL%s%s", choices.count ? "; this result varies " : "",
                     prose_names(planner->arena, choices));
  }
  return check_name(rows, "-x", request->x, error) && check_name(rows, "-y", request->y, error) &&
         check_name(rows, "-z", request->z, error) && check_name(rows, "--by", request->by, error);
}

static bool is_measured_number(const Column *head) {
  return head && head->role == ROLE_METRIC && head->kind != VALUE_WORD;
}

static ChartKind guess_kind(const Sheet *rows, const PlotRequest *request) {
  const Column *x = table_find(&rows->table, request->x);
  const Column *y = request->y ? table_find(&rows->table, request->y) : NULL;
  if (request->z || (y && column_is_choice(y) && x->role != ROLE_METRIC)) return CHART_HEAT;
  if (x->kind == VALUE_WORD) return CHART_BARS;
  return x->role == ROLE_METRIC ? CHART_PARETO : CHART_LINES;
}

static bool choose_kind(PlotPlanner *planner, Error *error) {
  const Sheet *rows = planner->selection.rows;
  PlotRequest *request = &planner->request;
  int kind = NOT_GIVEN;
  if (request->y && !strcmp(request->y, "stalls") && !table_find(&rows->table, "stalls")) {
    kind = CHART_STALLS;
    request->y = NULL;
  }
  if (!plot_request_word(planner->arena, "--kind", request->kind, chart_kind_words, CHART_KIND_COUNT, &kind, error))
    return false;
  if (kind == CHART_STALLS && request->y) return error_set(error, "a plot of stalls takes no -y");
  if (kind == CHART_STALLS && !request->x) request->x = "workload";
  if (!check_names(planner, error)) return false;
  planner->plot.kind = kind == NOT_GIVEN ? guess_kind(rows, request) : (ChartKind)kind;
  return true;
}

static bool choose_value(PlotPlanner *planner, Error *error) {
  PlotRequest *request = &planner->request;
  if (planner->plot.kind == CHART_PARETO) {
    if (request->z && request->by) return error_set(error, "-z and --by would both colour the dots; give one of them");
  } else if (planner->plot.kind != CHART_HEAT) {
    if (request->z) return error_set(error, "-z is for a heat map or a Pareto plot");
  } else if (request->by) {
    if (request->z)
      return error_set(error, "a heat map has -x, -y and -z, and no room for --by; choose one value with --where");
  } else {
    if (!request->y) return error_set(error, "a heat map needs -y COL for its rows");
    request->by = request->y;
    request->y = request->z;
  }
  if (!request->y && planner->plot.kind != CHART_STALLS)
    request->y = request->baseline ? "speedup" : goal_speed_metric(planner->selection.rows);
  return true;
}

// Only designs are held to a search's subject_to, so a plot of points says how many break it.
static void note_broken_constraint(const PlotPlanner *planner) {
  const Sheet *rows = planner->selection.rows;
  const Column *constraint = sheet_column(rows, CONSTRAINT_COLUMN);
  size_t count = 0;
  if (!constraint) return;
  const Column *status = sheet_column(rows, "status");
  for (size_t row = 0; row < rows->table.row_count; row++)
    count += column_holds(status, row, "ok") && column_real(constraint, row) != 1;
  if (count)
    prose_add(planner->arena, &planner->chart->notes, "Included: %s that %s the search's %s.",
              prose_count(planner->arena, count, "point"), count == 1 ? "breaks" : "break", constraint->description);
}

// The dots of a Pareto plot are designs, as in `best`, unless each workload gets its own.
static bool choose_sheet(PlotPlanner *planner, Error *error) {
  const char *by = planner->request.by;
  Designs *designs = &planner->designs;
  planner->sheet = planner->selection.rows;
  planner->plot.noun = "point";
  if (planner->plot.kind != CHART_PARETO || (by && !strcmp(by, "workload"))) {
    note_broken_constraint(planner);
    return true;
  }
  if (!designs_make(&planner->selection, designs, error)) return false;
  if (designs->workloads.count <= 1 && !designs->unmet_count) return true;
  const char *const names[] = {planner->request.x, planner->request.y, planner->request.z};
  for (size_t i = 0; i < LENGTH(names); i++)
    if (names[i] && !designs_check_mean(designs, names[i], error)) return false;
  const char *left_out = designs_left_out(designs, planner->request.where);
  if (!designs->sheet.table.row_count)
    return error_set(error, "nothing to plot, but %s may have something. %s",
                     designs->unmet_count ? "--unconstrained" : "--by workload", left_out ? left_out : "");
  if (designs->workloads.count > 1)
    prose_add(planner->arena, &planner->chart->notes, "Each metric is the geometric mean over %s.",
              prose_list(planner->arena, designs->workloads));
  if (designs->seeds) prose_add(planner->arena, &planner->chart->notes, "%s", seeds_sentence(designs->seeds));
  if (left_out) prose_add(planner->arena, &planner->chart->notes, "%s", left_out);
  planner->sheet = &designs->sheet;
  planner->plot.noun = designs_noun(designs);
  return true;
}

static bool check_numbers(const Column *column, Error *error) {
  return !column || column->kind != VALUE_WORD ||
         error_set(error, "'%s' holds words, and the plot needs numbers there", column->name);
}

static bool load_columns(PlotPlanner *planner, Error *error) {
  const PlotRequest *request = &planner->request;
  Plot *plot = &planner->plot;
  plot->x = sheet_column(planner->sheet, request->x);
  if (request->y) plot->value = sheet_column(planner->sheet, request->y);
  if (request->by) plot->by = sheet_column(planner->sheet, request->by);
  if (request->z && plot->kind == CHART_PARETO) {
    plot->colour = sheet_column(planner->sheet, request->z);
    plot->colour_is_max = goal_formula_is_max_by_default(planner->arena, request->z);
  }
  plot->x_is_max = goal_formula_is_max_by_default(planner->arena, request->x);
  plot->value_is_max = request->y && goal_formula_is_max_by_default(planner->arena, request->y);
  return (plot->kind != CHART_PARETO || check_numbers(plot->x, error)) && check_numbers(plot->value, error) &&
         check_numbers(plot->colour, error);
}

static bool direct_goals(Plot *plot, Phrases names, bool is_max, Error *error) {
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (plot->kind == CHART_PARETO && !strcmp(name, plot->x->name))
      plot->x_is_max = is_max;
    else if (plot->kind == CHART_PARETO && !strcmp(name, plot->value->name))
      plot->value_is_max = is_max;
    else if (is_measured_number(plot->colour) && !strcmp(name, plot->colour->name))
      plot->colour_is_max = is_max;
    else
      return error_set(error, "%s %s: that is not -x, -y or a metric as -z of a Pareto plot",
                       is_max ? "--max" : "--min", name);
  }
  return true;
}

static bool select_points(SqlTables tables, PlotPlanner *planner, Error *error) {
  const PlotRequest *request = &planner->request;
  bool keeps_seeds = seeds_are_told_apart_by(request->x) || seeds_are_told_apart_by(request->y) ||
                     seeds_are_told_apart_by(request->z) || seeds_are_told_apart_by(request->by);
  if (!(keeps_seeds ? sql_select : seeds_select)(tables, request->where, &planner->selection, error)) return false;
  planner->selection.keeps_seeds = keeps_seeds;
  return true;
}

void plot_request_default_to_search(Arena *arena, PlotRequest *request, GoalNames goals) {
  size_t count = goals.maximised.count + goals.minimised.count;
  if (!count || request->x || request->y || request->z || request->kind || request->maximised.count ||
      request->minimised.count)
    return;
  const char **axes[] = {&request->y, &request->x, &request->z};
  request->x = "round";
  request->kind = chart_kind_words[CHART_PARETO];
  for (size_t i = 0; i < min64(count, request->by ? 2 : LENGTH(axes)); i++) {
    bool is_max = i < goals.maximised.count;
    Phrases *directed = is_max ? &request->maximised : &request->minimised;
    *axes[i] = is_max ? goals.maximised.items[i] : goals.minimised.items[i - goals.maximised.count];
    *VECTOR_ADD(arena, *directed, 1) = *axes[i];
  }
}

bool plot_request_may_mean_front(const Table *table, const PlotRequest *request) {
  return !request->kind && request->x && request->y && request->z &&
         is_measured_number(table_find(table, request->x)) && is_measured_number(table_find(table, request->y));
}

bool plot_request_chart(SqlTables tables, const PlotRequest *request, Chart *chart, Error *error) {
  Arena *arena = tables.points->arena;
  *chart = (Chart){.title = request->title};
  if (request->where) prose_add(arena, &chart->notes, "Only where %s.", request->where);
  if (request->baseline) prose_add(arena, &chart->notes, "The baseline is %s.", request->baseline);
  int combine = COMBINE_GEOMEAN;
  if (!plot_request_word(arena, "--combine", request->combine, combine_words, COMBINE_COUNT, &combine, error))
    return false;
  PlotPlanner planner = {.arena = arena, .request = *request, .plot.combine = (Combine)combine, .chart = chart};
  bool ok = select_points(tables, &planner, error) && choose_kind(&planner, error) && choose_value(&planner, error) &&
            choose_sheet(&planner, error) && load_columns(&planner, error) &&
            direct_goals(&planner.plot, request->maximised, true, error) &&
            direct_goals(&planner.plot, request->minimised, false, error) &&
            plot_make(planner.sheet, &planner.plot, chart, error);
  return sheet_check(tables.points, error) && ok;
}
