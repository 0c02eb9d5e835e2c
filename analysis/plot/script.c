// A chart as a gnuplot script. Text enters it only through `quoted`, which spells all punctuation as octal escapes, so
// gnuplot's scanner meets no quote, backtick or macro. Enhanced text is off. Data blocks hold nothing but numbers.
// The colours are Okabe and Ito's, or viridis for many or ordered values. Both suit colour-blind readers, and series
// differ in their marks too.
#include "analysis/plot/gnuplot.h"

#include "sim/base/bits.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

enum { WIDTH = 900, HEIGHT = 460, LINE_HEIGHT = 19, TEXT_ROWS = 22, NOTE_COLUMNS = 125, AXIS_CHARACTERS = 85 };
enum { SLANTED_NAME_LIMIT = 48, MARK_LIMIT = 40, LABELLED_BAR_LIMIT = 18, LABELLED_HEAT_SIDE = 14 };
enum { SIDE_CHARACTERS = 28, CHARACTER_WIDTH = 8 }; // longer names beside the plot widen the picture

static const char *const COLOURS[] = {"#0072B2", "#E69F00", "#009E73", "#D55E00",
                                      "#56B4E9", "#CC79A7", "#C9BC1F", "#555555"};
static const int MARKS[] = {7, 5, 9, 13, 11, 6, 4, 8, 12, 10, 2};

typedef struct {
  Arena *arena;
  const Chart *chart;
  Canvas canvas;
  FILE *out;
} Script;

// A tick's label is a format, so there a percent sign is doubled too. gnuplot would decode an entity such as &lt;, and
// \U+ with a number; a joiner of no width keeps those apart.
static const char *quoted(const Script *script, const char *text, bool is_format) {
  static const char JOINER[] = "\u2060";
  char *copy = arena_alloc(script->arena, 8 * strlen(text) + 3, 1), *end = copy;
  *end++ = '"';
  for (const char *at = text; *at; at++) {
    if (ispunct((unsigned char)*at))
      end += sprintf(end, "\\%04o", (unsigned)*at); // after a zero, gnuplot reads three more digits
    else
      *end++ = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    if (*at == '%' && is_format) *end++ = *at;
    if ((*at == '&' && strchr(at, ';')) || (*at == '\\' && at[1] == 'U')) end = stpcpy(end, JOINER);
  }
  *end = '"';
  return copy;
}

static bool is_text(const Script *script) { return script->canvas.format == PICTURE_TEXT; }

static const char *colour(const Script *script, size_t series) {
  const Scale *scale = &script->chart->series;
  if (script->chart->ends_with_mean && series + 1 == scale->count) return "lc rgb '#222222'";
  if (scale->count <= LENGTH(COLOURS)) {
    bool is_rest = script->chart->kind == CHART_STALLS && !strcmp(scale->names[series], "other");
    return arena_printf(script->arena, "lc rgb '%s'", is_rest ? "#BBBBBB" : COLOURS[series]);
  }
  return arena_printf(script->arena, "lc palette frac %.3f", 0.92 * (double)series / (double)(scale->count - 1));
}

static const char *series_title(const Script *script, size_t series) {
  const Scale *scale = &script->chart->series;
  return scale->label ? arena_printf(script->arena, "title %s", quoted(script, scale->names[series], false))
                      : "notitle";
}

// With the decimals of the chart's largest value, or on a log scale with its own.
static const char *value_label(const Script *script, double value) {
  Span span = script->chart->value_span;
  if (span.is_log || span.most <= 0 || span.most >= 1e9) return prose_number(script->arena, value);
  return arena_printf(script->arena, "%.*f", (int)fmax(0, 2 - floor(log10(span.most))), value);
}

static size_t longest_name(const Scale *scale) {
  size_t longest = 0;
  for (size_t i = 0; i < scale->count; i++) longest = max64(longest, (size_t)table_text_width(scale->names[i]));
  return longest;
}

