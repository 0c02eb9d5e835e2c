#include "analysis/compare/profiler/values.h"

#include "analysis/compare/profiler/metrics.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 32 };

typedef struct {
  Arena *arena;
  Comparison *comparison;
  const ProfilerFile *file;
  Assignments mappings;
  ProfiledMetrics *metrics;
} ValueReader;

bool values_is_named(Arena *arena, const char *typed, const char *metric) {
  Arena scratch = arena_scratch(arena);
  const char *unit;
  bool agrees = profiler_names_agree(profiler_file_split_heading(&scratch, typed, &unit), metric);
  arena_free(&scratch);
  return agrees || profiler_names_agree(typed, metric);
}

const ProfiledMetric *values_find(ProfiledMetrics metrics, const char *own) {
  for (size_t i = 0; i < metrics.count; i++)
    if (!strcmp(metrics.items[i].own, own)) return &metrics.items[i];
  return NULL;
}

static bool read_calls(const ValueReader *reader, const Reading *reading, double *calls, Error *error) {
  Number number = {.value = 1};
  if (reading->calls &&
      !(number_read(reading->calls, &number) && number_settle(&number, reader->file->marks, true) && number.value >= 1))
    return error_at(error, reader->comparison->other_path, reading->line, "'%.100s' is no number of calls",
                    reading->calls);
  *calls = number.value;
  return true;
}

// Whether the profiler can only have counted a whole number.
static bool is_whole(const ValueReader *reader, const Reading *reading, const ProfilerMetric *metric,
                     ProfilerUnit unit) {
  const Column *own = table_find(&reader->comparison->own->table, metric->own);
  bool is_mean = strcasestr(reading->name, "avg") || (reading->calls && metric->conversion != PER_CALL);
  return unit.is_smallest && !is_mean && (own->kind == VALUE_INTEGER || unit.quantity == QUANTITY_TIME);
}

// The factor to the result's unit, or NaN if the reading is of another quantity. A metric that the user mapped has none
// of its own, and is taken as it is written unless the result's unit measures the same.
static double factor_of(const ValueReader *reader, const ProfilerMetric *metric, const char *text, ProfilerUnit unit) {
  if (metric->quantity != QUANTITY_UNKNOWN) return unit.quantity == metric->quantity ? unit.factor : NAN;
  const Column *own = table_find(&reader->comparison->own->table, metric->own);
  bool is_convertible = *text && own->unit && !strcmp(own->unit, quantity_units[unit.quantity]);
  return is_convertible || unit.quantity == QUANTITY_PLAIN ? unit.factor : 1;
}

// Gives NaN for a reading without a value.
static bool read_value(const ValueReader *reader, const Reading *reading, const ProfilerMetric *metric, double *value,
                       Error *error) {
  const char *path = reader->comparison->other_path;
  Number number;
  if (!number_read(reading->text, &number))
    return error_at(error, path, reading->line, "%s is '%.100s', which is no number", reading->name, reading->text);
  *value = NAN;
  if (isnan(number.value)) return true;
  const char *text = *number.unit ? number.unit : reading->unit;
  ProfilerUnit unit = unit_read(text, reader->file->tool == TOOL_NVPROF ? 1024 : 1000);
  if (unit.quantity == QUANTITY_UNKNOWN && *number.unit)
    return error_at(error, path, reading->line, "%s is '%.100s', which is not one number with a known unit",
                    reading->name, reading->text);
  if (unit.quantity == QUANTITY_UNKNOWN && metric->quantity != QUANTITY_UNKNOWN)
    return error_at(error, path, reading->line, "%s has the unknown unit '%.100s'", reading->name, text);
  double factor = factor_of(reader, metric, text, unit);
  if (isnan(factor)) return true;
  if (!number_settle(&number, reader->file->marks, is_whole(reader, reading, metric, unit)))
    return error_at(
        error, path, reading->line,
        "%s is '%.100s', which could be a decimal or have its thousands marked, and the rest of the file does not "
        "tell; write it as 1234 or 1.2340, or profile with LC_ALL=C",
        reading->name, reading->text);
  *value = number.value * factor * (metric->conversion == FROM_SECTORS ? SECTOR_BYTES : 1);
  return true;
}

// The source stays NULL if no record has a value.
static bool read_metric(const ValueReader *reader, const ProfilerMetric *metric, const char *name,
                        ProfiledMetric *found, Error *error) {
  const ProfilerFile *file = reader->file;
  *found = (ProfiledMetric){.own = metric->own,
                            .is_per_sm = metric->conversion == PER_SM,
                            .sums = arena_alloc(reader->arena, file->records.count, sizeof(double)),
                            .weights = arena_alloc(reader->arena, file->records.count, sizeof(double))};
  for (const Reading *reading = file->readings.items; reading < file->readings.items + file->readings.count;
       reading++) {
    double value, calls;
    if (!profiler_names_agree(reading->name, name)) continue;
    if (!read_value(reader, reading, metric, &value, error) || !read_calls(reader, reading, &calls, error))
      return false;
    if (isnan(value)) continue;
    found->source = reading->name;
    found->sums[reading->record] += metric->conversion == PER_CALL ? value : value * calls;
    found->weights[reading->record] += calls;
  }
  return true;
}

