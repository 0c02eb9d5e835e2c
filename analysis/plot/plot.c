// Picks the rows that can be drawn and makes the scales. The file of the chart's kind fills in the rest.
#include "analysis/plot/plot.h"

#include "analysis/plot/plotter.h"
#include "sim/base/bits.h"
#include <math.h>

const char *const combine_words[COMBINE_COUNT] = {"geomean", "mean", "min", "max"};

static const Column *picked(const Plotter *plotter, const Column *column) {
  return column ? sheet_column(&plotter->rows, column->name) : NULL;
}

// Fills `rows` and counts them in the plotter. It gives what was left out.
static Phrases list_drawable_rows(Plotter *plotter, const Sheet *sheet, uint32_t *rows) {
  Arena *arena = plotter->arena;
  const Plot *plot = &plotter->plot;
  const Column *status = sheet_column(sheet, "status");
  size_t not_ok = 0, no_x = 0, no_value = 0, no_colour = 0;
  for (uint32_t row = 0; row < sheet->table.row_count; row++) {
    if (!column_holds(status, row, "ok"))
      not_ok++;
    else if (column_get(plot->x, row).kind == VALUE_MISSING)
      no_x++;
    else if (plot->value && !isfinite(column_real(plot->value, row)))
      no_value++;
    else if (plot->colour && !isfinite(column_real(plot->colour, row)))
      no_colour++;
    else
      rows[plotter->row_count++] = row;
  }
  Phrases left = {0};
  if (not_ok)
    prose_add(arena, &left, "%s that %s not ok", prose_count(arena, not_ok, plot->noun), not_ok > 1 ? "are" : "is");
  if (no_x) prose_add(arena, &left, "%s without %s", prose_count(arena, no_x, plot->noun), plot->x->name);
  if (no_value) prose_add(arena, &left, "%s without %s", prose_count(arena, no_value, plot->noun), plot->value->name);
  if (no_colour)
    prose_add(arena, &left, "%s without %s", prose_count(arena, no_colour, plot->noun), plot->colour->name);
  return left;
}

// Gives the sheet to draw from.
static const Sheet *average_seeds(Plotter *plotter, const Sheet *sheet) {
  Plot *plot = &plotter->plot;
  const Column **columns[] = {&plot->x, &plot->by, &plot->value, &plot->colour};
  for (size_t i = 0; i < LENGTH(columns); i++)
    if (*columns[i] && seeds_are_told_apart_by((*columns[i])->name)) return sheet;
  plotter->seeds = seeds_average(sheet);
  if (!plotter->seeds) return sheet;
  prose_add(plotter->arena, &plotter->chart->notes, "%s", seeds_sentence(plotter->seeds));
  for (size_t i = 0; i < LENGTH(columns); i++)
    if (*columns[i]) *columns[i] = sheet_column(&plotter->seeds->sheet, (*columns[i])->name);
  return &plotter->seeds->sheet;
}

static bool pick_rows(Plotter *plotter, const Sheet *sheet, Error *error) {
  Arena *arena = plotter->arena;
  uint32_t *rows = arena_alloc(plotter->scratch, sheet->table.row_count, sizeof *rows);
  Phrases left = list_drawable_rows(plotter, sheet, rows);
  if (!plotter->row_count)
    return error_set(error, "nothing to plot%s%s", left.count ? ", after leaving out " : ": there is no point",
                     prose_list(arena, left));
  if (left.count) prose_add(arena, &plotter->chart->notes, "Left out: %s.", prose_list(arena, left));
  plotter->rows = sheet_pick(sheet, rows, plotter->row_count);
  plotter->row_numbers = rows;
  plotter->rows.arena = plotter->scratch;
  Plot *plot = &plotter->plot;
  plot->x = picked(plotter, plot->x);
  plot->by = picked(plotter, plot->by);
  plot->value = picked(plotter, plot->value);
  plot->colour = picked(plotter, plot->colour);
  return true;
}

static bool make_scale(const Plotter *plotter, const Column *column, size_t limit, Groups *groups, ChartScale *scale,
                       Error *error) {
  *groups = groups_of_column(plotter->scratch, column, plotter->row_count);
  if (groups->count > limit)
    return error_set(error, "%s has %zu values, and this plot has room for %zu; choose some with --where%s",
                     column->name, groups->count, limit,
                     plotter->plot.kind == CHART_LINES ? ", or try --kind heat" : "");
  *scale = chart_scale(plotter->arena, column, groups->firsts, groups->count);
  return true;
}

static bool make_series(Plotter *plotter, Error *error) {
  static const char *NO_NAME[] = {""};
  const Plot *plot = &plotter->plot;
  size_t limit = plot->kind == CHART_HEAT ? PLOT_HEAT_LIMIT : PLOT_SERIES_LIMIT;
  if (plot->by) return make_scale(plotter, plot->by, limit, &plotter->series, &plotter->chart->series, error);
  plotter->series = (Groups){.codes = codes_make(plotter->scratch, plotter->row_count, 1), .count = 1};
  plotter->chart->series = (ChartScale){.names = NO_NAME, .count = 1};
  return true;
}

static bool make_x(Plotter *plotter, Error *error) {
  const Plot *plot = &plotter->plot;
  if (plot->kind == CHART_PARETO) {
    plotter->chart->x.label = prose_axis(plotter->arena, plot->x);
    return true;
  }
  size_t limit = plot->kind == CHART_HEAT ? PLOT_HEAT_LIMIT : PLOT_BAR_LIMIT / plotter->series.count;
  if (plot->kind == CHART_LINES && plot->x->kind != VALUE_WORD) limit = SIZE_MAX;
  return make_scale(plotter, plot->x, limit, &plotter->x, &plotter->chart->x, error);
}

static const char *default_title(Arena *arena, const Plot *plot) {
  bool is_pareto = plot->kind == CHART_PARETO;
  const char *title = arena_printf(arena, "%s %s %s", plot->value ? plot->value->name : "Where the issue slots go,",
                                   is_pareto ? "against" : "by", plot->x->name);
  if (plot->colour) return arena_printf(arena, "%s and %s", title, plot->colour->name);
  return plot->by ? arena_printf(arena, "%s%s%s", title, is_pareto ? ", by " : " and ", plot->by->name) : title;
}

bool plot_make(const Sheet *sheet, const Plot *plot, Chart *chart, Error *error) {
  static void (*const FILL[CHART_KIND_COUNT])(const Plotter *) = {[CHART_LINES] = plotter_fill_grid,
                                                                  [CHART_BARS] = plotter_fill_grid,
                                                                  [CHART_HEAT] = plotter_fill_grid,
                                                                  [CHART_PARETO] = plotter_fill_pareto,
                                                                  [CHART_STALLS] = plotter_fill_stalls};
  Arena *arena = sheet->arena;
  chart->kind = plot->kind;
  chart->value_label = plot->value ? prose_axis(arena, plot->value) : "share of the issue slots";
  chart->is_ratio = plot->value && !strcmp(plot->value->name, "speedup");
  if (!chart->title) chart->title = default_title(arena, plot);
  Arena scratch = arena_scratch(arena);
  Plotter plotter = {.arena = arena, .scratch = &scratch, .plot = *plot, .chart = chart};
  bool ok = pick_rows(&plotter, average_seeds(&plotter, sheet), error) && make_series(&plotter, error) &&
            make_x(&plotter, error);
  if (ok) FILL[plot->kind](&plotter);
  arena_free(&scratch);
  return ok;
}
