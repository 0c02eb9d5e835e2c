// A summary is paired by kernel, and a list of launches by order (order.h), once for each workload and application.
// A result without parts knows neither kernels nor launches, so it is paired only where a run can be one launch.
#include "analysis/compare/profiler/partners.h"

#include "analysis/compare/profiler/order.h"
#include "analysis/table/groups.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A run of two launches has twice the instructions of one. Spinning and other compilers change a count by far less.
#define SAME_LAUNCH_RATIO 1.5

typedef struct {
  Arena *arena;
  Comparison *comparison;
  const ProfilerFile *file;
  const CsvReading *reading;
  KernelNames names; // for each record
  Words kernels;     // the labels of both sides
  bool *is_placed;   // for each record
  Partners *partners;
} Finder;

static Value value_at(const Finder *finder, const char *name, size_t row) {
  const Column *column = sheet_column(finder->comparison->own, name);
  return column ? column_get(column, row) : (Value){.kind = VALUE_MISSING};
}

static void add_partner(Finder *finder, Partner partner) {
  *VECTOR_ADD(finder->arena, finder->partners->rows, 1) = partner;
  finder->is_placed[partner.record] = true;
}

// Whether a row has the values of --set: all, or only those that choose among the workloads.
static bool is_chosen(const Finder *finder, size_t row, bool by_all) {
  Assignments settings = finder->reading->settings;
  for (const Assignment *setting = settings.items; setting < settings.items + settings.count; setting++) {
    bool chooses_workload = !strcmp(setting->name, "workload") || !strcmp(setting->name, "application");
    if (!strcmp(setting->name, "launch") || !(by_all || chooses_workload)) continue;
    Value own = value_at(finder, setting->name, row);
    if (value_compare(own, own.kind == VALUE_WORD ? value_of_word(setting->value) : value_from_text(setting->value)))
      return false;
  }
  return true;
}

// The first row of each workload and application, in the first point that has the settings, if any has.
static size_t *find_starts(const Finder *finder, size_t *count) {
  const Sheet *own = finder->comparison->own;
  Columns columns = {0};
  if (table_find(&own->table, "workload")) *VECTOR_ADD(finder->arena, columns, 1) = sheet_column(own, "workload");
  if (finder->comparison->parts) *VECTOR_ADD(finder->arena, columns, 1) = sheet_column(own, "application");
  Groups groups = groups_by(finder->arena, columns, own->table.row_count);
  size_t *starts = arena_alloc(finder->arena, groups.count, sizeof *starts);
  for (size_t i = 0; i < groups.count; i++) starts[i] = groups.firsts[i];
  for (size_t row = own->table.row_count; finder->reading->settings.count && row--;)
    if (is_chosen(finder, row, true)) starts[group_of(groups, row)] = row;
  *count = 0;
  for (size_t i = 0; i < groups.count; i++)
    if (is_chosen(finder, starts[i], false)) starts[(*count)++] = starts[i];
  return starts;
}

static wchar_t character_of(Finder *finder, const char *kernel) {
  return (wchar_t)(words_add(finder->arena, &finder->kernels, kernel) + 1);
}

static size_t count_launches(const Finder *finder, size_t start) {
  const uint32_t *points = finder->partners->launches.point_rows;
  const Column *applications = sheet_column(finder->comparison->own, "application");
  size_t end = start;
  while (end < finder->comparison->own->table.row_count && points[end] == points[start] &&
         !value_compare(column_get(applications, end), column_get(applications, start)))
    end++;
  return end - start;
}

static void note_order(const Finder *finder, const LaunchOrder *order, const Partner *first) {
  Phrases *notes = &finder->comparison->notes;
  if (order->is_doubtful && order->rule == ORDER_BY_KERNEL)
    prose_add(finder->arena, notes, "a kernel has more launches on one side; its first ones are taken to be the same");
  else if (order->is_doubtful)
    prose_add(finder->arena, notes,
              "the kernels repeat, so line %zu is taken for launch %lld; --set launch=N says where the profile starts",
              finder->file->records.items[first->record].line, (long long)first->launch.integer);
}

