// Gives the columns of `points` their meaning. A column that names a parameter, or that a formula reads, becomes a
// variable. So that what `export` and `best --csv` print can be run again, metrics, `point` and `round` are skipped.
// Any other column is skipped with a warning, unless its heading is so near to a known name that it is probably a typo.
#include "driver/job/space/binder.h"

#include "analysis/table/csv_number.h"
#include "driver/job/points_table.h"
#include "sim/metrics/metrics.h"
#include <string.h>

enum { LONG_WORD_LETTERS = 7 };

static bool is_parameter(const Binder *binder, const char *name) {
  for (size_t i = 0; i < binder->inputs->workloads.count; i++)
    if (binding_kind(mix_bind(&binder->inputs->workloads.items[i], name)) != VALUE_MISSING) return true;
  return false;
}

static bool is_measured(const char *name) { return metric_find(name) || !strcmp(name, "point"); }

// The name of the variable that a heading means, or NULL. "Clock MHz" is clock_mhz, unless it has a meaning as it
// stands. A stored job has no columns to skip, but it lacks the formulas that flags replaced.
static const char *variable_of_heading(const Binder *binder, const char *heading) {
  const Job *job = binder->job;
  if (is_parameter(binder, heading) || job->supplied) return heading;
  if (job_mentions(job, heading) && !is_measured(heading)) return heading;
  const char *plain = csv_file_plain_name(job->arena, heading);
  return is_parameter(binder, plain) ? plain : NULL;
}

// A suggestion is generous, and many a plain word is near to some parameter, as "comments" is to "elements". So a
// heading of one word must be the start of the name, or be off by a slip or two.
static bool is_probably_typo(const Suggestion *suggestion) {
  const char *typed = suggestion->typed;
  if (!suggestion->best) return false;
  if (strchr(typed, '_') || !strncmp(suggestion->best, typed, strlen(typed))) return true;
  return suggestion->distance <= (strlen(typed) < LONG_WORD_LETTERS ? 1 : 2);
}

static bool skip_column(const Binder *binder, const char *heading, Error *error) {
  const Job *job = binder->job;
  const char *plain = csv_file_plain_name(job->arena, heading);
  if (is_measured(plain) || !strcmp(plain, ROUND_COLUMN)) return true;
  Suggestion suggestion = binder_suggest(binder, plain, MEANT_AS_HEADING);
  if (is_probably_typo(&suggestion)) {
    error_format(error, "unknown parameter '%.100s'", heading);
    error_suggest(error, &suggestion);
    error_append(error, " For a column of notes, put # before the name");
    return error_from(error, job->points_place);
  }
  words_add(job->arena, &binder->inputs->warnings,
            arena_printf(job->arena, "%s:%zu: the column '%.100s' is no parameter, so it is skipped",
                         job->points_place.file, job->points_place.line, heading));
  return true;
}

static bool admit_cells(const Binder *binder, Variable *variable, const Column *texts, Error *error) {
  const uint32_t *workloads = binder->inputs->row_workloads;
  for (size_t row = 0; row < binder->job->points.table.row_count; row++) {
    Mention cell = points_table_cell(binder->job, texts, row);
    if (!cell.text) continue;
    if (!binder_admit(binder, variable, value_from_text(cell.text), workloads ? &workloads[row] : NULL, error))
      return error_from(error, cell.place);
  }
  return true;
}

// A cell of another kind stands in a row whose workload lacks the parameter, and counts as empty.
static const Column *typed_cells(const Job *job, const Variable *variable, const Column *texts) {
  size_t rows = job->points.table.row_count;
  Column *typed = arena_alloc(job->arena, 1, sizeof *typed);
  typed->kind = variable->kind == VALUE_MISSING ? VALUE_INTEGER : variable->kind;
  typed->cells = arena_alloc(job->arena, rows, sizeof(Cell));
  for (size_t row = 0; row < rows; row++) {
    const char *text = texts->cells[row].word;
    Value value = variable_convert(variable, value_from_text(text ? text : ""));
    column_set(typed, row, value.kind == typed->kind ? value : (Value){.kind = VALUE_MISSING});
  }
  return typed;
}

static bool bind_column(Binder *binder, Column *texts, Error *error) {
  const Job *job = binder->job;
  if (job_is_flagged(job, texts->name)) return true;
  if (variables_find(binder->variables, texts->name))
    return error_in(error, job->points_place, "column '%s' is given twice", texts->name);
  Variable *variable = binder_add(binder, (Mention){texts->name, job->points_place}, ORIGIN_POINTS, error);
  if (!variable) return error_from(error, job->points_place);
  if (variable->kind != VALUE_WORD &&
      !csv_number_respell(job->arena, &job->points, job->points_place.file, texts, error))
    return false;
  if (!admit_cells(binder, variable, texts, error)) return false;
  variable->cells = typed_cells(job, variable, texts);
  return true;
}

bool bind_points(Binder *binder, Error *error) {
  const Job *job = binder->job;
  const Table *table = &job->points.table;
  size_t skipped = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    Column *column = &table->columns[i];
    if (points_table_is_label(column->name)) continue;
    const char *name = variable_of_heading(binder, column->name);
    if (name) column->name = name;
    if (name ? !bind_column(binder, column, error) : !skip_column(binder, column->name, error)) return false;
    skipped += !name;
  }
  if (!skipped || skipped < table->column_count || job->points_were_replaced) return true;
  return error_in(error, job->points_place, "no column is a parameter, not even '%.100s'; see 'warpfarm list params'",
                  table->columns[0].name);
}
