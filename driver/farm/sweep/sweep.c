// Every rank builds the same space from the job. After each step the ranks agree on whether to go on, so that bad input
// gives one message and leaves no rank waiting. Only rank 0 touches the output or speaks.
#include "driver/farm/sweep/sweep.h"

#include "driver/farm/sweep/capturing.h"
#include "driver/farm/sweep/checking.h"
#include "driver/farm/sweep/rounds.h"
#include "driver/process/clock.h"
#include "driver/process/launcher.h"
#include "driver/process/memory.h"
#include "driver/store/output/run_log.h"
#include "driver/store/overwrite.h"
#include "sim/base/embedded.h"
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool leads(const Sweep *sweep) { return sweep->farm.ranks->rank == 0; }

// A dry run compiles nothing, and may be on a host other than those of the run.
static bool check_toolkit(Sweep *sweep, Error *error) {
  Inputs *inputs = &sweep->space.inputs;
  if (!inputs->has_cuda || cuda_source_check_tools(error)) return true;
  words_add(sweep->output.arena, &inputs->warnings, error->message);
  return sweep->options.is_dry;
}

// The rest is for the simulations, and for the traces that they run.
static size_t trace_budget_bytes(const Sweep *sweep) {
  enum { SHARES = 4 };
  const Ranks *ranks = sweep->farm.ranks;
  if (sweep->options.trace_bytes) return sweep->options.trace_bytes;
  return memory_own_bytes((double)ranks->cpus / ranks->host_cpus) / SHARES;
}

static bool build_space(Sweep *sweep, const Job *job, Error *error) {
  if (job->search.budget && sweep->options.shard.count)
    return error_in(error, job->search.place,
                    "shards cannot search, as each round needs the rows of all rounds before it; run it as one job, on "
                    "any number of ranks");
  if (!space_build_shelved(job, trace_budget_bytes(sweep), &sweep->space, error) ||
      !resolved_make(&sweep->space, &sweep->resolved, error))
    return false;
  if (!check_toolkit(sweep, error)) return false;
  Shard shard = sweep->options.shard.count ? sweep->options.shard : shard_whole(0);
  shard.job_points = sweep->space.count;
  sweep->rows = shard_rows(shard);
  sweep->farm.work = (Work){.space = &sweep->space,
                            .shard = shard,
                            .threads = sweep->options.threads,
                            .pace_seconds = farm_pace_seconds(sweep->farm.ranks->count),
                            .memo = sweep->options.shares_nothing ? NULL : &sweep->memo};
  memo_start(&sweep->memo, sweep->options.threads);
  if (leads(sweep)) sweep->farm.dealer = dealer_start(&sweep->farm.work, sweep->farm.ranks->count);
  return true;
}

// What has had to wait until the traces were checked.
static bool complete_space(Sweep *sweep, Error *error) {
  Space *space = &sweep->space;
  if (space->inputs.shelf) {
    if (!inputs_check_partners(&space->inputs, error) || !resolved_hash(space, &sweep->resolved, error)) return false;
    space_warn_of_streams(space);
  }
  return !space->lattice || search_open(&sweep->search, space, error);
}

// Hosts may see different files under one path. A trace is compared when a rank loads it.
static bool check_same_job(const Sweep *sweep, Error *error) {
  Shard shard = sweep->farm.work.shard;
  const Shelf *shelf = sweep->space.inputs.shelf;
  char own[2 * SHA256_HEX_SIZE] = "";
  char first[sizeof own];
  snprintf(own, sizeof own, "%s%" PRIu64 "/%" PRIu64 " %zu", sweep->resolved.sha256, shard.index, shard.count,
           shelf ? shelf->traces.count : 0);
  memcpy(first, own, sizeof own);
  ranks_share(sweep->farm.ranks, first, sizeof first);
  return !strcmp(own, first) || error_set(error, "the job or its files differ from those of rank 0");
}

// A sweep that has not finished is only a journal, which --force would discard.
static bool protect_reused(Sweep *sweep, const char *path, Error *error) {
  Arena *arena = sweep->output.arena;
  if (sweep->output.path && (overwrite_is_same(path, sweep->output.path) ||
                             overwrite_is_same(journal_folder(arena, path), journal_folder(arena, sweep->output.path))))
    return error_at(error, path, 0, "is both reused and written; give the output another name");
  words_add(arena, &sweep->space.inputs.paths, path);
  return true;
}

static bool check_files(Sweep *sweep, Error *error) {
  const char *old = sweep->options.reuse;
  Output *output = &sweep->output;
  sweep->manifest = manifest_make(&sweep->space, &sweep->resolved, sweep->farm.work.shard);
  if ((old && !protect_reused(sweep, old, error)) ||
      !output_check(output, &sweep->space.inputs.paths, sweep->options.force, error))
    return false;
  sweep->reuses = old && output->resumed < sweep->rows;
  return !sweep->reuses || reuse_open(output->arena, old, &sweep->reuse, error);
}

bool sweep_open(Sweep *sweep, const Ranks *ranks, const Job *job, const SweepOptions *options, Error *error) {
  sweep->options = *options;
  sweep->farm.ranks = ranks;
  sweep->output = (Output){.arena = job->arena, .path = options->output, .manifest = &sweep->manifest};
  return ranks_agree(ranks, build_space(sweep, job, error), error) &&
         ranks_agree(ranks, check_same_job(sweep, error), error) && checking_run(sweep, error) &&
         ranks_agree(ranks, !leads(sweep) || (complete_space(sweep, error) && check_files(sweep, error)), error);
}

