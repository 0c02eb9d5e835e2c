// The metric and label columns are taken out of the table, and the rest is read as the `points` of a job.
#include "driver/farm/fit/measured.h"

#include "analysis/model/portable.h"
#include "analysis/model/response.h"
#include "analysis/table/csv_number.h"
#include "driver/job/inputs/one_point.h"
#include "driver/job/points_table.h"
#include "sim/base/bits.h"
#include <assert.h>
#include <math.h>

static const double SHARE_OFFSET = 0.1;  // so that a hit rate of 0.01 is not taken for twice one of 0.005
static const double OFFSET_SHARE = 0.01; // of a value; or, if that is 0, of the largest in its column
static const double VALUE_LIMIT = 1e30;
static const char *const LABELS[] = {"design", "name", "family", "case", "kernel", "note"};
enum { TYPO_DISTANCE = 2, SHORT_HEADING = 5 };

typedef VECTOR(Column) TakenColumns;

static bool is_label(const char *name) {
  for (size_t i = 0; i < LENGTH(LABELS); i++)
    if (!strcmp(LABELS[i], name)) return true;
  return false;
}

static Suggestion nearest_metric(const char *name) {
  Suggestion suggestion = {.typed = name};
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++)
    if (metric->kind != VALUE_WORD) suggestion_offer(&suggestion, metric->name);
  return suggestion;
}

// The arch that an exported result names is the one that is sought, and no setting.
static bool drop_arch_column(Job *job, Error *error) {
  const Column *archs = table_find(&job->points.table, "arch");
  const char *first = NULL;
  for (size_t row = 0; archs && row < job->points.table.row_count; row++) {
    Mention cell = points_table_cell(job, archs, row);
    if (!first) first = cell.text;
    if (cell.text && strcmp(cell.text, first) != 0)
      return error_in(error, cell.place,
                      "this row is of '%.100s', and an earlier one of '%.100s'; a fit makes one arch", cell.text,
                      first);
  }
  points_table_drop_column(job, "arch");
  return true;
}

static bool add_metric(Measured *measured, const Metric *metric, Column *column, Error *error) {
  Job *job = &measured->job;
  for (size_t i = 0; i < measured->metrics.count; i++)
    if (measured->metrics.items[i] == metric)
      return error_in(error, job->points_place, "column '%s' is given twice", metric->name);
  *VECTOR_ADD(job->arena, measured->metrics, 1) = metric;
  if (metric->kind == VALUE_INTEGER && !csv_number_check_counts(&job->points, measured->path, column, error))
    return false;
  return csv_number_respell(job->arena, &job->points, measured->path, column, error);
}

static bool is_empty(const Column *column, size_t row_count) {
  for (size_t row = 0; row < row_count; row++)
    if (column->cells[row].word) return false;
  return true;
}

static bool find_metrics(Measured *measured, TakenColumns *taken, Error *error) {
  Job *job = &measured->job;
  const Table *table = &job->points.table;
  for (Column *column = table->columns; column < table->columns + table->column_count; column++) {
    const char *name = csv_file_plain_name(job->arena, column->name);
    const Metric *metric = metric_find(name);
    if (!strcmp(name, "launch"))
      return error_in(error, job->points_place,
                      "a row is a whole workload, so there is no column 'launch'; give each launch a packed file of "
                      "its own, with 'warpfarm pack --launches'");
    if (!metric || metric->kind == VALUE_WORD || is_empty(column, table->row_count)) continue;
    if (!add_metric(measured, metric, column, error)) return false;
    *VECTOR_ADD(job->arena, *taken, 1) = *column;
  }
  assert(taken->count <= ERROR_GROUP_LIMIT);
  return true;
}

static bool fail_without_metric(const Job *job, Error *error) {
  const Table *table = &job->points.table;
  Suggestion best = {0};
  for (size_t i = 0; i < table->column_count; i++) {
    Suggestion suggestion = nearest_metric(csv_file_plain_name(job->arena, table->columns[i].name));
    if (suggestion.best && (!best.best || suggestion.distance < best.distance)) best = suggestion;
  }
  if (best.best && !best.distance) return error_in(error, job->points_place, "the column '%s' is empty", best.best);
  error_format(error, "no column is a metric to match, such as cycles or time_us (see 'warpfarm list metrics')");
  if (best.best) error_append(error, "; did you mean '%s' by '%.100s'?", best.best, best.typed);
  return error_from(error, job->points_place);
}