static bool has_slanted_names(const Chart *chart) {
  bool has_names = chart->kind == CHART_BARS || chart->kind == CHART_HEAT || chart->kind == CHART_LINES;
  if (!has_names || (chart->kind != CHART_BARS && chart->x.numbers)) return false;
  return (longest_name(&chart->x) + 1) * chart->x.count + min64(longest_name(&chart->series), SIDE_CHARACTERS) >
         AXIS_CHARACTERS;
}

static void write_terminal(const Script *script, size_t extra_lines) {
  const Chart *chart = script->chart;
  size_t height = chart->kind == CHART_STALLS ? max64(100 + 28 * chart->x.count, 230) : HEIGHT;
  size_t sides = longest_name(&chart->series) + (chart->kind == CHART_STALLS ? longest_name(&chart->x) : 0);
  size_t width = WIDTH + CHARACTER_WIDTH * (max64(sides, SIDE_CHARACTERS) - SIDE_CHARACTERS);
  height += LINE_HEIGHT * extra_lines;
  if (script->canvas.format == PICTURE_PNG)
    fprintf(script->out, "set terminal pngcairo size %zu,%zu font 'sans,10' fontscale 2 linewidth 2 pointscale 2",
            2 * width, 2 * height);
  else
    fprintf(script->out, "set terminal svg size %zu,%zu font 'sans-serif,13'", width, height);
  fputs(" noenhanced background 'white'\n", script->out);
}

static void write_frame(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  bool is_figure = script->canvas.format == PICTURE_FIGURE;
  Phrases notes = prose_wrap(script->arena, is_figure ? (Phrases){0} : chart->notes, NOTE_COLUMNS);
  size_t slant = has_slanted_names(chart) ? longest_name(&chart->x) * 3 / 10 : 0;
  write_terminal(script, notes.count + slant + !is_figure);
  if (!is_figure)
    fprintf(out, "set title %s font ',%d'\n", quoted(script, chart->title, false),
            script->canvas.format == PICTURE_PNG ? 12 : 16);
  for (size_t i = 0; i < notes.count; i++)
    fprintf(out, "set label %s at character 2, character %.1f font ',%d' textcolor rgb '#555555'\n",
            quoted(script, notes.items[i], false), 0.9 * (double)(notes.count - i),
            script->canvas.format == PICTURE_PNG ? 9 : 12);
  fprintf(out, "set bmargin %.1f\n", 3.8 + (double)(notes.count + slant));
  bool is_sideways = chart->kind == CHART_STALLS;
  const char *up = is_sideways ? chart->x.label : chart->kind == CHART_HEAT ? chart->series.label : chart->value_label;
  fprintf(out, "set xlabel %s\n", quoted(script, is_sideways ? chart->value_label : chart->x.label, false));
  fprintf(out, "set ylabel %s\n", quoted(script, up, false));
  fprintf(out, "set key outside right top Left reverse samplen 2 spacing 1.2 title %s\n",
          quoted(script, chart->series.label ? chart->series.label : "", false));
  fputs("set border 3 back lc rgb '#777777'\nset tics nomirror out scale 0.5 textcolor rgb '#222222'\n"
        "set grid ytics back lt 1 lc rgb '#E6E6E6'\nunset colorbox\n"
        "set palette defined (0 '#440154', 1 '#414487', 2 '#2A788E', 3 '#22A884', 4 '#7AD151', 5 '#FDE725')\n",
        out);
}

// At most `room` of the names, at their numbers or else at their places.
static void write_named_ticks(const Script *script, char axis, const Scale *scale, const double *numbers, size_t room) {
  size_t step = divide_up(scale->count, room);
  fprintf(script->out, "set %ctics (", axis);
  for (size_t i = 0; i < scale->count; i += step)
    fprintf(script->out, "%s%s %.17g", i ? ", " : "", quoted(script, scale->names[i], true),
            numbers ? numbers[i] : (double)i);
  bool slants = axis == 'x' && has_slanted_names(script->chart) && !is_text(script);
  fprintf(script->out, ")%s\n", slants ? " rotate by 40 right" : "");
}

