// Values are appended in the order of the columns in driver/store/rows/schema.c.
#include "driver/farm/compute.h"

#include "driver/job/inputs/warnings.h"
#include "driver/store/rows/schema.h"

void compute_labels(Bytes *rows, const Space *space, uint64_t number, const SpacePoint *point) {
  row_add_integer(rows, number);
  bytes_add_text(rows, space->inputs.workloads.items[point->workload].name);
  bytes_add_text(rows, space->inputs.archs.items[point->arch].name);
  if (space->designs) row_add_value(rows, VALUE_WORD, column_get(space->designs, point->row));
  for (size_t i = 0; i < space->variables.count; i++)
    row_add_value(rows, schema_variable_kind(&space->variables.items[i]), point->values[i]);
}

static void add_parts(Bytes *rows, uint64_t number, const Outcome *outcome) {
  const Mix *mix = outcome->point->mix;
  for (size_t app = 0; app < mix->app_count; app++) {
    const Part *parts = outcome_app_parts(outcome, app);
    for (size_t i = 0; i < outcome->built.programs[app].count; i++) {
      row_add_integer(rows, number);
      row_add_integer(rows, app);
      row_add_integer(rows, app_launch_number(&mix->apps[app], i));
      bytes_add_text(rows, parts[i].kernel);
      row_add_integer(rows, parts[i].cycles);
      row_add_integer(rows, parts[i].warp_instructions);
      row_add_integer(rows, parts[i].thread_instructions);
      row_add_integer(rows, parts[i].active_cycles);
    }
  }
}

// Why the status is not ok; or else its warnings, if it has any.
static const char *note_of(const Outcome *outcome, Error *warning) {
  const Result *result = &outcome->result;
  if (result->status != STATUS_OK) return result->why.message;
  Error waits;
  bool substitutes = result->counters.substituted_instructions && outcome_substitutes(outcome, warning);
  if (!substitutes) return warnings_of_waits(outcome, warning) ? warning->message : "";
  if (warnings_of_waits(outcome, &waits)) error_append(warning, "; %s", waits.message);
  return warning->message;
}

static void add_row(Bytes *rows, const Space *space, uint64_t number, const SpacePoint *point, const Outcome *outcome) {
  Error warning;
  size_t values = row_begin(rows, outcome->result.status, note_of(outcome, &warning));
  compute_labels(rows, space, number, point);
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++)
    row_add_value(rows, metric->kind, outcome_metric(outcome, metric));
  if (space->lattice) row_add_integer(rows, space_round(space, number));
  bytes_end_section(rows, values);
  size_t parts = bytes_begin_section(rows);
  if (space->job->parts && outcome->result.status == STATUS_OK) add_parts(rows, number, outcome);
  bytes_end_section(rows, parts);
}

bool compute_row(const Space *space, uint64_t number, const atomic_bool *stop, Bytes *rows, Error *error) {
  SpacePoint point;
  Outcome outcome;
  space_point(space, number, &point);
  bool ran = space_run(&point, &(Options){.stop = stop}, &outcome, error);
  if (ran) add_row(rows, space, number, &point, &outcome);
  outcome_free(&outcome);
  return ran && (!rows->failed || error_memory(error));
}
