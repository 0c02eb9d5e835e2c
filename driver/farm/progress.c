// A short run shows nothing. Off a terminal, lines come ever more slowly, so that a batch job's log stays short.
// The rate is that of this run alone, since rows from the journal took no time.
#include "driver/farm/progress.h"

#include "driver/process/clock.h"
#include "driver/store/output/run_log.h"
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static const double BAR_SECONDS = 0.2, FIRST_LINE_SECONDS = 2, LONGEST_PAUSE_SECONDS = 300;
static const double LEAST_OVERDUE_SECONDS = 2, OVERDUE_POINTS = 100;
enum { BAR_WIDTH = 24, WARNING_LIMIT = 20, LOGGED_LIMIT = 1000, NOTE_LIMIT = 3 };

Progress progress_start(const Space *space, Shard shard, uint64_t resumed, FILE *log) {
  bool on_terminal = isatty(STDERR_FILENO);
  double now = clock_seconds();
  return (Progress){.space = space,
                    .shard = shard,
                    .log = log,
                    .done = resumed,
                    .resumed = resumed,
                    .start_seconds = now,
                    .row_seconds = now,
                    .next_seconds = now + (on_terminal ? BAR_SECONDS : FIRST_LINE_SECONDS),
                    .on_terminal = on_terminal};
}

void progress_end(Progress *progress) {
  if (progress->bar_shown) fputs("\r\033[K", stderr);
  progress->bar_shown = false;
}

static void warn_once(Progress *progress, const char *warning) {
  if (progress->warnings.list.count == WARNING_LIMIT) return;
  if (!words_add_new(progress->space->job->arena, &progress->warnings, warning)) return;
  progress_end(progress);
  command_warn("%s", warning);
  run_log_line(progress->log, "warning: %s", warning);
}

static void explain(Progress *progress, uint64_t number, EncodedRow row) {
  Arena *arena = progress->space->job->arena;
  SpacePoint point;
  Error text;
  space_point(progress->space, number, &point);
  error_format(&text, "point %" PRIu64 " (", number);
  space_describe(progress->space, &point, &text);
  error_append(&text, ") %s: %s", row.status == STATUS_FAILED ? "failed" : "is infeasible", row.note);
  if (progress->log)
    run_log_line(progress->log, "%s", text.message);
  else
    *VECTOR_ADD(arena, progress->notes, 1) = arena_printf(arena, "%s", text.message);
}

void progress_add(Progress *progress, RowRecord record) {
  progress->done += record.range.count;
  progress->row_seconds = clock_seconds();
  for (uint64_t i = 0; i < record.range.count; i++) {
    EncodedRow row = row_next(&record.rows);
    uint64_t seen = ++progress->outcomes[row.status];
    if (row.status == STATUS_OK && *row.note) warn_once(progress, row.note);
    if (row.status != STATUS_OK && seen <= (progress->log ? LOGGED_LIMIT : NOTE_LIMIT))
      explain(progress, shard_point(progress->shard, record.range.first + i), row);
  }
}

void progress_print_notes(const Progress *progress) {
  uint64_t unexplained =
      progress->outcomes[STATUS_INFEASIBLE] + progress->outcomes[STATUS_FAILED] - progress->notes.count;
  for (size_t i = 0; i < progress->notes.count; i++) fprintf(stderr, "%s\n", progress->notes.items[i]);
  if (unexplained) fprintf(stderr, "%" PRIu64 " more points did not run to their end\n", unexplained);
}

void progress_append_duration(Error *line, double seconds) {
  if (seconds < 100)
    error_append(line, "%.0f s", ceil(seconds));
  else if (seconds < 6000)
    error_append(line, "%.0f min", seconds / 60);
  else
    error_append(line, "%.1f h", seconds / 3600);
}

// A pause belies the estimate if it would have sufficed for half of the points that are left, or for very many.
static bool is_overdue(double rate, uint64_t left, double rowless_seconds) {
  double expected = rate * rowless_seconds;
  return rowless_seconds >= LEAST_OVERDUE_SECONDS &&
         (!(rate > 0) || expected >= fmin((double)left / 2, OVERDUE_POINTS));
}

void progress_append_outlook(Error *line, double rate, uint64_t left, double rowless_seconds) {
  if (is_overdue(rate, left, rowless_seconds)) {
    error_append(line, ", no point has finished for ");
    progress_append_duration(line, rowless_seconds);
    return;
  }
  if (!(rate > 0)) return;
  error_append(line, ", %.*f/s, ", rate >= 10 ? 0 : rate >= 0.1 ? 2 : 4, rate);
  progress_append_duration(line, (double)left / rate);
  error_append(line, " left");
}

void progress_show(Progress *progress) {
  double now = clock_seconds(), elapsed = now - progress->start_seconds;
  uint64_t total = shard_rows(progress->shard);
  if (now < progress->next_seconds || !total) return;
  progress->next_seconds =
      now + (progress->on_terminal ? BAR_SECONDS : fmin(fmax(elapsed / 2, FIRST_LINE_SECONDS), LONGEST_PAUSE_SECONDS));
  double rate = (double)(progress->done - progress->resumed) / elapsed;
  Error line;
  error_format(&line, "%" PRIu64 "/%" PRIu64 " points (%" PRIu64 "%%)", progress->done, total,
               100 * progress->done / total);
  progress_append_outlook(&line, rate, total - progress->done, now - progress->row_seconds);
  if (progress->outcomes[STATUS_FAILED]) error_append(&line, ", %" PRIu64 " failed", progress->outcomes[STATUS_FAILED]);
  if (progress->best) error_append(&line, "; %s", progress->best);
  char bar[BAR_WIDTH + 1] = "";
  for (uint64_t i = 0; i < BAR_WIDTH; i++) bar[i] = i < BAR_WIDTH * progress->done / total ? '#' : '.';
  progress->bar_shown = progress->on_terminal;
  if (progress->on_terminal) // a line that wrapped could not be overwritten, so wrapping is off meanwhile
    fprintf(stderr, "\033[?7l\r[%s] %s\033[K\033[?7h", bar, line.message);
  else
    fprintf(stderr, "%s\n", line.message);
}
