// The file is cut into as many equal stretches as the sample has rows, and one row of each is run, at a place that
// follows from the file's hash. So is the first row of each workload, as a trace may have few rows beside a kernel.
// Chosen rows gather in a batch, which the farm's pool runs in any order; they are then compared in the file's order.
#include "driver/farm/verify/replay.h"

#include "driver/farm/pool.h"
#include "driver/farm/progress.h"
#include "driver/farm/verify/row_comparison.h"
#include "driver/store/hdf5/hdf.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <stdlib.h>

enum { BATCH_ROWS = RESULTS_BLOCK_ROWS, PRINTED_LIMIT = 10 };
static const double WAIT_SECONDS = 0.1;

typedef struct {
  uint64_t number; // of the point; a shard has gaps
  size_t index;    // of its row in the file
  EncodedRow row;
} ChosenRow;

typedef struct {
  Replay *replay;
  FILE *out;
  Pool *pool;
  Progress progress;
  RowComparison comparison;
  ChosenRow *batch;
  size_t count;           // of the rows in the batch
  Bytes records;          // which the batch's rows point into
  uint64_t stretch;       // the next that a row is drawn from
  uint64_t sampled_index; // the next row of the sample
  uint64_t least_number;  // that the next row may have
  bool *has_run;          // for each workload
} Replayer;

static void give_batch(const Replayer *replayer) {
  for (size_t first = 0, end; first < replayer->count; first = end) {
    Range range = {replayer->batch[first].number, 0};
    for (end = first; end < replayer->count && replayer->batch[end].number == range.first + range.count; end++)
      range.count++;
    pool_give(replayer->pool, range);
  }
}

// There is no other rank to take what the pool hands back, so it gets that again.
static bool run_batch(Replayer *replayer, Error *error) {
  const Replay *replay = replayer->replay;
  Progress *progress = &replayer->progress;
  uint64_t end = progress->done + replayer->count;
  progress->shard = shard_whole(max64(end, min64(replay->sample, replay->stored)));
  give_batch(replayer);
  replayer->records.size = 0;
  while (progress->done < end) {
    progress_show(progress);
    size_t seen = replayer->records.size;
    pool_wait(replayer->pool, WAIT_SECONDS);
    pool_collect(replayer->pool, &replayer->records);
    if (pool_failed(replayer->pool, error)) return false;
    if (replayer->records.failed) return error_memory(error);
    if (replayer->records.size == seen) continue;
    ByteCursor news = {replayer->records.data + seen, replayer->records.data + replayer->records.size};
    for (RowRecord record; record_next(&news, &record);) {
      if (cursor_left(record.rows))
        progress->done += record.range.count;
      else
        pool_give(replayer->pool, record.range);
    }
  }
  return true;
}

static int compare_picks(const void *first, const void *second) {
  const ChosenRow *a = first, *b = second;
  return (a->number > b->number) - (a->number < b->number);
}

static void assign_rows(Replayer *replayer) {
  ByteCursor records = bytes_cursor(&replayer->records);
  for (RowRecord record; record_next(&records, &record);) {
    ChosenRow key = {.number = record.range.first};
    ChosenRow *pick = bsearch(&key, replayer->batch, replayer->count, sizeof key, compare_picks);
    while (cursor_left(record.rows)) pick++->row = row_next(&record.rows);
  }
}

static void print_difference(Replayer *replayer, uint64_t number, const Error *difference) {
  SpacePoint point;
  Error name = {0};
  space_point(replayer->replay->space, number, &point);
  space_describe(replayer->replay->space, &point, &name);
  progress_end(&replayer->progress);
  command_print(replayer->out, "point %" PRIu64 " (%s): %s\n", replayer->comparison.rows.point, name.message,
                difference->message);
  fflush(replayer->out);
}

static bool finish_batch(Replayer *replayer, Error *error) {
  if (!run_batch(replayer, error)) return false;
  assign_rows(replayer);
  for (const ChosenRow *pick = replayer->batch; pick < replayer->batch + replayer->count; pick++) {
    Error difference;
    if (!row_comparison_compare(&replayer->comparison, pick->index, pick->row, &difference, error)) return false;
    if (*difference.message && replayer->replay->differing++ < PRINTED_LIMIT)
      print_difference(replayer, pick->number, &difference);
  }
  replayer->replay->compared += replayer->count;
  replayer->count = 0;
  return true;
}