static void drop_unmeasured_rows(Job *job, const TakenColumns *taken) {
  Table *table = &job->points.table;
  for (size_t row = 0; row < table->row_count; row++) {
    bool is_measured = false;
    for (size_t i = 0; i < taken->count; i++) is_measured |= taken->items[i].cells[row].word != NULL;
    for (size_t i = 0; !is_measured && i < table->column_count; i++) table->columns[i].cells[row].word = NULL;
  }
  csv_file_drop_empty_rows(&job->points);
}

static bool is_duration(const Metric *metric) {
  return !strcmp(metric->name, "cycles") || !strcmp(metric->name, "active_cycles") || !strcmp(metric->name, "time_us");
}

// A rate is a count that no latency changes, over the time.
static bool restates_time(const Metric *metric) {
  static const char *const rates[] = {"ipc", "gpu_ipc", "ops_per_clock", "gops", "dram_gbps_used", "slots"};
  for (size_t i = 0; i < LENGTH(rates); i++)
    if (!strcmp(rates[i], metric->name)) return true;
  return is_duration(metric) || !strncmp(metric->name, "util_", strlen("util_"));
}

static void choose_shares(Measured *measured, size_t row) {
  Measurement *first = measured->items.items + measured->row_starts[row];
  Measurement *end = measured->items.items + measured->row_starts[row + 1];
  double times = 0;
  for (const Measurement *item = first; item < end; item++)
    times += item->value > 0 && restates_time(measured->metrics.items[item->metric]);
  for (Measurement *item = first; item < end; item++)
    item->share = item->value > 0 && restates_time(measured->metrics.items[item->metric]) ? 1 / times : 1;
}

static bool read_value(Mention cell, const Metric *metric, double *value, Error *error) {
  if (!text_to_real(cell.text, value) || *value < 0 || (*value == 0 && is_duration(metric)))
    return error_in(error, cell.place, "%s must be a number %s, not '%.100s'; leave the cell empty if it is unknown",
                    metric->name, is_duration(metric) ? "above 0" : "from 0 on", cell.text);
  if (*value > VALUE_LIMIT || (*value > 0 && *value < 1 / VALUE_LIMIT))
    return error_in(error, cell.place, "no simulation has a %s near %.100s", metric->name, cell.text);
  return strcmp(metric->unit, "share") != 0 || *value < 2 ||
         error_in(error, cell.place, "%s is a share from 0 to 1, not %.100s; divide a percentage by 100", metric->name,
                  cell.text);
}

static void choose_offsets(Measured *measured) {
  double largest[ERROR_GROUP_LIMIT] = {0};
  Measurement *items = measured->items.items, *end = items + measured->items.count;
  for (const Measurement *item = items; item < end; item++)
    largest[item->metric] = fmax(largest[item->metric], item->value);
  for (Measurement *item = items; item < end; item++) {
    double typical = item->value > 0 ? item->value : largest[item->metric] > 0 ? largest[item->metric] : 1;
    item->offset = strcmp(measured->metrics.items[item->metric]->unit, "share") ? OFFSET_SHARE * typical : SHARE_OFFSET;
  }
}

static bool read_values(Measured *measured, const TakenColumns *taken, Error *error) {
  Job *job = &measured->job;
  measured->row_count = job->points.table.row_count;
  measured->row_starts = arena_alloc(job->arena, measured->row_count + 1, sizeof(size_t));
  for (size_t row = 0; row < measured->row_count; row++) {
    for (uint32_t i = 0; i < taken->count; i++) {
      Mention cell = points_table_cell(job, &taken->items[i], row);
      Measurement item = {.row = row, .metric = i};
      if (!cell.text) continue;
      if (!read_value(cell, measured->metrics.items[i], &item.value, error)) return false;
      *VECTOR_ADD(job->arena, measured->items, 1) = item;
    }
    measured->row_starts[row + 1] = measured->items.count;
    choose_shares(measured, row);
  }
  choose_offsets(measured);
  return true;
}