static void write_log_ticks(const Script *script, const char *axis, Span span) {
  static const double STEPS[] = {1, 2, 5, 1.5, 3, 7};
  double ratio = span.most / span.least;
  size_t steps = ratio > 2000 ? 1 : ratio > 50 || is_text(script) ? 3 : LENGTH(STEPS), count = 0;
  fprintf(script->out, "set %stics (", axis);
  for (int power = (int)floor(log10(span.least)); power <= (int)ceil(log10(span.most)); power++)
    for (size_t i = 0; i < steps; i++) {
      double tick = STEPS[i] * pow(10, power);
      fprintf(script->out, "%s'%g' %g", count++ ? ", " : "", tick, tick);
    }
  fputs(")\n", script->out);
}

// `margin` is a share of the axis. An axis that starts at zero leaves its other end to gnuplot's ticks.
static void write_range(const Script *script, const char *axis, Span span, double margin, bool from_zero) {
  double room = span.most > span.least ? margin * (span.most - span.least) : fmax(fabs(span.most), 1) / 2;
  double factor = span.is_log ? pow(span.most / span.least, margin) : 1;
  if (span.is_log) {
    fprintf(script->out, "set logscale %s 2\nset %srange [%.17g:%.17g]\n", axis, axis, span.least / factor,
            span.most * factor);
    write_log_ticks(script, axis, span);
  } else if (from_zero) {
    double top = fmax(span.most, script->chart->is_ratio);
    fprintf(script->out, "set %srange [%.17g:%.17g]\n", axis, fmin(span.least, 0), top > 0 ? top * (1 + margin) : 1);
  } else {
    fprintf(script->out, "set %srange [%.17g:%.17g]\n", axis, span.least - room, span.most + room);
  }
  if (!span.is_log) fprintf(script->out, "set format %s '%s'\n", axis, span.most < 1e9 ? "%.10g" : "%g");
}

static void write_line_at_one(const Script *script) {
  Span span = script->chart->value_span;
  if (script->chart->is_ratio && !is_text(script) && (span.least <= 1 || script->chart->kind == CHART_BARS))
    fputs("set arrow from graph 0, first 1 to graph 1, first 1 nohead dashtype 2 lc rgb '#555555'\n", script->out);
}

// Text has no slanted names, so they are cut to the room that each has.
static void write_cut_ticks(const Script *script) {
  Scale cut = script->chart->x;
  size_t width = (size_t)script->canvas.columns - 12, each = max64(width / cut.count, 8);
  cut.names = arena_alloc(script->arena, cut.count, sizeof *cut.names);
  for (size_t i = 0; i < cut.count; i++) cut.names[i] = prose_label(script->arena, script->chart->x.names[i], each - 1);
  fprintf(script->out, "set xrange [-0.5:%zu-0.5]\n", cut.count);
  write_named_ticks(script, 'x', &cut, NULL, width / (longest_name(&cut) + 1));
}

