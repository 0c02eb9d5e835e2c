// A column that was loaded stays in the sheet's arena, and later blocks of it are views of those cells. So is a choice
// of its rows, where that needs no copy. A choice of rows loads its parent's column only if that is cheap to keep.
#include "analysis/table/sheet.h"

#include "sim/base/bits.h"
#include "sim/base/map.h"
#include <string.h>

enum { DISTINCT_LIMIT = 1 << 16 }; // a column with more values gets no codes

// The context of a sheet that sheet_pick made.
typedef struct {
  const Sheet *parent;
  const uint32_t *rows;
  bool is_whole; // all the parent's rows, in their order
} PickedRows;

Sheet sheet_of_table(Arena *arena, const Table *table) {
  return (Sheet){arena, *table, .fault = arena_alloc(arena, 1, sizeof(Error))};
}

Sheet sheet_like(const Sheet *parent, size_t row_count) {
  size_t count = parent->table.column_count;
  Column *heads = arena_alloc(parent->arena, count, sizeof *heads);
  for (size_t i = 0; i < count; i++) {
    heads[i] = parent->table.columns[i];
    heads[i].cells = NULL;
    heads[i].codes = (Codes){0};
    heads[i].through = NULL;
  }
  return (Sheet){parent->arena,
                 {heads, count, row_count},
                 .fault = parent->fault,
                 .has_fixed_problems = parent->has_fixed_problems};
}

// Row r of the copy is row rows[r] - offset of the source. It shares the source's words and distinct values.
static Column copy_rows(Arena *arena, const Column *source, const uint32_t *rows, size_t count, size_t offset) {
  Column copy = *source;
  copy.through = NULL;
  if (source->codes.items)
    copy.codes.items = arena_alloc(arena, count, source->codes.width);
  else
    copy.cells = arena_alloc(arena, count, sizeof(Cell));
  for (size_t i = 0; i < count; i++) {
    size_t row = rows[i] - offset;
    if (source->codes.items)
      codes_set(copy.codes, i, codes_get(source->codes, source->through ? source->through[row] : row));
    else
      copy.cells[i] = column_cell(source, row);
  }
  return copy;
}

// Reads the parent from the least of the rows to the greatest, and keeps only those rows.
static Column gather_rows(const Sheet *parent, const Column *head, const uint32_t *rows, size_t count, Arena *arena) {
  size_t least = count ? rows[0] : 0, end = least;
  for (size_t i = 0; i < count; i++) {
    least = min64(least, rows[i]);
    end = max64(end, rows[i] + 1);
  }
  Arena scratch = arena_scratch(arena);
  Column span = sheet_block(parent, head, least, end - least, head->kind == VALUE_WORD ? arena : &scratch);
  Column column = copy_rows(arena, &span, rows, count, least);
  arena_free(&scratch);
  return column;
}

static Column read_picked(const Sheet *sheet, size_t index, size_t first, size_t count, Arena *arena) {
  const PickedRows *pick = sheet->context;
  const Column *source = &pick->parent->table.columns[index];
  if (pick->is_whole) return sheet_block(pick->parent, source, first, count, arena);
  if (!source->cells || source->through || !count)
    return gather_rows(pick->parent, source, pick->rows + first, count, arena);
  Column view = *source;
  view.through = pick->rows + first;
  return view;
}

Sheet sheet_pick(const Sheet *parent, const uint32_t *rows, size_t count) {
  static const uint32_t NO_ROWS[1];
  Sheet sheet = sheet_like(parent, count);
  PickedRows *pick = sheet.context = arena_alloc(parent->arena, 1, sizeof *pick);
  *pick = (PickedRows){parent, count ? rows : NO_ROWS, count == parent->table.row_count};
  for (size_t i = 0; pick->is_whole && i < count; i++) pick->is_whole = rows[i] == i;
  sheet.read = read_picked;
  return sheet;
}

// The distinct values of a column, as far as it has been read.
typedef struct {
  Arena *scratch;
  Map numbers;        // from a value's key to its code, plus one
  VECTOR(Cell) cells; // by code
  uint16_t *codes;    // for each row
} Dictionary;

// False if the values become too many.
static bool enter_block(Arena *arena, Dictionary *dictionary, const Column *block, size_t first, size_t count) {
  uint16_t *codes = dictionary->codes + first;
  for (size_t row = 0; row < count; row++) {
    Cell cell = column_cell(block, row);
    if (row && cell.integer == column_cell(block, row - 1).integer) {
      codes[row] = codes[row - 1];
      continue;
    }
    bool is_word = block->kind == VALUE_WORD && cell.word;
    uint64_t key = is_word ? map_key(cell.word) + 1 : (uint64_t)cell.integer;
    uint64_t *number = map_slot(dictionary->scratch, &dictionary->numbers, key);
    if (!*number) {
      if (dictionary->cells.count == DISTINCT_LIMIT) return false;
      if (is_word) cell.word = arena_printf(arena, "%s", cell.word);
      *VECTOR_ADD(arena, dictionary->cells, 1) = cell;
      *number = dictionary->cells.count;
    }
    codes[row] = (uint16_t)(*number - 1);
  }
  return true;
}

