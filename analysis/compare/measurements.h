// A CSV file of measurements as the reference of a comparison.
#pragma once
#include "analysis/compare/compare.h"
#include "analysis/table/csv_file.h"

typedef struct {
  const char *name;
  const char *value;
} Assignment;

typedef VECTOR(Assignment) Assignments;

// What the user says about the file.
typedef struct {
  Assignments columns;  // a column of the file, and the result's column that it stands for, or "" for none
  Assignments settings; // a label or parameter that the file lacks, and its value in every row
} CsvReading;

// The comparison starts with its paths, `own` and `parts`. The file's text becomes numbers where the result has
// numbers.
bool measurements_compare(Comparison *comparison, CsvFile *file, const CsvReading *reading, Error *error);

// The value of the first assignment to this name, or NULL.
const char *measurements_find(Assignments assignments, const char *name);
// Adds a key that has one value in all rows of the measurements.
bool measurements_add_setting(Comparison *comparison, Assignment setting, size_t row_count, Error *error);
// Makes the table the reference of a comparison that has its keys and metrics, and pairs the rows.
void measurements_pair(Comparison *comparison, const Table *table, const size_t *lines);
