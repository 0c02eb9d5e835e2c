// Reading takes two passes. Measuring checks the shape and stores nothing, so a refusal costs no memory, and it can be
// repeated from another line if the top one was a title. Storing puts each cell over the text already read, as a
// cell is never longer than the text that it came from.
#include "analysis/table/csv_file.h"

#include "analysis/table/csv_number.h"
#include "analysis/table/csv_scan.h"
#include "sim/base/bits.h"
#include "sim/base/value.h"
#include "sim/io/text.h"
#include "sim/io/unicode.h"
#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { TITLE_LINE_LIMIT = 20 };

typedef struct {
  const char *text;
  size_t line;
  size_t cells;
  size_t used;    // cells, without the empty ones that spreadsheets leave at the end
  size_t filled;  // cells with any text
  size_t numbers; // cells that start like a number
} RowShape;

// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe stands in front.
// Apostrophes of the text's own are looked past, so that writing adds one exactly where reading takes one away.
static bool needs_apostrophe(const char *text) {
  double number;
  text += strspn(text, "' \t\r\n");
  return *text && strchr("=+-@", *text) && !text_to_real(text, &number);
}

static void next_line(CsvScan *scan) {
  scan->at = strchrnul(scan->at, '\n');
  scan->at += *scan->at != '\0';
  scan->line++;
}

static bool comes_before_header(const char *line) {
  return *line == '#' || !strncmp(line, "sep=", 4) || line[strspn(line, " \t,;")] == '\n';
}

// Moves to the next line that could be a header, and takes its separator.
static bool seek_header(CsvScan *scan) {
  while (comes_before_header(scan->at)) next_line(scan);
  scan->separator = csv_scan_separator(scan->at);
  return csv_scan_row(scan);
}

static bool measure_row(CsvScan *scan, RowShape *row, Error *error) {
  *row = (RowShape){.text = scan->at, .line = scan->line};
  for (CsvCell cell = {0}; !cell.last;) {
    if (!csv_scan_cell(scan, &cell))
      return error_set(error, "a quote is misplaced or not closed; quote the whole cell, and double the quotes in it");
    row->cells++;
    if (!cell.size) continue;
    row->used = row->cells;
    row->filled++;
    row->numbers += isdigit((unsigned char)*cell.start) != 0;
  }
  return true;
}

static bool check_row(RowShape row, RowShape header, size_t count, char separator, Error *error) {
  if (count * header.used > CSV_CELL_LIMIT) return error_set(error, "more than %d cells", CSV_CELL_LIMIT);
  if (row.cells >= header.used && row.used <= header.used) return true;
  error_format(error, "the row has %zu cell%s, but the header in line %zu has %zu", row.cells, row.cells > 1 ? "s" : "",
               header.line, header.used);
  if (*row.text == '#' || *row.text == '`') {
    error_append(error, "; %s",
                 *row.text == '#' ? "comments stand above the header" : "leave out the ``` lines of Markdown");
    return false;
  }
  if (row.used > header.used && separator == ',')
    error_append(error, "; quote a cell that holds a comma, and write decimals with a point");
  if (count == 1 && row.used > header.used) error_append(error, "; start a title above the header with #");
  return false;
}

typedef struct {
  CsvScan start;
  RowShape header;
  size_t row_count;
} Shape;

static bool check_shape(Shape *shape, const char *path, Error *error) {
  CsvScan scan = shape->start;
  if (!measure_row(&scan, &shape->header, error)) return error_locate(error, path, shape->header.line);
  if (shape->header.used > CSV_COLUMN_LIMIT)
    return error_at(error, path, shape->header.line, "more than %d columns", CSV_COLUMN_LIMIT);
  for (RowShape row; csv_scan_row(&scan);)
    if (!measure_row(&scan, &row, error) || !check_row(row, shape->header, ++shape->row_count, scan.separator, error))
      return error_locate(error, path, row.line);
  return true;
}

// Below a title, the header has no number, and at least twice the cells of the title.
static CsvScan header_below_title(CsvScan scan) {
  CsvScan best = scan;
  size_t most = 0;
  for (int i = 0; i <= TITLE_LINE_LIMIT && seek_header(&scan); i++, next_line(&scan)) {
    CsvScan trial = scan;
    RowShape row;
    Error ignored;
    if (!measure_row(&trial, &row, &ignored) || row.filled < 2 * most) continue;
    if (row.numbers && i) break;
    best = scan;
    most = row.filled;
  }
  return best;
}