// Leaves the column without cells if it has no rows or too many values.
static void load_as_codes(const Sheet *sheet, Column *head) {
  size_t row_count = sheet->table.row_count;
  Arena scratch = arena_scratch(sheet->arena);
  Dictionary dictionary = {&scratch, .codes = arena_alloc(&scratch, row_count, sizeof(uint16_t))};
  bool fits = row_count > 0;
  for (size_t first = 0; fits && first < row_count; first += SHEET_BLOCK_ROWS) {
    Arena block_arena = arena_scratch(sheet->arena);
    size_t count = min64(SHEET_BLOCK_ROWS, row_count - first);
    Column block = sheet_block(sheet, head, first, count, &block_arena);
    fits = enter_block(sheet->arena, &dictionary, &block, first, count);
    arena_free(&block_arena);
  }
  if (fits) {
    head->cells = dictionary.cells.items;
    head->codes = codes_make(sheet->arena, row_count, dictionary.cells.count);
    for (size_t row = 0; row < row_count; row++) codes_set(head->codes, row, dictionary.codes[row]);
  }
  arena_free(&scratch);
}

static bool has_few_values(const Column *head) { return head->kind == VALUE_WORD || head->role == ROLE_PARAMETER; }

const Column *sheet_load(const Sheet *sheet, const Column *head) {
  if (head->cells) return head;
  size_t index = (size_t)(head - sheet->table.columns);
  if (sheet->read == read_picked) {
    const PickedRows *pick = sheet->context;
    if (has_few_values(head) || pick->is_whole) sheet_load(pick->parent, &pick->parent->table.columns[index]);
  } else if (has_few_values(head)) {
    load_as_codes(sheet, &sheet->table.columns[index]);
  }
  if (!head->cells) sheet->table.columns[index] = sheet->read(sheet, index, 0, sheet->table.row_count, sheet->arena);
  return head;
}

Column sheet_borrow(const Sheet *sheet, const Column *head, Arena *scratch) {
  if (has_few_values(head)) sheet_load(sheet, head);
  return sheet_block(sheet, head, 0, sheet->table.row_count, scratch);
}

const Column *sheet_column(const Sheet *sheet, const char *name) {
  const Column *head = table_find(&sheet->table, name);
  return head ? sheet_load(sheet, head) : NULL;
}

void sheet_advise_on_name(const char *name, Error *error) {
  if (!strcmp(name, "speedup"))
    error_format(error, "'speedup' needs --baseline NAME=VALUE");
  else if (!strstr(error->message, "did you mean"))
    error_append(error, "; 'warpfarm show OUT.h5' lists the columns");
}

const Column *sheet_require(const Sheet *sheet, const char *name, Error *error) {
  const Column *head = table_require(&sheet->table, name, error);
  if (head) return sheet_load(sheet, head);
  sheet_advise_on_name(name, error);
  return NULL;
}

Column sheet_block(const Sheet *sheet, const Column *head, size_t first, size_t count, Arena *arena) {
  if (!head->cells) return sheet->read(sheet, (size_t)(head - sheet->table.columns), first, count, arena);
  Column view = *head;
  if (view.through)
    view.through += first;
  else if (view.codes.items)
    view.codes.items = (char *)view.codes.items + first * view.codes.width;
  else
    view.cells += first;
  return view;
}

bool sheet_check(const Sheet *sheet, Error *error) {
  if (!*sheet->fault->message) return true;
  *error = *sheet->fault;
  return false;
}

bool column_is_choice(const Column *column) {
  return column->origin == ORIGIN_SWEEP || (column->origin == ORIGIN_POINTS && !column->follows_design) ||
         (column->role == ROLE_LABEL && column->kind == VALUE_WORD);
}

bool column_is_default(const Column *column) {
  return column->origin == ORIGIN_ARCH || column->origin == ORIGIN_KERNEL;
}

bool column_holds(const Column *column, size_t row, const char *word) {
  Value value = column_get(column, row);
  return value.kind == VALUE_WORD && !strcmp(value.word, word);
}

double column_real(const Column *column, size_t row) { return value_as_real(column_get(column, row)); }

Columns sheet_choices(const Sheet *sheet) {
  const Table *table = &sheet->table;
  Columns choices = {0};
  for (const Column *head = table->columns; head < table->columns + table->column_count; head++)
    if (column_is_choice(head) && column_varies(sheet_load(sheet, head), table->row_count))
      *VECTOR_ADD(sheet->arena, choices, 1) = head;
  return choices;
}
