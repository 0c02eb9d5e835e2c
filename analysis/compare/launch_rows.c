// What comes from `parts` is held in memory. A column of the points is read only if the comparison asks for it.
#include "analysis/compare/launch_rows.h"

#include "analysis/table/groups.h"
#include "sim/base/bits.h"
#include "sim/base/map.h"
#include <string.h>

const char launch_rows_advice[] = "run it again with --parts";

static const char *const NEEDED_NUMBERS[] = {"point", "application", "launch", "cycles"};

// The context of the sheet.
typedef struct {
  Sheet points; // a row for each row of the sheet
  LaunchRows launches;
} LaunchSource;

typedef struct {
  Arena *arena;
  const Sheet *parts;
  Groups groups; // of the rows of `parts`, one for each row of the sheet
  uint32_t *counts;
  bool *is_total;
  Sheet *sheet;
} LaunchBuilder;

static Column read_from_points(const Sheet *sheet, size_t index, size_t first, size_t count, Arena *arena) {
  const LaunchSource *source = sheet->context;
  const Column *head = &source->points.table.columns[index];
  Column block = sheet_block(&source->points, head, first, count, arena);
  if (!source->launches.is_total[index]) return block;
  Table holder = {.row_count = count};
  Column *column = table_add(arena, &holder, (Column){head->name, head->unit, .kind = head->kind, .role = head->role});
  for (size_t row = 0; row < count; row++)
    if (source->launches.is_whole_run[first + row]) column_set(column, row, column_get(&block, row));
  return *column;
}

static bool check_parts(const Comparison *comparison, Error *error) {
  const Column *kernel = table_find(&comparison->parts->table, "kernel");
  const Column *point = table_find(&comparison->own->table, "point");
  bool is_whole = kernel && kernel->kind == VALUE_WORD && point && point->kind == VALUE_INTEGER;
  for (size_t i = 0; i < LENGTH(NEEDED_NUMBERS); i++) {
    const Column *head = table_find(&comparison->parts->table, NEEDED_NUMBERS[i]);
    is_whole &= head && head->kind == VALUE_INTEGER;
  }
  return is_whole || error_at(error, comparison->own_path, 0, "the file is damaged: its parts lack a column");
}

static Column label_kernels(Arena *arena, const Sheet *parts, KernelNames other) {
  const Column *stored = sheet_column(parts, "kernel");
  KernelNames own = {arena_alloc(arena, parts->table.row_count, sizeof *own.names), parts->table.row_count};
  for (size_t row = 0; row < own.count; row++)
    own.names[row] = column_cell(stored, row).word ? column_cell(stored, row).word : "";
  kernel_names_unify(arena, own, other);
  Column labels = {"kernel", .kind = VALUE_WORD, .cells = arena_alloc(arena, own.count, sizeof(Cell))};
  for (size_t row = 0; row < own.count; row++) labels.cells[row].word = own.names[row];
  return labels;
}

// In a shard, a point's number is not its row.
static bool find_points(const Comparison *comparison, const LaunchBuilder *builder, LaunchRows *launches,
                        Error *error) {
  Arena scratch = arena_scratch(builder->arena);
  const Column *numbers = sheet_column(comparison->own, "point");
  const Column *owners = sheet_column(builder->parts, "point");
  uint32_t *rows = arena_alloc(builder->arena, builder->groups.count, sizeof *rows);
  bool *is_whole_run = arena_alloc(builder->arena, builder->groups.count, sizeof *is_whole_run);
  Map places = {0};
  Map part_counts = {0};
  for (size_t row = 0; row < comparison->own->table.row_count; row++)
    *map_slot(&scratch, &places, (uint64_t)column_cell(numbers, row).integer) = row + 1;
  for (size_t row = 0; row < builder->parts->table.row_count; row++)
    ++*map_slot(&scratch, &part_counts, (uint64_t)column_cell(owners, row).integer);
  bool is_found = true;
  for (size_t i = 0; is_found && i < builder->groups.count; i++) {
    uint64_t number = (uint64_t)column_cell(owners, builder->groups.firsts[i]).integer;
    is_found = map_get(&places, number);
    rows[i] = (uint32_t)map_get(&places, number) - 1;
    is_whole_run[i] = map_get(&part_counts, number) == 1;
  }
  arena_free(&scratch);
  launches->point_rows = rows;
  launches->is_whole_run = is_whole_run;
  return sheet_check(builder->parts, error) && sheet_check(comparison->own, error) &&
         (is_found || error_at(error, comparison->own_path, 0, "the file is damaged: a part belongs to no point"));
}

// Puts a column of missing values in place of the points' one of that name, or at the end.
static Column *own_column(const LaunchBuilder *builder, Column head) {
  Table *table = &builder->sheet->table;
  Table holder = {.row_count = table->row_count};
  Column column = *table_add(builder->arena, &holder, head);
  Column *place = table_find(table, head.name);
  if (!place) return schema_add(builder->arena, table, column);
  builder->is_total[place - table->columns] = false;
  *place = column;
  return place;
}

