// Each line is tried as a header, and otherwise as a row of the table that is open. Tables have three shapes:
//   long     a row for each metric of each kernel: ncu's details, nvprof's metrics and events
//   wide     a column for each metric, with its unit in the heading or a row below: ncu's raw page, traces, summaries
//   upright  a column for each launch and a row for each metric, as Nsight Compute's window saves one result
#include "analysis/compare/profiler/file.h"

#include "analysis/table/csv_file.h"
#include "analysis/table/csv_scan.h"
#include "analysis/table/prose.h"
#include "sim/base/bits.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const tool_names[TOOL_COUNT] = {"", "Nsight Compute", "nvprof", "Nsight Systems"};

// Each text lists the headings that a column may have, the best first. NULL means that the layout has no such column.
typedef struct {
  Tool tool;
  const char *kernel;
  const char *sign;   // a further column, which tells the layout from a user's own table
  const char *calls;  // makes it a summary
  const char *metric; // makes it long
  const char *value;
  const char *second_sign; // for a sign that is a common word
} Layout;

static const char NCU_KERNEL[] = "Mangled Name|Original Demangled Name|Demangled Name|Kernel Name|Function Name";

static const Layout LAYOUTS[] = {
    {TOOL_NSIGHT_COMPUTE, NCU_KERNEL, "ID", .metric = "Metric Name", .value = "Metric Value"},
    {TOOL_NSIGHT_COMPUTE, NCU_KERNEL, "Metric Unit", "Invocations", "Metric Name", .value = "Average"},
    {TOOL_NSIGHT_COMPUTE, NCU_KERNEL, .sign = "Process ID|Estimated Speedup|Issues Detected|__"},
    {TOOL_NSIGHT_COMPUTE, NCU_KERNEL, "Device Name", .second_sign = "ID"},
    {TOOL_NVPROF, "Kernel", "Min", "Invocations", "Metric Name|Event Name", .value = "Avg"},
    {TOOL_NVPROF, "Kernel", "Context", .second_sign = "Stream"},
    {TOOL_NVPROF, "Name", .sign = "Grid X"},
    {TOOL_NVPROF, "Name", "Time(%)", .calls = "Calls"},
    {TOOL_NSIGHT_SYSTEMS, "Name", .sign = "GrdX"},
    {TOOL_NSIGHT_SYSTEMS, "Name", "Total Time", .calls = "Instances"},
};

enum { ABSENT = CSV_COLUMN_LIMIT };

typedef struct {
  const char *name;
  const char *unit;
  bool is_wanted;
} Heading;

// The table that is being read. Its numbers are those of columns, or ABSENT.
typedef struct {
  const Layout *layout; // NULL if none is open
  size_t line;
  char separator;
  bool is_quoted;
  bool has_rows;
  VECTOR(Heading) headings;
  size_t kernel;
  size_t function; // the kernel's name without its arguments
  size_t calls;
  size_t metric;
  size_t value;
  size_t unit;
  size_t order;
  size_t process;
  size_t type;
  size_t capability;
} OpenTable;

typedef struct {
  Arena *arena;
  Arena line_arena; // for what dies with a line
  const char *path;
  MetricFilter *is_wanted;
  const void *context;
  ProfilerFile *file;
  VECTOR(const char *) cells; // of the line
  size_t line;
  OpenTable table;
  size_t upright_first; // the first record of the open upright table
  size_t upright_count; // 0 if none is open
  bool skips_next_table;
  Words runs;
  Words identities; // of the records, in their order
} Reader;

static const char *keep(Reader *reader, const char *text) { return arena_printf(reader->arena, "%s", text); }

static const char *cell(const Reader *reader, size_t column) {
  return column < reader->cells.count ? reader->cells.items[column] : "";
}

static bool is_digits(const char *text) { return *text && !text[strspn(text, "0123456789")]; }

// With plain blanks for no-break ones, and none at the ends, also inside quotes.
static const char *cell_text(Arena *arena, CsvCell found) {
  static const char NO_BREAK[] = "\u00a0";
  if (!found.size) return "";
  char *text = arena_alloc(arena, found.size + 1, 1);
  char *end = text;
  for (size_t i = 0; i < found.size; i++) {
    bool is_no_break = !strncmp(found.start + i, NO_BREAK, strlen(NO_BREAK));
    *end++ = (char)(is_no_break ? ' ' : found.start[i]);
    i += is_no_break;
  }
  while (end > text && end[-1] == ' ') *--end = '\0';
  return text + strspn(text, " ");
}

