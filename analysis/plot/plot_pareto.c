// A dot for each row, and the Pareto front of x, the value and perhaps the colour. Of many dots, only some are drawn.
#include "analysis/plot/plotter.h"

#include "analysis/query/pareto.h"
#include "sim/base/bits.h"
#include "sim/base/map.h"

enum { DOT_LIMIT = 4000, FINEST_RASTER = 1024 };

static Dot dot_of(const Plotter *plotter, uint32_t row) {
  const Plot *plot = &plotter->plot;
  return (Dot){column_real(plot->x, row), column_real(plot->value, row),
               plot->colour ? column_real(plot->colour, row) : 0, group_of(plotter->series, row)};
}

// Keeps the first row of each series in each cell of a square raster.
static void thin_out(const Plotter *plotter, Rows *rows, int side) {
  Arena scratch = arena_scratch(plotter->arena);
  Map dots_in_cell = {0};
  size_t kept = 0;
  for (size_t i = 0; i < rows->count; i++) {
    Dot dot = dot_of(plotter, rows->rows[i]);
    uint64_t x = (uint64_t)(axis_place(plotter->chart->x_range, dot.x) * side);
    uint64_t y = (uint64_t)(axis_place(plotter->chart->value_range, dot.y) * side);
    uint64_t *count = map_slot(&scratch, &dots_in_cell, (uint64_t)dot.series << 32 | x << 16 | y);
    if (++*count == 1) rows->rows[kept++] = rows->rows[i];
  }
  rows->count = kept;
  arena_free(&scratch);
}

// The raster grows coarser until the dots are few enough for a small file. It overwrites the rows.
static Dots make_dots(const Plotter *plotter, Rows rows) {
  for (int side = FINEST_RASTER; rows.count > DOT_LIMIT; side = side * 3 / 4) thin_out(plotter, &rows, side);
  Dots dots = {0};
  for (size_t i = 0; i < rows.count; i++) *VECTOR_ADD(plotter->arena, dots, 1) = dot_of(plotter, rows.rows[i]);
  return dots;
}

// Writes the front of the rows to `front`, which may overlap them, and gives its size.
static size_t keep_front(const Plotter *plotter, Goals goals, Rows rows, uint32_t *front) {
  Arena scratch = arena_scratch(plotter->arena);
  goals_sort_rows(&scratch, goals, rows);
  Rows found = pareto_front(&scratch, goals, rows);
  for (size_t i = 0; i < found.count; i++) front[i] = found.rows[i];
  arena_free(&scratch);
  return found.count;
}

// Puts the front at the start of the rows, and gives its size. It is the front of the blocks' own fronts, which are
// much quicker to sort than all rows.
static size_t reduce_to_front(const Plotter *plotter, Goals goals, Rows rows) {
  Rows kept = {rows.rows, 0};
  for (size_t first = 0; first < rows.count; first += SHEET_BLOCK_ROWS) {
    Rows block = {rows.rows + first, min64(SHEET_BLOCK_ROWS, rows.count - first)};
    kept.count += keep_front(plotter, goals, block, kept.rows + kept.count);
  }
  return keep_front(plotter, goals, kept, kept.rows);
}

// If each series has a front of its own, they follow one another.
static Rows find_fronts(const Plotter *plotter, Goals goals) {
  bool is_per_series = plotter->chart->has_front_per_series;
  Rows fronts = {arena_alloc(plotter->scratch, plotter->row_count, sizeof(uint32_t)), 0};
  for (size_t series = 0; series < (is_per_series ? plotter->series.count : 1); series++) {
    Rows rivals = {fronts.rows + fronts.count, 0};
    for (uint32_t row = 0; row < plotter->row_count; row++)
      if (!is_per_series || group_of(plotter->series, row) == series) rivals.rows[rivals.count++] = row;
    fronts.count += reduce_to_front(plotter, goals, rivals);
  }
  return fronts;
}

void plotter_fill_pareto(const Plotter *plotter) {
  Arena *arena = plotter->arena;
  const Plot *plot = &plotter->plot;
  Chart *chart = plotter->chart;
  Goal all_goals[] = {
      {plot->x, plot->x_is_max}, {plot->value, plot->value_is_max}, {plot->colour, plot->colour_is_max}};
  chart->colour_is_goal = plot->colour && plot->colour->role == ROLE_METRIC;
  Goals goals = {.items = all_goals, .count = chart->colour_is_goal ? 3 : 2};
  Phrases phrases = {0};
  for (size_t i = 0; i < goals.count; i++) *VECTOR_ADD(arena, phrases, 1) = goal_phrase(arena, goals.items[i]);
  bool has_several = chart->has_front_per_series = is_workload(plot->by); // as workloads do not compete
  Rows front = find_fronts(plotter, goals);
  prose_add(arena, &chart->notes, "The front%s, for %s, %s %s of %s.%s", has_several ? "s" : "",
            prose_list(arena, phrases), has_several ? "have" : "has", prose_count(arena, front.count, ""),
            prose_count(arena, plotter->row_count, plot->noun),
            plotter->row_count > DOT_LIMIT ? " Of those that lie close together, one is drawn." : "");
  if (plot->colour) {
    chart->colour_label = prose_axis(arena, plot->colour);
    chart->colour_range = axis_range_of(plot->colour, plotter->row_count);
  }
  chart->x_range = axis_range_of(plot->x, plotter->row_count);
  chart->value_range = axis_range_of(plot->value, plotter->row_count);
  Rows all = {arena_alloc(plotter->scratch, plotter->row_count, sizeof(uint32_t)), plotter->row_count};
  for (uint32_t row = 0; row < all.count; row++) all.rows[row] = row;
  chart->dots = make_dots(plotter, all);
  chart->front = make_dots(plotter, front);
}
