// Holds rows that were run again against those of a result file: every column of /points, and the rows of /parts.
#pragma once
#include "driver/layout.h"
#include "driver/results.h"

// One block of a table in memory.
typedef struct {
  ResultsTable table;
  Arena arena;
  Table block;
  size_t first;
} Window;

typedef struct {
  Layout layout;
  Window points, parts;
  size_t next_part;
} StoredRows;

// It fails if the file has other columns than the job gives. Close it also after a failure.
bool stored_rows_open(const Results *results, const Space *space, StoredRows *rows, Error *error);
// `index` is the row in the file, and must rise from call to call. `difference` gets a sentence, or stays empty.
bool stored_rows_compare(StoredRows *rows, size_t index, uint64_t number, Row row, Error *difference, Error *error);
void stored_rows_close(StoredRows *rows);
