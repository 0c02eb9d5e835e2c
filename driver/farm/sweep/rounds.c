#include "driver/farm/sweep/rounds.h"

#include "driver/farm/compute.h"
#include "driver/farm/search/summary.h"
#include "driver/farm/sweep/capturing.h"
#include "driver/job/space/lattice.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "driver/store/output/run_log.h"
#include <inttypes.h>
#include <math.h>

typedef struct {
  Range designs; // none at the end
  uint32_t number;
} Round;

static void share_round(Sweep *sweep, Round *round) {
  Lattice *lattice = sweep->space.lattice;
  ranks_share(sweep->farm.ranks, round, sizeof *round);
  if (!round->designs.count) return;
  ranks_share(sweep->farm.ranks, lattice_design(lattice, round->designs.first),
              round->designs.count * lattice->dimensions.count * sizeof *lattice->levels);
  for (uint64_t i = 0; i < round->designs.count; i++) lattice->rounds[round->designs.first + i] = round->number;
}

void rounds_follow(Sweep *sweep) {
  stop_set_deadline(INFINITY); // rank 0 keeps it
  for (Round round; share_round(sweep, &round), round.designs.count;)
    if (capturing_run(sweep, 0, &(Error){0}) == SWEEP_COMPLETE) farm_follow(&sweep->farm);
}

static Range rows_of(const Sweep *sweep, Round round) {
  uint64_t workloads = sweep->space.inputs.workloads.count;
  return (Range){round.designs.first * workloads, round.designs.count * workloads};
}

static uint64_t end_of(Range range) { return range.first + range.count; }

static bool is_complete(Journal *journal, Range rows) {
  Arena arena = arena_scratch(journal->arena);
  Range *gaps;
  size_t count = journal_gaps(journal, end_of(rows), &arena, &gaps);
  arena_free(&arena);
  return !count;
}

// Another release may search in another way, with the same model of the GPU.
static bool check_design(Sweep *sweep, uint64_t number, EncodedRow row, Error *error) {
  SpacePoint point;
  Bytes labels = {0};
  space_point(&sweep->space, number, &point);
  compute_labels(&labels, &sweep->space, number, &point);
  bool failed = labels.failed;
  bool is_same = !failed && labels.size <= cursor_left(row.values) && !memcmp(labels.data, row.values.at, labels.size);
  bytes_free(&labels);
  if (failed) return error_memory(error);
  sweep->cannot_resume = !is_same;
  return is_same || error_at(error, sweep->output.path, 0,
                             "was begun by a warpfarm that searches in another way; to keep its rows, give the search "
                             "another output, and this one to --reuse");
}

static bool learn_row(void *context, uint64_t number, EncodedRow row, Error *error) {
  Sweep *sweep = context;
  if (sweep->output.resumed && !check_design(sweep, number, row, error)) return false;
  search_learn(&sweep->search, number, row);
  return true;
}

static bool take_reused(Sweep *sweep, Journal *journal, Range rows, Error *error) {
  uint64_t count = 0;
  if (sweep->reuses && !is_complete(journal, rows) &&
      !reuse_take(&sweep->reuse, &sweep->space, journal, end_of(rows), &count, error))
    return false;
  sweep->reused += count;
  sweep->progress.done += count;
  sweep->progress.resumed += count;
  return true;
}

typedef struct {
  double seconds;
  double cpu_seconds;
} Stopwatch;

static Stopwatch start_watch(void) { return (Stopwatch){clock_seconds(), clock_cpu_seconds()}; }

typedef struct {
  Sweep *sweep;
  bool has_run;  // a point, in this run
  Stopwatch own; // in which the search chose designs or read rows
} Leading;

// Going over earlier rounds does not count towards --stop-after, or a short limit might never get past them.
static bool run_round(Leading *leading, Round round, Error *error) {
  Sweep *sweep = leading->sweep;
  Range rows = rows_of(sweep, round);
  if (!take_reused(sweep, &sweep->output.journal, rows, error)) return false;
  if (is_complete(&sweep->output.journal, rows)) return true;
  if (!leading->has_run) stop_set_deadline(sweep->options.stop_seconds + leading->own.seconds);
  leading->has_run = true;
  share_round(sweep, &round);
  SweepEnd end = capturing_run(sweep, end_of(rows), error);
  if (end != SWEEP_COMPLETE) return end == SWEEP_STOPPED;
  sweep->progress.row_seconds = clock_seconds(); // no point was overdue while none ran
  return farm_lead(&sweep->farm, &sweep->output.journal, end_of(rows), &sweep->progress, error);
}

static bool lead_rounds(Leading *leading, Error *error) {
  Sweep *sweep = leading->sweep;
  Search *search = &sweep->search;
  Journal *journal = &sweep->output.journal;
  Stopwatch watch = start_watch();
  while (search->chosen < sweep->space.lattice->count) {
    Round round = {.designs.first = search->chosen};
    if (!search_choose(search, stop_requested)) return true;
    round.designs.count = search->chosen - round.designs.first;
    round.number = search->round;
    leading->own.seconds += clock_seconds() - watch.seconds;
    leading->own.cpu_seconds += clock_cpu_seconds() - watch.cpu_seconds;
    if (!run_round(leading, round, error)) return false;
    watch = start_watch();
    if (!is_complete(journal, rows_of(sweep, round))) return true;
    if (!journal_walk_range(journal, rows_of(sweep, round), learn_row, sweep, error)) return false;
    sweep->progress.best = summary_so_far(&search->history);
    if (leading->has_run)
      run_log_line(sweep->output.log, "round %u ends with %" PRIu64 " designs: %s", round.number, search->chosen,
                   sweep->progress.best);
  }
  run_log_line(sweep->output.log, "the search itself took %.3f s, and %.3f s of CPU time", leading->own.seconds,
               leading->own.cpu_seconds);
  return true;
}

bool rounds_lead(Sweep *sweep, Error *error) {
  stop_set_deadline(INFINITY);
  bool ok = lead_rounds(&(Leading){.sweep = sweep}, error);
  share_round(sweep, &(Round){0});
  if (sweep->reuses) sweep_print_reused(sweep);
  return ok;
}

bool rounds_count_reused(Sweep *sweep, Error *error) {
  Search *search = &sweep->search;
  Journal journal;
  bool ok =
      journal_open(sweep->output.arena, NULL, &sweep->manifest, &journal, error) && journal_begin(&journal, 1, error);
  while (ok && search->chosen < sweep->space.lattice->count) {
    Round round = {.designs.first = search->chosen};
    search_choose(search, NULL);
    round.designs.count = search->chosen - round.designs.first;
    Range rows = rows_of(sweep, round);
    ok = take_reused(sweep, &journal, rows, error);
    if (!is_complete(&journal, rows)) break;
    ok = ok && journal_walk_range(&journal, rows, learn_row, sweep, error);
  }
  journal_close(&journal);
  return ok;
}