static void read_labels(Measured *measured) {
  Job *job = &measured->job;
  const Table *table = &job->points.table;
  measured->labels = arena_alloc(job->arena, table->row_count, sizeof(char *));
  for (size_t i = table->column_count; i--;) {
    const Column *column = &table->columns[i];
    const char *name = csv_file_plain_name(job->arena, column->name);
    if (!is_label(name)) continue;
    for (size_t row = 0; strcmp(name, "note") != 0 && row < table->row_count; row++) {
      const char *word = column->cells[row].word, *rest = measured->labels[row];
      if (word) measured->labels[row] = rest ? arena_printf(job->arena, "%s %s", word, rest) : word;
    }
    points_table_drop_column(job, column->name);
  }
}

// The job has skipped what it took for notes, but it knows nothing of the metrics that were meant.
static bool check_skipped_columns(const Measured *measured, Error *error) {
  const Job *job = &measured->job;
  const Table *table = &job->points.table;
  for (const Column *column = table->columns; column < table->columns + table->column_count; column++) {
    Suggestion suggestion = nearest_metric(csv_file_plain_name(job->arena, column->name));
    size_t allowed = strlen(suggestion.typed) < SHORT_HEADING ? 1 : TYPO_DISTANCE;
    if (variables_find(&measured->space.variables, column->name) || !suggestion.best) continue;
    if (suggestion.distance && suggestion.distance <= allowed && !metric_find(suggestion.typed))
      return error_in(error, job->points_place,
                      "unknown metric '%.100s'; did you mean '%s'? For a column of notes, put # before the name",
                      column->name, suggestion.best);
  }
  return true;
}

bool measured_read(Arena *arena, const char *path, const char *base, Measured *measured, Error *error) {
  *measured = (Measured){.path = path, .job = {.arena = arena}};
  Job *job = &measured->job;
  TakenColumns taken = {0};
  *VECTOR_ADD(arena, job->archs, 1) = (Mention){base, {.file = "--arch"}};
  if (!points_table_read(job, (Mention){path, {.file = "fit"}}, error)) return false;
  points_table_tidy(job);
  if (!table_find(&job->points.table, "workload"))
    return error_in(error, job->points_place, "there is no column 'workload', to name each row's kernel or trace");
  if (!find_metrics(measured, &taken, error)) return false;
  if (!taken.count) return fail_without_metric(job, error);
  drop_unmeasured_rows(job, &taken);
  if (!drop_arch_column(job, error) || !read_values(measured, &taken, error)) return false;
  read_labels(measured);
  if (!space_build(job, &measured->space, error)) return false;
  assert(measured->space.count == measured->row_count);
  return check_skipped_columns(measured, error);
}

bool measured_capture(Measured *measured, Error *error) {
  Space *space = &measured->space;
  Arena *arena = measured->job.arena;
  if (!space->inputs.has_cuda) return true;
  if (!cuda_source_check_tools(error)) return false;
  for (size_t row = 0; row < measured->row_count; row++)
    if (!space_note_variants(space, row, NULL, error)) return false;
  if (one_point_make_variants(arena, &space->inputs, &space->variants, error) != EXIT_DONE) return false;
  variants_add_warnings(arena, &space->variants, space_serialises_streams(space), &space->inputs.warnings);
  return true;
}

void measured_close(Measured *measured) { space_close(&measured->space); }

double measured_error(const Measurement *measurement, double simulated) {
  return portable_log((simulated + measurement->offset) / (measurement->value + measurement->offset));
}

double measured_simulated(const Measurement *measurement, double error) {
  return portable_exp(error) * (measurement->value + measurement->offset) - measurement->offset;
}

bool measured_sets(const Measured *measured, size_t row, const Param *param) {
  const Space *space = &measured->space;
  const Variable *variable = variables_find(&space->variables, param->name);
  return variable && variable->bindings[space->inputs.row_workloads[row]].machine &&
         column_get(variable->cells, row).kind != VALUE_MISSING;
}

const char *measured_describe(Arena *arena, const Measured *measured, size_t row) {
  const Space *space = &measured->space;
  const char *text = space->inputs.workloads.items[space->inputs.row_workloads[row]].name;
  char buffer[VALUE_TEXT_SIZE];
  for (const Variable *variable = space->variables.items; variable < space->variables.items + space->variables.count;
       variable++) {
    Value value = column_get(variable->cells, row);
    if (value.kind != VALUE_MISSING)
      text = arena_printf(arena, "%s, %s=%s", text, variable->name.text, value_text(value, buffer));
  }
  return arena_printf(arena, "line %zu (%s)", measured->job.points.lines[row],
                      measured->labels[row] ? measured->labels[row] : text);
}