// Above rows with another separator, a title passes for the header of a single column. But it is no plain name.
static bool may_be_title(const Shape *shape) {
  const char *line = shape->start.at;
  bool plain = line[strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\n';
  return shape->header.filled < shape->header.used || (shape->header.used == 1 && !plain);
}

static bool find_shape(const char *text, const char *path, Shape *shape, Error *error) {
  *shape = (Shape){.start = {.at = text, .line = 1}};
  if (!seek_header(&shape->start))
    return error_at(error, path, 0, "is empty; it needs a header that names the columns");
  bool fits = check_shape(shape, path, error);
  if (fits && !may_be_title(shape)) return true;
  CsvScan below = header_below_title(shape->start);
  if (below.at == shape->start.at) return fits;
  *shape = (Shape){.start = below};
  return check_shape(shape, path, error);
}

// NULL if the cell is empty. The scan has moved past all that this writes.
static const char *store_cell(CsvCell cell) {
  if (!cell.size) return NULL;
  char *text = (char *)cell.start, *end = cell.quoted ? text : text + cell.size;
  for (size_t i = 0; cell.quoted && i < cell.size; i += 1 + (size_t)(end[-1] == '"')) *end++ = text[i];
  *end = '\0';
  return text + (*text == '\'' && needs_apostrophe(text));
}

// Row r of the table is cells[r] of each column; the header's cells become the names.
static void store_rows(Arena *arena, Shape shape, CsvFile *file) {
  Table *table = &file->table;
  CsvCell cell = {0};
  for (size_t i = 0; !cell.last && csv_scan_cell(&shape.start, &cell); i++)
    if (i < shape.header.used) table_add(arena, table, (Column){.name = store_cell(cell), .kind = VALUE_WORD});
  for (size_t row = 0; csv_scan_row(&shape.start); row++) {
    file->lines[row] = shape.start.line;
    cell.last = false;
    for (size_t i = 0; !cell.last && csv_scan_cell(&shape.start, &cell); i++)
      if (i < table->column_count) table->columns[i].cells[row].word = store_cell(cell);
  }
}

static bool is_empty_column(const Column *column, size_t row_count) {
  for (size_t row = 0; row < row_count; row++)
    if (column->cells[row].word) return false;
  return true;
}

// Drops the empty columns that a sheet has as a margin.
static bool check_names(Table *table, Error *error) {
  size_t count = table->column_count;
  table->column_count = 0;
  for (size_t i = 0; i < count; i++) {
    Column column = table->columns[i];
    if (!column.name && is_empty_column(&column, table->row_count)) continue;
    if (!column.name)
      return error_set(error, "column %zu has no name%s", i + 1, i ? "" : "; with pandas, save with index=False");
    if (table_find(table, column.name)) return error_set(error, "column '%s' is given twice", column.name);
    table->columns[table->column_count++] = column;
  }
  return table->column_count || error_set(error, "the header names no column");
}

// Labels end up in result files, whose readers expect UTF-8.
static bool check_encoding(const char *text, const char *path, Error *error) {
  int32_t code;
  for (size_t line = 1, size; *text; line += *text == '\n', text += size)
    if (!(size = unicode_decode(text, &code)))
      return error_at(error, path, line, "is not UTF-8; save the file as 'CSV UTF-8'");
  return true;
}

bool csv_file_read(Arena *arena, const char *path, CsvFile *file, Error *error) {
  char *text = text_read(arena, path, error);
  return text && csv_file_parse(arena, path, text, file, error);
}

bool csv_file_parse(Arena *arena, const char *path, char *text, CsvFile *file, Error *error) {
  Shape shape;
  if (!check_encoding(text, path, error) || !find_shape(text, path, &shape, error)) return false;
  *file = (CsvFile){.table.row_count = shape.row_count,
                    .header_line = shape.header.line,
                    .lines = arena_alloc(arena, shape.row_count, sizeof(size_t))};
  store_rows(arena, shape, file);
  if (!check_names(&file->table, error)) return error_locate(error, path, file->header_line);
  file->decimal_comma = csv_number_has_decimal_commas(&file->table, shape.start.separator);
  file->may_have_thousands_points = csv_number_may_have_thousands_points(&file->table, shape.start.separator);
  return true;
}

bool csv_file_row_is_empty(const CsvFile *file, size_t row) {
  for (size_t i = 0; i < file->table.column_count; i++)
    if (file->table.columns[i].cells[row].word) return false;
  return true;
}

void csv_file_drop_empty_rows(CsvFile *file) {
  Table *table = &file->table;
  size_t kept = 0;
  for (size_t row = 0; row < table->row_count; row++) {
    if (csv_file_row_is_empty(file, row)) continue;
    for (size_t i = 0; i < table->column_count; i++) table->columns[i].cells[kept] = table->columns[i].cells[row];
    file->lines[kept++] = file->lines[row];
  }
  table->row_count = kept;
}

char *csv_file_plain_name(Arena *arena, const char *heading) {
  char *name = arena_printf(arena, "%s", heading);
  for (char *at = name; *at; at++) *at = (char)(*at == ' ' || *at == '-' ? '_' : tolower((unsigned char)*at));
  return name;
}

// A terminal would obey the control characters of a cell, so there they are spelled out.
static void write_text(const char *text, bool on_terminal, FILE *out) {
  if (on_terminal)
    unicode_print(text, out);
  else
    fputs(text, out);
}

static void write_doubling_quotes(const char *text, bool on_terminal, FILE *out) {
  while (*text) {
    int32_t code;
    char character[8] = "";
    size_t size = max64(1, unicode_decode(text, &code));
    memcpy(character, text, size);
    write_text(*text == '"' ? "\"\"" : character, on_terminal, out);
    text += size;
  }
}

static void write_cell(const char *text, bool last, bool on_terminal, FILE *out) {
  size_t size = strlen(text);
  bool quoted = strpbrk(text, ",;\"\r\n\t") || (size && (text[0] == ' ' || text[size - 1] == ' '));
  if (quoted) fputc('"', out);
  if (needs_apostrophe(text)) fputc('\'', out);
  if (strchr(text, '"'))
    write_doubling_quotes(text, on_terminal, out);
  else
    write_text(text, on_terminal, out);
  if (quoted) fputc('"', out);
  fputc(last ? '\n' : ',', out);
}

void csv_file_write_header(const Table *table, FILE *out) {
  bool on_terminal = isatty(fileno(out));
  for (size_t i = 0; i < table->column_count; i++)
    write_cell(table->columns[i].name, i + 1 == table->column_count, on_terminal, out);
}

void csv_file_write_rows(const Table *table, FILE *out) {
  char buffer[VALUE_TEXT_SIZE];
  bool on_terminal = isatty(fileno(out));
  for (size_t row = 0; row < table->row_count; row++)
    for (size_t i = 0; i < table->column_count; i++)
      write_cell(value_text(column_get(&table->columns[i], row), buffer), i + 1 == table->column_count, on_terminal,
                 out);
}
