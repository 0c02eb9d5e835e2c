// What each kind of chart draws, in gnuplot's commands. The colours are Okabe and Ito's, or viridis for many or
// ordered values. Both suit colour-blind readers, and series differ in their marks too.
#include "analysis/plot/script.h"

#include "analysis/plot/stall_style.h"
#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

enum {
  LABELLED_BAR_WIDTH = 30, // narrower bars do not get their values written on them
  LABELLED_CELL_WIDTH = 44,
  CUT_VALUE_FONT = 10,
  TEXT_MARGINS = 12 // the columns of a terminal that lie outside the x axis
};
enum { SQUARE = 5 }; // a point type of gnuplot's
#define ALL_SERIES SIZE_MAX

static const char *const COLOURS[] = {"#0072B2", "#E69F00", "#009E73", "#D55E00",
                                      "#56B4E9", "#CC79A7", "#C9BC1F", "#555555"};
static const int MARKS[] = {7, 5, 9, 13, 11, 6, 4, 8, 12, 10, 2}; // gnuplot's point types

static size_t style_of(const Chart *chart, size_t series) {
  return chart->styles && series + 1 < chart->series.count ? chart->styles[series] : series;
}

static int mark(const Chart *chart, size_t series) { return MARKS[style_of(chart, series) % LENGTH(MARKS)]; }

static const char *colour(const Script *script, size_t series) {
  const ChartScale *scale = &script->chart->series;
  if (script->chart->ends_with_mean && series + 1 == scale->count) return "lc rgb '#222222'";
  if (script->chart->kind == CHART_STALLS)
    return arena_printf(script->arena, "lc rgb '%s'", stall_style_find(scale->names[series])->colour);
  if (scale->count <= LENGTH(COLOURS))
    return arena_printf(script->arena, "lc rgb '%s'", COLOURS[style_of(script->chart, series)]);
  return arena_printf(script->arena, "lc palette frac %.3f", 0.92 * (double)series / (double)(scale->count - 1));
}

static const char *series_title(const Script *script, size_t series) {
  if (script->layout.key != KEY_RIGHT) return "notitle";
  return arena_printf(script->arena, "title %s", script_quote(script->arena, script->chart->series.names[series]));
}

static void write_key_on_top(const Script *script) {
  const Chart *chart = script->chart;
  const Layout *layout = &script->layout;
  bool is_filled = chart->kind == CHART_BARS || chart->kind == CHART_STALLS;
  for (size_t i = 0; i < chart->series.count; i++) {
    KeyEntry entry = layout->key_entries[i];
    double down = LAYOUT_LINE * ((*chart->title ? 2.6 : 0.6) + (double)entry.row);
    fprintf(script->out, "set label %s at screen %.4f, screen %.4f left point pt %d ps %.2f %s offset 0.9,0\n",
            script_quote(script->arena, entry.text), entry.left / layout->width, 1 - down / layout->height,
            is_filled ? SQUARE : mark(chart, i), script_mark_size(script, 1.1), colour(script, i));
  }
}

static size_t axis_characters(const Script *script) {
  return script_is_text(script) ? (size_t)script->canvas.columns - TEXT_MARGINS
                                : (size_t)(script->layout.axis_width / LAYOUT_CHARACTER);
}

// Only names that would lie on top of each other are left out.
static void write_name_ticks(const Script *script, char axis, const ChartScale *scale) {
  double length = axis == 'x' ? script->layout.axis_width : script->layout.axis_height;
  script_write_named_ticks(script, axis, scale, NULL, layout_name_room(length));
}

// With the decimals of the chart's largest value, or on a log scale with its own.
static const char *value_label(const Script *script, double value) {
  AxisRange range = script->chart->value_range;
  if (range.is_log || range.most <= 0 || range.most >= 1e9) return prose_number(script->arena, value);
  return arena_printf(script->arena, "%.*f", (int)fmax(0, 2 - floor(log10(range.most))), value);
}

