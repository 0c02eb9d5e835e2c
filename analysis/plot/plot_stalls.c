// Stacked bars of where the issue slots go. Each cell that has rows is a bar. The chart's series are the issued slots,
// the largest stalls, and the rest together.
#include "analysis/plot/plotter.h"

#include "analysis/query/formula.h"
#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>

enum { SERIES_LIMIT = 8 };
// The drawn rows do not line up with the blocks of a file, so a small batch would unpack most of those twice.
enum { BATCH_ROWS = 16 * SHEET_BLOCK_ROWS };
static const char STALL_PREFIX[] = "stall_";
static const double LEAST_TOTAL = 0.01; // a cause whose shares add up to less is one of the rest

// The issued slots, or those of one cause of stalls.
typedef struct {
  const Column *head;
  double *shares; // for each bar, the mean share of its points' slots
  double total;   // over the bars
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
  Phrases names = {0};
  for (size_t x = 0; x < plotter->x.count; x++)
    for (size_t series = 0; series < plotter->series.count; series++) {
      size_t cell = series * plotter->x.count + x;
      bar_of_cell[cell] = names.count;
      if (rows_in_cell[cell]) *VECTOR_ADD(plotter->arena, names, 1) = bar_name(plotter, x, series);
    }
  plotter->chart->x = (Scale){plotter->chart->x.label, names.items, NULL, names.count};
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
      use->total += use->shares[bar];
    }
  return uses;
}

static int by_falling_total(const void *left, const void *right) {
  const SlotUse *a = left, *b = right;
  if (a->total != b->total) return a->total > b->total ? -1 : 1;
  return (a->head > b->head) - (a->head < b->head);
}

void plotter_fill_stalls(const Plotter *plotter) {
  Chart *chart = plotter->chart;
  plotter_note_combining(plotter, "share", COMBINE_MEAN);
  size_t *rows_in_cell = arena_alloc(plotter->scratch, plotter_cell_count(plotter), sizeof *rows_in_cell);
  for (size_t row = 0; row < plotter->row_count; row++) rows_in_cell[plotter_cell(plotter, row)]++;
  SlotUses uses = measure_uses(plotter, make_bars(plotter, rows_in_cell));
  qsort(uses.items + 1, uses.count - 1, sizeof *uses.items, by_falling_total);
  chart->values = arena_alloc(plotter->arena, SERIES_LIMIT * chart->x.count, sizeof(double));
  Phrases names = {0};
  bool has_rest = false;
  for (size_t i = 0; i < uses.count && (!i || uses.items[i].total > 0); i++) {
    const SlotUse *use = &uses.items[i];
    if (!i) {
      prose_add(plotter->arena, &names, "issued");
    } else if (!has_rest) {
      has_rest = names.count == SERIES_LIMIT - 1 || use->total < LEAST_TOTAL;
      prose_add(plotter->arena, &names, "%s", has_rest ? "other" : use->head->name + strlen(STALL_PREFIX));
    }
    for (size_t bar = 0; bar < chart->x.count; bar++) *chart_at(chart, names.count - 1, bar) += use->shares[bar];
  }
  chart->series = (Scale){"", names.items, NULL, names.count};
  chart_measure(chart);
}
