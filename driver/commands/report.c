// `warpfarm report`: what a result file shows, as one HTML page.
// The page is made in memory, so a failure on the way leaves an older file as it was. Without gnuplot it is still
// written, as the findings and the table need none.
#include "driver/process/command.h"

#include "analysis/query/formula.h"
#include "analysis/report/page.h"
#include "driver/job/space/resolved.h"
#include "driver/process/replace.h"
#include "driver/store/overwrite.h"
#include "driver/store/results_sheet.h"
#include "driver/store/unpriced.h"
#include "sim/base/bits.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OUTPUT, WHERE, MAX, MIN, BASELINE, UNCONSTRAINED, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [OUTPUT] = {"-o", "FILE.html", "the page to write", false},
    [WHERE] = {"--where", "SQL", "report only on the points that meet this", false},
    [MAX] = {"--max", "COL", "a goal: as much as possible of this metric or formula", true},
    [MIN] = {"--min", "COL", "a goal: as little as possible", true},
    [BASELINE] = BASELINE_FLAG,
    [UNCONSTRAINED] = UNCONSTRAINED_FLAG};

static bool read_two_columns(const Results *results, const char *name, const char *first, const char *second,
                             Table *table, Error *error) {
  Table whole;
  if (!results_read_table(results, name, &whole, error)) return false;
  table->row_count = whole.row_count;
  for (const Column *column = whole.columns; column < whole.columns + whole.column_count; column++)
    if (!strcmp(column->name, first) || !strcmp(column->name, second)) table_add(results->arena, table, *column);
  return true;
}

static bool read_source(const Results *results, PageSource *source, Error *error) {
  const char *slash = strrchr(results->path, '/'), *name = slash ? slash + 1 : results->path;
  const char *const facts[][2] = {{"file", name},
                                  {"warpfarm_version", results->warpfarm_version},
                                  {"model_sha256", results->model_sha256},
                                  {"job_sha256", results->job_sha256},
                                  {"rows_sha256", results->rows_sha256}};
  *source = (PageSource){.facts.row_count = 1, .job = results_job(results, error)};
  const char *title = source->job ? resolved_read_meta(results->arena, source->job, "title") : NULL;
  source->title = title && *title ? title : name;
  if (results->shard_count > 1) source->gap = "This is only one shard of the sweep";
  if (results->is_unfinished) source->gap = "The sweep has not finished";
  for (size_t i = 0; i < LENGTH(facts); i++)
    table_add(results->arena, &source->facts, (Column){facts[i][0], .kind = VALUE_WORD})->cells->word = facts[i][1];
  if (!source->job) return true; // the rows of an unfinished run in an old journal have none
  return read_two_columns(results, "provenance/workloads", "workload", "sha256", &source->workloads, error) &&
         read_two_columns(results, "provenance/archs", "arch", "title", &source->archs, error);
}

// A slip after -o must not cost a job or a log.
static bool may_replace(const char *path) {
  struct stat status;
  const char *suffix = strrchr(path, '.');
  if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size) return true;
  return suffix && !strncasecmp(suffix, ".htm", strlen(".htm"));
}

static bool read_question(const Arguments *arguments, Question *question, Error *error) {
  const char *path = command_flag(arguments, OUTPUT);
  Texts maximised = arguments->flags[MAX], minimised = arguments->flags[MIN];
  *question = (Question){.where = command_flag(arguments, WHERE),
                         .baseline = command_flag(arguments, BASELINE),
                         .goals.maximised = {.items = maximised.items, .count = maximised.count},
                         .goals.minimised = {.items = minimised.items, .count = minimised.count}};
  if (!path) return error_set(error, "report needs -o FILE.html");
  if (!overwrite_check_side_file(path, arguments->operands.items, 1, error)) return false;
  return may_replace(path) ||
         error_at(error, path, 0, "exists and is no web page; -o takes the page's name, such as report.html");
}

static bool write_report(const Study *study, const PageSource *source, const char *path, Error *error) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (!out) return error_memory(error);
  Error drawing;
  bool has_plots = page_write(study, source, out, &drawing), ok = !ferror(out);
  ok &= !fclose(out);
  ok = (ok || error_memory(error)) && sheet_check(study->points, error) && replace_file(path, text, size, error);
  free(text);
  if (ok && !has_plots) command_warn("%s lacks its plots: %s", path, drawing.message);
  if (ok) prose_print_line(study->arena, stderr, "%s: written; open it in a browser", path);
  return ok;
}

static ExitStatus run(const Arguments *arguments) {
  Question question;
  ResultsSheet file;
  PageSource source;
  Study study;
  Error error;
  if (!read_question(arguments, &question, &error)) return command_fail(EXIT_BAD_INPUT, &error);
  bool ready =
      results_sheet_open_designs(arguments->arena, arguments->operands.items[0], question.baseline, &file, &error) &&
      results_sheet_recall_search(&file, !command_flag(arguments, UNCONSTRAINED), &question.goals, &error) &&
      formula_add_goals(&file.points, question.goals, &error) && read_source(&file.results, &source, &error) &&
      study_make(file.tables, question, &study, &error) && sheet_check(&file.points, &error);
  if (ready) source.unpriced = unpriced_sentence(study.points);
  bool ok = ready && write_report(&study, &source, command_flag(arguments, OUTPUT), &error);
  results_close(&file.results);
  return ok ? EXIT_DONE : command_fail(ready ? EXIT_ERROR : EXIT_BAD_INPUT, &error);
}

const Command command_report = {
    .name = "report",
    .operands = "OUT.h5",
    .summary = "Write what a result file shows as one HTML page: findings, plots and designs to explore",
    .details =
        "The page names the best designs, the parameters that matter, where more stops helping, and what limits\n"
        "the points, and lets you explore the designs. It needs no network.\n"
        "The default goals are those of a search, or else the speed. Of several, the first that is not area ranks the "
        "designs.\n\n"
        "Examples:\n"
        "  warpfarm report out.h5 -o out.html\n"
        "  warpfarm report out.h5 --min energy_uj --where 'area_mm2 <= 400' -o energy.html\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