static void write_line_at_one(const Script *script) {
  AxisRange range = script->chart->value_range;
  bool is_in_range = (range.least <= 1 || (script->chart->kind == CHART_BARS && script_value_floor(script) < 1)) &&
                     (range.most >= 1 || !range.is_most_fixed);
  if (script->chart->is_ratio && !script_is_text(script) && is_in_range)
    fputs("set arrow from graph 0, first 1 to graph 1, first 1 nohead front dashtype 2 lc rgb '#555555'\n",
          script->out);
}

// Text has no slanted names, so they are cut to the room that each has.
static void write_cut_ticks(const Script *script) {
  ChartScale cut = script->chart->x;
  size_t width = axis_characters(script), each = max64(width / cut.count, 8);
  cut.names = arena_alloc(script->arena, cut.count, sizeof *cut.names);
  for (size_t i = 0; i < cut.count; i++) cut.names[i] = prose_label(script->arena, script->chart->x.names[i], each - 1);
  fprintf(script->out, "set xrange [-0.5:%zu-0.5]\n", cut.count);
  script_write_named_ticks(script, 'x', &cut, NULL, width / (layout_longest_name(&cut) + 1));
}

static void write_x_ticks_of_lines(const Script *script) {
  const Chart *chart = script->chart;
  size_t room = axis_characters(script) / (layout_longest_name(&chart->x) + 1);
  if (!chart->x.numbers && script_is_text(script))
    write_cut_ticks(script);
  else if (!chart->x.numbers)
    write_name_ticks(script, 'x', &chart->x);
  else if (chart_least_gap(chart, chart->x_range) * (double)room >= 1 ||
           (chart->x_range.is_log && chart->x.count <= SCRIPT_MARKED_POINT_LIMIT))
    script_write_named_ticks(script, 'x', &chart->x, chart->x.numbers, room);
}

static void write_line_data(const Script *script, size_t series) {
  const Chart *chart = script->chart;
  fprintf(script->out, "$s%zu << END\n", series);
  for (size_t x = 0; x < chart->x.count; x++) {
    double value = *chart_at(chart, series, x);
    if (!isnan(value)) fprintf(script->out, "%.9g %.9g\n", chart->x.numbers ? chart->x.numbers[x] : (double)x, value);
  }
  fputs("END\n", script->out);
}

// Where a value is drawn along x: for bars, the middle of its bar.
static double place_of(const Chart *chart, size_t series, size_t x) {
  if (chart->kind == CHART_BARS) return (double)x - 0.4 + 0.8 * ((double)series + 0.5) / (double)chart->series.count;
  return chart->x.numbers ? chart->x.numbers[x] : (double)x;
}

static bool shows_spreads(const Script *script) { return script->chart->spreads && !script_is_text(script); }

static void write_spread_data(const Script *script) {
  const Chart *chart = script->chart;
  for (size_t i = 0; shows_spreads(script) && i < chart->series.count; i++) {
    fprintf(script->out, "$e%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++) {
      Spread spread = chart->spreads[i * chart->x.count + x];
      if (!isnan(spread.least))
        fprintf(script->out, "%.9g %.9g %.9g\n", place_of(chart, i, x), spread.least, spread.most);
    }
    fputs("END\n", script->out);
  }
}

// Continues the command `plot` with error bars. They are arrows, since gnuplot's own get a white disc.
static void plot_spreads(const Script *script) {
  for (size_t i = 0; shows_spreads(script) && i < script->chart->series.count; i++)
    fprintf(script->out,
            ", $e%zu using 1:2:(0):($3-$2) with vectors heads size screen 0.004,90 fixed lw 1.2 %s notitle", i,
            script->chart->kind == CHART_BARS ? "lc rgb '#222222'" : colour(script, i));
}