static void log_workloads(FILE *log, const Inputs *inputs) {
  for (size_t i = 0; i < inputs->sources.count; i++) {
    const WorkloadSource *source = &inputs->sources.items[i];
    run_log_line(log, "workload %s is %s", source->name, source->path);
    if (!source->workload->text && !source->cuda && *source->workload->sha256)
      run_log_trace(log, source->workload->sha256, source->path);
  }
}

static void log_start(const Sweep *sweep) {
  FILE *log = sweep->output.log;
  char host[HOST_NAME_MAX + 1] = "", folder[PATH_MAX];
  int ranks = sweep->farm.ranks->count;
  uint32_t threads = sweep->farm.work.threads;
  Shard shard = sweep->manifest.shard;
  gethostname(host, sizeof host - 1);
  if (!getcwd(folder, sizeof folder)) snprintf(folder, sizeof folder, "?");
  run_log_line(log, "warpfarm %s starts on %s in %s: %d rank%s, %u thread%s on rank 0", embedded_version, host, folder,
               ranks, ranks == 1 ? "" : "s", threads, threads == 1 ? "" : "s");
  run_log_line(log, "job %s (%s): %" PRIu64 " points, %" PRIu64 " of them in the journal", sweep->options.job_name,
               sweep->resolved.sha256, sweep->rows, sweep->output.resumed);
  if (sweep->options.shard.count) run_log_line(log, "shard %" PRIu64 "/%" PRIu64, shard.index, shard.count);
  if (launcher_job_id()) run_log_line(log, "Slurm job %s", launcher_job_id());
  run_log_folder(log, folder);
  log_workloads(log, &sweep->space.inputs);
}

void sweep_print_warnings(const Sweep *sweep) {
  const Words *warnings = &sweep->space.inputs.warnings;
  for (size_t i = 0; i < warnings->list.count; i++) {
    command_warn("%s", warnings->list.items[i]);
    run_log_line(sweep->output.log, "warning: %s", warnings->list.items[i]);
  }
}

static void warn_of_others(const Output *output) {
  const Runners *others = &output->journal.other_runs;
  for (size_t i = 0; i < others->count; i++)
    command_warn("process %" PRId64 " on %s seems to be running this job too; that does no harm, but doubles the work",
                 others->items[i].process, others->items[i].host);
}

void sweep_print_reused(const Sweep *sweep) {
  const Output *output = &sweep->output;
  const char *line = arena_printf(output->arena, "reused %" PRIu64 " of %" PRIu64 " points from %s", sweep->reused,
                                  sweep->rows, sweep->reuse.results.path);
  fprintf(stderr, "%s\n", line);
  run_log_line(output->log, "%s", line);
}

static bool begin_output(Sweep *sweep, Error *error) {
  Output *output = &sweep->output;
  if (!output_begin(output, sweep->farm.ranks->count, error)) return false;
  if (output->is_finished) return true;
  log_start(sweep);
  if (output->resumed)
    fprintf(stderr, "%s: resuming, with %" PRIu64 " of %" PRIu64 " points done\n", output->path, output->resumed,
            sweep->rows);
  sweep_print_warnings(sweep);
  warn_of_others(output);
  if (!sweep->reuses || sweep->space.lattice) return true;
  if (!reuse_take(&sweep->reuse, &sweep->space, &output->journal, sweep->rows, &sweep->reused, error)) return false;
  sweep_print_reused(sweep);
  return true;
}

bool sweep_begin(Sweep *sweep, Error *error) {
  return ranks_agree(sweep->farm.ranks, !leads(sweep) || begin_output(sweep, error), error);
}

static SweepEnd lead(Sweep *sweep, Error *error) {
  Output *output = &sweep->output;
  sweep->progress = progress_start(&sweep->space, sweep->manifest.shard, journal_count(&output->journal), output->log);
  if (sweep->space.lattice ? !rounds_lead(sweep, error)
                           : !farm_lead(&sweep->farm, &output->journal, sweep->rows, &sweep->progress, error))
    return SWEEP_FAILED;
  if (sweep->progress.done < sweep->rows) return SWEEP_STOPPED;
  run_log_line(output->log, "all points have run, after %.2f s and %" PRIu64 " reports from other ranks",
               clock_seconds() - sweep->options.start_seconds, sweep->progress.reports);
  return SWEEP_COMPLETE;
}

SweepEnd sweep_run(Sweep *sweep, Error *error) {
  ranks_share(sweep->farm.ranks, &sweep->output.is_finished, sizeof sweep->output.is_finished);
  SweepEnd end = SWEEP_ALREADY_DONE;
  if (sweep->output.is_finished) return end;
  const Heartbeat *heartbeat = sweep->output.journal.heartbeat;
  ranks_share_heartbeat(sweep->farm.ranks, heartbeat ? heartbeat_path(heartbeat) : NULL);
  if (!sweep->space.lattice && (end = capturing_run(sweep, sweep->rows, error)) != SWEEP_COMPLETE) return end;
  if (leads(sweep))
    end = lead(sweep, error);
  else if (sweep->space.lattice)
    rounds_follow(sweep);
  else
    farm_follow(&sweep->farm);
  ranks_share(sweep->farm.ranks, &end, sizeof end);
  return end;
}

bool sweep_read_rows(Sweep *sweep, Table *points, Error *error) {
  Output *output = &sweep->output;
  if (!output->is_finished) return journal_read_table(&output->journal, points, error);
  Results results;
  bool ok = results_open(output->arena, output->path, &results, error) &&
            results_read_table(&results, "points", points, error);
  results_close(&results);
  return ok;
}

void sweep_close(Sweep *sweep) {
  output_close(&sweep->output);
  if (sweep->reuses) reuse_close(&sweep->reuse);
  dealer_free(sweep->farm.dealer);
  memo_free(&sweep->memo);
  space_close(&sweep->space);
}
