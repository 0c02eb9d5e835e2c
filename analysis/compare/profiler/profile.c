// The profile becomes a table in the result's terms: keys from partners.h, and metrics from values.h. That table is
// then joined and printed as any other measurements are.
#include "analysis/compare/profiler/profile.h"

#include "analysis/compare/profiler/metrics.h"
#include "analysis/compare/profiler/partners.h"
#include "sim/base/bits.h"
#include "sim/io/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLOCK_TOLERANCE 0.02

typedef struct {
  Arena *arena;
  Comparison *comparison;
  const CsvReading *reading;
  ProfilerFile file;
  ProfiledMetrics metrics;
  Partners partners;
  Table table; // a column for each of the metrics, and a row for each partner
} Profile;

static bool is_wanted(const void *context, Tool tool, const char *name) {
  const Profile *profile = context;
  for (size_t i = 0; i < profile->reading->columns.count; i++)
    if (values_is_named(profile->arena, profile->reading->columns.items[i].name, name)) return true;
  return profiler_metric_is_known(tool, name);
}

static bool is_false_friend(Tool tool, const char *name) {
  for (size_t i = 0; i < false_friend_count; i++)
    if (false_friends[i].tool == tool && profiler_names_agree(false_friends[i].name, name)) return true;
  return false;
}

// An export is an ordinary table once its user has added a column of the result, or says how its rows are to be paired.
static bool is_users_table(const Profile *profile) {
  const ProfilerFile *file = &profile->file;
  const Table *own = &profile->comparison->own->table;
  for (size_t i = 0; i < file->headings.list.count; i++) {
    const char *heading = file->headings.list.items[i];
    if (profiler_metric_is_known(file->tool, heading) || is_false_friend(file->tool, heading)) continue;
    const Column *alike = table_find(own, csv_file_plain_name(profile->arena, heading));
    if (table_find(own, heading) || !strcmp(heading, "launch") || (alike && alike->role != ROLE_PARAMETER)) return true;
  }
  Assignments mappings = profile->reading->columns;
  for (size_t i = 0; i < file->structure.list.count; i++)
    if (measurements_find(mappings, file->structure.list.items[i])) return true;
  for (size_t i = 0; i < mappings.count; i++) {
    const Column *target = table_find(own, mappings.items[i].value);
    if (target && (target->role != ROLE_METRIC || target->kind == VALUE_WORD)) return true;
  }
  return false;
}

// Takes out the last digits, which hold only the errors of a conversion: 2720 ns are 2.72 us.
static double rounded(double number) {
  char text[VALUE_TEXT_SIZE];
  snprintf(text, sizeof text, "%.15g", number);
  return strtod(text, NULL);
}

// Adds the values of each record to those of its leader.
static void merge_records(const Profile *profile) {
  for (ProfiledMetric *metric = profile->metrics.items; metric < profile->metrics.items + profile->metrics.count;
       metric++)
    for (size_t i = 0; i < profile->file.records.count; i++) {
      size_t leader = profile->partners.leaders[i];
      if (leader == i) continue;
      metric->sums[leader] += metric->sums[i];
      metric->weights[leader] += metric->weights[i];
    }
}

static void add_values(Profile *profile, const ProfiledMetric *metric) {
  Column *column = table_add(profile->arena, &profile->table, (Column){.name = metric->own, .kind = VALUE_REAL});
  for (size_t row = 0; row < profile->partners.rows.count; row++) {
    size_t record = profile->partners.rows.items[row].record;
    if (metric->weights[record] > 0)
      column_set(column, row, value_of_real(rounded(metric->sums[record] / metric->weights[record])));
  }
}

// The metrics come in the result's order.
static void add_metrics(Profile *profile) {
  const Table *own = &profile->comparison->own->table;
  profile->table.row_count = profile->partners.rows.count;
  for (size_t i = 0; i < profile->metrics.count; i++) add_values(profile, &profile->metrics.items[i]);
  for (const Column *head = own->columns; head < own->columns + own->column_count; head++) {
    Counterpart pair = {head, table_find(&profile->table, head->name)};
    if (pair.other && head->role == ROLE_METRIC) *VECTOR_ADD(profile->arena, profile->comparison->metrics, 1) = pair;
  }
}

// `field` is the place of the key in a Partner. Unless it is shown, a key that does not vary is left out.
static void add_key(const Profile *profile, const char *name, size_t field, bool is_shown) {
  Comparison *comparison = profile->comparison;
  const Column *own = sheet_column(comparison->own, name);
  if (!own || !(is_shown || column_varies(own, comparison->own->table.row_count))) return;
  Table holder = {.row_count = profile->partners.rows.count};
  Column *column = table_add(profile->arena, &holder, (Column){.name = name, .kind = own->kind});
  bool has_values = false;
  for (size_t row = 0; row < profile->partners.rows.count; row++) {
    Value value = *(const Value *)((const char *)&profile->partners.rows.items[row] + field);
    if (value.kind == own->kind) column_set(column, row, value);
    has_values |= value.kind == own->kind;
  }
  if (has_values || is_shown) *VECTOR_ADD(profile->arena, comparison->keys, 1) = (Counterpart){own, column};
}