static void write_lines(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  script_write_range(script, "x", chart->x_range, 0.03);
  script_write_value_range(script, 0.05);
  write_x_ticks_of_lines(script);
  write_line_at_one(script);
  for (size_t i = 0; i < chart->series.count; i++) write_line_data(script, i);
  write_spread_data(script);
  fputs("plot ", out);
  for (size_t i = 0; script_is_text(script) && i < chart->series.count; i++) fprintf(out, "$s%zu with lines lt 0, ", i);
  for (size_t i = 0; i < chart->series.count; i++) {
    fprintf(out, "%s$s%zu ", i ? ", " : "", i);
    if (script_is_text(script))
      fprintf(out, "with points pt '%c'", chart->series.label ? gnuplot_letter(i) : '*');
    else
      fprintf(out, "with linespoints lw 2 ps %.2f pt %d pointinterval %zu %s %s", script_mark_size(script, 0.9),
              mark(chart, i), chart->x.count > SCRIPT_MARKED_POINT_LIMIT ? chart->x.count / 12 : 1, colour(script, i),
              series_title(script, i));
  }
  plot_spreads(script);
}

// Each series has a data block of boxes: left, right, bottom and top.
static void write_boxes(const Script *script) {
  fputs("set style fill solid 1 noborder\nplot ", script->out);
  for (size_t i = 0; i < script->chart->series.count; i++)
    fprintf(script->out, "%s$s%zu using 1:3:1:2:3:4 with boxxyerror %s %s", i ? ", " : "", i, colour(script, i),
            series_title(script, i));
}

static void write_bar_label(const Script *script, size_t series, size_t x) {
  const Chart *chart = script->chart;
  double value = *chart_at(chart, series, x);
  double width = 0.8 * script->layout.axis_width / (double)(chart->series.count * chart->x.count);
  double top = chart->spreads ? chart->spreads[series * chart->x.count + x].most : value;
  if (width >= LABELLED_BAR_WIDTH && value <= chart->value_range.most)
    fprintf(script->out, "set label '%s' at %.9g,%.9g center offset 0,0.6 front\n", value_label(script, value),
            place_of(chart, series, x), fmax(top, fmax(script_value_floor(script), 0)));
}

// A bar that the axis cuts short has its value above the frame, in its colour. A value gives way to the one before it,
// and is left out if that would take it beyond its group.
static void write_cut_values(const Script *script) {
  const Chart *chart = script->chart;
  double pitch = CUT_VALUE_FONT * (double)chart->x.count / script->layout.axis_width, free_from = -1;
  for (size_t x = 0; x < chart->x.count; x++)
    for (size_t i = 0; i < chart->series.count; i++) {
      double value = *chart_at(chart, i, x), place = fmax(place_of(chart, i, x), free_from);
      if (!(value > chart->value_range.most) || place > (double)x + 0.5 + 2 * pitch) continue;
      fprintf(script->out, "set label '%s' at first %.9g, graph 1 left rotate offset 0,0.2 font ',%d' textcolor %s\n",
              prose_number(script->arena, value), place, CUT_VALUE_FONT, colour(script, i) + strlen("lc "));
      free_from = place + pitch;
    }
}

static void write_bars(const Script *script) {
  const Chart *chart = script->chart;
  double half = 0.46 * 0.8 / (double)chart->series.count, floor = script_value_floor(script);
  fprintf(script->out, "set xrange [-0.6:%.1f]\nset xtics scale 0\n", (double)chart->x.count - 0.4);
  script_write_value_range(script, 0.08);
  write_name_ticks(script, 'x', &chart->x);
  write_line_at_one(script);
  write_cut_values(script);
  for (size_t i = 0; i < chart->series.count; i++) {
    for (size_t x = 0; x < chart->x.count; x++) write_bar_label(script, i, x);
    fprintf(script->out, "$s%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++) {
      double place = place_of(chart, i, x), value = *chart_at(chart, i, x);
      if (!isnan(value))
        fprintf(script->out, "%.9g %.9g %.17g %.17g\n", place - half, place + half, fmax(floor, 0),
                fmin(fmax(value, floor), chart->value_range.most));
    }
    fputs("END\n", script->out);
  }
  write_spread_data(script);
  write_boxes(script);
  plot_spreads(script);
}