static void write_lines(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  write_range(script, "x", chart->x_span, 0.03, false);
  write_range(script, "y", chart->value_span, 0.05, true);
  size_t room =
      (is_text(script) ? (size_t)script->canvas.columns - 12 : AXIS_CHARACTERS) / (longest_name(&chart->x) + 1);
  if (!chart->x.numbers && is_text(script))
    write_cut_ticks(script);
  else if (!chart->x.numbers)
    write_named_ticks(script, 'x', &chart->x, NULL, SLANTED_NAME_LIMIT);
  else if (chart_least_gap(chart, chart->x_span) * (double)room >= 1 ||
           (chart->x_span.is_log && chart->x.count <= MARK_LIMIT))
    write_named_ticks(script, 'x', &chart->x, chart->x.numbers, max64(room, 1));
  write_line_at_one(script);
  for (size_t i = 0; i < chart->series.count; i++) {
    fprintf(out, "$s%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++)
      if (!isnan(*chart_at(chart, i, x)))
        fprintf(out, "%.9g %.9g\n", chart->x.numbers ? chart->x.numbers[x] : (double)x, *chart_at(chart, i, x));
    fputs("END\n", out);
  }
  fputs("plot ", out);
  for (size_t i = 0; is_text(script) && i < chart->series.count; i++) fprintf(out, "$s%zu with lines lt 0, ", i);
  for (size_t i = 0; i < chart->series.count; i++) {
    fprintf(out, "%s$s%zu ", i ? ", " : "", i);
    if (is_text(script))
      fprintf(out, "with points pt '%c'", chart->series.label ? gnuplot_letter(i) : '*');
    else
      fprintf(out, "with linespoints lw 2 ps 0.9 pt %d pointinterval %zu %s %s", MARKS[i % LENGTH(MARKS)],
              chart->x.count > MARK_LIMIT ? chart->x.count / 12 : 1, colour(script, i), series_title(script, i));
  }
}

static void write_boxes(const Script *script, const char *columns) {
  fputs("set style fill solid 1 noborder\nplot ", script->out);
  for (size_t i = 0; i < script->chart->series.count; i++)
    fprintf(script->out, "%s$s%zu using %s with boxxyerror %s %s", i ? ", " : "", i, columns, colour(script, i),
            series_title(script, i));
}

static void write_bars(const Script *script) {
  const Chart *chart = script->chart;
  double width = 0.8 / (double)chart->series.count;
  fprintf(script->out, "set xrange [-0.6:%.1f]\nset xtics scale 0\n", (double)chart->x.count - 0.4);
  write_range(script, "y", chart->value_span, 0.08, true);
  write_named_ticks(script, 'x', &chart->x, NULL, SLANTED_NAME_LIMIT);
  write_line_at_one(script);
  for (size_t i = 0; i < chart->series.count; i++) {
    Phrases labels = {0};
    fprintf(script->out, "$s%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++) {
      double left = (double)x - 0.4 + width * (double)i, value = *chart_at(chart, i, x);
      if (isnan(value)) continue;
      fprintf(script->out, "%.9g %.9g %.9g %.9g\n", left + 0.04 * width, left + 0.96 * width, 0.0, value);
      if (chart->series.count * chart->x.count <= LABELLED_BAR_LIMIT)
        prose_add(script->arena, &labels, "set label '%s' at %.9g,%.9g center offset 0,0.6 front\n",
                  value_label(script, value), left + width / 2, fmax(value, 0));
    }
    fprintf(script->out, "END\n%s", prose_join(script->arena, labels, ""));
  }
  write_boxes(script, "1:3:1:2:3:4");
}

static void write_stalls(const Script *script) {
  const Chart *chart = script->chart;
  double *ends = arena_alloc(script->arena, chart->x.count, sizeof *ends);
  fprintf(script->out,
          "set xrange [0:100]\nset format x '%%g%%%%'\nset yrange [%.1f:-0.6]\nunset grid\nset ytics scale 0\n",
          (double)chart->x.count - 0.4);
  write_named_ticks(script, 'y', &chart->x, NULL, chart->x.count);
  for (size_t i = 0; i < chart->series.count; i++) {
    fprintf(script->out, "$s%zu << END\n", i);
    for (size_t x = 0; x < chart->x.count; x++) {
      double start = ends[x];
      ends[x] = fmin(start + 100 * *chart_at(chart, i, x), 100);
      fprintf(script->out, "%.9g %.9g %.2f %.2f\n", start, ends[x], (double)x - 0.38, (double)x + 0.38);
    }
    fputs("END\n", script->out);
  }
  write_boxes(script, "1:3:1:2:3:4");
}

static void write_heat(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  bool is_labelled = chart->x.count <= LABELLED_HEAT_SIDE && chart->series.count <= LABELLED_HEAT_SIDE + 4;
  fprintf(out, "set xrange [-0.5:%zu-0.5]\nset yrange [-0.5:%zu-0.5]\n", chart->x.count, chart->series.count);
  fprintf(out,
          "unset key\nset colorbox\nset cblabel %s offset 1\nunset grid\nunset border\nset tics scale 0\nset rmargin "
          "at screen 0.86\n",
          quoted(script, chart->value_label, false));
  write_range(script, "cb", chart->value_span, 0, false);
  write_named_ticks(script, 'x', &chart->x, NULL,
                    chart->x.numbers ? AXIS_CHARACTERS / (longest_name(&chart->x) + 2) : SLANTED_NAME_LIMIT);
  write_named_ticks(script, 'y', &chart->series, NULL, 20);
  Phrases labels = {0};
  fputs("$cells << END\n", out);
  for (size_t y = 0; y < chart->series.count; y++)
    for (size_t x = 0; x < chart->x.count; x++) {
      double value = *chart_at(chart, y, x);
      if (!isnan(value)) fprintf(out, "%zu %zu %.9g\n", x, y, value);
      if (is_labelled)
        prose_add(script->arena, &labels, "set label '%s' at %zu,%zu center front textcolor rgb '%s'\n",
                  isnan(value) ? "-" : value_label(script, value), x, y,
                  !isnan(value) && span_place(chart->value_span, value) < 0.55 ? "white" : "black");
    }
  fprintf(out, "END\n%sset style fill solid 1 %s\n", prose_join(script->arena, labels, ""),
          is_labelled ? "border lc rgb 'white'" : "border");
  fputs("plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror lc palette notitle", out);
}

// All of them if `series` is SIZE_MAX.
static void write_dots(const Script *script, char name, size_t number, Dots dots, size_t series) {
  fprintf(script->out, "$%c%zu << END\n", name, number);
  for (size_t i = 0; i < dots.count; i++)
    if (series == SIZE_MAX || dots.items[i].series == series)
      fprintf(script->out, "%.9g %.9g\n", dots.items[i].x, dots.items[i].y);
  fputs("END\n", script->out);
}

static void write_pareto(const Script *script) {
  const Chart *chart = script->chart;
  FILE *out = script->out;
  size_t front_count = chart->has_front_each ? chart->series.count : 1;
  write_range(script, "x", chart->x_span, 0.03, false);
  write_range(script, "y", chart->value_span, 0.04, false);
  for (size_t i = 0; i < chart->series.count; i++) write_dots(script, 's', i, chart->dots, i);
  for (size_t i = 0; i < front_count; i++)
    write_dots(script, 'f', i, chart->front, chart->has_front_each ? i : SIZE_MAX);
  fputs(is_text(script)       ? "plot "
        : chart->series.label ? "set grid xtics\nplot "
                              : "set grid xtics\nunset key\nplot ",
        out);
  for (size_t i = 0; i < chart->series.count; i++)
    if (is_text(script))
      fprintf(out, "$s%zu with points pt '%c', ", i, chart->series.label ? gnuplot_letter(i) : '.');
    else
      fprintf(out, "$s%zu with points ps %.1f pt %d %s %s, ", i, chart->dots.count > 500 ? 0.4 : 0.7,
              MARKS[i % LENGTH(MARKS)], chart->series.label ? colour(script, i) : "lc rgb '#86B6D9'",
              series_title(script, i));
  for (size_t i = 0; i < front_count; i++) {
    const char *paint = chart->has_front_each ? colour(script, i)
                        : chart->series.label ? "lc rgb 'black'"
                                              : "lc rgb '#D55E00'";
    fprintf(out, "%s$f%zu ", i ? ", " : "", i);
    if (is_text(script))
      fputs("with points pt '*'", out);
    else // steps, as nothing lies between two designs
      fprintf(out, "with steps lw 1.5 %s %s, $f%zu with points pt %d ps %.1f %s notitle", paint,
              chart->has_front_each ? "notitle" : "title 'front'", i, chart->series.label ? 6 : 7,
              chart->front.count > 100 ? 0.5 : 0.9, paint);
  }
}

void gnuplot_write_script(Arena *arena, const Chart *chart, Canvas canvas, FILE *out) {
  static void (*const WRITERS[CHART_KIND_COUNT])(const Script *) = {write_lines, write_bars, write_heat, write_pareto,
                                                                    write_stalls};
  Script script = {arena, chart, canvas, out};
  fputs("set encoding utf8\n", out);
  if (is_text(&script))
    fprintf(out, "set terminal dumb nofeed noenhanced size %d,%d\nunset key\nset border 3\nset tics nomirror scale 0\n",
            canvas.columns, TEXT_ROWS);
  else
    write_frame(&script);
  WRITERS[chart->kind](&script);
  fputc('\n', out);
}
