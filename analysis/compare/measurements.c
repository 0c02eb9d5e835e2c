// The result's columns say what a name means: the file's cells are read as the kind of the column that they stand for.
// Every label and parameter of the file is a key, also one that the result only has as a default.
// A file that numbers launches, or names kernels that are no workloads, is paired with launches and not with points.
#include "analysis/compare/measurements.h"

#include "analysis/compare/launch_rows.h"
#include "analysis/table/csv_number.h"
#include "analysis/table/groups.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
  Arena *arena;
  Comparison *comparison;
  const Table *own; // the result's columns
  CsvFile *file;
  const CsvReading *reading;
  const Column *kernels; // the file's column that names kernels of launches, and not workloads; or NULL
} MeasurementReader;

static const char *cell_text(const Column *given, size_t row) {
  return given->cells[row].word ? given->cells[row].word : "";
}

static bool has_fractions(const Column *given, size_t row_count) {
  for (size_t row = 0; row < row_count; row++) {
    const char *text = cell_text(given, row);
    Value value = value_from_text(text);
    if (strchr(text, ',') || (value.kind == VALUE_REAL && value.real != floor(value.real))) return true;
  }
  return false;
}

static bool check_mappings(const MeasurementReader *reader, Error *error) {
  const Assignment *mappings = reader->reading->columns.items;
  for (size_t i = 0; i < reader->reading->columns.count; i++) {
    if (!table_require(&reader->file->table, mappings[i].name, error))
      return error_locate(error, reader->comparison->other_path, reader->file->header_line);
    if (*mappings[i].value && !table_require(reader->own, mappings[i].value, error))
      return error_locate(error, reader->comparison->own_path, 0);
    for (size_t j = 0; j < i; j++)
      if (!strcmp(mappings[j].name, mappings[i].name))
        return error_set(error, "column '%s' is mapped twice", mappings[i].name);
  }
  return true;
}

static bool is_mapped_to(const CsvReading *reading, const char *name) {
  for (size_t i = 0; i < reading->columns.count; i++)
    if (!strcmp(reading->columns.items[i].value, name)) return true;
  return false;
}

// The result's column that a heading names, or NULL.
static const Column *find_by_heading(const MeasurementReader *reader, const char *heading) {
  const char *name = table_find(reader->own, heading) ? heading : csv_file_plain_name(reader->arena, heading);
  if (!strcmp(name, "kernel") && !reader->kernels)
    name = table_find(&reader->file->table, "workload") ? "" : "workload";
  return table_find(reader->own, name);
}

// The result's column that a column of the file stands for, or NULL.
static const Column *find_counterpart(const MeasurementReader *reader, const Column *given) {
  const CsvReading *reading = reader->reading;
  const char *mapped = measurements_find(reading->columns, given->name);
  if (mapped) return table_find(reader->own, mapped);
  const Column *own = find_by_heading(reader, given->name);
  if (!own || is_mapped_to(reading, own->name)) return NULL;
  // A point's number holds for one job alone, so it is a key only on request.
  if (!strcmp(own->name, "point")) return NULL;
  // NVIDIA's profiler gives the names of our stall counts to ratios.
  if (!strncmp(own->name, "stall_", strlen("stall_")) && has_fractions(given, reader->file->table.row_count)) {
    prose_add(reader->arena, &reader->comparison->notes, "'%s' is taken for a profiler's ratio, not a count of slots",
              given->name);
    return NULL;
  }
  return own;
}

// Turns a column of text into integers if all cells are, and otherwise into reals.
static bool read_numbers(const MeasurementReader *reader, Column *given, Error *error) {
  const CsvFile *file = reader->file;
  const char *path = reader->comparison->other_path;
  if (!csv_number_respell(reader->arena, file, path, given, error)) return false;
  ValueKind kind = VALUE_INTEGER;
  for (size_t row = 0; row < file->table.row_count; row++) {
    ValueKind found = value_from_text(cell_text(given, row)).kind;
    if (found == VALUE_REAL) kind = VALUE_REAL;
    if (found == VALUE_WORD)
      return error_at(error, path, file->lines[row],
                      "%s is '%.100s'; write a plain number such as 1234.5, or leave the cell empty", given->name,
                      cell_text(given, row));
  }
  given->kind = kind;
  for (size_t row = 0; row < file->table.row_count; row++)
    column_set(given, row, value_from_text(cell_text(given, row)));
  return true;
}