static void draw_next(Replayer *replayer) {
  const Replay *replay = replayer->replay;
  uint64_t count = min64(replay->sample, replay->stored), seed = 0;
  if (replayer->stretch == count) return;
  for (const char *digit = replay->results->rows_sha256; *digit; digit++) seed = mix64(seed + (uint8_t)*digit);
  uint64_t first = replayer->stretch * replay->stored / count, end = ++replayer->stretch * replay->stored / count;
  replayer->sampled_index = first + mix64(seed + first) % (end - first);
}

static bool is_chosen(Replayer *replayer, size_t index, uint64_t number) {
  if (replayer->replay->sample >= replayer->replay->stored) return true;
  uint32_t workload = space_workload(replayer->replay->space, number);
  bool sampled = index == replayer->sampled_index, chosen = sampled || !replayer->has_run[workload];
  if (sampled) draw_next(replayer);
  replayer->has_run[workload] = true;
  return chosen;
}

static bool visit_row(Replayer *replayer, size_t index, Value point, Error *error) {
  uint64_t number = replayer->replay->has_own_numbers ? index : (uint64_t)point.integer;
  if (point.kind != VALUE_INTEGER || number < replayer->least_number || number >= replayer->replay->space->count)
    return error_at(error, replayer->replay->results->path, 0, "row %zu is not one of the job's points, in their order",
                    index);
  replayer->least_number = number + 1;
  if (is_chosen(replayer, index, number))
    replayer->batch[replayer->count++] = (ChosenRow){.number = number, .index = index};
  return replayer->count < BATCH_ROWS || finish_batch(replayer, error);
}

static bool visit_rows(Replayer *replayer, Error *error) {
  const RowCursor *points = &replayer->comparison.rows.points;
  RowCursor numbers = row_cursor_of_column(&points->sheet, points->heads);
  bool ok = true;
  for (size_t row = 0; ok && row < row_cursor_count(&numbers); row++)
    ok = row_cursor_seek(&numbers, row, error) && visit_row(replayer, row, row_cursor_value(&numbers, 0), error);
  row_cursor_close(&numbers);
  return ok && finish_batch(replayer, error);
}

static bool check_count(const Replay *replay, Error *error) {
  const Results *results = replay->results;
  if (job_goal_count(replay->space->job)) return true; // a search of a small space ends before its budget
  uint64_t points = replay->has_own_numbers ? (uint64_t)results->job_points : replay->space->count;
  Shard shard = {(uint64_t)results->shard_index, max64(1, (uint64_t)results->shard_count), points};
  return replay->stored == shard_rows(shard) ||
         error_at(error, results->path, 0, "has %" PRIu64 " rows, but its %s has %" PRIu64 " points", replay->stored,
                  shard.count > 1 ? "shard" : "job", shard_rows(shard));
}

bool replay_run(Replay *replay, FILE *out, Error *error) {
  Arena *arena = replay->results->arena;
  Replayer replayer = {.replay = replay,
                       .out = out,
                       .batch = arena_alloc(arena, BATCH_ROWS, sizeof(ChosenRow)),
                       .has_run = arena_alloc(arena, replay->space->inputs.workloads.count, sizeof(bool))};
  bool ok = row_comparison_open(replay->results, replay->space, replay->has_own_numbers, &replayer.comparison, error);
  replay->stored = stored_rows_count(&replayer.comparison.rows);
  draw_next(&replayer);
  Work work = {replay->space, shard_whole(replay->space->count), .threads = replay->threads};
  if (ok && check_count(replay, error)) replayer.pool = pool_start(&work, error);
  replayer.progress = progress_start(replay->space, work.shard, 0, NULL);
  ok = replayer.pool && visit_rows(&replayer, error);
  progress_end(&replayer.progress);
  if (replayer.pool) pool_stop(replayer.pool, &replayer.records);
  bytes_free(&replayer.records);
  stored_rows_close(&replayer.comparison.rows);
  return ok;
}
