// Columns hold eight bytes a row, and a Value is made only when a cell is read.
// A column that follows from another, as a parameter does from `arch`, holds one cell for each distinct value.
#include "analysis/table/table.h"

#include "sim/base/value.h"
#include "sim/io/unicode.h"
#include <assert.h>
#include <math.h>
#include <string.h>

const char *const role_words[ROLE_COUNT] = {"label", "parameter", "metric"};
const char *const origin_words[ORIGIN_COUNT] = {"none", "set", "points", "sweep", "derive", "arch", "kernel"};

Column *schema_add(Arena *arena, Schema *schema, Column column) {
  schema->columns = arena_resize(arena, schema->columns, schema->column_count + 1, sizeof column);
  schema->columns[schema->column_count] = column;
  return &schema->columns[schema->column_count++];
}

Column *table_add(Arena *arena, Table *table, Column column) {
  if (!column.cells) {
    column.cells = arena_alloc(arena, table->row_count, sizeof(Cell));
    for (size_t row = 0; row < table->row_count; row++) column_set(&column, row, (Value){.kind = VALUE_MISSING});
  }
  return schema_add(arena, table, column);
}

Table table_of_schema(Arena *arena, const Schema *schema, size_t row_count) {
  Table table = {.row_count = row_count};
  for (size_t i = 0; i < schema->column_count; i++) {
    assert(!schema->columns[i].cells);
    table_add(arena, &table, schema->columns[i]);
  }
  return table;
}

Column *table_find(const Table *table, const char *name) {
  for (size_t i = 0; i < table->column_count; i++)
    if (!strcmp(table->columns[i].name, name)) return &table->columns[i];
  return NULL;
}

Column *table_require(const Table *table, const char *name, Error *error) {
  Column *column = table_find(table, name);
  if (column) return column;
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < table->column_count; i++) suggestion_offer(&suggestion, table->columns[i].name);
  error_format(error, "unknown column '%s'", name);
  error_suggest(error, &suggestion);
  return NULL;
}

const char *table_word(const Table *table, const char *name, size_t row) {
  const Column *column = table_find(table, name);
  if (!column || row >= table->row_count) return NULL;
  Value value = column_get(column, row);
  return value.kind == VALUE_WORD ? value.word : NULL;
}

Value column_get(const Column *column, size_t row) {
  Cell cell = column_cell(column, row);
  if (column->kind == VALUE_INTEGER && cell.integer != INT64_MIN) return value_of_integer(cell.integer);
  if (column->kind == VALUE_REAL && !isnan(cell.real)) return value_of_real(cell.real);
  if (column->kind == VALUE_WORD && cell.word) return value_of_word(cell.word);
  return (Value){.kind = VALUE_MISSING};
}

void column_set(Column *column, size_t row, Value value) {
  bool missing = value.kind == VALUE_MISSING;
  assert(missing || value.kind == column->kind || (value.kind == VALUE_INTEGER && column->kind == VALUE_REAL));
  Cell *cell = &column->cells[row];
  if (column->kind == VALUE_INTEGER)
    cell->integer = missing ? INT64_MIN : value.integer;
  else if (value.kind == VALUE_REAL)
    cell->real = isnan(value.real) ? NAN : value.real; // one bit pattern for NaN
  else if (column->kind == VALUE_REAL)
    cell->real = missing ? NAN : (double)value.integer;
  else
    cell->word = missing ? NULL : value.word;
}

bool column_varies(const Column *column, size_t row_count) {
  for (size_t row = 1; row < row_count; row++)
    if (value_compare(column_get(column, 0), column_get(column, row))) return true;
  return false;
}

// Four digits of the largest value, two of the least.
int table_decimals(const Column *column, size_t row_count) {
  double largest = 0, least = INFINITY;
  bool whole = true;
  for (size_t row = 0; column->kind == VALUE_REAL && row < row_count; row++) {
    double size = fabs(value_as_real(column_get(column, row)));
    if (!isfinite(size) || size == 0) continue;
    largest = fmax(largest, size);
    least = fmin(least, size);
    whole &= size == floor(size);
  }
  if (whole) return 0;
  return (int)fmin(fmax(fmax(3 - floor(log10(fmax(largest, 1))), 1 - floor(log10(least))), 0), 6);
}

const char *table_cell_text(const Column *column, size_t row, int decimals, char buffer[VALUE_TEXT_SIZE]) {
  Value value = column_get(column, row);
  if (value.kind == VALUE_MISSING) return "-";
  if (value.kind != VALUE_REAL || column->role == ROLE_PARAMETER || fabs(value.real) >= 1e15)
    return value_text(value, buffer);
  snprintf(buffer, VALUE_TEXT_SIZE, "%.*f", decimals, value.real);
  return buffer;
}

static void print_cell(const Table *table, size_t index, const char *text, int width, FILE *out) {
  bool left = table->columns[index].kind == VALUE_WORD, last = index + 1 == table->column_count;
  int padding = width - (int)unicode_width(text);
  fprintf(out, "%*s", left ? 0 : padding, "");
  unicode_print(text, out);
  if (last)
    fputc('\n', out);
  else
    fprintf(out, "%*s", 2 + (left ? padding : 0), "");
}

void table_print(const Table *table, FILE *out) {
  if (!table->column_count) return;
  int widths[table->column_count], decimals[table->column_count];
  char buffer[VALUE_TEXT_SIZE];
  for (size_t i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    decimals[i] = table_decimals(column, table->row_count);
    widths[i] = (int)unicode_width(column->name);
    for (size_t row = 0; row < table->row_count; row++) {
      int width = (int)unicode_width(table_cell_text(column, row, decimals[i], buffer));
      if (width > widths[i]) widths[i] = width;
    }
    print_cell(table, i, column->name, widths[i], out);
  }
  for (size_t row = 0; row < table->row_count; row++)
    for (size_t i = 0; i < table->column_count; i++)
      print_cell(table, i, table_cell_text(&table->columns[i], row, decimals[i], buffer), widths[i], out);
}