static void write_stall_axes(const Script *script) {
  const Chart *chart = script->chart;
  char shares = chart->is_upright ? 'y' : 'x';
  fprintf(script->out, "set %crange [0:100]\nset format %c '%%g%%%%'\nset %ctics 25\nunset grid\n", shares, shares,
          shares);
  if (chart->is_upright) {
    fprintf(script->out, "set xrange [-0.6:%.1f]\nset xtics scale 0\n", (double)chart->groups.count - 0.4);
    write_name_ticks(script, 'x', &chart->groups);
  } else {
    fprintf(script->out, "set yrange [%.1f:-0.6]\nset ytics scale 0\n", (double)chart->x.count - 0.4);
    write_name_ticks(script, 'y', &chart->x);
  }
}

static void write_stall_box(const Script *script, size_t bar, double start, double end) {
  const Chart *chart = script->chart;
  size_t group = chart->places[bar] / chart->group_size, member = chart->places[bar] % chart->group_size;
  double width = 0.84 / (double)chart->group_size, left = (double)group - 0.42 + width * (double)member;
  if (chart->is_upright)
    fprintf(script->out, "%.4f %.4f %.9g %.9g\n", left + 0.06 * width, left + 0.94 * width, start, end);
  else
    fprintf(script->out, "%.9g %.9g %.2f %.2f\n", start, end, (double)bar - 0.38, (double)bar + 0.38);
}

static void write_stalls(const Script *script) {
  const Chart *chart = script->chart;
  double *ends = arena_alloc(script->arena, chart->x.count, sizeof *ends);
  write_stall_axes(script);
  for (size_t i = 0; i < chart->series.count; i++) {
    fprintf(script->out, "$s%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++) {
      double start = ends[x];
      ends[x] = fmin(start + 100 * *chart_at(chart, i, x), 100);
      write_stall_box(script, x, start, ends[x]);
    }
    fputs("END\n", script->out);
  }
  write_boxes(script);
}

static void write_heat(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  bool is_labelled = script->layout.axis_width >= LABELLED_CELL_WIDTH * (double)chart->x.count &&
                     script->layout.axis_height >= LAYOUT_LINE * (double)chart->series.count;
  fprintf(out, "set xrange [-0.5:%zu-0.5]\nset yrange [-0.5:%zu-0.5]\n", chart->x.count, chart->series.count);
  fputs("unset grid\nunset border\nset tics scale 0\n", out);
  script_write_colour_box(script, chart->value_label, chart->value_range);
  if (chart->x.numbers)
    script_write_named_ticks(script, 'x', &chart->x, NULL,
                             axis_characters(script) / (layout_longest_name(&chart->x) + 2));
  else
    write_name_ticks(script, 'x', &chart->x);
  if (chart->series.numbers)
    script_write_named_ticks(script, 'y', &chart->series, NULL, (size_t)(script->layout.axis_height / LAYOUT_LINE));
  else
    write_name_ticks(script, 'y', &chart->series);
  Phrases labels = {0};
  fputs("$cells << END\n", out);
  for (size_t y = 0; y < chart->series.count; y++)
    for (size_t x = 0; x < chart->x.count; x++) {
      double value = *chart_at(chart, y, x);
      if (!isnan(value)) fprintf(out, "%zu %zu %.9g\n", x, y, value);
      if (is_labelled)
        prose_add(script->arena, &labels, "set label '%s' at %zu,%zu center front textcolor rgb '%s'\n",
                  isnan(value) ? "-" : value_label(script, value), x, y,
                  !isnan(value) && axis_place(chart->value_range, value) < 0.55 ? "white" : "black");
    }
  fprintf(out, "END\n%sset style fill solid 1 %s\n", prose_join(script->arena, labels, ""),
          is_labelled ? "border lc rgb 'white'" : "border");
  fputs("plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror lc palette notitle", out);
}

// A data block with the dots of one series, or of ALL_SERIES.
static void write_dots(const Script *script, char name, size_t number, Dots dots, size_t series) {
  fprintf(script->out, "$%c%zu << END\n", name, number);
  for (size_t i = 0; i < dots.count; i++)
    if (series == ALL_SERIES || dots.items[i].series == series)
      fprintf(script->out, "%.9g %.9g %.9g\n", dots.items[i].x, dots.items[i].y, dots.items[i].colour);
  fputs("END\n", script->out);
}

