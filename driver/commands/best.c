// `warpfarm best`: the top designs for one goal, or the Pareto front for several.
// The table goes to standard output. What it is a table of, and what was left out, goes to standard error.
#include "driver/process/command.h"

#include "analysis/query/formula.h"
#include "analysis/query/ranking.h"
#include "analysis/table/csv_file.h"
#include "driver/store/results_sheet.h"
#include "driver/store/unpriced.h"

enum { MAX, MIN, WHERE, TOP, CSV, BASELINE, UNCONSTRAINED, FLAG_COUNT };
static const Flag FLAGS[FLAG_COUNT + 1] = {
    [MAX] = {"--max", "COL", "a goal: as much as possible", true},
    [MIN] = {"--min", "COL", "a goal: as little as possible", true},
    [WHERE] = {"--where", "SQL", "a condition that a design must meet on every workload", false},
    [TOP] = {"--top", "N", "print this many rows; the default is 10 for one goal, and all of a front", false},
    [CSV] = {"--csv", NULL, "print CSV", false},
    [BASELINE] = BASELINE_FLAG,
    [UNCONSTRAINED] = UNCONSTRAINED_FLAG};

static bool read_request(const Arguments *arguments, RankingRequest *request, Error *error) {
  Texts maximised = arguments->flags[MAX], minimised = arguments->flags[MIN];
  const char *top = command_flag(arguments, TOP);
  int64_t count = 0;
  if (top && (!text_to_integer(top, &count) || count < 1))
    return error_set(error, "--top must be a whole number above 0, not '%s'", top);
  *request = (RankingRequest){.where = command_flag(arguments, WHERE),
                              .goals.maximised = {.items = maximised.items, .count = maximised.count},
                              .goals.minimised = {.items = minimised.items, .count = minimised.count},
                              .top = (size_t)count,
                              .shows_all_derived = command_flag(arguments, CSV)};
  return true;
}

// Every ranking shows area_mm2.
static bool note_unpriced(Arena *arena, Ranking *ranking, Error *error) {
  const char *sentence = ranking->table.row_count ? unpriced_sentence(ranking->points) : NULL;
  if (sentence) prose_add(arena, &ranking->notes, "%s", sentence);
  return sheet_check(ranking->points, error);
}

static void print_ranking(Arena *arena, const Ranking *ranking, bool as_csv) {
  if (as_csv) {
    csv_file_write_header(&ranking->table, stdout);
    csv_file_write_rows(&ranking->table, stdout);
  } else if (ranking->table.row_count) {
    table_print(&ranking->table, stdout);
  }
  fflush(stdout);
  for (size_t i = 0; i < ranking->notes.count; i++) prose_print_line(arena, stderr, "%s", ranking->notes.items[i]);
}

static ExitStatus run(const Arguments *arguments) {
  Arena *arena = arguments->arena;
  RankingRequest request;
  ResultsSheet file;
  Ranking ranking;
  Error error;
  if (!read_request(arguments, &request, &error)) return command_fail(EXIT_BAD_INPUT, &error);
  bool ok = results_sheet_open_designs(arena, arguments->operands.items[0], command_flag(arguments, BASELINE), &file,
                                       &error) &&
            results_sheet_recall_search(&file, !command_flag(arguments, UNCONSTRAINED), &request.goals, &error) &&
            formula_add_goals(&file.points, request.goals, &error) &&
            ranking_make(file.tables, &request, &ranking, &error) && note_unpriced(arena, &ranking, &error);
  if (ok) print_ranking(arena, &ranking, command_flag(arguments, CSV));
  results_close(&file.results);
  return ok ? EXIT_DONE : command_fail(EXIT_BAD_INPUT, &error);
}

const Command command_best = {
    .name = "best",
    .operands = "OUT.h5",
    .summary = "Print the best designs for one goal, or the Pareto front for several",
    .details = "Without a goal it ranks by time_us, or by gops if the points differ in the work that they do.\n"
               "The result of a search has that search's goals and subject_to.\n"
               "Over several workloads a metric is the geometric mean, and a design must be ok on all of them.\n"
               "A goal is a column, or a formula of columns.\n\n"
               "Examples:\n"
               "  warpfarm best out.h5 --min time_us --where 'area_mm2 <= 400'\n"
               "  warpfarm best out.h5 --max gops --min area_mm2 --min power_w\n"
               "  warpfarm best out.h5 --min 'energy_uj * time_us'\n"
               "  warpfarm best out.h5 --max speedup --baseline policy=lrr --where \"workload = 'matmul'\"\n",
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS,
    .run = run};