// Nsight Compute's window saves a long name as it shows it.
static bool is_cut(const char *name) { return strlen(name) >= 2 && !strcmp(name + strlen(name) - 2, ".."); }

// Reads the cells from `scan` on, without the empty ones at the end. False if a quote is misplaced.
static bool split(Reader *reader, CsvScan *scan, size_t *count) {
  reader->cells.count = *count = 0;
  for (CsvCell found = {0}; !found.last && *count < CSV_COLUMN_LIMIT; ++*count) {
    if (!csv_scan_cell(scan, &found)) return false;
    *VECTOR_ADD(reader->arena, reader->cells, 1) = cell_text(&reader->line_arena, found);
  }
  while (reader->cells.count && !*reader->cells.items[reader->cells.count - 1]) reader->cells.count--;
  return true;
}

const char *profiler_file_split_heading(Arena *arena, const char *heading, const char **unit) {
  size_t size = strlen(heading);
  const char *open =
      size && strchr(")]", heading[size - 1]) ? strrchr(heading, heading[size - 1] == ')' ? '(' : '[') : NULL;
  *unit = open ? arena_printf(arena, "%.*s", (int)(heading + size - open - 2), open + 1) : "";
  if (open) size = (size_t)(open - heading);
  while (size && heading[size - 1] == ' ') size--;
  return arena_printf(arena, "%.*s", (int)size, heading);
}

// A heading counts with or without its unit. "__" stands for any of Nsight Compute's own names of metrics.
static bool is_named(const char *heading, const char *name, size_t size) {
  if (!strncmp(name, "__", 2)) return strstr(heading, "__");
  return !strncasecmp(heading, name, size) && strchr("([", heading[size + strspn(heading + size, " ")]);
}

// The first of the line's cells that has the best of these names.
static size_t find_column(const Reader *reader, const char *names) {
  for (size_t size; names && *names; names += size + (names[size] == '|')) {
    size = strcspn(names, "|");
    for (size_t i = 0; i < reader->cells.count; i++)
      if (is_named(reader->cells.items[i], names, size)) return i;
  }
  return ABSENT;
}

static const Layout *find_layout(const Reader *reader) {
  for (const Layout *layout = LAYOUTS; layout < LAYOUTS + LENGTH(LAYOUTS); layout++) {
    const char *const needed[] = {layout->kernel, layout->sign,   layout->second_sign,
                                  layout->calls,  layout->metric, layout->value};
    bool fits = true;
    for (size_t i = 0; fits && i < LENGTH(needed); i++) fits = !needed[i] || find_column(reader, needed[i]) != ABSENT;
    if (fits) return layout;
  }
  return NULL;
}

// Whether a table of this kind counts. Launches take the place of summaries, and the first tool's tables stay.
static bool admit(Reader *reader, Tool tool, bool is_summary) {
  ProfilerFile *file = reader->file;
  if (file->tool && (tool != file->tool || (is_summary && !file->is_summary))) return false;
  if (!file->tool || is_summary != file->is_summary) {
    *file = (ProfilerFile){.tool = tool, .is_summary = is_summary, .header_line = reader->line};
    reader->identities = (Words){0};
  }
  return true;
}

static bool note_metric(Reader *reader, const char *name) {
  words_add(reader->arena, &reader->file->metrics, name);
  return reader->is_wanted(reader->context, reader->file->tool, name);
}