static void plot_pareto_as_text(const Script *script, size_t front_count) {
  const ChartScale *series = &script->chart->series;
  fputs("plot ", script->out);
  for (size_t i = 0; i < series->count; i++)
    fprintf(script->out, "$s%zu with points pt '%c', ", i, series->label ? gnuplot_letter(i) : '.');
  for (size_t i = 0; i < front_count; i++) fprintf(script->out, "%s$f%zu with points pt '*'", i ? ", " : "", i);
}

static const char *front_colour(const Script *script, size_t front) {
  if (script->chart->has_front_per_series) return colour(script, front);
  return script->chart->series.label ? "lc rgb 'black'" : "lc rgb '#D55E00'";
}

// A front is drawn as steps, since nothing lies between two designs.
static void plot_pareto_as_picture(const Script *script, size_t front_count) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  fputs("set grid xtics\nplot ", out);
  for (size_t i = 0; i < chart->series.count; i++)
    fprintf(out, "$s%zu with points ps %.2f pt %d %s %s, ", i,
            script_mark_size(script, chart->dots.count > 500 ? 0.4 : 0.7), mark(chart, i),
            chart->series.label ? colour(script, i) : "lc rgb '#86B6D9'", series_title(script, i));
  for (size_t i = 0; i < front_count; i++) {
    fprintf(out, "%s$f%zu with steps lw 1.5 %s %s, ", i ? ", " : "", i, front_colour(script, i),
            chart->has_front_per_series || script->layout.key != KEY_RIGHT ? "notitle" : "title 'front'");
    fprintf(out, "$f%zu with points pt %d ps %.2f %s notitle", i, chart->series.label ? 6 : 7,
            script_mark_size(script, chart->front.count > 100 ? 0.5 : 0.9), front_colour(script, i));
  }
}

// The front's dots are larger, and have a ring.
static void plot_pareto_in_colours(const Script *script) {
  const Chart *chart = script->chart;
  double small = script_mark_size(script, chart->dots.count > 500 ? 0.35 : 0.55);
  double large = script_mark_size(script, chart->front.count > 100 ? 0.75 : 1.1);
  script_write_colour_box(script, chart->colour_label, chart->colour_range);
  fprintf(script->out, "set grid xtics\nplot $s0 with points pt 7 ps %.2f lc palette, ", small);
  if (!chart->colour_is_goal) fputs("$f0 with steps lc rgb 'black', ", script->out);
  fprintf(script->out, "$f0 with points pt 7 ps %.2f lc palette, $f0 with points pt 6 ps %.2f lc rgb 'black'", large,
          large);
}

static void write_pareto(const Script *script) {
  const Chart *chart = script->chart;
  size_t front_count = chart->has_front_per_series ? chart->series.count : 1;
  script_write_range(script, "x", chart->x_range, 0.03);
  script_write_range(script, "y", chart->value_range, 0.04);
  for (size_t i = 0; i < chart->series.count; i++) write_dots(script, 's', i, chart->dots, i);
  for (size_t i = 0; i < front_count; i++)
    write_dots(script, 'f', i, chart->front, chart->has_front_per_series ? i : ALL_SERIES);
  if (script_is_text(script))
    plot_pareto_as_text(script, front_count);
  else if (chart->colour_label)
    plot_pareto_in_colours(script);
  else
    plot_pareto_as_picture(script, front_count);
}

void script_write(const Script *script) {
  static void (*const WRITE[CHART_KIND_COUNT])(const Script *) = {[CHART_LINES] = write_lines,
                                                                  [CHART_BARS] = write_bars,
                                                                  [CHART_HEAT] = write_heat,
                                                                  [CHART_PARETO] = write_pareto,
                                                                  [CHART_STALLS] = write_stalls};
  script_write_frame(script);
  if (script->layout.key == KEY_TOP) write_key_on_top(script);
  WRITE[script->chart->kind](script);
  fputc('\n', script->out);
}