static void place_launches(Finder *finder, LaunchLists lists, size_t start) {
  const Column *kernels = sheet_column(finder->comparison->own, "kernel");
  const Column *launches = sheet_column(finder->comparison->own, "launch");
  size_t count = count_launches(finder, start);
  wchar_t *simulated = arena_alloc(finder->arena, count + 1, sizeof *simulated);
  int64_t *numbers = arena_alloc(finder->arena, count, sizeof *numbers);
  for (size_t i = 0; i < count; i++) {
    simulated[i] = character_of(finder, column_cell(kernels, start + i).word);
    numbers[i] = column_cell(launches, start + i).integer;
  }
  lists = (LaunchLists){lists.profiled, simulated, numbers, finder->kernels.list.count, lists.first};
  LaunchOrder order = order_launches(finder->arena, &lists);
  Partner partner = {.workload = value_at(finder, "workload", start),
                     .application = value_at(finder, "application", start)};
  size_t known = finder->partners->rows.count;
  for (partner.record = 0; partner.record < finder->names.count; partner.record++) {
    if (order.partners[partner.record] == ORDER_NO_PARTNER) continue;
    partner.launch = value_of_integer(numbers[order.partners[partner.record]]);
    partner.kernel = value_of_word(finder->names.names[partner.record]);
    add_partner(finder, partner);
  }
  if (finder->partners->rows.count > known) note_order(finder, &order, &finder->partners->rows.items[known]);
}

static bool place_by_order(Finder *finder, Error *error) {
  LaunchLists lists = {0};
  const char *first = measurements_find(finder->reading->settings, "launch");
  if (first && !(text_to_integer(first, &lists.first) && lists.first >= 1))
    return error_set(error, "--set launch=%s: give the number of the profile's first launch, counted from 1", first);
  size_t count;
  const size_t *starts = find_starts(finder, &count);
  const Column *kernels = sheet_column(finder->comparison->own, "kernel");
  for (size_t row = 0; row < finder->comparison->own->table.row_count; row++)
    character_of(finder, column_cell(kernels, row).word);
  wchar_t simulated_count = (wchar_t)finder->kernels.list.count;
  wchar_t *profiled = arena_alloc(finder->arena, finder->names.count + 1, sizeof *profiled);
  for (size_t i = 0; i < finder->names.count; i++) profiled[i] = character_of(finder, finder->names.names[i]);
  lists.profiled = profiled;
  for (size_t i = 0; i < count; i++) place_launches(finder, lists, starts[i]);
  for (size_t i = 0; i < finder->names.count; i++)
    if (!finder->is_placed[i])
      add_partner(finder,
                  (Partner){i, .kernel = value_of_word(finder->names.names[i]),
                            .reason = profiled[i] > simulated_count ? "no simulated launch has this kernel"
                                                                    : "this launch of the kernel was not simulated"});
  return true;
}

static void place_by_kernel(Finder *finder) {
  size_t *firsts = arena_alloc(finder->arena, finder->names.count, sizeof *firsts);
  for (size_t i = 0; i < finder->names.count; i++) {
    size_t known = finder->kernels.list.count;
    size_t kernel = words_add(finder->arena, &finder->kernels, finder->names.names[i]);
    if (kernel == known) {
      firsts[kernel] = i;
      add_partner(finder, (Partner){i, .kernel = value_of_word(finder->names.names[i])});
    }
    finder->partners->leaders[i] = firsts[kernel];
  }
}

// What speaks against taking the run in this row for one of the `calls` of a record's kernel; or NULL.
static const char *doubt_whole_run(const Finder *finder, ProfiledMetrics metrics, size_t record, double calls,
                                   size_t row) {
  const ProfiledMetric *counts = values_find(metrics, "warp_instructions");
  double simulated = value_as_real(value_at(finder, "warp_instructions", row));
  if (counts && counts->weights[record] > 0 && !isnan(simulated)) {
    double profiled = counts->sums[record] / counts->weights[record];
    return simulated < SAME_LAUNCH_RATIO * profiled
               ? NULL
               : arena_printf(finder->arena, "the launch has %.0f warp instructions, and the run %.0f", profiled,
                              simulated);
  }
  // Who maps the metrics by hand has looked at the file.
  return calls > 1 && !finder->reading->columns.count
             ? arena_printf(finder->arena, "the kernel has %.0f launches", calls)
             : NULL;
}

static double *count_calls(Finder *finder, ProfiledMetrics metrics) {
  double *calls = arena_alloc(finder->arena, finder->names.count, sizeof *calls);
  for (size_t i = 0; i < finder->names.count; i++)
    calls[words_add(finder->arena, &finder->kernels, finder->names.names[i])] +=
        finder->file->is_summary ? metrics.items[0].weights[i] : 1;
  return calls;
}

