// A merge needs neither the job nor its traces, and goes by the shards' own columns and model, not by this build's.
// All shards are checked first. Then each in turn is copied into a journal, so memory does not grow with their number.
#include "driver/store/output/merge.h"

#include "driver/store/checksums.h"
#include "driver/store/output/output.h"
#include "driver/store/output/run_log.h"
#include "driver/store/output/trace_hashes.h"
#include "driver/store/results_manifest.h"
#include "driver/store/rows/points_share.h"
#include "driver/store/stored_rows.h"
#include <inttypes.h>

enum { LISTED_LIMIT = 10 };

typedef struct {
  Arena *arena;
  const char *first_path;
  Manifest manifest;  // of the first shard, and in the end of the whole job
  uint64_t count;     // of the job's shards
  const char **paths; // by their index
  const char **jobs;  // of the shards by their index, if each has only a share of the points; or NULL
  bool gathers;       // some shard lacks the hashes of traces that it does not run
  Output output;
} Merge;

static bool read_manifest(Arena *arena, const char *path, Manifest *manifest, Error *error) {
  Results results;
  bool ok = results_open(arena, path, &results, error) && results_read_manifest(&results, manifest, error);
  results_close(&results);
  return ok;
}

static bool fail_foreign(const Merge *merge, Arena *arena, const char *path, const Manifest *manifest, Error *error) {
  error_format(error, "%s: does not belong with %s, as it is of ", path, merge->first_path);
  manifest_append_difference(arena, &merge->manifest, manifest, error);
  return false;
}

// Such shards have different hashes for one job, which check_gathered looks at in the end.
static bool may_be_same_job(Merge *merge, Arena *arena, const Manifest *manifest) {
  merge->gathers |= trace_hashes_lack_any(manifest);
  return merge->gathers &&
         !strcmp(points_share_remove(arena, manifest->job), points_share_remove(arena, merge->manifest.job)) &&
         trace_hashes_gather(merge->arena, &merge->manifest, manifest);
}

static bool place_shard(Merge *merge, Arena *arena, const char *path, const Manifest *manifest, Error *error) {
  Shard shard = manifest->shard;
  Manifest as_first = *manifest;
  as_first.shard.index = merge->manifest.shard.index;
  as_first.shard.count = merge->count;
  bool is_same_job =
      may_be_same_job(merge, arena, manifest) || !strcmp(manifest->job_sha256, merge->manifest.job_sha256);
  if (is_same_job) as_first.job_sha256 = merge->manifest.job_sha256;
  if (manifest_tag(&as_first) != manifest_tag(&merge->manifest))
    return fail_foreign(merge, arena, path, is_same_job ? &as_first : manifest, error);
  if (shard.count != merge->count)
    return error_at(error, path, 0, "is shard %" PRIu64 "/%" PRIu64 ", but %s is shard %" PRIu64 "/%" PRIu64,
                    shard.index, shard.count, merge->first_path, merge->manifest.shard.index, merge->count);
  if (merge->paths[shard.index])
    return error_set(error, "shard %" PRIu64 "/%" PRIu64 " is given twice: as %s and as %s", shard.index, shard.count,
                     merge->paths[shard.index], path);
  merge->paths[shard.index] = path;
  if (merge->jobs) merge->jobs[shard.index] = arena_printf(merge->arena, "%s", manifest->job);
  return true;
}

static bool check_none_missing(const Merge *merge, Error *error) {
  size_t missing = 0;
  error_format(error, "of the job's %" PRIu64 " shards, these are missing:", merge->count);
  for (uint64_t index = 0; index < merge->count; index++)
    if (!merge->paths[index] && missing++ < LISTED_LIMIT)
      error_append(error, "%s %" PRIu64 "/%" PRIu64, missing > 1 ? "," : "", index, merge->count);
  if (missing > LISTED_LIMIT) error_append(error, ", and %zu more", missing - LISTED_LIMIT);
  return !missing;
}

// Puts the shares of the points together, and checks the whole against the job's hash.
static bool join_jobs(Merge *merge, Error *error) {
  Results results;
  Provenance provenance;
  merge->manifest.job = points_share_join(merge->arena, merge->jobs, merge->count);
  bool ok =
      results_open(merge->arena, merge->first_path, &results, error) && provenance_read(&results, &provenance, error);
  provenance.job = merge->manifest.job;
  ok = ok && checksums_check_provenance(&provenance, error);
  results_close(&results);
  return ok;
}

// The hash of the whole job with the first shard's archs, and with the workloads of `manifest`.
static bool hash_with_workloads(const Merge *merge, Arena *arena, const Manifest *manifest, char *hex, Error *error) {
  Table workloads = manifest_table(manifest, "workloads");
  Provenance provenance = {.job = merge->manifest.job, .archs = manifest_table(&merge->manifest, "archs")};
  provenance_take_workloads(arena, &workloads, &provenance);
  return checksums_hash_job(&provenance, hex, error);
}

