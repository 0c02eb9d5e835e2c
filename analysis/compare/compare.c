// Between two results, only what tells rows apart is a key, so that a changed setting shows as a change and not as
// missing rows.
#include "analysis/compare/compare.h"

#include "analysis/query/goals.h"
#include <string.h>

// Missing values do not count: a kernel's parameter is missing in the rows of every other workload.
static bool tells_rows_apart(const Sheet *sheet, const Column *head) {
  if (head == goal_rounds(sheet)) return false; // two searches may come to one design in different rounds
  if (head->role != ROLE_LABEL && head->origin != ORIGIN_SWEEP && head->origin != ORIGIN_POINTS) return false;
  sheet_load(sheet, head);
  Value first = {.kind = VALUE_MISSING};
  for (size_t row = 0; row < sheet->table.row_count; row++) {
    Value value = column_get(head, row);
    if (first.kind == VALUE_MISSING) first = value;
    if (value.kind != VALUE_MISSING && value_compare(first, value)) return true;
  }
  return false;
}

void compare_with_result(Comparison *comparison, const Sheet *other) {
  const Sheet *own = comparison->own;
  comparison->other = other;
  for (const Column *head = own->table.columns; head < own->table.columns + own->table.column_count; head++) {
    Counterpart pair = {head, table_find(&other->table, head->name)};
    if (!pair.other || !strcmp(head->name, "point")) continue;
    if (head->role == ROLE_METRIC)
      *VECTOR_ADD(own->arena, comparison->metrics, 1) = pair;
    else if (tells_rows_apart(own, pair.own) || tells_rows_apart(other, pair.other))
      *VECTOR_ADD(own->arena, comparison->keys, 1) = pair;
  }
  compare_pair_rows(comparison);
}

void compare_pair_rows(Comparison *comparison) {
  for (size_t i = 0; i < comparison->keys.count; i++) {
    sheet_load(comparison->own, comparison->keys.items[i].own);
    sheet_load(comparison->other, comparison->keys.items[i].other);
  }
  Join join = comparison->join = join_rows(comparison->own, comparison->other->table.row_count, comparison->keys);
  comparison->own_paired = sheet_pick(comparison->own, join.own_rows, join.pair_count);
  comparison->other_paired = sheet_pick(comparison->other, join.other_rows, join.pair_count);
}

static const Counterpart *require_metric(Counterparts metrics, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < metrics.count; i++) {
    if (!strcmp(metrics.items[i].own->name, name)) return &metrics.items[i];
    suggestion_offer(&suggestion, metrics.items[i].own->name);
  }
  error_format(error, "'%s' is not a metric that both files have", name);
  error_suggest(error, &suggestion);
  return NULL;
}

bool compare_keep_metrics(Comparison *comparison, const char *const *names, size_t count, Error *error) {
  Counterparts kept = {0};
  for (size_t i = 0; i < count; i++) {
    const Counterpart *metric = require_metric(comparison->metrics, names[i], error);
    if (!metric) return false;
    *VECTOR_ADD(comparison->own->arena, kept, 1) = *metric;
  }
  comparison->metrics = kept;
  return true;
}

static Column read_paired(const Sheet *all, const Sheet *paired, const Column *head, size_t first, size_t count,
                          Arena *arena) {
  if (head->kind == VALUE_WORD) sheet_load(all, head); // as codes, words take less room than when they are read anew
  return sheet_block(paired, &paired->table.columns[head - all->table.columns], first, count, arena);
}

PairedValues compare_read(const Comparison *comparison, Counterpart columns, size_t first, size_t count, Arena *arena) {
  return (PairedValues){read_paired(comparison->own, &comparison->own_paired, columns.own, first, count, arena),
                        read_paired(comparison->other, &comparison->other_paired, columns.other, first, count, arena),
                        count};
}

bool compare_check(const Comparison *comparison, Error *error) {
  return sheet_check(comparison->own, error) && sheet_check(comparison->other, error);
}