static void open_table(Reader *reader, const Layout *layout, CsvScan start) {
  ProfilerFile *file = reader->file;
  OpenTable *table = &reader->table;
  *table = (OpenTable){.layout = layout,
                       .line = reader->line,
                       .separator = start.separator,
                       .is_quoted = *start.at == '"',
                       .kernel = find_column(reader, layout->kernel),
                       .function = find_column(reader, "Function Name"),
                       .calls = find_column(reader, layout->calls),
                       .metric = find_column(reader, layout->metric),
                       .value = find_column(reader, layout->value),
                       .unit = find_column(reader, "Metric Unit"),
                       .order = find_column(reader, "ID|CorrId|Correlation_ID"),
                       .process = find_column(reader, "Process ID"),
                       .type = layout->tool == TOOL_NVPROF ? find_column(reader, "Type") : ABSENT,
                       .capability = find_column(reader, "CC")};
  for (size_t i = 0; i < reader->cells.count; i++) {
    Heading *heading = VECTOR_ADD(reader->arena, table->headings, 1);
    heading->name = profiler_file_split_heading(reader->arena, cell(reader, i), &heading->unit);
    heading->is_wanted = !layout->metric && i != table->kernel && note_metric(reader, heading->name);
    words_add(reader->arena, &file->headings, cell(reader, i));
    if (i == table->kernel || i == table->metric || i == table->value)
      words_add(reader->arena, &file->structure, cell(reader, i));
  }
}

// An ID may have its thousands marked, as in 1,004.
static double read_order(const char *text) {
  Number number;
  return number_read(text, &number) && !isnan(number.value) ? number.value : 0;
}

// The record of this identity, which is made if it is new.
static size_t find_record(Reader *reader, const char *identity, const char *kernel, const char *run,
                          const char *order) {
  ProfilerFile *file = reader->file;
  size_t number = words_add(reader->arena, &reader->identities, identity);
  if (number == file->records.count)
    *VECTOR_ADD(reader->arena, file->records, 1) = (ProfiledKernel){.kernel = keep(reader, kernel),
                                                                    .line = reader->line,
                                                                    .run = words_add(reader->arena, &reader->runs, run),
                                                                    .order = read_order(order),
                                                                    .number = number};
  return number;
}

static void add_reading(Reader *reader, size_t record, const char *name, const char *unit, const char *text) {
  const OpenTable *table = &reader->table;
  const char *calls = table->layout && table->calls != ABSENT ? keep(reader, cell(reader, table->calls)) : NULL;
  *VECTOR_ADD(reader->arena, reader->file->readings, 1) =
      (Reading){record, name, unit, keep(reader, text), reader->line, calls};
}

static size_t count_numbers(const Reader *reader) {
  size_t count = 0;
  for (size_t i = 0; i < reader->cells.count; i++) count += is_digits(cell(reader, i));
  return count;
}

static bool starts_upright(const Reader *reader) {
  return !strcasecmp(cell(reader, 0), "ID") && reader->cells.count > 1 &&
         count_numbers(reader) + 1 == reader->cells.count;
}

static void open_upright(Reader *reader, CsvScan start) {
  reader->table = (OpenTable){.line = reader->line, .separator = start.separator};
  reader->upright_first = reader->file->records.count;
  reader->upright_count = reader->cells.count - 1;
  for (size_t i = 1; i < reader->cells.count; i++)
    find_record(reader, arena_printf(&reader->line_arena, "%zu:%zu", reader->line, i), "", "", cell(reader, i));
}

static void read_upright_row(Reader *reader) {
  const char *unit;
  const char *name = profiler_file_split_heading(reader->arena, cell(reader, 0), &unit);
  bool is_kernel = find_column(reader, NCU_KERNEL) == 0;
  bool is_wanted = !is_kernel && note_metric(reader, name);
  for (size_t i = 0; i < reader->upright_count && i + 1 < reader->cells.count; i++) {
    const char *text = cell(reader, i + 1);
    ProfiledKernel *record = &reader->file->records.items[reader->upright_first + i];
    if (is_kernel && !is_cut(text) && strlen(text) > strlen(record->kernel)) record->kernel = keep(reader, text);
    if (strstr(name, "__")) number_observe(&reader->file->marks, text);
    if (is_wanted) add_reading(reader, reader->upright_first + i, name, unit, text);
  }
}

