// Rows are run again even if their checksum is wrong, since that names those that changed.
#include "driver/farm/verify/verify.h"

#include "driver/farm/verify/replay.h"
#include "driver/farm/verify/shard_job.h"
#include "driver/farm/verify/workload_search.h"
#include "driver/store/checksums.h"
#include "driver/store/rows/points_share.h"
#include "sim/base/embedded.h"
#include <inttypes.h>
#include <string.h>

typedef struct {
  const Results *results;
  const VerifyOptions *options;
  Provenance provenance;
  WorkloadSearch search;
  bool is_own_model;
} Verification;

static bool report_rows(const Replay *replay, Error *error) {
  if (replay->differing)
    return error_at(error, replay->results->path, 0, "%" PRIu64 " of the %" PRIu64 " rows that were run again differ%s",
                    replay->differing, replay->compared, replay->differing == 1 ? "s" : "");
  command_print(stdout, "%s: %" PRIu64 " of %" PRIu64 " rows were run again, and none differs\n", replay->results->path,
                replay->compared, replay->stored);
  return true;
}

// A result file may be anyone's, so what it holds is never compiled or run: only captures that the cache has are used.
static bool open_variants(const Replay *replay, Space *space, Error *error) {
  const Results *results = replay->results;
  if (!space->inputs.has_cuda) return true;
  Shard shard = shard_whole(space->count);
  if (!replay->has_own_numbers && results->shard_index >= 0 && results->shard_index < results->shard_count)
    shard = (Shard){(uint64_t)results->shard_index, (uint64_t)results->shard_count, space->count};
  for (uint64_t row = 0; row < shard_rows(shard); row++)
    if (!space_note_variants(space, shard_point(shard, row), NULL, error)) return false;
  return variants_open(results->arena, &space->variants, &space->inputs, error);
}

static ExitStatus run_again(Verification *verification, Replay *replay, Error *error) {
  Provenance *provenance = &verification->provenance;
  Job job;
  if (!provenance_read(verification->results, provenance, error) || !provenance_rebuild(provenance, &job, error))
    return EXIT_ERROR;
  if (!workload_search_start(&verification->search, provenance, verification->options->traces, error))
    return EXIT_BAD_INPUT;
  if (!workload_search_finish(&verification->search, error)) return EXIT_ERROR;
  replay->has_own_numbers = points_share_is_cut(provenance->job) || job.search.budget;
  if (replay->has_own_numbers && !shard_job_take_rows(verification->results, &job, error)) return EXIT_ERROR;
  Space space = {0};
  replay->space = &space;
  bool ok =
      space_build(&job, &space, error) && open_variants(replay, &space, error) && replay_run(replay, stdout, error);
  space_close(&space);
  replay->space = NULL;
  return ok && report_rows(replay, error) ? EXIT_DONE : EXIT_ERROR;
}

static ExitStatus check_rows(Verification *verification) {
  const VerifyOptions *options = verification->options;
  Replay replay = {.results = verification->results, .sample = options->sample, .threads = options->threads};
  Error error = {0};
  ExitStatus status = run_again(verification, &replay, &error);
  workload_search_close(&verification->search);
  bool lacks_decoder = verification->search.lacks_decoder;
  if (lacks_decoder && verification->is_own_model)
    command_print(stdout, "%s: the trace decoder differs from that of this warpfarm, so rows may too\n",
                  verification->results->path);
  if (status == EXIT_DONE) return EXIT_DONE;
  if (verification->is_own_model && !lacks_decoder) return command_fail(status, &error);
  if (replay.differing) {
    command_print(stdout, "%s\n", error.message);
  } else {
    command_warn("%s", error.message);
    command_print(stdout, "%s: only the checksums were checked\n", verification->results->path);
  }
  return EXIT_DONE;
}

static bool check_model(const Results *results) {
  if (!strcmp(results->model_sha256, embedded_model_sha256)) return true;
  command_print(
      stdout,
      "%s: the model differs, so rows may too: the file is from warpfarm %s (model %.12s), and this is %s (model "
      "%.12s)\n",
      results->path, results->warpfarm_version, results->model_sha256, embedded_version, embedded_model_sha256);
  return false;
}

static ExitStatus check_file(const Results *results, const VerifyOptions *options) {
  Error error = {0};
  bool rows_match;
  if (!checksums_check_job(results, &error) || !checksums_match_rows(results, &rows_match, &error))
    return command_fail(EXIT_ERROR, &error);
  ExitStatus status = rows_match ? EXIT_DONE : command_fail(EXIT_ERROR, &error);
  if (status == EXIT_DONE) command_print(stdout, "%s: the checksums are right\n", results->path);
  Verification verification = {.results = results, .options = options, .is_own_model = check_model(results)};
  fflush(stdout);
  ExitStatus rows = options->sample ? check_rows(&verification) : EXIT_DONE;
  return status == EXIT_DONE ? rows : status;
}

ExitStatus verify_result(Arena *arena, const char *path, const VerifyOptions *options) {
  Results results;
  Error error = {0};
  ExitStatus status = results_open(arena, path, &results, &error)
                          ? check_file(&results, options)
                          : command_fail(results_recognise(path) ? EXIT_ERROR : EXIT_BAD_INPUT, &error);
  results_close(&results);
  return status;
}
