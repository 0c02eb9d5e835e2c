// What rank 0 can serve, for tests/bench/farm.py. It runs on two ranks, of which the first is the real rank 0, with a
// journal in the current folder and no worker of its own.
//   flood ROWS  The second plays many ranks at once: it keeps many reports under way, each with ROWS copies of one row.
//               Prints the reports and the rows for each second of CPU time of rank 0's main thread.
//   pace RANKS  The second is a real rank that takes itself for one of RANKS, and runs points of about 100 ms.
//               Prints the rows of a report, the seconds of a point, and the share of the time in which it computed.
#include "driver/farm/estimate/estimate_point.h"
#include "driver/farm/farm.h"
#include "driver/farm/protocol.h"
#include "driver/process/clock.h"
#include "sim/base/bits.h"
#include "sim/io/text.h"
#include <stdlib.h>
#include <string.h>

enum { UNDER_WAY = 64, FLOOD_REPORTS = 100000, FLOOD_ROWS = 2000000, PACED_POINTS = 100, TRIAL_LENGTH = 20000 };
static const double POINT_SECONDS = 0.1;
static const char FOLDER[] = "capacity.journal";

static Arena arena;
static Error error;
static Memo memo;

static void require(bool ok) {
  if (!ok) exit((int)command_fail(EXIT_ERROR, &error));
}

static const Space *make_space(uint64_t length, uint64_t points) {
  const char *sets[] = {"warps=32", arena_printf(&arena, "length=%llu", (unsigned long long)length),
                        arena_printf(&arena, "max_cycles=1000000000..%llu", 999999999ULL + points)};
  Job *job = arena_alloc(&arena, 1, sizeof *job);
  Space *space = arena_alloc(&arena, 1, sizeof *space);
  JobFlags flags = {.workloads = {(const char *[]){"chain"}, 1}, .sets = {sets, LENGTH(sets)}};
  job->arena = &arena;
  require(job_apply_flags(job, &flags, &error) && space_build(job, space, &error));
  return space;
}

// A report is answered by the next, with rows for what was granted.
static void flood(const Farm *farm, uint64_t wanted) {
  Bytes rows = {0}, records = {0}, message = {0};
  for (uint64_t i = 0; i < wanted; i++) require(compute_row(farm->work.space, 0, NULL, &rows, &error));
  size_t row_bytes = rows.size / wanted;
  protocol_write_report((Report){.kind = REPORT_WORKING, .wanted = {wanted, wanted}, .failure = ""}, &message);
  for (int i = 0; i < UNDER_WAY; i++) ranks_send(0, &message);
  for (int under_way = UNDER_WAY; under_way;) {
    Grant grant;
    if (ranks_receive(farm->ranks, &message) < 0) continue;
    protocol_read_grant(&message, &grant);
    records.size = 0;
    for (size_t i = 0; i < grant.count; i++)
      record_add(&records, (RowRecord){grant.ranges[i], {rows.data, rows.data + grant.ranges[i].count * row_bytes}});
    under_way -= grant.stop;
    ReportKind kind = under_way ? REPORT_WORKING : REPORT_LAST;
    protocol_write_report((Report){kind, {wanted, wanted}, "", bytes_cursor(&records), wanted}, &message);
    if (!grant.stop || !under_way) ranks_send(0, &message);
  }
  bytes_free(&rows);
  bytes_free(&records);
  bytes_free(&message);
}

// Gives the number of reports.
static uint64_t lead(Farm *farm) {
  farm->dealer = dealer_start(&farm->work, farm->ranks->count);
  const Space *space = farm->work.space;
  Resolved resolved;
  Journal journal;
  require(resolved_make(space, &resolved, &error) && journal_remove(FOLDER, NULL, &error));
  Manifest manifest = manifest_make(space, &resolved, farm->work.shard);
  require(journal_open(&arena, FOLDER, &manifest, &journal, &error) && journal_begin(&journal, 2, &error));
  Progress progress = progress_start(space, manifest.shard, 0, NULL);
  progress.next_seconds = 1e300; // it prints nothing
  require(farm_lead(farm, &journal, journal.rows, &progress, &error));
  journal_close(&journal);
  dealer_free(farm->dealer);
  return progress.reports;
}

static void measure_flood(const Ranks *ranks, uint64_t rows) {
  uint64_t points = min64(rows * FLOOD_REPORTS, FLOOD_ROWS);
  Farm farm = {ranks, {make_space(16, points), shard_whole(points), .threads = 0, .memo = &memo}, NULL};
  if (ranks->rank) {
    flood(&farm, rows);
    return;
  }
  double start = clock_cpu_seconds(), reports = (double)lead(&farm), seconds = clock_cpu_seconds() - start;
  printf("%.0f %.0f\n", reports / seconds, (double)points / seconds);
}

static void measure_pace(const Ranks *ranks, int pretended) {
  Bytes row = {0};
  double seconds;
  require(estimate_point(make_space(TRIAL_LENGTH, 1), 0, &row, &seconds, &error));
  bytes_free(&row);
  ranks_share(ranks, &seconds, sizeof seconds);
  const Space *space = make_space((uint64_t)(TRIAL_LENGTH * POINT_SECONDS / seconds), PACED_POINTS);
  Farm farm = {
      ranks, {space, shard_whole(PACED_POINTS), (uint32_t)ranks->rank, farm_pace_seconds(pretended), &memo}, NULL};
  uint64_t reports = 0;
  double start = clock_seconds(),
         others = (double)clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1e9 - clock_cpu_seconds();
  if (ranks->rank)
    farm_follow(&farm);
  else
    reports = lead(&farm);
  double worked = (double)clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / 1e9 - clock_cpu_seconds() - others;
  seconds = clock_seconds() - start;
  ranks_share(ranks, &reports, sizeof reports);
  if (ranks->rank) printf("%.2f %.4f %.3f\n", PACED_POINTS / (double)reports, worked / PACED_POINTS, worked / seconds);
}

int main(int count, char **words) {
  static jmp_buf escape;
  if (setjmp(escape)) return EXIT_ERROR;
  arena.escape = &escape;
  Ranks ranks = ranks_start();
  memo_start(&memo, 1);
  int64_t number;
  error_format(&error, "usage: mpirun -np 2 bench_capacity flood ROWS|pace RANKS");
  require(count == 3 && ranks.count == 2 && text_to_integer(words[2], &number) && number > 0 && number <= FLOOD_ROWS);
  if (!strcmp(words[1], "flood"))
    measure_flood(&ranks, (uint64_t)number);
  else
    measure_pace(&ranks, (int)number);
  require(ranks.rank || journal_remove(FOLDER, NULL, &error));
  ranks_end(&ranks, EXIT_DONE);
  return EXIT_DONE;
}
