// A formula that reads a metric is a metric. One of parameters alone is a derived parameter, so it can be the axis of
// lines, and is no mean over workloads.
#include "analysis/query/formula.h"

#include "sim/base/bits.h"
#include <math.h>

typedef struct {
  Arena *arena;
  const Schema *schema;
  Formula *formula;
} FormulaReader;

static int32_t look_up(void *context, const char *name, Error *error) {
  const FormulaReader *reader = context;
  Formula *formula = reader->formula;
  const Column *head = table_require(reader->schema, name, error);
  if (!head) {
    sheet_advise_on_name(name, error);
    return -1;
  }
  size_t place = (size_t)(head - reader->schema->columns), input = 0;
  while (input < formula->inputs.count && formula->inputs.items[input] != place) input++;
  if (input == formula->inputs.count) *VECTOR_ADD(reader->arena, formula->inputs, 1) = place;
  return (int32_t)input;
}

static Value made_real(Value value) {
  if (value.kind == VALUE_REAL && isnan(value.real)) return (Value){.kind = VALUE_MISSING};
  return value.kind == VALUE_INTEGER ? value_of_real((double)value.integer) : value;
}

static const Expr *with_real_numbers(Arena *arena, const Expr *expr) {
  Expr *copy = arena_alloc(arena, 1, sizeof *copy);
  *copy = *expr;
  copy->value = made_real(expr->value);
  for (size_t i = 0; i < LENGTH(expr->arguments) && expr->arguments[i]; i++)
    copy->arguments[i] = with_real_numbers(arena, expr->arguments[i]);
  return copy;
}

bool formula_parse(Arena *arena, const Schema *schema, const char *text, Formula *formula, Error *error) {
  *formula = (Formula){0};
  const char *rest = text;
  const Expr *expr = expr_parse(arena, &rest, look_up, &(FormulaReader){arena, schema, formula}, error);
  if (!expr) return false;
  if (*rest)
    return error_set(error, "unexpected '%.40s' in '%.200s'%s", rest, text, *rest == '=' ? "; compare with ==" : "");
  formula->expr = with_real_numbers(arena, expr);
  return true;
}

bool formula_evaluate(const Formula *formula, const Value *inputs, double *result, Error *error) {
  Value reals[formula->inputs.count + 1], value;
  for (size_t i = 0; i < formula->inputs.count; i++) reals[i] = made_real(inputs[i]);
  *result = NAN;
  if (!expr_evaluate(formula->expr, reals, &value, error)) return false;
  if (value.kind == VALUE_WORD) return error_set(error, "it gives the word '%s', and not a number", value.word);
  *result = value_as_real(value);
  return true;
}

typedef struct {
  const Sheet *points;
  Formula formula;
  Cell *cells;
  bool has_value; // at some point
  Error failure;  // the latest, or empty
} FormulaColumn;

static void fill_block(FormulaColumn *column, size_t first) {
  const Sheet *points = column->points;
  Arena block = arena_scratch(points->arena);
  size_t count = min64(SHEET_BLOCK_ROWS, points->table.row_count - first), width = column->formula.inputs.count;
  Column *inputs = arena_alloc(&block, width, sizeof *inputs);
  Value *values = arena_alloc(&block, width, sizeof *values);
  for (size_t i = 0; i < width; i++)
    inputs[i] = sheet_block(points, &points->table.columns[column->formula.inputs.items[i]], first, count, &block);
  for (size_t row = 0; row < count; row++) {
    double *result = &column->cells[first + row].real;
    for (size_t i = 0; i < width; i++) values[i] = column_get(&inputs[i], row);
    formula_evaluate(&column->formula, values, result, &column->failure);
    column->has_value |= !isnan(*result);
  }
  arena_free(&block);
}

static bool reads_metric(const Formula *formula, const Schema *schema) {
  for (size_t i = 0; i < formula->inputs.count; i++)
    if (schema->columns[formula->inputs.items[i]].role == ROLE_METRIC) return true;
  return false;
}

// Whoever writes time_us^2 means a power, and would only be told that ^ takes integers.
static bool uses_caret(const Expr *expr) {
  for (size_t i = 0; i < LENGTH(expr->arguments) && expr->arguments[i]; i++)
    if (uses_caret(expr->arguments[i])) return true;
  return expr->op == EXPR_BIT_XOR;
}

bool formula_is_plain_name(const char *text) { return !text[expr_name_length(text)]; }

bool formula_add_column(Sheet *points, const char *flag, const char *text, Error *error) {
  Table *table = &points->table;
  if (!text || formula_is_plain_name(text) || table_find(table, text)) return true;
  FormulaColumn column = {.points = points};
  if (!formula_parse(points->arena, table, text, &column.formula, error)) return error_locate(error, flag, 0);
  column.cells = arena_alloc(points->arena, table->row_count, sizeof(Cell));
  for (size_t first = 0; first < table->row_count; first += SHEET_BLOCK_ROWS) fill_block(&column, first);
  if (!sheet_check(points, error)) return false;
  if (!column.has_value && *column.failure.message)
    return error_at(error, flag, 0, "'%.200s' has no value at any point: %s", text,
                    uses_caret(column.formula.expr) ? "write a power as pow(x, 2)" : column.failure.message);
  bool is_metric = reads_metric(&column.formula, table);
  table_add(points->arena, table,
            (Column){.name = text,
                     .kind = VALUE_REAL,
                     .role = is_metric ? ROLE_METRIC : ROLE_PARAMETER,
                     .origin = is_metric ? ORIGIN_NONE : ORIGIN_DERIVE,
                     .cells = column.cells});
  return true;
}

bool formula_add_goals(Sheet *points, GoalNames goals, Error *error) {
  for (size_t i = 0; i < goals.maximised.count; i++)
    if (!formula_add_column(points, "--max", goals.maximised.items[i], error)) return false;
  for (size_t i = 0; i < goals.minimised.count; i++)
    if (!formula_add_column(points, "--min", goals.minimised.items[i], error)) return false;
  return true;
}
