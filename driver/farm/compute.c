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
  Error more;
  if (!result->counters.substituted_instructions || !outcome_substitutes(outcome, warning)) *warning->message = '\0';
  if (warnings_of_waits(outcome, &more)) error_append(warning, "%s%s", *warning->message ? "; " : "", more.message);
  if (warnings_of_length(outcome, &more)) error_append(warning, "%s%s", *warning->message ? "; " : "", more.message);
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

bool compute_begin(const Space *space, uint64_t number, LastBuild *last, Computation *computation, Error *error) {
  computation->space = space;
  computation->number = number;
  space_point(space, number, &computation->point);
  if (!shelf_borrow(space->inputs.shelf, computation->point.point.mix, error)) return false;
  if (space_build_outcome(&computation->point, last, &computation->outcome, error)) return true;
  compute_end(computation);
  return false;
}

bool compute_add_row(const Computation *computation, Bytes *rows, Error *error) {
  if (!shelf_check_unchanged(computation->space->inputs.shelf, computation->point.point.mix, error)) return false;
  add_row(rows, computation->space, computation->number, &computation->point, &computation->outcome);
  return !rows->failed || error_memory(error);
}

void compute_end(Computation *computation) {
  outcome_free(&computation->outcome);
  shelf_return(computation->space->inputs.shelf, computation->point.point.mix);
}

bool compute_row(const Space *space, uint64_t number, const atomic_bool *stop, Bytes *rows, Error *error) {
  Computation computation;
  if (!compute_begin(space, number, NULL, &computation, error)) return false;
  bool ok = outcome_simulate(&computation.outcome, &(Options){.stop = stop}, error) &&
            compute_add_row(&computation, rows, error);
  compute_end(&computation);
  return ok;
}
