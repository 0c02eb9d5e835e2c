// A factor is a choice of the job. A derived parameter is none, since it cannot move alone: it follows its axis.
// Choices that move in step, as columns of `points` may, are one factor too. If `points` has too few rows to tell its
// columns apart, the row itself is the factor.
#include "analysis/model/factors.h"

#include "analysis/query/formula.h"
#include "analysis/table/labels.h"
#include "sim/base/bits.h"
#include <math.h>
#include <string.h>

enum { ROWS_PER_BIN = 5 }; // that a sample needs, if each column's values are put in four bins

static bool is_of_points(const Factor *factor) { return factor->column->origin == ORIGIN_POINTS; }

// Whether the column, which has `value_count` values, has one of its own for each group.
static bool are_in_step(Arena *arena, Groups groups, const Column *column, size_t value_count, size_t row_count) {
  return value_count == groups.count && groups_decide(arena, groups, column, row_count);
}

static void add_choice(Arena *arena, Factors *factors, const Column *column) {
  Groups levels = groups_of_column(arena, column, factors->row_count);
  for (Factor *known = factors->list.items; known && known < factors->list.items + factors->list.count; known++)
    if (are_in_step(arena, known->levels, column, levels.count, factors->row_count)) {
      *VECTOR_ADD(arena, known->followers, 1) = column;
      return;
    }
  *VECTOR_ADD(arena, factors->list, 1) = (Factor){column, .levels = levels};
}

// Whether the rows of `points` are a whole grid of their columns' values, or a fair sample of it.
static bool tells_columns_apart(const Factors *factors, size_t distinct_rows) {
  double grid = 1, bins = 0, count = 0;
  for (size_t i = 0; i < factors->list.count; i++) {
    const Factor *factor = &factors->list.items[i];
    if (!is_of_points(factor)) continue;
    grid *= (double)factor->levels.count;
    bins += (double)min64(factor->levels.count, 4);
    count++;
  }
  double rows = (double)distinct_rows, unknowns = bins - count + 1;
  return rows >= fmin(0.75 * grid, ROWS_PER_BIN * bins) && rows > unknowns;
}

static void replace_factors_of_points(Arena *arena, Factors *factors, Factor merged) {
  size_t kept = 0;
  for (size_t i = 0; i < factors->list.count; i++)
    if (!is_of_points(&factors->list.items[i])) factors->list.items[kept++] = factors->list.items[i];
  factors->list.count = kept;
  *VECTOR_ADD(arena, factors->list, 1) = merged;
}

// Makes the row of `points` one factor, unless its columns can be told apart. It is always one factor if
// `label_is_key`, which means that the label stands for columns that are no choices.
static void merge_points(Arena *arena, Factors *factors, Columns choices, const Column *label, bool label_is_key) {
  size_t count = 0;
  for (size_t i = 0; i < factors->list.count; i++) count += is_of_points(&factors->list.items[i]);
  if (count < 2 && !label_is_key) return;
  Columns columns = {0}, keys = {0};
  for (size_t i = 0; i < choices.count; i++) {
    if (choices.items[i]->origin != ORIGIN_POINTS || choices.items[i] == label) continue;
    *VECTOR_ADD(arena, columns, 1) = choices.items[i];
    *VECTOR_ADD(arena, keys, 1) = choices.items[i];
  }
  if (label_is_key) *VECTOR_ADD(arena, keys, 1) = label;
  Groups rows = groups_by(arena, keys, factors->row_count);
  if (!label_is_key && tells_columns_apart(factors, rows.count)) return;
  bool is_labelled = label && are_in_step(arena, rows, label, groups_of_column(arena, label, factors->row_count).count,
                                          factors->row_count);
  replace_factors_of_points(
      arena, factors, is_labelled ? (Factor){label, columns, .levels = rows} : (Factor){NULL, keys, .levels = rows});
}

static void add_followers(const Sheet *designs, Factors *factors) {
  const Table *table = &designs->table;
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++) {
    if (head->origin != ORIGIN_DERIVE || !formula_is_plain_name(head->name)) continue; // a goal is no parameter
    if (!column_varies(sheet_load(designs, head), table->row_count)) continue;
    for (size_t i = 0; i < factors->list.count; i++) {
      if (!groups_decide(designs->arena, factors->list.items[i].levels, head, table->row_count)) continue;
      *VECTOR_ADD(designs->arena, factors->list.items[i].followers, 1) = head;
      break;
    }
  }
}

Factors factors_find(const Sheet *designs) {
  Factors factors = {.row_count = designs->table.row_count};
  Columns choices = sheet_choices(designs);
  const Column *label = NULL;
  for (size_t i = 0; i < choices.count; i++)
    if (choices.items[i]->role == ROLE_LABEL && !strcmp(choices.items[i]->name, "design"))
      label = choices.items[i];
    else
      add_choice(designs->arena, &factors, choices.items[i]);
  merge_points(designs->arena, &factors, choices, label, label && labels_have_followers(&designs->table));
  add_followers(designs, &factors);
  return factors;
}

const char *factor_name(const Factor *factor) { return factor->column ? factor->column->name : "the row of points"; }

bool factor_is_number(const Factor *factor) { return factor->column && factor->column->kind != VALUE_WORD; }