static bool add_keys(const Profile *profile, Error *error) {
  Comparison *comparison = profile->comparison;
  Assignments settings = profile->reading->settings;
  if (!measurements_find(settings, "workload") || !comparison->parts)
    add_key(profile, "workload", offsetof(Partner, workload), !comparison->parts);
  if (!measurements_find(settings, "application"))
    add_key(profile, "application", offsetof(Partner, application), false);
  if (comparison->parts && !profile->file.is_summary) add_key(profile, "launch", offsetof(Partner, launch), true);
  if (comparison->parts) add_key(profile, "kernel", offsetof(Partner, kernel), true);
  for (const Assignment *setting = settings.items; setting < settings.items + settings.count; setting++) {
    bool is_used = !strcmp(setting->name, "launch") || (!strcmp(setting->name, "workload") && !comparison->parts);
    if (!is_used && !measurements_add_setting(comparison, *setting, profile->partners.rows.count, error)) return false;
  }
  return true;
}

static void pair_rows(const Profile *profile) {
  size_t count = profile->partners.rows.count;
  size_t *lines = arena_alloc(profile->arena, count, sizeof *lines);
  const char **reasons = arena_alloc(profile->arena, count, sizeof *reasons);
  for (size_t row = 0; row < count; row++) {
    lines[row] = profile->file.records.items[profile->partners.rows.items[row].record].line;
    reasons[row] = profile->partners.rows.items[row].reason;
  }
  profile->comparison->reasons = reasons;
  measurements_pair(profile->comparison, &profile->table, lines);
}

// NaN if the result lacks the column.
static double own_number(const Profile *profile, const char *name, size_t pair) {
  const Column *column = sheet_column(profile->comparison->own, name);
  return column ? column_real(column, profile->comparison->join.own_rows[pair]) : NAN;
}

// The count of SMs is that of the paired row.
static void divide_by_sms(const Profile *profile, Column *column) {
  const Join *join = &profile->comparison->join;
  for (size_t pair = 0; pair < join->pair_count; pair++)
    column->cells[join->other_rows[pair]].real /= own_number(profile, "sms", pair);
}

static bool is_compared(const Profile *profile, const char *name) {
  Counterparts metrics = profile->comparison->metrics;
  for (size_t i = 0; i < metrics.count; i++)
    if (!strcmp(metrics.items[i].own->name, name)) return true;
  return false;
}

static void note_sources(const Profile *profile) {
  Comparison *comparison = profile->comparison;
  for (size_t i = 0; i < comparison->metrics.count; i++) {
    const ProfiledMetric *metric = values_find(profile->metrics, comparison->metrics.items[i].own->name);
    if (!strcmp(metric->own, metric->source)) continue;
    prose_add(profile->arena, &comparison->notes, "%s is from %s%s", metric->own, metric->source,
              metric->is_per_sm ? ", over the SMs" : "");
  }
}

// Nsight Compute holds the GPU at its base clock unless it is told otherwise.
static void note_clock(const Profile *profile) {
  const Join *join = &profile->comparison->join;
  const Column *clocks = table_find(&profile->table, "clock_mhz");
  for (size_t pair = 0; clocks && is_compared(profile, "time_us") && pair < join->pair_count; pair++) {
    double measured = column_real(clocks, join->other_rows[pair]);
    double simulated = own_number(profile, "clock_mhz", pair);
    if (!(fabs(measured / simulated - 1) > CLOCK_TOLERANCE)) continue;
    prose_add(profile->arena, &profile->comparison->notes,
              "in line %zu the GPU ran at %.0f MHz, but clock_mhz is %.0f; cycles compare better than times",
              profile->comparison->lines[join->other_rows[pair]], measured, simulated);
    return;
  }
}

static void note_launch_cost(const Profile *profile) {
  bool has_elapsed = is_compared(profile, "cycles") || is_compared(profile, "time_us");
  if (has_elapsed && profile->comparison->join.pair_count && !(own_number(profile, "launch_latency", 0) > 0))
    prose_add(profile->arena, &profile->comparison->notes,
              "a profiler's elapsed cycles and times include the cost of a launch, but launch_latency is 0");
}

static void note_calls(const Profile *profile) {
  const Join *join = &profile->comparison->join;
  for (size_t pair = 0; profile->file.is_summary && profile->partners.launches.counts && pair < join->pair_count;
       pair++) {
    const Partner *partner = &profile->partners.rows.items[join->other_rows[pair]];
    double calls = profile->metrics.items[0].weights[partner->record];
    uint32_t launches = profile->partners.launches.counts[join->own_rows[pair]];
    if (calls > 0 && calls != launches)
      prose_add(profile->arena, &profile->comparison->notes,
                "the means of %s are over %.0f measured and %u simulated launches", partner->kernel.word, calls,
                launches);
  }
}