static bool refuse_whole_runs(const Finder *finder, size_t record, const char *why, Error *error) {
  const Comparison *comparison = finder->comparison;
  return error_at(error, comparison->other_path, finder->file->records.items[record].line,
                  "%s, but %s has only whole runs; %s", why, comparison->own_path, launch_rows_advice);
}

// A kernel belongs to the workload of its name. If no workload has one, a lone kernel belongs to any.
static bool place_in_whole_runs(Finder *finder, ProfiledMetrics metrics, Error *error) {
  size_t count;
  const size_t *starts = find_starts(finder, &count);
  KernelNames workloads = {arena_alloc(finder->arena, count, sizeof *workloads.names), count};
  for (size_t i = 0; i < count; i++)
    workloads.names[i] = table_word(&finder->comparison->own->table, "workload", starts[i]);
  kernel_names_unify(finder->arena, workloads, finder->names);
  const double *calls = count_calls(finder, metrics);
  size_t kernel_count = finder->kernels.list.count;
  size_t *owners = arena_alloc(finder->arena, kernel_count, sizeof *owners); // a row plus one, or 0
  bool has_owner = false;
  for (size_t i = 0; i < count; i++) {
    size_t kernel = words_add(finder->arena, &finder->kernels, workloads.names[i] ? workloads.names[i] : "");
    if (kernel < kernel_count) owners[kernel] = starts[i] + 1;
    has_owner |= kernel < kernel_count;
  }
  if (!has_owner && kernel_count > 1) return refuse_whole_runs(finder, 0, "the profile has several kernels", error);
  if (!has_owner && count != 1)
    return error_at(error, finder->comparison->own_path, 0,
                    "no workload is named after the kernel %s; choose one with --set workload=NAME, or %s",
                    finder->names.names[0], launch_rows_advice);
  if (!has_owner) owners[0] = starts[0] + 1;
  for (size_t i = 0; i < finder->names.count; i++) {
    size_t kernel = words_add(finder->arena, &finder->kernels, finder->names.names[i]);
    const char *doubt = owners[kernel] ? doubt_whole_run(finder, metrics, i, calls[kernel], owners[kernel] - 1) : NULL;
    if (doubt) return refuse_whole_runs(finder, i, doubt, error);
    add_partner(finder, (Partner){i,
                                  owners[kernel] ? value_at(finder, "workload", owners[kernel] - 1)
                                                 : value_of_word(finder->names.names[i]),
                                  .reason = owners[kernel] ? NULL : "no workload is named after this kernel"});
  }
  prose_add(finder->arena, &finder->comparison->notes, "a whole run is taken for one launch of %s; if it has more, %s",
            kernel_count == 1 ? finder->names.names[0] : "the kernel of its name", launch_rows_advice);
  return true;
}

static int by_record(const void *left, const void *right) {
  const Partner *a = left;
  const Partner *b = right;
  if (a->record != b->record) return a->record < b->record ? -1 : 1;
  int order = value_compare(a->workload, b->workload);
  return order ? order : value_compare(a->application, b->application);
}

bool partners_find(Comparison *comparison, const ProfilerFile *file, ProfiledMetrics metrics, const CsvReading *reading,
                   Partners *partners, Error *error) {
  Arena *arena = comparison->own->arena;
  size_t count = file->records.count;
  Finder finder = {arena,
                   comparison,
                   file,
                   reading,
                   {arena_alloc(arena, count, sizeof(char *)), count},
                   .is_placed = arena_alloc(arena, count, sizeof(bool)),
                   .partners = partners};
  *partners = (Partners){.leaders = arena_alloc(arena, count, sizeof *partners->leaders)};
  for (size_t i = 0; i < count; i++) {
    finder.names.names[i] = file->records.items[i].kernel;
    partners->leaders[i] = i;
  }
  if (measurements_find(reading->settings, "launch") && (!comparison->parts || file->is_summary))
    return error_set(error, "--set launch needs a profile that lists launches, and a result with parts");
  if (!comparison->parts) return place_in_whole_runs(&finder, metrics, error);
  if (!launch_rows_open(comparison, finder.names, file->is_summary, &partners->launches, error)) return false;
  if (file->is_summary)
    place_by_kernel(&finder);
  else if (!place_by_order(&finder, error))
    return false;
  qsort(partners->rows.items, partners->rows.count, sizeof *partners->rows.items, by_record);
  return true;
}
