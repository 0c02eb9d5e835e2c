// From a point's number to its row, and the row's encoding: status, note, a section of metrics, a section of parts.
// A metric is one number, where 0 is missing. Journals store this, so it is part of their format.
#include "driver/farm/row.h"

#include "sim/simulate.h"
#include <math.h>
#include <string.h>

static uint64_t encode_metric(const Metric *metric, Value value) {
  uint64_t code = 0;
  if (value.kind == VALUE_MISSING || (value.kind == VALUE_REAL && isnan(value.real))) return 0;
  if (metric->kind == VALUE_INTEGER) return (uint64_t)value.integer + 1;
  if (metric->kind == VALUE_REAL) {
    double real = value_as_real(value);
    memcpy(&code, &real, sizeof code);
    return __builtin_bswap64(code) + 1; // a round number ends in zero bytes
  }
  while (strcmp(metric->words[code], value.word) != 0) code++;
  return code + 1;
}

Value row_next_metric(Row *row, const Metric *metric) {
  uint64_t code = cursor_number(&row->metrics);
  if (!code--) return (Value){.kind = VALUE_MISSING};
  if (metric->kind == VALUE_INTEGER) return value_of_integer((int64_t)code);
  if (metric->kind == VALUE_WORD) return value_of_word(metric->words[code]);
  double real;
  code = __builtin_bswap64(code);
  memcpy(&real, &code, sizeof real);
  return value_of_real(real);
}

static void add_metrics(Bytes *rows, const Machine *machine, const Result *result) {
  size_t section = bytes_begin_section(rows);
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++) {
    // With a value out of range there is no machine to have an area or a peak.
    bool known = result->reason != REASON_RANGE || metric->kind == VALUE_WORD;
    bytes_add_number(rows, known ? encode_metric(metric, metric_value(metric, machine, result)) : 0);
  }
  bytes_end_section(rows, section);
}

static void add_parts(Bytes *rows, const Application *application, const Part *parts, size_t count) {
  size_t section = bytes_begin_section(rows);
  for (size_t i = 0, launch = 0; i < count; i++, launch++) {
    if (i && parts[i].application != parts[i - 1].application) launch = 0;
    bytes_add_number(rows, (uint64_t)parts[i].application << 32 |
                               application_launch(application_at(application, parts[i].application), launch));
    bytes_add_text(rows, parts[i].kernel);
    bytes_add_number(rows, parts[i].cycles);
    bytes_add_number(rows, parts[i].warp_instructions);
    bytes_add_number(rows, parts[i].thread_instructions);
  }
  bytes_end_section(rows, section);
}

bool row_next_part(Row *row, uint64_t *launch, Part *part) {
  if (!cursor_left(row->parts)) return false;
  *launch = cursor_number(&row->parts);
  part->application = (uint32_t)(*launch >> 32);
  *launch &= UINT32_MAX;
  part->kernel = cursor_text(&row->parts);
  part->cycles = cursor_number(&row->parts);
  part->warp_instructions = cursor_number(&row->parts);
  part->thread_instructions = cursor_number(&row->parts);
  return true;
}

// Fills the result, which is infeasible if the point does not get as far as the engine.
static bool run_point(const Space *space, const Point *point, Arena *arena, Programs *built, Options *options,
                      Result *result, Error *error) {
  const Application *application = &space->inputs.workloads.items[point->workload];
  Value values[application->param_count + 1];
  *result = (Result){.status = STATUS_INFEASIBLE, .reason = point->in_range ? REASON_KERNEL : REASON_RANGE};
  if (!point->in_range) {
    result->why = point->why;
    return true;
  }
  space_kernel_values(space, point, values);
  if (!application_build(application, values, arena, built, &result->why))
    return !result->why.out_of_memory || error_memory(error);
  if (space->job->parts && !(options->parts = arena_alloc(arena, built->launches, sizeof(Part))))
    return error_memory(error);
  return simulate_together(&point->machine, built->programs, built->count, options, result, error);
}

bool row_compute(const Space *space, uint64_t number, const atomic_bool *stop, Bytes *rows, Error *error) {
  Arena arena = {0};
  Point point;
  Programs built;
  Options options = {.stop = stop};
  Result result;
  space_point(space, number, &point);
  bool done = run_point(space, &point, &arena, &built, &options, &result, error);
  if (done) {
    bool ok = result.status == STATUS_OK;
    if (ok &&
        !(result.counters.substituted_instructions && application_substitutes(&point.machine, &built, &result.why)))
      *result.why.message = '\0';
    bytes_add_number(rows, result.status);
    bytes_add_text(rows, result.why.message);
    add_metrics(rows, &point.machine, &result);
    add_parts(rows, &space->inputs.workloads.items[point.workload], options.parts,
              ok && options.parts ? built.launches : 0);
  }
  arena_free(&arena);
  return done && (!rows->failed || error_memory(error));
}

Row row_next(Cursor *rows) {
  Row row = {.status = (Status)cursor_number(rows)};
  row.note = cursor_text(rows);
  row.metrics = cursor_section(rows);
  row.parts = cursor_section(rows);
  return row;
}

void record_add(Bytes *records, Record record) {
  bytes_add_number(records, record.range.first);
  bytes_add_number(records, record.range.count);
  size_t section = bytes_begin_section(records);
  bytes_add(records, record.rows.at, cursor_left(record.rows));
  bytes_end_section(records, section);
}

bool record_next(Cursor *records, Record *record) {
  if (!cursor_left(*records)) return false;
  record->range.first = cursor_number(records);
  record->range.count = cursor_number(records);
  record->rows = cursor_section(records);
  return true;
}