static void add_label(const LaunchBuilder *builder, const Column *source) {
  Column *column = own_column(builder, (Column){source->name, .kind = source->kind, .role = ROLE_LABEL});
  for (size_t row = 0; row < builder->groups.count; row++)
    column_set(column, row, column_get(source, builder->groups.firsts[row]));
}

static void add_means(const LaunchBuilder *builder, const Column *source) {
  Column *column = own_column(builder, (Column){source->name, source->unit, .kind = VALUE_REAL, .role = ROLE_METRIC});
  for (size_t row = 0; row < builder->groups.count; row++) column->cells[row].real = 0;
  for (size_t row = 0; row < builder->parts->table.row_count; row++)
    column->cells[group_of(builder->groups, row)].real += column_real(source, row);
  for (size_t row = 0; row < builder->groups.count; row++) column->cells[row].real /= builder->counts[row];
}

static void add_times(const LaunchBuilder *builder) {
  const Column *clock = sheet_column(builder->sheet, "clock_mhz");
  if (!clock || !table_find(&builder->sheet->table, "time_us")) return;
  Column *time = own_column(builder, (Column){"time_us", "us", .kind = VALUE_REAL, .role = ROLE_METRIC});
  const Column *cycles = table_find(&builder->sheet->table, "cycles");
  for (size_t row = 0; row < builder->groups.count; row++)
    time->cells[row].real = column_real(cycles, row) / column_real(clock, row);
}

static void start_sheet(const Comparison *comparison, LaunchBuilder *builder, LaunchRows *launches) {
  Arena *arena = builder->arena;
  const Table *points = &comparison->own->table;
  builder->is_total = arena_alloc(arena, points->column_count + builder->parts->table.column_count, sizeof(bool));
  for (size_t i = 0; i < points->column_count; i++)
    builder->is_total[i] = points->columns[i].role == ROLE_METRIC && strcmp(points->columns[i].name, "status") != 0;
  launches->is_total = builder->is_total;
  LaunchSource *source = arena_alloc(arena, 1, sizeof *source);
  *source = (LaunchSource){sheet_pick(comparison->own, launches->point_rows, builder->groups.count), *launches};
  builder->sheet = arena_alloc(arena, 1, sizeof *builder->sheet);
  *builder->sheet = sheet_like(comparison->own, builder->groups.count);
  builder->sheet->read = read_from_points;
  builder->sheet->context = source;
}

bool launch_rows_open(Comparison *comparison, KernelNames names, bool by_kernel, LaunchRows *launches, Error *error) {
  if (!check_parts(comparison, error)) return false;
  const Sheet *parts = comparison->parts;
  Arena *arena = comparison->own->arena;
  Column kernels = label_kernels(arena, parts, names);
  const Column *identity[] = {sheet_column(parts, "point"), sheet_column(parts, "application"),
                              by_kernel ? &kernels : sheet_column(parts, "launch")};
  LaunchBuilder builder = {
      arena, parts, groups_by(arena, (Columns){identity, LENGTH(identity), 0}, parts->table.row_count),
      NULL,  NULL,  NULL};
  launches->counts = builder.counts = arena_alloc(arena, builder.groups.count, sizeof *builder.counts);
  for (size_t row = 0; row < parts->table.row_count; row++) builder.counts[group_of(builder.groups, row)]++;
  if (!find_points(comparison, &builder, launches, error)) return false;
  start_sheet(comparison, &builder, launches);
  add_label(&builder, sheet_column(parts, "application"));
  if (!by_kernel) add_label(&builder, sheet_column(parts, "launch"));
  add_label(&builder, &kernels);
  for (const Column *head = parts->table.columns; head < parts->table.columns + parts->table.column_count; head++)
    if (head->role == ROLE_METRIC) add_means(&builder, sheet_load(parts, head));
  add_times(&builder);
  comparison->own = builder.sheet;
  return sheet_check(parts, error);
}

bool launch_rows_drop_totals(Comparison *comparison, const LaunchRows *launches, Error *error) {
  if (!comparison->join.pair_count) return true;
  for (size_t pair = 0; pair < comparison->join.pair_count; pair++)
    if (launches->is_whole_run[comparison->join.own_rows[pair]]) return true;
  Arena *arena = comparison->own->arena;
  Counterparts kept = {0};
  Phrases dropped = {0};
  for (size_t i = 0; i < comparison->metrics.count; i++) {
    Counterpart metric = comparison->metrics.items[i];
    if (launches->is_total[metric.own - comparison->own->table.columns])
      *VECTOR_ADD(arena, dropped, 1) = metric.own->name;
    else
      *VECTOR_ADD(arena, kept, 1) = metric;
  }
  comparison->metrics = kept;
  if (!dropped.count) return true;
  const char *why =
      arena_printf(arena, "has %s only for whole runs; to compare one launch, choose it with the job's 'launches'",
                   prose_list(arena, dropped));
  prose_add(arena, &comparison->notes, "%s %s", comparison->own_path, why);
  return kept.count || error_at(error, comparison->own_path, 0, "%s", why);
}
