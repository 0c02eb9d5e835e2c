// Reads the rows of a result file from first to last, each with its parts, and can put them into a journal again.
// Memory holds one block of each table.
#pragma once
#include "driver/store/journal/journal.h"
#include "driver/store/results.h"
#include "driver/store/row_cursor.h"

typedef struct {
  const Results *results;
  RowCursor points;
  RowCursor parts;      // empty if they were not asked for
  size_t status_column; // the first of the metrics
  uint64_t point;       // the number of the current row's point
  size_t next_part;     // the first row of /parts that has not been taken
  Bytes taken_parts;    // the parts of one row
  bool has_taken_parts; // they are those of the current row
} StoredRows;

// Close them also after a failure.
bool stored_rows_open(const Results *results, bool with_parts, StoredRows *rows, Error *error);
// Goes on to a later row, which becomes the current one.
bool stored_rows_seek(StoredRows *rows, size_t index, Error *error);
static inline size_t stored_rows_count(const StoredRows *rows) { return row_cursor_count(&rows->points); }
bool stored_rows_find(const StoredRows *rows, const char *name, size_t *index, Error *error); // a column of words
static inline Value stored_rows_value(const StoredRows *rows, size_t column) {
  return row_cursor_value(&rows->points, column);
}
// A section for each part of the current row, with its values as a journal has them.
bool stored_rows_parts(StoredRows *rows, ByteCursor *parts, Error *error);
void stored_rows_close(StoredRows *rows);

// Rows on their way to a journal, which makes one record of each run of neighbours. Start from {journal}.
typedef struct {
  Journal *journal;
  Range range; // of the record that is being built
  Bytes rows;
  bool write_failed; // which is not the fault of what was read
} RecordBuilder;

// Adds the current row as row `number`. If `labels` is not empty, it stands for all values before the metrics, and the
// first of them is the point that the parts belong to. Then `round`, unless it is 0, stands for what follows the
// metrics.
bool stored_rows_copy(StoredRows *rows, uint64_t number, ByteCursor labels, uint32_t round, RecordBuilder *builder,
                      Error *error);
// Writes what is left, if `ok`, and frees the rest.
bool stored_rows_end(RecordBuilder *builder, bool ok, Error *error);