// The file's spelling of a metric, or NULL.
static const char *find_metric(const ValueReader *reader, const char *typed) {
  const Words *names = &reader->file->metrics;
  for (size_t i = 0; i < names->list.count; i++)
    if (values_is_named(reader->arena, typed, names->list.items[i])) return names->list.items[i];
  return NULL;
}

static bool read_mapping(const ValueReader *reader, Assignment mapping, Error *error) {
  const Comparison *comparison = reader->comparison;
  const char *name = find_metric(reader, mapping.name);
  if (!name) {
    Suggestion suggestion = {.typed = mapping.name};
    for (size_t i = 0; i < reader->file->metrics.list.count; i++)
      suggestion_offer(&suggestion, reader->file->metrics.list.items[i]);
    error_format(error, "the profile has no metric '%s'", mapping.name);
    error_suggest(error, &suggestion);
    return error_locate(error, comparison->other_path, 0);
  }
  if (!*mapping.value) return true;
  const Column *own = table_require(&comparison->own->table, mapping.value, error);
  if (!own) return error_locate(error, comparison->own_path, 0);
  if (values_find(*reader->metrics, own->name)) return error_set(error, "--column gives %s twice", own->name);
  ProfiledMetric *found = VECTOR_ADD(reader->arena, *reader->metrics, 1);
  return read_metric(reader, &(ProfilerMetric){.own = own->name}, name, found, error) &&
         (found->source || error_at(error, comparison->other_path, 0, "'%s' has no value", name));
}

static bool is_mapped(const ValueReader *reader, const char *name) {
  for (size_t i = 0; i < reader->mappings.count; i++)
    if (values_is_named(reader->arena, reader->mappings.items[i].name, name)) return true;
  return false;
}

static bool add_addend(const ValueReader *reader, const ProfilerMetric *metric, ProfiledMetric *found, Error *error) {
  ProfiledMetric addend;
  if (!read_metric(reader, metric, metric->addend, &addend, error)) return false;
  if (addend.source) found->source = arena_printf(reader->arena, "%s + %s", found->source, addend.source);
  for (size_t i = 0; i < reader->file->records.count; i++)
    if (addend.weights[i] > 0) found->sums[i] += addend.sums[i] / addend.weights[i] * found->weights[i];
  return true;
}

static bool is_open(const ValueReader *reader, Tool tool, const char *name, const char *own) {
  return tool == reader->file->tool && table_find(&reader->comparison->own->table, own) &&
         !values_find(*reader->metrics, own) && find_metric(reader, name) && !is_mapped(reader, name);
}

static bool read_known(const ValueReader *reader, const ProfilerMetric *metric, Error *error) {
  ProfiledMetric found;
  if (!is_open(reader, metric->tool, metric->name, metric->own)) return true;
  if (!read_metric(reader, metric, metric->name, &found, error)) return false;
  if (!found.source) return true;
  if (metric->addend && !add_addend(reader, metric, &found, error)) return false;
  *VECTOR_ADD(reader->arena, *reader->metrics, 1) = found;
  return true;
}

static void note_what_is_left_out(const ValueReader *reader) {
  Phrases *notes = &reader->comparison->notes;
  for (const FalseFriend *metric = false_friends; metric < false_friends + false_friend_count; metric++)
    if (is_open(reader, metric->tool, metric->name, metric->own))
      prose_add(reader->arena, notes, "'%s' is not %s: it %s", metric->name, metric->own, metric->difference);
  for (const ProfilerMetric *metric = profiler_metrics; metric < profiler_metrics + profiler_metric_count; metric++)
    if (is_open(reader, metric->tool, metric->name, metric->own))
      prose_add(reader->arena, notes, "'%s' has no value in a unit of %s", metric->name, metric->own);
}

bool values_read(Comparison *comparison, const ProfilerFile *file, Assignments mappings, ProfiledMetrics *metrics,
                 Error *error) {
  ValueReader reader = {comparison->own->arena, comparison, file, mappings, metrics};
  for (size_t i = 0; i < mappings.count; i++)
    if (!read_mapping(&reader, mappings.items[i], error)) return false;
  for (size_t i = 0; i < profiler_metric_count; i++)
    if (!read_known(&reader, &profiler_metrics[i], error)) return false;
  note_what_is_left_out(&reader);
  return true;
}
