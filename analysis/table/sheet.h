// A table whose columns are read when they are first needed, so that a question about three columns of a million rows
// does not pay for seventy. A file, a table in memory, a choice of rows and a table of designs are all sheets.
// A read that fails gives missing values and fills `fault`, so a command checks once, before it prints.
#pragma once
#include "analysis/table/table.h"

enum { SHEET_BLOCK_ROWS = 8192 };

typedef struct Sheet {
  Arena *arena; // keeps the columns that are loaded
  Table table;  // a column has no cells until it has been read whole
  // Gives `count` rows, from `first` on, of the column with this index.
  Column (*read)(const struct Sheet *sheet, size_t index, size_t first, size_t count, Arena *arena);
  void *context;
  Error *fault;            // its message is empty while all is well
  bool has_fixed_problems; // each workload solves one problem at all its points, in however many instructions
} Sheet;

typedef VECTOR(const Column *) Columns;

// Its columns all have their cells.
Sheet sheet_of_table(Arena *arena, const Table *table);
// A sheet with the same columns, none of them read yet.
Sheet sheet_like(const Sheet *parent, size_t row_count);
// The given rows. The parent and the list must outlive the result.
Sheet sheet_pick(const Sheet *parent, const uint32_t *rows, size_t count);

// `head` is one of sheet->table's columns, and has its cells afterwards. Words and parameters repeat, so those take
// two bytes for each row at most, unless their values are very many. Any other column takes eight.
const Column *sheet_load(const Sheet *sheet, const Column *head);
const Column *sheet_column(const Sheet *sheet, const char *name);                // or NULL
const Column *sheet_require(const Sheet *sheet, const char *name, Error *error); // or NULL, with a suggestion
// Adds to table_require's error what the user of a result file can do about it.
void sheet_advise_on_name(const char *name, Error *error);
// Some rows of a column, in an arena that the caller may free at once.
Column sheet_block(const Sheet *sheet, const Column *head, size_t first, size_t count, Arena *arena);
// A whole column, which costs no more than its codes once `scratch` is freed. Its words last as long as the sheet.
Column sheet_borrow(const Sheet *sheet, const Column *head, Arena *scratch);
bool sheet_check(const Sheet *sheet, Error *error);

// Whether the job chose the column's values freely: workload, arch, design, an axis or a column of `points`.
// All else in a row follows from those.
bool column_is_choice(const Column *column);
bool column_is_default(const Column *column); // a parameter that the job did not name
bool column_holds(const Column *column, size_t row, const char *word);
double column_real(const Column *column, size_t row); // NaN unless it is a number
// The choices that take several values, loaded.
Columns sheet_choices(const Sheet *sheet);