static bool has_metrics(const Profile *profile, Error *error) {
  const Comparison *comparison = profile->comparison;
  for (size_t i = 0; i < profile->metrics.count; i++)
    if (table_find(&comparison->own->table, profile->metrics.items[i].own)->role == ROLE_METRIC) return true;
  error_format(error, "this export of %s has no metric of %s", tool_names[profile->file.tool], comparison->own_path);
  for (size_t i = 0; i < comparison->notes.count; i++) error_append(error, "; %s", comparison->notes.items[i]);
  if (profile->file.tool == TOOL_NSIGHT_COMPUTE) error_append(error, "; measure sm__cycles_active.max");
  error_append(error, "; or map one with --column NAME=cycles");
  return error_locate(error, comparison->other_path, profile->file.header_line);
}

static bool compare_profile(Profile *profile, Error *error) {
  Comparison *comparison = profile->comparison;
  const ProfilerFile *file = &profile->file;
  if (!file->records.count)
    return error_at(error, comparison->other_path, file->header_line, "this table of %s lists no kernel",
                    tool_names[file->tool]);
  if (!values_read(comparison, file, profile->reading->columns, &profile->metrics, error) ||
      !has_metrics(profile, error) ||
      !partners_find(comparison, file, profile->metrics, profile->reading, &profile->partners, error) ||
      !add_keys(profile, error))
    return false;
  merge_records(profile);
  add_metrics(profile);
  pair_rows(profile);
  for (size_t i = 0; i < profile->metrics.count; i++)
    if (profile->metrics.items[i].is_per_sm) divide_by_sms(profile, &profile->table.columns[i]);
  if (comparison->parts && !launch_rows_drop_totals(comparison, &profile->partners.launches, error)) return false;
  comparison->form = arena_printf(profile->arena, "%s of %s",
                                  file->is_summary ? "means per launch, from a summary" : "launches, from an export",
                                  tool_names[file->tool]);
  if (file->skipped_count)
    prose_add(profile->arena, &comparison->notes, "passed over %s of other text, from line %zu on",
              prose_count(profile->arena, file->skipped_count, "line"), file->first_skipped);
  note_calls(profile);
  note_clock(profile);
  note_launch_cost(profile);
  note_sources(profile);
  return true;
}

// How to get CSV from a profiler's own report, or NULL.
static const char *advise_on_report(const char *path) {
  const char *suffix = strrchr(path, '.');
  if (!suffix) return NULL;
  if (!strcmp(suffix, ".ncu-rep")) return "ncu --import FILE --csv --page raw";
  if (!strcmp(suffix, ".nsys-rep") || !strcmp(suffix, ".qdrep"))
    return "nsys stats --report cuda_gpu_trace --format csv FILE";
  return !strcmp(suffix, ".nvvp") || !strcmp(suffix, ".nvprof") ? "nvprof -i FILE --csv --print-gpu-trace" : NULL;
}

// How to get CSV in place of a profiler's aligned text, or NULL.
static const char *advise_on_text(const char *text) {
  if (strstr(text, "==PROF==") || strstr(text, "  Section: ")) return "ncu --csv";
  if (strstr(text, "== NVPROF ") || strstr(text, "== Profiling result:")) return "nvprof --csv";
  return strstr(text, "Total Time (") || strstr(text, " CorrId ") ? "nsys stats --report cuda_gpu_trace --format csv"
                                                                  : NULL;
}

bool profile_or_table_compare(Comparison *comparison, const CsvReading *reading, Error *error) {
  Arena *arena = comparison->own->arena;
  const char *path = comparison->other_path;
  if (advise_on_report(path))
    return error_at(error, path, 0, "is a profiler's own report; save it as CSV with: %s", advise_on_report(path));
  char *text = text_read(arena, path, error);
  if (!text) return false;
  Profile *profile = arena_alloc(arena, 1, sizeof *profile);
  *profile = (Profile){.arena = arena, .comparison = comparison, .reading = reading};
  bool is_read = profiler_file_read(arena, path, text, is_wanted, profile, &profile->file, error);
  if (profile->file.tool && !is_users_table(profile)) return is_read && compare_profile(profile, error);

  const char *advice = advise_on_text(text);
  CsvFile *file = arena_alloc(arena, 1, sizeof *file);
  if (csv_file_parse(arena, path, text, file, error) && measurements_compare(comparison, file, reading, error))
    return true;
  if (profile->file.tool)
    error_append(error,
                 ". It is not read as an export of %s, as it has a column of the result, or --column sets its keys",
                 tool_names[profile->file.tool]);
  else if (advice && !comparison->keys.count && !reading->columns.count)
    return error_at(error, path, 0, "is a profiler's output, but has no table of kernels in CSV; use: %s", advice);
  return false;
}
