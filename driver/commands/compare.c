// `warpfarm compare`: a result against measurements, or against another result. The second file's content tells which.
#include "driver/process/command.h"

#include "analysis/compare/print.h"
#include "analysis/compare/profiler/profile.h"
#include "driver/store/results.h"
#include <string.h>

enum { COLUMN, SET, METRIC, CSV };

static const Flag FLAGS[] = {
    [COLUMN] = {"--column", "FROM=TO", "the CSV column FROM is the result's TO; an empty TO ignores it", true},
    [SET] = {"--set", "NAME=VALUE", "a label or parameter that all rows of the CSV file have", true},
    [METRIC] = {"--metric", "NAME", "compare only this metric", true},
    [CSV] = {"--csv", NULL, "print a line of CSV for each row and metric", false},
    {0}};

typedef struct {
  bool is_open;
  Results results;
  Sheet points;
  Sheet parts;
} OpenResult;

static bool split(const Arguments *arguments, size_t flag, size_t index, Assignment *assignment, Error *error) {
  const char *text = arguments->flags[flag].items[index];
  const char *equals = flag == COLUMN ? strrchr(text, '=') : strchr(text, '='); // our own names have no '='
  if (!equals || equals == text)
    return error_set(error, "%s %s: expected %s", FLAGS[flag].name, text, FLAGS[flag].value);
  *assignment = (Assignment){arena_printf(arguments->arena, "%.*s", (int)(equals - text), text), equals + 1};
  return true;
}

static bool pair_with_csv(const Arguments *arguments, Comparison *comparison, OpenResult *own, Error *error) {
  Arena *arena = arguments->arena;
  CsvReading reading = {0};
  for (size_t i = 0; i < arguments->flags[COLUMN].count; i++)
    if (!split(arguments, COLUMN, i, VECTOR_ADD(arena, reading.columns, 1), error)) return false;
  for (size_t i = 0; i < arguments->flags[SET].count; i++)
    if (!split(arguments, SET, i, VECTOR_ADD(arena, reading.settings, 1), error)) return false;
  if (results_has_parts(&own->results)) {
    if (!results_table(&own->results, "parts", &own->parts, error)) return false;
    own->parts.fault = own->points.fault;
    comparison->parts = &own->parts;
    const char *job = results_job(&own->results, error);
    if (!job) return false;
    comparison->chooses_launches = strstr(job, "\"launches\":");
  }
  return profile_or_table_compare(comparison, &reading, error);
}

static bool open_result(Arena *arena, const char *path, OpenResult *file, Error *error) {
  file->is_open = true;
  return results_open(arena, path, &file->results, error) &&
         results_table(&file->results, "points", &file->points, error);
}

static bool pair_with_result(const Arguments *arguments, Comparison *comparison, OpenResult *other, Error *error) {
  if (command_flag(arguments, COLUMN) || command_flag(arguments, SET))
    return error_set(error, "--column and --set describe a CSV file, but %s is a result", comparison->other_path);
  if (!open_result(arguments->arena, comparison->other_path, other, error)) return false;
  compare_with_result(comparison, &other->points);
  return true;
}

static void print_origins(const Results *own, const Results *other, FILE *out) {
  if (strcmp(own->model_sha256, other->model_sha256) != 0)
    prose_print_line(own->arena, out, "Model: differs; %.12s (warpfarm %s) in %s, %.12s (warpfarm %s) in %s",
                     own->model_sha256, own->warpfarm_version, own->path, other->model_sha256, other->warpfarm_version,
                     other->path);
  else
    prose_print_line(own->arena, out, "Model: the same, %.12s", own->model_sha256);
  fprintf(out, "Job and its inputs: %s\n", strcmp(own->job_sha256, other->job_sha256) != 0 ? "differ" : "the same");
}

static bool compare(const Arguments *arguments, OpenResult *own, OpenResult *other, Error *error) {
  Comparison comparison = {
      .own_path = arguments->operands.items[0], .other_path = arguments->operands.items[1], .own = &own->points};
  Texts metrics = arguments->flags[METRIC];
  bool has_two_results = results_recognise(comparison.other_path), as_csv = command_flag(arguments, CSV);
  if (!open_result(arguments->arena, comparison.own_path, own, error) ||
      !(has_two_results ? pair_with_result(arguments, &comparison, other, error)
                        : pair_with_csv(arguments, &comparison, own, error)) ||
      (metrics.count && !compare_keep_metrics(&comparison, metrics.items, metrics.count, error)) ||
      !compare_check(&comparison, error))
    return false;

  // Two results with no row in common are an answer. Measurements with none are a mistake.
  bool is_answer = has_two_results || comparison.join.pair_count;
  FILE *remarks = as_csv || !is_answer ? stderr : stdout;
  if (has_two_results) print_origins(&own->results, &other->results, remarks);
  compare_print_pairing(&comparison, remarks);
  if (as_csv && !compare_print_csv(&comparison, stdout, error)) return false;
  if (!is_answer)
    return error_set(error, "no row of %s pairs with a row of %s", comparison.other_path, comparison.own_path);
  if (as_csv) return true;
  return has_two_results ? compare_print_changes(&comparison, metrics.count > 0, stdout, error)
                         : compare_print_errors(&comparison, stdout, error);
}

static ExitStatus run(const Arguments *arguments) {
  OpenResult own = {0}, other = {0};
  Error error = {0};
  bool ok = compare(arguments, &own, &other, &error);
  if (own.is_open) results_close(&own.results);
  if (other.is_open) results_close(&other.results);
  return ok ? EXIT_DONE : command_fail(EXIT_BAD_INPUT, &error);
}

const Command command_compare = {
    .name = "compare",
    .operands = "OUT.h5 MEASURED.csv|OTHER.h5",
    .summary = "Compare a result with measurements, a profile, or another result",
    .details = "Rows are paired on labels and parameters; a CSV column 'kernel' stands for 'workload'.\n"
               "CSV exports of Nsight Compute, nvprof and Nsight Systems are read as they are saved, and paired\n"
               "with launches by order and kernel name. A result has its launches after 'run --parts'.\n"
               "Errors and changes are relative to the second file.\n"
               "\nExamples:\n"
               "  warpfarm compare out.h5 tests/validation/h100/kernels.csv --metric active_cycles\n"
               "  warpfarm compare app.h5 ncu.csv\n"
               "  warpfarm compare chase.h5 latency.csv --column cycles_per_load=load_latency\n"
               "  warpfarm compare new.h5 old.h5\n",
    .least_operands = 2,
    .most_operands = 2,
    .flags = FLAGS,
    .run = run};
