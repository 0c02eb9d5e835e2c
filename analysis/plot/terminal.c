// gnuplot draws lines and dots. It cannot fill an area with text, so bars, heat maps and stalls are tables whose cells
// hold blocks. Nothing depends on colour, so the picture survives a pipe or a log.
#include "analysis/plot/terminal.h"

#include "analysis/plot/gnuplot.h"
#include "analysis/plot/stall_style.h"
#include "sim/base/bits.h"
#include "sim/io/unicode.h"
#include <math.h>
#include <string.h>

enum { LEAST_BAR = 20, HEAT_CELL_WIDTH = 11 }; // in columns
static const char *const SHADES[] = {"\u00b7", "\u2591", "\u2592", "\u2593", "\u2588"};
static const char *const EIGHTHS[] = {"", "\u258f", "\u258e", "\u258d", "\u258c", "\u258b", "\u258a", "\u2589"};

typedef struct {
  Arena *arena;
  const Chart *chart;
  int columns;
  FILE *out;
  Phrases key; // what the marks mean
} TextPlot;

static const char *one_line(const TextPlot *plot, const char *text) { return prose_label(plot->arena, text, SIZE_MAX); }

static const char *repeated(Arena *arena, const char *text, long count) {
  Phrases parts = {0};
  while (count-- > 0) *VECTOR_ADD(arena, parts, 1) = text;
  return prose_join(arena, parts, "");
}

static Cell *add_words(const TextPlot *plot, Table *table, const char *name) {
  return table_add(plot->arena, table, (Column){.name = name, .kind = VALUE_WORD})->cells;
}

// The room that the columns so far leave on a line.
static double room_left(const TextPlot *plot, const Table *table) {
  int room = plot->columns;
  for (const Column *column = table->columns; column < table->columns + table->column_count; column++) {
    int width = (int)unicode_width(column->name);
    for (size_t row = 0; column->kind == VALUE_WORD && row < table->row_count; row++)
      width = (int)fmax(width, (int)unicode_width(column->cells[row].word));
    room -= width + 2;
  }
  return fmax(room - 1, LEAST_BAR);
}

static void print_bars(TextPlot *plot) {
  const Chart *chart = plot->chart;
  size_t each = chart->series.count;
  Table table = {.row_count = chart->x.count * each};
  Cell *groups = add_words(plot, &table, chart->x.label);
  Cell *names = chart->series.label ? add_words(plot, &table, chart->series.label) : NULL;
  Cell *values =
      table_add(plot->arena, &table, (Column){chart->value_label, .kind = VALUE_REAL, .role = ROLE_METRIC})->cells;
  for (size_t row = 0; row < table.row_count; row++) {
    groups[row].word = row % each ? "" : chart->x.names[row / each];
    if (names) names[row].word = chart->series.names[row % each];
    values[row].real = *chart_at(chart, row % each, row / each);
  }
  double room = room_left(plot, &table);
  Cell *bars = add_words(plot, &table, "");
  for (size_t row = 0; row < table.row_count; row++) {
    long length = values[row].real > 0 ? lround(8 * room * values[row].real / chart->value_range.most) : 0;
    bars[row].word = arena_printf(plot->arena, "%s%s", repeated(plot->arena, SHADES[LENGTH(SHADES) - 1], length / 8),
                                  EIGHTHS[length % 8]);
  }
  table_print(&table, plot->out);
}

static void print_stalls(TextPlot *plot) {
  const Chart *chart = plot->chart;
  Table table = {.row_count = chart->x.count};
  Cell *names = add_words(plot, &table, chart->x.label), *issued = add_words(plot, &table, "issued");
  for (size_t x = 0; x < chart->x.count; x++) {
    names[x].word = chart->x.names[x];
    issued[x].word = arena_printf(plot->arena, "%5.1f%%", 100 * *chart_at(chart, 0, x));
  }
  double room = room_left(plot, &table);
  Cell *bars = add_words(plot, &table, chart->value_label);
  for (size_t x = 0; x < chart->x.count; x++) {
    char *bar = arena_alloc(plot->arena, (size_t)room + 1, 1);
    double end = 0;
    for (size_t i = 0, length = 0; i < chart->series.count; i++)
      for (end += *chart_at(chart, i, x); (double)length + 0.5 < fmin(end, 1) * room;)
        bar[length++] = stall_style_find(chart->series.names[i])->mark;
    bars[x].word = bar;
  }
  table_print(&table, plot->out);
  for (size_t i = 0; i < chart->series.count; i++)
    prose_add(plot->arena, &plot->key, "%c\u00a0%s", stall_style_find(chart->series.names[i])->mark,
              chart->series.names[i]);
}

static const char *shade(const Chart *chart, double value) {
  if (isnan(value)) return " ";
  size_t count = LENGTH(SHADES);
  return SHADES[min64((size_t)(axis_place(chart->value_range, value) * (double)count), count - 1)];
}

// The first row of the table is the last series, as in a picture.
static double heat_at(const Chart *chart, size_t row, size_t x) {
  return *chart_at(chart, chart->series.count - 1 - row, x);
}

