// Rows are compared in the file's order, so each table is read once from front to back, a block at a time.
// Values must be equal to the last bit: a run that differs at all is not the run that the file describes.
#include "driver/farm/verify/row_comparison.h"

#include "sim/base/embedded.h"
#include "sim/io/unicode.h"
#include <string.h>

enum { NAMED_COLUMN_LIMIT = 3 };

static bool pair_columns(const Results *results, const char *name, const RowCursor *stored, bool has_own_numbers,
                         ColumnPairs *pairs, Error *error) {
  const Schema *schema = &pairs->schema;
  bool same = stored->width == schema->column_count;
  pairs->stored = arena_alloc(results->arena, schema->column_count, sizeof *pairs->stored);
  for (size_t i = 0; i < schema->column_count; i++) {
    const Column *head = table_find(&stored->sheet.table, schema->columns[i].name);
    pairs->stored[i] = head ? (size_t)(head - stored->heads) : SIZE_MAX;
    same &= head && (has_own_numbers || (pairs->stored[i] == i && head->kind == schema->columns[i].kind));
  }
  if (has_own_numbers) pairs->stored[0] = SIZE_MAX;
  return same || strcmp(results->model_sha256, embedded_model_sha256) != 0 ||
         error_at(error, results->path, 0, "'%s' has other columns than its job gives", name);
}

bool row_comparison_open(const Results *results, const Space *space, bool has_own_numbers, RowComparison *comparison,
                         Error *error) {
  *comparison =
      (RowComparison){.points.schema = schema_of_points(space), .parts.schema = schema_of_parts(results->arena)};
  if (!stored_rows_open(results, space->job->parts, &comparison->rows, error) ||
      !pair_columns(results, "points", &comparison->rows.points, has_own_numbers, &comparison->points, error))
    return false;
  if (job_goal_count(space->job)) comparison->points.stored[comparison->points.schema.column_count - 1] = SIZE_MAX;
  return !space->job->parts ||
         pair_columns(results, "parts", &comparison->rows.parts, has_own_numbers, &comparison->parts, error);
}

static const char *shown(Value value, char buffer[VALUE_TEXT_SIZE]) {
  return value.kind == VALUE_MISSING ? "missing" : value_text(value, buffer);
}

// `stored` has the file's values, and `made` gives one row that was run again.
static void compare_values(Arena *arena, const ColumnPairs *pairs, const Value *stored, ByteCursor *made,
                           const char *where, Error *text) {
  size_t differing = 0;
  for (size_t i = 0; i < pairs->schema.column_count; i++) {
    char buffers[2][VALUE_TEXT_SIZE];
    const Column *head = &pairs->schema.columns[i];
    Value value = row_next_value(made, head->kind);
    if (pairs->stored[i] == SIZE_MAX) continue;
    if (value.kind == VALUE_WORD) value.word = unicode_valid(arena, value.word);
    if (!value_compare(stored[pairs->stored[i]], value) || ++differing > NAMED_COLUMN_LIMIT) continue;
    error_append(text, "%s%s is %s and should be %s", differing > 1 ? "; " : where, head->name,
                 shown(stored[pairs->stored[i]], buffers[0]), shown(value, buffers[1]));
  }
  if (differing > NAMED_COLUMN_LIMIT) error_append(text, "; and %zu more", differing - NAMED_COLUMN_LIMIT);
}

bool row_comparison_compare(RowComparison *comparison, size_t index, EncodedRow row, Error *difference, Error *error) {
  StoredRows *rows = &comparison->rows;
  Value stored[rows->points.width + rows->parts.width];
  ByteCursor parts;
  *difference->message = '\0';
  if (!stored_rows_seek(rows, index, error) || !stored_rows_parts(rows, &parts, error)) return false;
  for (size_t i = 0; i < rows->points.width; i++) stored[i] = stored_rows_value(rows, i);
  compare_values(&rows->points.arena, &comparison->points, stored, &row.values, "", difference);
  while (!*difference->message && cursor_left(parts) && cursor_left(row.parts)) {
    ByteCursor part = cursor_section(&parts);
    row_decode(&rows->parts.sheet.table, &part, stored);
    compare_values(&rows->points.arena, &comparison->parts, stored, &row.parts, "in 'parts', ", difference);
  }
  if (!*difference->message && (cursor_left(parts) || cursor_left(row.parts)))
    error_format(difference, "'parts' has too %s rows for it", cursor_left(parts) ? "many" : "few");
  return true;
}
