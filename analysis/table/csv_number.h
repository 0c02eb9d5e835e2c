// Decimal commas in CSV files. "1200,5" can only be a decimal, but "1,131" could also be a whole number with its
// thousands marked. Such a cell is read as the rest of its file shows, or refused; it is never guessed.
#pragma once
#include "analysis/table/csv_file.h"

// Whether the cells, all still text, show that a comma in a number is a decimal one.
bool csv_number_has_decimal_commas(const Table *table, char separator);
// Whether they leave it open that a point marks thousands, as in a spreadsheet that has decimal commas.
bool csv_number_may_have_thousands_points(const Table *table, char separator);
// For a column of text that holds counts: refuses 1.250 in such a file.
bool csv_number_check_counts(const CsvFile *file, const char *path, const Column *column, Error *error);
// For a column of text that should hold numbers: rewrites decimal commas as points. Other text stays as it is.
bool csv_number_respell(Arena *arena, const CsvFile *file, const char *path, Column *column, Error *error);