static int by_letters(const void *a, const void *b) {
  return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

// The words of a column of the result, sorted by by_letters.
static Phrases list_words(Arena *arena, const Sheet *sheet, const Column *head) {
  Groups groups = groups_of_column(arena, sheet_load(sheet, head), sheet->table.row_count);
  const char **words = arena_alloc(arena, groups.count, sizeof *words);
  size_t count = 0;
  for (size_t i = 0; i < groups.count; i++)
    if (column_get(head, groups.firsts[i]).kind == VALUE_WORD) words[count++] = column_get(head, groups.firsts[i]).word;
  qsort(words, count, sizeof *words, by_letters);
  return (Phrases){words, count, groups.count};
}

// Those that differ from another only in case are left out.
static Phrases list_sure_words(Arena *arena, const Sheet *sheet, const Column *head) {
  Phrases all = list_words(arena, sheet, head);
  const char **words = all.items;
  size_t count = all.count;
  Phrases sure = {.items = arena_alloc(arena, count, sizeof *words), .capacity = count};
  for (size_t i = 0; i < count; i++) {
    bool has_twin =
        (i && !by_letters(&words[i - 1], &words[i])) || (i + 1 < count && !by_letters(&words[i], &words[i + 1]));
    if (!has_twin) sure.items[sure.count++] = words[i];
  }
  return sure;
}

// People write V100, and spreadsheets add capitals unasked.
static void match_case(const MeasurementReader *reader, const Column *own, Column *given) {
  Arena scratch = arena_scratch(reader->arena);
  Phrases words = list_sure_words(&scratch, reader->comparison->own, own);
  bool is_noted = false;
  for (Cell *cell = given->cells; cell < given->cells + reader->file->table.row_count; cell++) {
    if (!cell->word) continue;
    const char *const *found = bsearch(&cell->word, words.items, words.count, sizeof *words.items, by_letters);
    if (!found || !strcmp(*found, cell->word)) continue;
    if (!is_noted)
      prose_add(reader->arena, &reader->comparison->notes, "case is ignored in '%s', so '%.100s' is '%.100s'",
                given->name, cell->word, *found);
    is_noted = true;
    cell->word = *found;
  }
  arena_free(&scratch);
}

static bool add_pair(Comparison *comparison, Counterpart pair, Error *error) {
  Counterparts *pairs = pair.own->role == ROLE_METRIC ? &comparison->metrics : &comparison->keys;
  for (size_t i = 0; i < pairs->count; i++)
    if (pairs->items[i].own == pair.own)
      return error_at(error, comparison->other_path, 0, "%s is given twice, by a column and by another or by --set",
                      pair.own->name);
  *VECTOR_ADD(comparison->own->arena, *pairs, 1) = pair;
  return true;
}

// 812.333 may well be a mean of counts, so it is not refused. The sheet of launches holds the parts' counts as reals.
static void note_doubtful_count(const MeasurementReader *reader, const Column *own, const Column *given) {
  Comparison *comparison = reader->comparison;
  const Column *part = comparison->parts ? table_find(&comparison->parts->table, own->name) : NULL;
  Error doubt;
  if ((part ? part : own)->kind == VALUE_INTEGER &&
      !csv_number_check_counts(reader->file, comparison->other_path, given, &doubt))
    prose_add(reader->arena, &comparison->notes, "%s. It is read as a decimal", doubt.message);
}

static bool add_column(const MeasurementReader *reader, Column *given, Error *error) {
  const Column *own = find_counterpart(reader, given);
  if (!own) {
    *VECTOR_ADD(reader->arena, reader->comparison->unused, 1) = given->name;
    return true;
  }
  note_doubtful_count(reader, own, given);
  if (own->kind == VALUE_WORD)
    match_case(reader, own, given);
  else if (!read_numbers(reader, given, error))
    return false;
  return add_pair(reader->comparison, (Counterpart){own, given}, error);
}

const char *measurements_find(Assignments assignments, const char *name) {
  for (size_t i = 0; i < assignments.count; i++)
    if (!strcmp(assignments.items[i].name, name)) return assignments.items[i].value;
  return NULL;
}

bool measurements_add_setting(Comparison *comparison, Assignment setting, size_t row_count, Error *error) {
  const Column *own = table_require(&comparison->own->table, setting.name, error);
  if (!own) return error_locate(error, comparison->own_path, 0);
  if (own->role == ROLE_METRIC)
    return error_set(error, "%s is a metric; --set takes a label or a parameter", own->name);
  Value value = own->kind == VALUE_WORD ? value_of_word(setting.value) : value_from_text(setting.value);
  if (own->kind != VALUE_WORD && isnan(value_as_real(value)))
    return error_set(error, "%s takes a number, not '%s'", own->name, setting.value);
  Table holder = {.row_count = row_count};
  Column *column = table_add(comparison->own->arena, &holder, (Column){.name = own->name, .kind = value.kind});
  for (size_t row = 0; row < row_count; row++) column_set(column, row, value);
  return add_pair(comparison, (Counterpart){own, column}, error);
}

void measurements_pair(Comparison *comparison, const Table *table, const size_t *lines) {
  Arena *arena = comparison->own->arena;
  Sheet *sheet = arena_alloc(arena, 1, sizeof *sheet);
  *sheet = sheet_of_table(arena, table);
  comparison->other = sheet;
  comparison->lines = lines;
  compare_pair_rows(comparison);
}

// The file's column that is mapped to this name, or else has it as its heading.
static Column *find_given(const MeasurementReader *reader, const char *name) {
  const Table *table = &reader->file->table;
  bool is_mapped = is_mapped_to(reader->reading, name);
  for (Column *given = table->columns; given < table->columns + table->column_count; given++) {
    const char *mapped = measurements_find(reader->reading->columns, given->name);
    if (!strcmp(mapped ? mapped : is_mapped ? "" : csv_file_plain_name(reader->arena, given->name), name)) return given;
  }
  return NULL;
}

// A column `launch` that holds no number describes something else, such as the grid.
static const Column *find_launch_numbers(const MeasurementReader *reader) {
  const Column *given = find_given(reader, "launch");
  for (size_t row = 0; given && row < reader->file->table.row_count; row++)
    if (!isnan(value_as_real(value_from_text(cell_text(given, row))))) return given;
  return NULL;
}

// The rows of the file whose cell is, in any case, a word of this column of the result.
static size_t count_known(const MeasurementReader *reader, const Column *given, const Sheet *sheet, const char *name) {
  const Column *head = table_find(&sheet->table, name);
  if (!head) return 0;
  Arena scratch = arena_scratch(reader->arena);
  Phrases words = list_words(&scratch, sheet, head);
  size_t count = 0;
  for (size_t row = 0; row < reader->file->table.row_count; row++) {
    const char *text = cell_text(given, row);
    count += bsearch(&text, words.items, words.count, sizeof *words.items, by_letters) != NULL;
  }
  arena_free(&scratch);
  return count;
}

// The file's column `kernel`, unless it stands for `workload`.
static Column *find_kernel_names(const MeasurementReader *reader, bool is_per_launch) {
  Column *given = find_given(reader, "kernel");
  if (!given || find_given(reader, "workload")) return is_per_launch ? given : NULL;
  size_t workloads = count_known(reader, given, reader->comparison->own, "workload");
  if (!workloads) return given;
  return is_per_launch && count_known(reader, given, reader->comparison->parts, "kernel") > workloads ? given : NULL;
}

// Whether each point ran one launch, which was all that its workload has.
static bool has_lone_launches(const Comparison *comparison) {
  const Column *launches = sheet_column(comparison->parts, "launch");
  const Column *applications = sheet_column(comparison->parts, "application");
  if (comparison->chooses_launches || !launches || !applications) return false;
  for (size_t row = 0; row < comparison->parts->table.row_count; row++)
    if (column_real(launches, row) != 1 || column_real(applications, row) != 0) return false;
  return true;
}

// A column `launch` may count the repetitions of a measurement, and a result without parts cannot tell.
static void note_whole_runs(const MeasurementReader *reader, const Column *numbers) {
  Comparison *comparison = reader->comparison;
  if (comparison->parts)
    prose_add(reader->arena, &comparison->notes,
              "each run has one launch, so '%s' is taken to count repetitions; to pair on it, add --column '%s=launch'",
              numbers->name, numbers->name);
  else
    prose_add(reader->arena, &comparison->notes,
              "warning: whatever its '%s', each row is compared with a whole run. That is wrong if a run has several "
              "launches; then %s",
              numbers->name, launch_rows_advice);
}

static bool check_numbers(const MeasurementReader *reader, const Column *numbers, Error *error) {
  for (size_t row = 0; numbers && row < reader->file->table.row_count; row++)
    if (value_as_real(value_from_text(cell_text(numbers, row))) < 1)
      return error_at(error, reader->comparison->other_path, reader->file->lines[row],
                      "%s is %s, but launches count from 1; if the rows are whole runs, add --column '%s='",
                      numbers->name, cell_text(numbers, row), numbers->name);
  return true;
}

// Turns to the result's launches if the file numbers them, or names their kernels. `launches` stays empty otherwise.
static bool choose_rows(MeasurementReader *reader, LaunchRows *launches, Error *error) {
  Comparison *comparison = reader->comparison;
  if (table_find(reader->own, "launch")) return true; // a variable of the job
  const Column *numbers = find_launch_numbers(reader);
  bool is_asked = is_mapped_to(reader->reading, "launch") || measurements_find(reader->reading->settings, "launch");
  if (is_asked && !comparison->parts)
    return error_at(error, comparison->own_path, 0, "has only whole runs, and no launches; %s", launch_rows_advice);
  if (!comparison->parts || (!is_asked && has_lone_launches(comparison) && !find_kernel_names(reader, false))) {
    if (numbers) note_whole_runs(reader, numbers);
    return true;
  }
  bool is_per_launch = numbers || is_asked;
  Column *kernels = find_kernel_names(reader, is_per_launch);
  if (!is_per_launch && !kernels) return true;
  KernelNames names = {.count = kernels ? reader->file->table.row_count : 0};
  names.names = arena_alloc(reader->arena, names.count, sizeof *names.names);
  for (size_t row = 0; row < names.count; row++) names.names[row] = kernels->cells[row].word;
  if (!check_numbers(reader, numbers, error) || !launch_rows_open(comparison, names, false, launches, error))
    return false;
  for (size_t row = 0; row < names.count; row++) kernels->cells[row].word = names.names[row];
  reader->own = &comparison->own->table;
  reader->kernels = kernels;
  return true;
}

bool measurements_compare(Comparison *comparison, CsvFile *file, const CsvReading *reading, Error *error) {
  MeasurementReader reader = {comparison->own->arena, comparison, &comparison->own->table, file, reading, NULL};
  Table *table = &file->table;
  LaunchRows launches = {0};
  csv_file_drop_empty_rows(file);
  if (!table->row_count) return error_at(error, comparison->other_path, 0, "has a header but no rows");
  if (!choose_rows(&reader, &launches, error) || !check_mappings(&reader, error)) return false;
  for (size_t i = 0; i < table->column_count; i++)
    if (!add_column(&reader, &table->columns[i], error)) return false;
  for (size_t i = 0; i < reading->settings.count; i++)
    if (!measurements_add_setting(comparison, reading->settings.items[i], table->row_count, error)) return false;
  if (!comparison->metrics.count)
    return error_at(error, comparison->other_path, file->header_line,
                    "no column is a metric of %s; map one with --column, as in --column %s=cycles",
                    comparison->own_path, table->columns[table->column_count - 1].name);
  measurements_pair(comparison, table, file->lines);
  return !launches.point_rows || launch_rows_drop_totals(comparison, &launches, error);
}
