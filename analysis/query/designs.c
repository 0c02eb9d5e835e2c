// The sheet of designs is lazy: a column is combined from the points when it is first needed.
#include "analysis/query/designs.h"

#include "analysis/query/formula.h"
#include "analysis/query/workload_join.h"
#include "analysis/table/groups.h"
#include "analysis/table/mean.h"
#include <string.h>

static Words list_workloads(const Selection *selection) {
  const Sheet *sheet = selection->all;
  for (size_t i = 0; i < selection->named.count; i++)
    if (!strcmp(selection->named.items[i]->name, "workload")) sheet = selection->rows;
  const Column *workload = sheet_column(sheet, "workload");
  Arena scratch = arena_scratch(sheet->arena);
  Groups groups = groups_of_column(&scratch, workload, sheet->table.row_count);
  Words names = {0};
  char buffer[VALUE_TEXT_SIZE];
  for (size_t i = 0; i < groups.count; i++)
    words_add(sheet->arena, &names, value_text(column_get(workload, groups.firsts[i]), buffer));
  arena_free(&scratch);
  return names;
}

// Fills designs->rows with those of the candidates that are ok on every workload, and gives their number.
static size_t keep_complete(Designs *designs, const uint32_t *candidates, size_t count) {
  const Column *status = sheet_column(designs->points, "status");
  const Column *constraint = sheet_column(designs->points, CONSTRAINT_COLUMN);
  size_t width = designs->workloads.count, kept = 0;
  designs->rows = arena_alloc(designs->points->arena, count * width, sizeof *designs->rows);
  for (const uint32_t *rows = candidates; rows < candidates + count * width; rows += width) {
    size_t present = 0, ok = 0, met = 0;
    for (size_t i = 0; i < width; i++) {
      present += rows[i] != NO_POINT;
      ok += rows[i] != NO_POINT && column_holds(status, rows[i], "ok");
      met += rows[i] != NO_POINT && (!constraint || column_real(constraint, rows[i]) == 1);
    }
    if (ok == width && met < width)
      designs->unmet_count++;
    else if (ok == width)
      memcpy(&designs->rows[kept++ * width], rows, width * sizeof *rows);
    else if (ok < present)
      designs->not_ok_count++;
    else if (present)
      designs->partial_count++;
  }
  return kept;
}

static Value geometric_mean(const Column *column, const uint32_t *rows, size_t count) {
  Mean mean = {0};
  for (size_t i = 0; i < count; i++) mean_add(&mean, column_real(column, rows[i]));
  return mean.count == count ? value_of_real(mean_geometric(&mean)) : (Value){.kind = VALUE_MISSING};
}

static Value common_value(const Column *column, const uint32_t *rows, size_t count) {
  Value common = {.kind = VALUE_MISSING};
  for (size_t i = 0; i < count; i++) {
    Value value = column_get(column, rows[i]);
    if (common.kind == VALUE_MISSING) common = value;
    if (value.kind != VALUE_MISSING && value_compare(value, common)) return (Value){.kind = VALUE_MISSING};
  }
  return common;
}

static Column read_combined(const Sheet *sheet, size_t index, size_t first, size_t count, Arena *arena) {
  const Designs *designs = sheet->context;
  Arena scratch = arena_scratch(arena);
  Column of_points = sheet_borrow(designs->points, &designs->points->table.columns[index], &scratch);
  Column column = sheet->table.columns[index];
  column.cells = arena_alloc(arena, count, sizeof(Cell));
  bool is_averaged = column.role == ROLE_METRIC && column.kind != VALUE_WORD;
  size_t width = designs->workloads.count;
  for (size_t i = 0; i < count; i++) {
    const uint32_t *rows = &designs->rows[(first + i) * width];
    column_set(&column, i, (is_averaged ? geometric_mean : common_value)(&of_points, rows, width));
  }
  arena_free(&scratch);
  return column;
}

static void make_of_one_workload(Designs *designs, Arena *scratch) {
  size_t count = designs->points->table.row_count;
  uint32_t *rows = arena_alloc(scratch, count, sizeof *rows);
  for (uint32_t row = 0; row < count; row++) rows[row] = row;
  count = keep_complete(designs, rows, count);
  designs->sheet = sheet_pick(designs->points, designs->rows, count);
}

static bool make_of_several_workloads(Designs *designs, Words *workloads, Arena *scratch, Error *error) {
  WorkloadJoin join;
  if (!workload_join(scratch, designs->points, workloads, &join))
    return error_set(error, "the workloads' own parameters combine into too many designs; narrow them with --where");
  designs->partial_count = join.stray_count;
  designs->sheet = sheet_like(designs->points, keep_complete(designs, join.rows, join.design_count));
  designs->sheet.read = read_combined;
  designs->sheet.context = designs;
  const Table *heads = &designs->sheet.table;
  for (Column *head = heads->columns; head < heads->columns + heads->column_count; head++)
    if (head->role == ROLE_METRIC && head->kind == VALUE_INTEGER) head->kind = VALUE_REAL;
  return true;
}

