// Rows are compared in the file's order, so each table is read once from front to back, a block at a time.
// Values must be equal to the last bit: a run that differs at all is not the run that the file describes.
#include "driver/verify/stored_rows.h"

#include "driver/hdf.h"
#include <string.h>

enum { NAMED_COLUMN_LIMIT = 3, PART_FIELDS = 7 };

static bool window_open(const Results *results, const char *name, Window *window, Error *error) {
  window->arena.escape = results->arena->escape;
  return results_table(results, name, &window->table, error);
}

static bool window_seek(Window *window, size_t index, Error *error) {
  if (index < window->first + window->block.row_count) return true;
  arena_free(&window->arena);
  window->first = index - index % RESULTS_BLOCK_ROWS;
  return results_read_block(&window->table, window->first, &window->arena, &window->block, error);
}

static Value window_get(const Window *window, size_t column, size_t index) {
  return column_get(&window->block.columns[column], index - window->first);
}

static bool check_columns(const Window *window, const char *name, const Field *fields, size_t count, Error *error) {
  bool same = results_stored_columns(&window->table) == count;
  for (size_t i = 0; same && i < count; i++) same = !strcmp(window->table.heads.columns[i].name, fields[i].head.name);
  return same || error_at(error, window->table.results->path, 0, "'%s' has other columns than its job gives", name);
}

bool stored_rows_open(const Results *results, const Space *space, StoredRows *rows, Error *error) {
  *rows = (StoredRows){.layout = layout_make(space)};
  return window_open(results, "points", &rows->points, error) &&
         check_columns(&rows->points, "points", rows->layout.fields.items, rows->layout.fields.count, error) &&
         (!space->job->parts || (window_open(results, "parts", &rows->parts, error) &&
                                 (rows->parts.table.heads.column_count == PART_FIELDS ||
                                  error_at(error, results->path, 0, "'parts' has other columns than its job gives"))));
}

static const char *shown(Value value, char buffer[VALUE_TEXT_SIZE]) {
  return value.kind == VALUE_MISSING ? "missing" : value_text(value, buffer);
}

static void compare_values(const Window *window, size_t index, const Value *values, const char *where, Error *text) {
  size_t differing = 0;
  for (size_t i = 0; i < window->block.column_count; i++) {
    char buffers[2][VALUE_TEXT_SIZE];
    Value stored = window_get(window, i, index);
    if (!value_compare(stored, value_as_stored(values[i])) || ++differing > NAMED_COLUMN_LIMIT) continue;
    error_append(text, "%s%s is %s and should be %s", differing > 1 ? "; " : where, window->block.columns[i].name,
                 shown(stored, buffers[0]), shown(values[i], buffers[1]));
  }
  if (differing > NAMED_COLUMN_LIMIT) error_append(text, "; and %zu more", differing - NAMED_COLUMN_LIMIT);
}

// Moves to the next part of the point, past those of points that were not run.
static bool find_part(StoredRows *rows, uint64_t number, bool *found, Error *error) {
  for (*found = false; rows->next_part < rows->parts.table.heads.row_count; rows->next_part++) {
    if (!window_seek(&rows->parts, rows->next_part, error)) return false;
    int order = value_compare(window_get(&rows->parts, 0, rows->next_part), value_of_integer((int64_t)number));
    *found = order == 0;
    if (order >= 0) break;
  }
  return true;
}

static bool next_part(uint64_t number, Row *row, Value *values) {
  Part part;
  uint64_t launch;
  if (!row_next_part(row, &launch, &part)) return false;
  const uint64_t integers[PART_FIELDS] = {
      number, part.application, launch, 0, part.cycles, part.warp_instructions, part.thread_instructions};
  for (size_t i = 0; i < PART_FIELDS; i++) values[i] = value_of_integer((int64_t)integers[i]);
  values[3] = value_of_word(part.kernel);
  return true;
}

static bool compare_parts(StoredRows *rows, uint64_t number, Row row, Error *difference, Error *error) {
  for (Value values[PART_FIELDS]; !*difference->message; rows->next_part++) {
    bool stored, made = next_part(number, &row, values);
    if (!find_part(rows, number, &stored, error)) return false;
    if (stored != made) error_format(difference, "'parts' has too %s rows for it", stored ? "many" : "few");
    if (!stored || !made) break;
    compare_values(&rows->parts, rows->next_part, values, "in 'parts', ", difference);
  }
  return true;
}

bool stored_rows_compare(StoredRows *rows, size_t index, uint64_t number, Row row, Error *difference, Error *error) {
  Value values[rows->layout.fields.count];
  *difference->message = '\0';
  if (!window_seek(&rows->points, index, error)) return false;
  layout_values(&rows->layout, number, row, values);
  compare_values(&rows->points, index, values, "", difference);
  return compare_parts(rows, number, row, difference, error);
}

void stored_rows_close(StoredRows *rows) {
  arena_free(&rows->points.arena);
  arena_free(&rows->parts.arena);
}