// Whether the line is a header, also of a table that does not list kernels. Either closes the table before it.
static bool read_header(Reader *reader, const char *line, const char *end) {
  size_t size = (size_t)(end - line);
  const char *glued = memmem(line, size, "\"ID\",\"", strlen("\"ID\",\"")); // to output that lacks its line end
  CsvScan start = {.at = glued ? glued : line};
  start.separator = csv_scan_separator(start.at);
  CsvScan scan = start;
  size_t count;
  if (!split(reader, &scan, &count)) return false;
  bool is_upright = starts_upright(reader);
  if (!is_upright && count_numbers(reader)) return false;
  const Layout *layout = find_layout(reader);
  if (!layout && !is_upright && (count < 3 || find_column(reader, "Name|Kernel Name|Operation|Range") == ABSENT))
    return false;
  reader->table.layout = NULL;
  reader->upright_count = 0;
  if (layout && !reader->skips_next_table && admit(reader, layout->tool, layout->calls))
    open_table(reader, layout, start);
  if (is_upright && admit(reader, TOOL_NSIGHT_COMPUTE, false)) open_upright(reader, start);
  return true;
}

static size_t record_of_row(Reader *reader) {
  const OpenTable *table = &reader->table;
  Arena *scratch = &reader->line_arena;
  const char *kernel = cell(reader, table->kernel);
  if (is_cut(kernel) && table->function != ABSENT) kernel = cell(reader, table->function);
  const char *order = reader->file->is_summary ? "" : cell(reader, table->order);
  const char *run =
      reader->file->is_summary ? "" : arena_printf(scratch, "%zu %s", table->line, cell(reader, table->process));
  bool shares_record = table->layout->metric || reader->file->is_summary;
  const char *identity = shares_record ? arena_printf(scratch, "%s %s %s", run, order, kernel)
                                       : arena_printf(scratch, "%zu", reader->line);
  return find_record(reader, identity, kernel, run, order);
}

static void read_long_row(Reader *reader) {
  const OpenTable *table = &reader->table;
  size_t record = record_of_row(reader);
  const char *name = cell(reader, table->metric);
  number_observe(&reader->file->marks, cell(reader, table->value));
  if (*name && note_metric(reader, name)) // a row of advice has no name
    add_reading(reader, record, keep(reader, name), keep(reader, cell(reader, table->unit)),
                cell(reader, table->value));
}

static void read_wide_row(Reader *reader) {
  const OpenTable *table = &reader->table;
  size_t record = record_of_row(reader);
  for (size_t i = 0; i < table->headings.count; i++) {
    const Heading *heading = &table->headings.items[i];
    if (i != table->capability) number_observe(&reader->file->marks, cell(reader, i)); // 9.0 in every locale
    if (heading->is_wanted) add_reading(reader, record, heading->name, heading->unit, cell(reader, i));
  }
}

static void read_units(Reader *reader) {
  for (size_t i = 0; i < reader->cells.count; i++)
    if (!*reader->table.headings.items[i].unit) reader->table.headings.items[i].unit = keep(reader, cell(reader, i));
}

static void read_row(Reader *reader) {
  OpenTable *table = &reader->table;
  const char *kernel = cell(reader, table->kernel);
  if (!*kernel && !table->has_rows) read_units(reader);
  table->has_rows |= *kernel != '\0';
  bool is_copy = *kernel == '['; // as in [CUDA memcpy HtoD]
  bool is_host_work = table->type != ABSENT && strcasecmp(cell(reader, table->type), "GPU activities") != 0;
  if (!*kernel || is_copy || is_host_work) return;
  if (table->layout->metric)
    read_long_row(reader);
  else
    read_wide_row(reader);
}

// Nsight Compute leaves out the columns of advice in the rows that have none.
static bool has_shape_of_row(const Reader *reader, size_t count) {
  const OpenTable *table = &reader->table;
  size_t least =
      table->layout->metric ? max64(table->kernel, max64(table->metric, table->value)) + 1 : table->headings.count;
  return count >= least && reader->cells.count <= table->headings.count;
}

// Scripts that turn a profiler's text into CSV leave the commas of a kernel's name, the last cell, without quotes.
static void mend_name(Reader *reader) {
  const OpenTable *table = &reader->table;
  if (table->kernel + 1 != table->headings.count || !strpbrk(cell(reader, table->kernel), "(<")) return;
  Phrases pieces = {reader->cells.items + table->kernel, reader->cells.count - table->kernel, 0};
  reader->cells.items[table->kernel] = prose_join(&reader->line_arena, pieces, ", ");
  reader->cells.count = table->headings.count;
}

