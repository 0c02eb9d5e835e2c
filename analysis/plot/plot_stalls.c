// Stacked bars of where the issue slots go. Each cell that has rows is a bar. The chart's series are the issued slots,
// the stalls that show, and the rest together. They are in the order of their columns in every chart.
#include "analysis/plot/plotter.h"

#include "analysis/plot/stall_style.h"
#include "analysis/query/formula.h"
#include "sim/base/bits.h"
#include <math.h>

enum { LYING_BAR_LIMIT = 32 };
// The drawn rows do not line up with the blocks of a file, so a small batch would unpack most of those twice.
enum { BATCH_ROWS = 16 * SHEET_BLOCK_ROWS };
static const char STALL_PREFIX[] = "stall_";
static const double LEAST_SHARE = 0.01; // a cause that has less in every bar is one of the rest

// The issued slots, or those of one cause of stalls.
typedef struct {
  const Column *head;
  double *shares; // for each bar, the mean share of its points' slots
  double largest; // of those
} SlotUse;

typedef VECTOR(SlotUse) SlotUses;

static const char *bar_name(const Plotter *plotter, size_t x, size_t series) {
  const Chart *chart = plotter->chart;
  const Column *by = plotter->plot.by;
  if (!by || column_get(by, plotter->series.firsts[series]).kind == VALUE_MISSING) return chart->x.names[x];
  if (by->kind == VALUE_WORD)
    return arena_printf(plotter->arena, "%s, %s", chart->x.names[x], chart->series.names[series]);
  return arena_printf(plotter->arena, "%s, %s=%s", chart->x.names[x], by->name, chart->series.names[series]);
}

// The chart's x becomes the bars.
static Groups make_bars(const Plotter *plotter, const size_t *rows_in_cell) {
  size_t *bar_of_cell = arena_alloc(plotter->scratch, plotter_cell_count(plotter), sizeof *bar_of_cell);
  Chart *chart = plotter->chart;
  Phrases names = {0};
  chart->places = arena_alloc(plotter->arena, plotter_cell_count(plotter), sizeof *chart->places);
  for (size_t x = 0; x < plotter->x.count; x++)
    for (size_t series = 0; series < plotter->series.count; series++) {
      size_t cell = series * plotter->x.count + x;
      bar_of_cell[cell] = names.count;
      if (!rows_in_cell[cell]) continue;
      chart->places[names.count] = x * plotter->series.count + series;
      *VECTOR_ADD(plotter->arena, names, 1) = bar_name(plotter, x, series);
    }
  chart->groups = chart->x;
  chart->group_size = plotter->series.count;
  chart->is_upright = names.count > LYING_BAR_LIMIT;
  chart->x = (ChartScale){.label = chart->x.label, .names = names.items, .count = names.count};
  if (plotter->plot.by)
    chart->member_names = arena_printf(
        plotter->arena, "%s %s", plotter->plot.by->name,
        prose_join(plotter->arena, (Phrases){.items = chart->series.names, .count = chart->series.count}, ", "));
  Groups bars = {.codes = codes_make(plotter->scratch, plotter->row_count, names.count), .count = names.count};
  for (size_t row = 0; row < plotter->row_count; row++)
    codes_set(bars.codes, row, bar_of_cell[plotter_cell(plotter, row)]);
  return bars;
}

// The issued slots come first.
static SlotUses list_uses(const Plotter *plotter, size_t bar_count) {
  const Table *table = &plotter->rows.table;
  SlotUses uses = {0};
  *VECTOR_ADD(plotter->scratch, uses, 1) = (SlotUse){.head = table_find(table, "slots_issued")};
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++)
    if (head->role == ROLE_METRIC && !strncmp(head->name, STALL_PREFIX, strlen(STALL_PREFIX)) &&
        formula_is_plain_name(head->name))
      *VECTOR_ADD(plotter->scratch, uses, 1) = (SlotUse){.head = head};
  for (size_t i = 0; i < uses.count; i++)
    uses.items[i].shares = arena_alloc(plotter->scratch, bar_count, sizeof(double));
  return uses;
}

static void add_batch(const Plotter *plotter, SlotUses uses, Groups bars, size_t first) {
  const Sheet *rows = &plotter->rows;
  Arena batch = arena_scratch(plotter->arena);
  size_t count = min64(BATCH_ROWS, plotter->row_count - first);
  Column all = sheet_block(rows, table_find(&rows->table, "slots"), first, count, &batch);
  for (SlotUse *use = uses.items; use < uses.items + uses.count; use++) {
    Column slots = sheet_block(rows, use->head, first, count, &batch);
    for (size_t row = 0; row < count; row++) // fmax passes over the NaN of a point without slots
      use->shares[group_of(bars, first + row)] += fmax(column_real(&slots, row) / column_real(&all, row), 0);
  }
  arena_free(&batch);
}

static SlotUses measure_uses(const Plotter *plotter, Groups bars) {
  SlotUses uses = list_uses(plotter, bars.count);
  for (size_t first = 0; first < plotter->row_count; first += BATCH_ROWS) add_batch(plotter, uses, bars, first);
  size_t *rows_in_bar = arena_alloc(plotter->scratch, bars.count, sizeof *rows_in_bar);
  for (size_t row = 0; row < plotter->row_count; row++) rows_in_bar[group_of(bars, row)]++;
  for (SlotUse *use = uses.items; use < uses.items + uses.count; use++)
    for (size_t bar = 0; bar < bars.count; bar++) {
      use->shares[bar] /= (double)rows_in_bar[bar];
      use->largest = fmax(use->largest, use->shares[bar]);
    }
  return uses;
}

static void add_series(const Plotter *plotter, Phrases *names, const char *name, const double *shares) {
  Chart *chart = plotter->chart;
  memcpy(chart_at(chart, names->count, 0), shares, chart->x.count * sizeof *shares);
  *VECTOR_ADD(plotter->arena, *names, 1) = name;
}

void plotter_fill_stalls(const Plotter *plotter) {
  Chart *chart = plotter->chart;
  plotter_note_combining(plotter, "share", COMBINE_MEAN);
  size_t *rows_in_cell = arena_alloc(plotter->scratch, plotter_cell_count(plotter), sizeof *rows_in_cell);
  for (size_t row = 0; row < plotter->row_count; row++) rows_in_cell[plotter_cell(plotter, row)]++;
  SlotUses uses = measure_uses(plotter, make_bars(plotter, rows_in_cell));
  chart->values = arena_alloc(plotter->arena, (uses.count + 1) * chart->x.count, sizeof(double));
  double *rest = arena_alloc(plotter->scratch, chart->x.count, sizeof *rest);
  bool has_rest = false;
  Phrases names = {0};
  add_series(plotter, &names, "issued", uses.items->shares);
  for (const SlotUse *use = uses.items + 1; use < uses.items + uses.count; use++) {
    const StallStyle *style = stall_style_find(use->head->name + strlen(STALL_PREFIX));
    if (style && use->largest >= LEAST_SHARE) {
      add_series(plotter, &names, style->name, use->shares);
      continue;
    }
    has_rest |= use->largest > 0;
    for (size_t bar = 0; bar < chart->x.count; bar++) rest[bar] += use->shares[bar];
  }
  if (has_rest) add_series(plotter, &names, "other", rest);
  chart->series = (ChartScale){.label = "", .names = names.items, .count = names.count};
  chart_measure(chart);
}
