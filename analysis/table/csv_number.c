#include "analysis/table/csv_number.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

typedef enum { FORM_OTHER, FORM_DECIMAL, FORM_EITHER } NumberForm; // EITHER: a decimal, or thousands

static NumberForm form_of(const char *text, char mark) {
  if (!text) return FORM_OTHER;
  text += *text == '-' || *text == '+';
  size_t whole = strspn(text, DIGITS);
  if (!whole || text[whole] != mark) return FORM_OTHER;
  size_t decimals = strspn(text + whole + 1, DIGITS);
  const char *rest = text + whole + 1 + decimals;
  if (!decimals || (*rest && *rest != 'e' && *rest != 'E')) return FORM_OTHER;
  return whole <= 3 && *text != '0' && decimals == 3 && !*rest ? FORM_EITHER : FORM_DECIMAL;
}

static bool has_form(const Table *table, char mark, NumberForm form) {
  for (const Column *column = table->columns; column < table->columns + table->column_count; column++)
    for (size_t row = 0; row < table->row_count; row++)
      if (form_of(column->cells[row].word, mark) == form) return true;
  return false;
}

// Spreadsheets separate cells with semicolons because the comma is taken.
bool csv_number_has_decimal_commas(const Table *table, char separator) {
  bool commas = has_form(table, ',', FORM_DECIMAL) || (separator == ';' && has_form(table, ',', FORM_EITHER));
  return commas && !has_form(table, '.', FORM_DECIMAL);
}

bool csv_number_may_have_thousands_points(const Table *table, char separator) {
  return separator == ';' && !has_form(table, '.', FORM_DECIMAL);
}

bool csv_number_check_counts(const CsvFile *file, const char *path, const Column *column, Error *error) {
  for (size_t row = 0; file->may_have_thousands_points && row < file->table.row_count; row++)
    if (form_of(column->cells[row].word, '.') == FORM_EITHER)
      return error_at(error, path, file->lines[row],
                      "%s is '%s', which could be a decimal or have its thousands marked; write numbers such as 1234.5",
                      column->name, column->cells[row].word);
  return true;
}

bool csv_number_respell(Arena *arena, const CsvFile *file, const char *path, Column *column, Error *error) {
  for (size_t row = 0; row < file->table.row_count; row++) {
    const char *text = column->cells[row].word;
    if (form_of(text, file->decimal_comma ? '.' : ',') == FORM_EITHER)
      return error_at(
          error, path, file->lines[row],
          "%s is '%s', which could be a decimal or have its thousands marked%s; write numbers such as 1234.5",
          column->name, text, file->decimal_comma ? ", as the file has decimal commas" : "");
    if (form_of(text, ',') == FORM_OTHER) continue;
    char *respelled = arena_printf(arena, "%s", text);
    *strchr(respelled, ',') = '.';
    column->cells[row].word = respelled;
  }
  return true;
}
