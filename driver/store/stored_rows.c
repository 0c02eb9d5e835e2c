// `merge` and --reuse both turn stored rows into a journal's, and leave the rest to the one writer of
// results, which is why their files have the bytes of a plain run's.
// /parts is in the order of its points, so the two tables are read side by side.
#include "driver/store/stored_rows.h"

#include "driver/store/hdf5/reader.h"

enum { RECORD_BYTES = 1 << 19 };

static bool open_table(const Results *results, const char *name, RowCursor *cursor, Error *error) {
  Sheet sheet;
  if (!results_stored_table(results, name, &sheet, error)) return false;
  *cursor = row_cursor_of_sheet(&sheet);
  return (cursor->width && cursor->heads->kind == VALUE_INTEGER) || hdf_fail_damaged(results->path, "point", error);
}

bool stored_rows_find(const StoredRows *rows, const char *name, size_t *index, Error *error) {
  const Column *head = table_find(&rows->points.sheet.table, name);
  if (!head || head->kind != VALUE_WORD) return hdf_fail_damaged(rows->results->path, name, error);
  *index = (size_t)(head - rows->points.heads);
  return true;
}

bool stored_rows_open(const Results *results, bool with_parts, StoredRows *rows, Error *error) {
  *rows = (StoredRows){.results = results};
  return open_table(results, "points", &rows->points, error) &&
         stored_rows_find(rows, "status", &rows->status_column, error) &&
         (!with_parts || open_table(results, "parts", &rows->parts, error));
}

bool stored_rows_seek(StoredRows *rows, size_t index, Error *error) {
  if (!row_cursor_seek(&rows->points, index, error)) return false;
  rows->point = (uint64_t)stored_rows_value(rows, 0).integer;
  rows->has_taken_parts = false;
  return true;
}

void stored_rows_close(StoredRows *rows) {
  row_cursor_close(&rows->points);
  row_cursor_close(&rows->parts);
  bytes_free(&rows->taken_parts);
}

static void add_values(const RowCursor *cursor, size_t first, size_t count, Bytes *bytes) {
  for (size_t i = first; i < first + count; i++)
    row_add_value(bytes, cursor->heads[i].kind, row_cursor_value(cursor, i));
}

static bool take_parts(StoredRows *rows, Error *error) {
  Bytes *parts = &rows->taken_parts;
  for (parts->size = 0; rows->next_part < row_cursor_count(&rows->parts); rows->next_part++) {
    if (!row_cursor_seek(&rows->parts, rows->next_part, error)) return false;
    uint64_t point = (uint64_t)row_cursor_value(&rows->parts, 0).integer;
    if (point > rows->point) break;
    if (point < rows->point) continue;
    size_t section = bytes_begin_section(parts);
    add_values(&rows->parts, 0, rows->parts.width, parts);
    bytes_end_section(parts, section);
  }
  return !parts->failed || error_memory(error);
}

// The parts are kept, as several points may want one row.
bool stored_rows_parts(StoredRows *rows, ByteCursor *parts, Error *error) {
  if (!rows->has_taken_parts) rows->has_taken_parts = take_parts(rows, error);
  *parts = bytes_cursor(&rows->taken_parts);
  return rows->has_taken_parts;
}

static bool write_record(RecordBuilder *builder, Error *error) {
  RowRecord record = {builder->range, bytes_cursor(&builder->rows)};
  builder->range.count = builder->rows.size = 0;
  if (builder->rows.failed) return error_memory(error);
  builder->write_failed = record.range.count && !journal_append(builder->journal, record, error);
  return !builder->write_failed;
}

static bool has_word(const StoredRows *rows, size_t column, const char *word) {
  return !value_compare(stored_rows_value(rows, column), value_of_word(word));
}

bool stored_rows_copy(StoredRows *rows, uint64_t number, ByteCursor labels, uint32_t round, RecordBuilder *builder,
                      Error *error) {
  Range *range = &builder->range;
  Bytes *bytes = &builder->rows;
  if ((number != range->first + range->count || bytes->size > RECORD_BYTES) && !write_record(builder, error))
    return false;
  if (!range->count++) range->first = number;
  ByteCursor parts;
  if (!stored_rows_parts(rows, &parts, error)) return false;
  Status status = has_word(rows, rows->status_column, "ok")           ? STATUS_OK
                  : has_word(rows, rows->status_column, "infeasible") ? STATUS_INFEASIBLE
                                                                      : STATUS_FAILED;
  size_t section = row_begin(bytes, status, "");
  bytes_add(bytes, labels.at, cursor_left(labels));
  if (cursor_left(labels))
    add_values(&rows->points, rows->status_column, metric_count, bytes);
  else
    add_values(&rows->points, 0, rows->points.width, bytes);
  if (round) row_add_integer(bytes, round);
  bytes_end_section(bytes, section);
  Value point = cursor_left(labels) ? row_next_value(&labels, VALUE_INTEGER) : stored_rows_value(rows, 0);
  section = bytes_begin_section(bytes);
  while (cursor_left(parts)) {
    ByteCursor part = cursor_section(&parts);
    row_next_value(&part, VALUE_INTEGER); // its point in the file
    row_add_value(bytes, VALUE_INTEGER, point);
    bytes_add(bytes, part.at, cursor_left(part));
  }
  bytes_end_section(bytes, section);
  return true;
}

bool stored_rows_end(RecordBuilder *builder, bool ok, Error *error) {
  ok = ok && write_record(builder, error);
  if (ok) {
    ok = journal_flush(builder->journal, error);
    builder->write_failed = !ok;
  }
  bytes_free(&builder->rows);
  return ok;
}