// Each shard must have the hash that the whole job gives with the traces that it knows.
static bool check_gathered(Merge *merge, Error *error) {
  char *hex = arena_alloc(merge->arena, SHA256_HEX_SIZE, 1);
  bool ok = true;
  for (uint64_t index = 0; ok && index < merge->count; index++) {
    Arena arena = arena_scratch(merge->arena);
    Manifest manifest;
    ok = read_manifest(&arena, merge->paths[index], &manifest, error) &&
         hash_with_workloads(merge, &arena, &manifest, hex, error) &&
         (!strcmp(hex, manifest.job_sha256) || fail_foreign(merge, &arena, merge->paths[index], &manifest, error));
    arena_free(&arena);
  }
  if (ok && trace_hashes_lack_any(&merge->manifest))
    return error_at(error, merge->first_path, 0, "the shards are damaged: a workload has its hash in none of them");
  merge->manifest.job_sha256 = hex;
  return ok && hash_with_workloads(merge, merge->arena, &merge->manifest, hex, error);
}

static bool check_shards(Merge *merge, Texts paths, Error *error) {
  merge->first_path = paths.items[0];
  if (!read_manifest(merge->arena, merge->first_path, &merge->manifest, error)) return false;
  merge->count = merge->manifest.shard.count;
  merge->gathers = trace_hashes_lack_any(&merge->manifest);
  merge->paths = arena_alloc(merge->arena, merge->count, sizeof *merge->paths);
  merge->paths[merge->manifest.shard.index] = merge->first_path;
  if (points_share_is_cut(merge->manifest.job)) {
    merge->jobs = arena_alloc(merge->arena, merge->count, sizeof *merge->jobs);
    merge->jobs[merge->manifest.shard.index] = merge->manifest.job;
  }
  bool ok = true;
  for (size_t i = 1; ok && i < paths.count; i++) {
    Arena arena = arena_scratch(merge->arena);
    Manifest manifest;
    ok = read_manifest(&arena, paths.items[i], &manifest, error) &&
         place_shard(merge, &arena, paths.items[i], &manifest, error);
    arena_free(&arena);
  }
  merge->manifest.shard = shard_whole(merge->manifest.shard.job_points);
  return ok && check_none_missing(merge, error) && (!merge->jobs || join_jobs(merge, error)) &&
         (!merge->gathers || check_gathered(merge, error));
}

static bool copy_shard(const Merge *merge, const char *path, RecordBuilder *builder, Error *error) {
  Arena arena = arena_scratch(merge->arena);
  Results results;
  StoredRows rows = {0};
  bool ok = results_open(&arena, path, &results, error) && checksums_check_job(&results, error) &&
            checksums_check_rows(&results, error) &&
            stored_rows_open(&results, merge->manifest.parts.column_count, &rows, error);
  for (size_t row = 0; ok && row < stored_rows_count(&rows); row++)
    ok = stored_rows_seek(&rows, row, error) &&
         (rows.point < merge->manifest.shard.job_points ||
          error_at(error, path, 0, "the file is damaged: the job has no point %" PRIu64, rows.point)) &&
         stored_rows_copy(&rows, rows.point, (ByteCursor){0}, 0, builder, error);
  stored_rows_close(&rows);
  results_close(&results);
  arena_free(&arena);
  return ok;
}

static ExitStatus copy_shards(Merge *merge, Error *error) {
  Journal *journal = &merge->output.journal;
  RecordBuilder builder = {.journal = journal};
  bool ok = true;
  for (uint64_t index = 0; ok && index < merge->count; index++) {
    run_log_copy_shard(merge->arena, merge->output.log, merge->paths[index]);
    ok = copy_shard(merge, merge->paths[index], &builder, error);
  }
  ok = stored_rows_end(&builder, ok, error) &&
       (journal_count(journal) == journal->rows ||
        error_set(error, "the shards have only %" PRIu64 " of the job's %" PRIu64 " points", journal_count(journal),
                  journal->rows));
  if (ok) return EXIT_DONE;
  journal_withdraw(journal);
  return builder.write_failed ? EXIT_ERROR : EXIT_BAD_INPUT;
}

static ExitStatus write_merged(Merge *merge, Texts shards, bool force) {
  Output *output = &merge->output;
  Words inputs = {0};
  Error error;
  for (size_t i = 0; i < shards.count; i++) words_add(merge->arena, &inputs, shards.items[i]);
  bool ready = check_shards(merge, shards, &error) && output_check(output, &inputs, force, &error) &&
               output_begin(output, 1, &error);
  if (!ready) return command_fail(EXIT_BAD_INPUT, &error);
  if (output->is_finished) return output_report(output, "already done");
  ExitStatus status = output->resumed < output->journal.rows ? copy_shards(merge, &error) : EXIT_DONE;
  if (status == EXIT_DONE && !output_finish(output, NULL, &error)) status = EXIT_ERROR;
  if (status != EXIT_DONE && (force || !output_is_overtaken(output))) return command_fail(status, &error);
  return output_report(
      output, arena_printf(merge->arena, "from %" PRIu64 " shard%s", merge->count, merge->count == 1 ? "" : "s"));
}

ExitStatus merge_shards(Arena *arena, Texts shards, const char *output, bool force) {
  Merge merge = {.arena = arena};
  merge.output = (Output){.arena = arena, .path = output, .manifest = &merge.manifest, .keeps_old_file = true};
  ExitStatus status = write_merged(&merge, shards, force);
  output_close(&merge.output);
  return status;
}
