// Tables to and from CSV.
#pragma once
#include "analysis/table/table.h"

enum { CSV_COLUMN_LIMIT = 10000, CSV_CELL_LIMIT = 200000000 };

typedef struct {
  Table table; // every column holds words, and an empty cell is missing
  size_t header_line;
  size_t *lines;                  // where each row starts, for messages
  bool decimal_comma;             // see csv_number.h
  bool may_have_thousands_points; // see csv_number.h
} CsvFile;

// Cells are separated by commas, semicolons or tabs, as the header shows. Blank lines are skipped, and so is a title
// above the header.
bool csv_file_read(Arena *arena, const char *path, CsvFile *file, Error *error);
// The same for a file that has been read. The cells take the place of its text.
bool csv_file_parse(Arena *arena, const char *path, char *text, CsvFile *file, Error *error);
// A spreadsheet saves a blank row as separators alone, which could also be a row of missing values.
bool csv_file_row_is_empty(const CsvFile *file, size_t row);
void csv_file_drop_empty_rows(CsvFile *file);
// "Active Cycles" is active_cycles.
char *csv_file_plain_name(Arena *arena, const char *heading);

// Reals read back exactly, and a missing value is empty.
void csv_file_write_header(const Table *table, FILE *out);
void csv_file_write_rows(const Table *table, FILE *out);
