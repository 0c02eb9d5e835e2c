// A row is a pure function of the model, its workload, its machine and its kernel's parameters. So where those agree,
// an old row's metrics and parts go into the journal under the new point's labels, and the farm runs what is left.
// The keys of the missing points are sorted, and the old file is read past them. That takes 16 bytes a point, so a
// larger job goes through in slices, with one pass over the file for each.
#include "driver/farm/reuse/reuse.h"

#include "driver/farm/compute.h"
#include "driver/farm/reuse/reuse_key.h"
#include "driver/store/checksums.h"
#include "driver/store/results_so_far.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include <stdlib.h>
#include <string.h>

enum { SLICE_ROWS = 1 << 22 };

typedef struct {
  uint64_t high;
  uint32_t low; // with `high`, its RowKey
  uint32_t row; // in the journal, or TAKEN once an old row has been found for it
} Wanted;
static const uint32_t TAKEN = UINT32_MAX;

typedef struct {
  const Reuse *reuse;
  const Space *space;
  Shard shard;
  RowKeys keys;
  Wanted *wanted;
  size_t count;
  RecordBuilder builder;
  Bytes labels;
  uint64_t taken;
} Matching;

bool reuse_open(Arena *arena, const char *path, Reuse *reuse, Error *error) {
  Results *results = &reuse->results;
  if (!results_open_so_far(arena, path, results, error)) return false;
  if (strcmp(results->model_sha256, embedded_model_sha256) != 0)
    return error_at(error, path, 0,
                    "holds the results of another version of warpfarm's model: it was %.12s and is now %.12s. "
                    "None of its rows can be reused; leave out --reuse",
                    results->model_sha256, embedded_model_sha256);
  return results_read_manifest(results, &reuse->manifest, error) && checksums_check_job(results, error) &&
         checksums_check_rows(results, error);
}

void reuse_close(Reuse *reuse) { results_close(&reuse->results); }

static int compare_keys(const Wanted *a, const Wanted *b) {
  return a->high != b->high ? (a->high > b->high) - (a->high < b->high) : (a->low > b->low) - (a->low < b->low);
}

static int compare_wanted(const void *first, const void *second) {
  const Wanted *a = first, *b = second;
  int order = compare_keys(a, b);
  return order ? order : (a->row > b->row) - (a->row < b->row);
}

// The first whose key is not below this one.
static Wanted *bisect(const Matching *matching, const Wanted *key) {
  size_t low = 0, high = matching->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (compare_keys(&matching->wanted[middle], key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return matching->wanted + low;
}

static bool copy_row(Matching *matching, StoredRows *rows, uint64_t row, Error *error) {
  uint64_t number = shard_point(matching->shard, row);
  SpacePoint point;
  space_point(matching->space, number, &point);
  matching->labels.size = 0;
  compute_labels(&matching->labels, matching->space, number, &point);
  return matching->labels.failed ? error_memory(error)
                                 : stored_rows_copy(rows, row, bytes_cursor(&matching->labels),
                                                    space_round(matching->space, number), &matching->builder, error);
}

// A job may have the same point many times.
static bool offer_row(Matching *matching, StoredRows *rows, Error *error) {
  RowKey found;
  if (!row_key_of_stored(&matching->keys, rows, &found)) return true;
  Wanted key = {found.high, found.low, 0}, *end = matching->wanted + matching->count;
  for (Wanted *at = bisect(matching, &key); at < end && !compare_keys(at, &key) && at->row != TAKEN; at++) {
    if (matching->builder.journal->own && !copy_row(matching, rows, at->row, error)) return false;
    at->row = TAKEN;
    matching->taken++;
  }
  return true;
}

static bool open_rows(const Matching *matching, StoredRows *rows, Error *error) {
  const Results *results = &matching->reuse->results;
  const Manifest *own = matching->builder.journal->manifest;
  if (!stored_rows_open(results, own->parts.column_count, rows, error)) return false;
  bool has_rounds = !strcmp(rows->points.heads[rows->points.width - 1].name, ROUND_COLUMN);
  return (rows->points.width - rows->status_column == metric_count + has_rounds &&
          rows->parts.width == own->parts.column_count) ||
         error_at(error, results->path, 0, "has other columns than this warpfarm writes; leave out --reuse");
}

static bool take_slice(Matching *matching, Error *error) {
  StoredRows rows;
  qsort(matching->wanted, matching->count, sizeof(Wanted), compare_wanted);
  bool ok = open_rows(matching, &rows, error);
  uint64_t most = matching->taken + matching->count;
  for (size_t row = 0; ok && row < stored_rows_count(&rows) && matching->taken < most; row++)
    ok = stored_rows_seek(&rows, row, error) && offer_row(matching, &rows, error);
  stored_rows_close(&rows);
  matching->count = 0;
  return ok;
}

static bool want_rows(Matching *matching, Range range, Error *error) {
  for (uint64_t row = range.first; row < range.first + range.count; row++) {
    SpacePoint point;
    RowKey key;
    space_point(matching->space, shard_point(matching->shard, row), &point);
    if (row_key_of_point(&matching->keys, &point, &key))
      matching->wanted[matching->count++] = (Wanted){key.high, key.low, (uint32_t)row};
    if (matching->count == SLICE_ROWS && !take_slice(matching, error)) return false;
  }
  return true;
}

bool reuse_take(Reuse *reuse, const Space *space, Journal *journal, uint64_t end, uint64_t *count, Error *error) {
  *count = 0;
  if (space->job->parts && !reuse->manifest.parts.column_count) {
    if (!reuse->has_warned)
      command_warn("%s has no parts, which this job asks for, so none of its rows can be reused", reuse->results.path);
    reuse->has_warned = true;
    return true;
  }
  Arena arena = arena_scratch(journal->arena);
  Matching matching = {reuse, space, journal->manifest->shard, .builder.journal = journal};
  matching.wanted = arena_alloc(&arena, min64(end, SLICE_ROWS), sizeof(Wanted));
  StoredRows rows;
  bool ok = open_rows(&matching, &rows, error) &&
            row_keys_make(space, journal->manifest, &reuse->manifest, &rows, &matching.keys, error);
  stored_rows_close(&rows);
  Range *gaps;
  for (size_t i = 0, gap_count = journal_gaps(journal, end, &arena, &gaps); ok && i < gap_count; i++)
    ok = want_rows(&matching, gaps[i], error);
  ok = ok && take_slice(&matching, error);
  if (journal->own) ok = stored_rows_end(&matching.builder, ok, error);
  bytes_free(&matching.labels);
  arena_free(&arena);
  *count = matching.taken;
  return ok;
}
