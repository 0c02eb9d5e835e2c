#include "analysis/query/goals.h"

#include "analysis/table/groups.h"
#include "sim/base/bits.h"
#include "sim/base/map.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool goal_is_max_by_default(const char *metric) {
  static const char *const PARTS[] = {"ipc",   "gops",      "ops_per_clock", "speedup",      "hit_rate",
                                      "util_", "occupancy", "gbps_used",     "slots_issued", "resident_blocks"};
  for (size_t i = 0; i < LENGTH(PARTS); i++)
    if (strstr(metric, PARTS[i])) return true;
  return false;
}

// As the lookup of a formula, so that a variable's number is this answer for its name.
static int32_t look_up_direction(void *context, const char *name, Error *error) {
  (void)context, (void)error;
  return goal_is_max_by_default(name);
}

// Positive if more is better. A name of which more is better outweighs another name, as that may be a mere parameter.
static int64_t leaning(const Expr *expr) {
  if (expr->op == EXPR_VARIABLE) return expr->variable ? 2 : -1;
  int64_t sum = 0;
  for (size_t i = 0; i < LENGTH(expr->arguments) && expr->arguments[i]; i++) {
    bool is_inverse = expr->op == EXPR_NEGATE || (i == 1 && (expr->op == EXPR_DIVIDE || expr->op == EXPR_SUBTRACT));
    sum += (is_inverse ? -1 : 1) * leaning(expr->arguments[i]);
  }
  return sum;
}

bool goal_formula_is_max_by_default(Arena *arena, const char *formula) {
  Error error;
  const Expr *expr = expr_parse(arena, &formula, look_up_direction, NULL, &error);
  return expr && leaning(expr) > 0;
}

const char *goal_speed_metric(const Sheet *points) {
  if (points->has_fixed_problems) return "time_us";
  Map work_of_workload = {0}; // from hash to hash
  bool is_same = true;
  for (size_t first = 0; is_same && first < points->table.row_count; first += SHEET_BLOCK_ROWS) {
    Arena block = arena_scratch(points->arena);
    size_t count = min64(SHEET_BLOCK_ROWS, points->table.row_count - first);
    Column workload = sheet_block(points, table_find(&points->table, "workload"), first, count, &block);
    Column work = sheet_block(points, table_find(&points->table, "thread_instructions"), first, count, &block);
    for (size_t row = 0; is_same && row < count; row++) {
      if (column_get(&work, row).kind == VALUE_MISSING) continue;
      uint64_t *known = map_slot(points->arena, &work_of_workload, value_hash(column_get(&workload, row), 0));
      uint64_t amount = value_hash(column_get(&work, row), 0);
      is_same = !*known || *known == amount;
      *known = amount;
    }
    arena_free(&block);
  }
  return is_same ? "time_us" : "gops";
}

// A kernel may have a parameter of that name.
const Column *goal_rounds(const Sheet *points) {
  const Column *head = table_find(&points->table, "round");
  return head && head->role == ROLE_LABEL && head->kind == VALUE_INTEGER ? head : NULL;
}

double goal_cost(Goal goal, uint32_t row) {
  double value = column_real(goal.column, row);
  return goal.is_max ? -value : value;
}

const char *goal_phrase(Arena *arena, Goal goal) {
  return arena_printf(arena, "%s %s", goal.is_max ? "most" : "least", goal.column->name);
}

// The first goal's cost lies beside the row, as it decides most comparisons.
typedef struct {
  double first_cost;
  uint32_t row;
} SortedRow;

static int by_goals(const void *left, const void *right, void *context) {
  const SortedRow *a = left, *b = right;
  const Goals *goals = context;
  if (a->first_cost != b->first_cost) return a->first_cost < b->first_cost ? -1 : 1;
  for (size_t i = 1; i < goals->count; i++) {
    double cost_a = goal_cost(goals->items[i], a->row), cost_b = goal_cost(goals->items[i], b->row);
    if (cost_a != cost_b) return cost_a < cost_b ? -1 : 1;
  }
  return (a->row > b->row) - (a->row < b->row);
}

static bool has_every_value(Goals goals, uint32_t row) {
  for (size_t i = 0; i < goals.count; i++)
    if (isnan(goal_cost(goals.items[i], row))) return false;
  return true;
}

void goals_sort_rows(Arena *arena, Goals goals, Rows rows) {
  Arena scratch = arena_scratch(arena);
  SortedRow *entries = arena_alloc(&scratch, rows.count, sizeof *entries);
  for (size_t i = 0; i < rows.count; i++)
    entries[i] = (SortedRow){goal_cost(goals.items[0], rows.rows[i]), rows.rows[i]};
  qsort_r(entries, rows.count, sizeof *entries, by_goals, &goals);
  for (size_t i = 0; i < rows.count; i++) rows.rows[i] = entries[i].row;
  arena_free(&scratch);
}

Rows goals_sort(Arena *arena, Goals goals, size_t row_count) {
  Rows sorted = {arena_alloc(arena, row_count, sizeof(uint32_t)), 0};
  for (uint32_t row = 0; row < row_count; row++)
    if (has_every_value(goals, row)) sorted.rows[sorted.count++] = row;
  goals_sort_rows(arena, goals, sorted);
  return sorted;
}
