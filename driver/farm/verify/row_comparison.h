// Holds rows that were run again against those of a result file: every column of /points, and the rows of /parts.
#pragma once
#include "driver/store/stored_rows.h"

typedef struct {
  Schema schema;  // of the rows that are run again
  size_t *stored; // for each of its columns, the file's column of that name; or SIZE_MAX
} ColumnPairs;

typedef struct {
  ColumnPairs points;
  ColumnPairs parts;
  StoredRows rows;
} RowComparison;

// A file of this build's model must have the very columns that its job gives. Of any other file, those are compared
// that both have. If the space numbers its points in its own way, `point` is left out. So is a search's `round`.
// Close its rows also after a failure.
bool row_comparison_open(const Results *results, const Space *space, bool has_own_numbers, RowComparison *comparison,
                         Error *error);
// `index` is the row in the file, and must rise from call to call. `difference` gets a sentence, or stays empty.
bool row_comparison_compare(RowComparison *comparison, size_t index, EncodedRow row, Error *difference, Error *error);