bool designs_make(const Selection *selection, Designs *designs, Error *error) {
  Words workloads = list_workloads(selection);
  size_t count = workloads.list.count;
  *designs = (Designs){.points = selection->rows, .workloads = {workloads.list.items, count, count}};
  designs->seeds = selection->keeps_seeds ? NULL : seeds_average(selection->rows);
  if (designs->seeds) designs->points = &designs->seeds->sheet;
  Arena scratch = arena_scratch(selection->all->arena);
  bool ok = true;
  if (count > 1)
    ok = make_of_several_workloads(designs, &workloads, &scratch, error);
  else
    make_of_one_workload(designs, &scratch);
  arena_free(&scratch);
  return ok;
}

bool designs_check_mean(const Designs *designs, const char *name, Error *error) {
  const Column *head = table_find(&designs->points->table, name);
  if (designs->workloads.count < 2 || head->role != ROLE_METRIC || formula_is_plain_name(name)) return true;
  sheet_load(designs->points, head);
  for (size_t i = 0; i < designs->sheet.table.row_count * designs->workloads.count; i++)
    if (column_real(head, designs->rows[i]) < 0)
      return error_set(error,
                       "'%.200s' is negative at some points, so it has no geometric mean over the workloads; "
                       "write it as a ratio, or choose one workload with --where",
                       name);
  return true;
}

static bool add_goal(const Designs *designs, const char *name, bool is_max, Goals *goals, Error *error) {
  const Column *column = sheet_require(&designs->sheet, name, error);
  if (!column || !designs_check_mean(designs, name, error)) return false;
  if (column->kind == VALUE_WORD) return error_set(error, "'%s' holds words, and a goal needs numbers", name);
  for (size_t i = 0; i < goals->count; i++)
    if (goals->items[i].column == column) return error_set(error, "'%s' is a goal already", name);
  *VECTOR_ADD(designs->sheet.arena, *goals, 1) = (Goal){column, is_max};
  return true;
}

bool designs_find_goals(const Designs *designs, GoalNames names, Goals *goals, Error *error) {
  *goals = (Goals){0};
  for (size_t i = 0; i < names.maximised.count; i++)
    if (!add_goal(designs, names.maximised.items[i], true, goals, error)) return error_locate(error, "--max", 0);
  for (size_t i = 0; i < names.minimised.count; i++)
    if (!add_goal(designs, names.minimised.items[i], false, goals, error)) return error_locate(error, "--min", 0);
  return true;
}

double designs_with_seed(const Designs *designs, const Column *column, size_t design, size_t turn) {
  Mean mean = {0};
  for (size_t i = 0; i < designs->workloads.count; i++)
    mean_add(&mean, seeds_value(designs->seeds, column, designs_point(designs, design, i), turn));
  return mean.count == 1 ? mean.least : mean_geometric(&mean); // one value may be negative
}

Spread designs_spread(const Designs *designs, const char *name, size_t design) {
  const Column *column = sheet_column(designs->seeds->points, name);
  Mean mean = {0};
  for (size_t turn = 0; turn < designs->seeds->count; turn++)
    mean_add(&mean, designs_with_seed(designs, column, design, turn));
  return spread_of(&mean);
}

const char *designs_noun(const Designs *designs) { return designs->workloads.count > 1 ? "design" : "point"; }

const char *designs_left_out(const Designs *designs, bool has_condition) {
  Arena *arena = designs->points->arena;
  Phrases parts = {0};
  if (designs->not_ok_count)
    prose_add(arena, &parts, "%s that %s not ok%s", prose_count(arena, designs->not_ok_count, designs_noun(designs)),
              designs->not_ok_count == 1 ? "is" : "are", designs->workloads.count > 1 ? " on every workload" : "");
  if (designs->partial_count)
    prose_add(arena, &parts, "%s that %s on every workload", prose_count(arena, designs->partial_count, "design"),
              has_condition ? "did not run, or meet --where," : "did not run");
  if (designs->unmet_count)
    prose_add(arena, &parts, "%s that %s the search's %s",
              prose_count(arena, designs->unmet_count, designs_noun(designs)),
              designs->unmet_count == 1 ? "breaks" : "break",
              table_find(&designs->points->table, CONSTRAINT_COLUMN)->description);
  return parts.count ? arena_printf(arena, "Left out: %s.", prose_join(arena, parts, ", and ")) : NULL;
}