static void add_heat_numbers(const TextPlot *plot, Table *table) {
  const Chart *chart = plot->chart;
  for (size_t x = 0; x < chart->x.count; x++) {
    Cell *cells = add_words(plot, table, chart->x.names[x]);
    for (size_t row = 0; row < table->row_count; row++) {
      double value = heat_at(chart, row, x);
      cells[row].word = arena_printf(plot->arena, "%s %s", repeated(plot->arena, shade(chart, value), 2),
                                     isnan(value) ? "-" : prose_number(plot->arena, value));
    }
  }
}

// Each row is one string of shades, for every `step`th x.
static void add_heat_shades(const TextPlot *plot, Table *table, size_t room, size_t step) {
  const Chart *chart = plot->chart;
  size_t count = chart->x.count;
  Cell *cells =
      add_words(plot, table, arena_printf(plot->arena, "%s to %s", chart->x.names[0], chart->x.names[count - 1]));
  for (size_t row = 0; row < table->row_count; row++) {
    Phrases blocks = {0};
    for (size_t x = 0; x < count; x += step)
      *VECTOR_ADD(plot->arena, blocks, 1) =
          repeated(plot->arena, shade(chart, heat_at(chart, row, x)), (long)max64(room / count, 1));
    cells[row].word = prose_join(plot->arena, blocks, "");
  }
}

static void print_heat(TextPlot *plot) {
  Arena *arena = plot->arena;
  const Chart *chart = plot->chart;
  Table table = {.row_count = chart->series.count};
  Cell *names = add_words(plot, &table, chart->series.label);
  for (size_t row = 0; row < table.row_count; row++) names[row].word = chart->series.names[table.row_count - 1 - row];
  size_t room = (size_t)room_left(plot, &table), step = divide_up(chart->x.count, room);
  if (chart->x.count * HEAT_CELL_WIDTH <= room)
    add_heat_numbers(plot, &table);
  else
    add_heat_shades(plot, &table, room, step);
  fprintf(plot->out, "%*s%s\n", plot->columns - 1 - (int)room, "", one_line(plot, chart->x.label));
  table_print(&table, plot->out);
  prose_add(arena, &plot->key, "%s from %s %s%s%s%s%s to %s%s", chart->value_label,
            prose_number(arena, chart->value_range.least), SHADES[0], SHADES[1], SHADES[2], SHADES[3], SHADES[4],
            prose_number(arena, chart->value_range.most), chart->value_range.is_log ? ", on a log scale" : "");
  if (step > 1) prose_add(arena, &plot->key, "(one column in %zu is shown)", step);
}

// gnuplot's text, without blank lines and without blanks at the ends of lines.
static void print_trimmed(const char *text, FILE *out) {
  while (*text) {
    size_t size = strcspn(text, "\n"), kept = size;
    while (kept && (unsigned char)text[kept - 1] <= ' ') kept--;
    if (kept) fprintf(out, "%.*s\n", (int)kept, text);
    text += size + (text[size] == '\n');
  }
}

static void print_frame(TextPlot *plot, const char *text) {
  const Chart *chart = plot->chart;
  fprintf(plot->out, "%s%s\n", one_line(plot, chart->value_label), chart->value_range.is_log ? ", log scale" : "");
  print_trimmed(text, plot->out);
  const char *label =
      arena_printf(plot->arena, "%s%s", one_line(plot, chart->x.label), chart->x_range.is_log ? ", log scale" : "");
  fprintf(plot->out, "%*s%s\n", (int)fmax((plot->columns + 6 - (int)unicode_width(label)) / 2.0, 0), "", label);
  if (chart->series.label) prose_add(plot->arena, &plot->key, "%s:", chart->series.label);
  for (size_t i = 0; chart->series.label && i < chart->series.count; i++)
    prose_add(plot->arena, &plot->key, "%c=%s", gnuplot_letter(i), chart->series.names[i]);
  if (chart->kind == CHART_PARETO) prose_add(plot->arena, &plot->key, "* is on the front");
  if (chart->kind == CHART_LINES && chart->series.count > 1)
    prose_add(plot->arena, &plot->key, "(a later letter covers an earlier)");
}

bool terminal_print(Arena *arena, const Chart *chart, int columns, FILE *out, Error *error) {
  TextPlot plot = {arena, chart, columns, out, {0}};
  Drawing drawing = {"", 0};
  bool has_frame = chart->kind == CHART_LINES || chart->kind == CHART_PARETO;
  if (has_frame && !gnuplot_draw(arena, chart, (Canvas){PICTURE_TEXT, .columns = columns}, &drawing, error))
    return false;
  fprintf(out, "%s\n\n", one_line(&plot, chart->title));
  if (has_frame) print_frame(&plot, drawing.bytes);
  if (chart->kind == CHART_BARS) print_bars(&plot);
  if (chart->kind == CHART_HEAT) print_heat(&plot);
  if (chart->kind == CHART_STALLS) print_stalls(&plot);
  Phrases notes = {0};
  if (plot.key.count) prose_add(arena, &notes, "%s", prose_join(arena, plot.key, "  "));
  for (size_t i = 0; i < chart->notes.count; i++) prose_add(arena, &notes, "%s", chart->notes.items[i]);
  if (notes.count) fprintf(out, "\n%s\n", prose_join(arena, prose_wrap(arena, notes, (size_t)columns), "\n"));
  return true;
}