// A line that does not fit is the program's output, unless it starts as a row does.
static bool skip_line(Reader *reader, const char *line, size_t count, bool is_split, Error *error) {
  const OpenTable *table = &reader->table;
  ProfilerFile *file = reader->file;
  bool is_damaged = (table->is_quoted && *line == '"' && count) || count > table->headings.count;
  if (!is_damaged || (is_split && count == 1)) {
    if (!file->skipped_count++) file->first_skipped = reader->line;
    return true;
  }
  if (!is_split) return error_at(error, reader->path, reader->line, "a quote is not closed; is the file cut short?");
  return error_at(error, reader->path, reader->line, "the row has %zu cells, but the header in line %zu has %zu", count,
                  table->line, table->headings.count);
}

// nvprof lists the host's calls as it does kernels, and lists a kernel again under each NVTX range that it ran in.
static bool announces_other_table(const char *message, size_t size) {
  return memmem(message, size, "== API calls:", strlen("== API calls:")) ||
         memmem(message, size, "  Range \"", strlen("  Range \""));
}

// Leaves the scan alone unless the line starts a row, which may go on over further lines.
static bool read_line(Reader *reader, CsvScan *scan, const char *end, Error *error) {
  const char *line = scan->at;
  if (!strncmp(line, "==", 2)) {
    reader->skips_next_table = announces_other_table(line, (size_t)(end - line));
    return true;
  }
  if (read_header(reader, line, end) || (!reader->table.layout && !reader->upright_count)) return true;
  CsvScan row = {line, scan->line, reader->table.separator};
  size_t count;
  bool is_split = split(reader, &row, &count);
  if (reader->upright_count) {
    if (is_split && reader->cells.count > reader->upright_count + 1 && strstr(cell(reader, 0), "__"))
      return error_at(error, reader->path, reader->line,
                      "the row has more cells than line %zu; quote a number that has a comma", reader->table.line);
    if (is_split) read_upright_row(reader);
    return true;
  }
  if (is_split && !reader->cells.count) return true;
  if (is_split) mend_name(reader);
  if (!is_split || !has_shape_of_row(reader, count)) return skip_line(reader, line, count, is_split, error);
  read_row(reader);
  scan->at = row.at;
  scan->line = row.line;
  return true;
}

static int by_launch_order(const void *left, const void *right) {
  const ProfiledKernel *a = left;
  const ProfiledKernel *b = right;
  if (a->run != b->run) return a->run < b->run ? -1 : 1;
  if (a->order != b->order) return a->order < b->order ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

// A trace lists launches as they started, which with several streams is not as they were made.
static void sort_records(Arena *arena, ProfilerFile *file) {
  if (!file->records.count) return;
  qsort(file->records.items, file->records.count, sizeof *file->records.items, by_launch_order);
  size_t *places = arena_alloc(arena, file->records.count, sizeof *places);
  for (size_t i = 0; i < file->records.count; i++) places[file->records.items[i].number] = i;
  for (size_t i = 0; i < file->readings.count; i++)
    file->readings.items[i].record = places[file->readings.items[i].record];
}

static bool names_its_kernels(const ProfilerFile *file) {
  for (size_t i = 0; i < file->records.count; i++)
    if (!*file->records.items[i].kernel) return false;
  return true;
}

bool profiler_file_read(Arena *arena, const char *path, const char *text, MetricFilter *is_wanted, const void *context,
                        ProfilerFile *file, Error *error) {
  Reader reader = {arena, arena_scratch(arena), path, is_wanted, context, file, .line = 1};
  *file = (ProfilerFile){0};
  if (!strcasestr(text, "kernel") && !strcasestr(text, "name")) return true;
  for (CsvScan scan = {text, 1, '\t'}; csv_scan_row(&scan);) { // a tab may end an empty cell
    const char *line = scan.at;
    const char *end = strchrnul(line, '\n');
    reader.line = scan.line;
    bool ok = read_line(&reader, &scan, end, error);
    arena_free(&reader.line_arena);
    if (!ok) return false;
    if (scan.at == line) scan = (CsvScan){end + (*end != '\0'), scan.line + 1, scan.separator};
  }
  if (!names_its_kernels(file)) *file = (ProfilerFile){0}; // a line "ID,1" alone makes no upright table
  sort_records(arena, file);
  return true;
}
